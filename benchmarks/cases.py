"""The jobs that are timed here and in R."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

import varbrul_tree as vt
from varbrul_tree.change.findings import SDS

SCRATCH = tempfile.TemporaryDirectory()
ORDER = ["zero", "glottal", "stop"]
FACTORS = ["following", "preceding", "morphology", "style", "sex", "social_class"]
CORPUS = vt.Variables("deletion", ["deleted"], FACTORS, random=["speaker", "word"])
NUMERIC_CORPUS = replace(CORPUS, predictors=[*FACTORS, "birth_year", "log_frequency"], random=[])


@dataclass(frozen=True)
class Case:
    name: str
    data: Callable[[], pd.DataFrame]
    variables: vt.Variables
    ours: Callable[[pd.DataFrame, vt.Variables], object]
    peer: dict[str, Any]
    scale: float = 1
    """R runs part of a long loop, and its time is multiplied by this."""
    rival: str = ""
    """The fastest peer, if that is not R's usual one: "glmm" from PyPI, or a job of peer.R."""


@cache
def corpus_file(
    folder: Path, tokens: int = 20_000, speakers: int = 100, words: int = 2_000
) -> Path:
    path = Path(SCRATCH.name) / f"corpus{tokens}.csv"
    sizes = [f"--tokens={tokens}", f"--speakers={speakers}", f"--words={words}"]
    subprocess.run(
        [sys.executable, folder / "make_corpus.py", *sizes, path], check=True, capture_output=True
    )
    return path


def _search(
    name: str, data: Any, variables: vt.Variables, shares: list[float], alpha: float, times: int
) -> Case:
    def ours(data: pd.DataFrame, variables: vt.Variables) -> object:
        return vt.prindt(data, variables, large=shares[0], small=shares[1], alpha=alpha)

    peer = {"kind": "party", "shares": shares, "alpha": alpha, "times": times}
    return Case(f"999 trees, {name}", data, variables, ours, peer, 999 / times)


REGRESS = partial(vt.regress, inference="classic")
"""The same job as lme4's."""


def _mixed(name: str, data: Any, variables: vt.Variables, ours: Any = REGRESS) -> Case:
    bars = (f"({' + '.join(['1', *variables.slopes.get(g, ())])} | {g})" for g in variables.random)
    formula = f"{variables.response} ~ {' + '.join([*variables.predictors, *bars])}"
    peer = {"kind": "glmer" if variables.application else "lmer", "formula": formula, "times": 5}
    return Case(name, data, variables, ours, peer, 1 if variables.application else 1 / 5)


def bundled_cases() -> Iterator[Case]:
    deletion = vt.Variables(
        "deletion",
        ["deleted"],
        ["following", "morphology", "style", "sex"],
        random=["speaker", "word"],
    )
    yield _mixed("mixed logistic, bundled interviews", lambda: vt.example("interviews"), deletion)
    # Two curves at each SD; three fits against the line; two each in four kinds of resampling.
    refits = 2000 * (2 * len(SDS) + 3 + 2 * 4)
    yield Case(
        "change over time, bundled letters",
        lambda: vt.example("letters"),
        vt.Variables("form", ["new"], ["clause", "year"], random=["author"]),
        lambda data, variables: vt.change_over_time(data, variables, "year"),
        {"kind": "glm", "formula": "form ~ clause + year", "unit": "author", "times": 2000},
        refits / 2000,
    )


def public_cases(folder: Path) -> Iterator[Case]:
    def file(name: str) -> Callable[[], pd.DataFrame]:
        return cache(lambda: vt.read(folder / name, missing=[]))

    def corpus(*sizes: int) -> Callable[[], pd.DataFrame]:
        return lambda: vt.read(corpus_file(folder, *sizes))

    def ranked() -> pd.DataFrame:
        data = corpus()()
        return data.assign(variant=pd.Categorical(data["variant"], ORDER, ordered=True))

    def all_but(data: pd.DataFrame, *names: str) -> list[str]:
        return [str(name) for name in data if name not in names]

    zero, dative, vowel = (
        file("prindt/zero.csv"),
        file("languageR/dative.csv"),
        file("prindt/vowel.csv"),
    )
    pronouns = vt.Variables("real", ["zero"], all_but(zero(), "real", "participant"))
    recipient = vt.Variables(
        "RealizationOfRecipient",
        ["PP"],
        all_but(dative(), "RealizationOfRecipient", "Speaker", "Verb"),
    )
    yield (search := _search("zero.csv", zero, pronouns, [0.08, 0.95], 0.01, 999))
    yield _search("dative.csv", dative, recipient, [0.35, 0.95], 0.05, 333)
    yield _search(
        "100,000 tokens", corpus(100_000, 400, 8_000), NUMERIC_CORPUS, [0.17, 0.95], 0.01, 30
    )
    yield Case(
        "4 x 999 regression trees, vowel.csv",
        vowel,
        vt.Variables("target", predictors=all_but(vowel(), "target", "Nickname")),
        vt.prindt,
        {"kind": "party", "shares": [0.9, 0.7], "alpha": 0.05, "times": 1000},
        3996 / 1000,
    )
    groups = [["C1a", "C1b", "C1c"], ["C2a", "C2b", "C2c"]]
    structure = {"category": "ETH", "groups": groups, "alpha": 0.01}
    yield Case(
        "7,220 trees by speaker, zero.csv",
        zero,
        pronouns,
        lambda data, variables: vt.optimise(
            data, variables, "PrInDTCstruc", element="participant", **structure
        ),
        {
            "kind": "party",
            "speaker": "participant",
            **structure,
            "groups": dict(enumerate(groups)),
            "times": 1000,
        },
        7220 / 1000,
    )
    yield replace(
        search,
        name="whole comparison (R: one search), zero.csv",
        variables=replace(pronouns, random=["participant"]),
        ours=vt.compare,
    )

    spoken = replace(recipient.without(["Modality"]), random=["Speaker", "Verb"])
    yield replace(_mixed("mixed logistic, dative.csv", dative, spoken), rival="glmm")
    yield replace(_mixed("mixed logistic, 20,000 tokens", corpus(), CORPUS), rival="glmm")
    sloped = replace(CORPUS, slopes={"speaker": ["style"]})
    yield replace(
        _mixed("mixed logistic with a slope, 20,000 tokens", corpus(), sloped), rival="glmmTMB"
    )
    linear = replace(CORPUS, response="duration", application=[])
    yield replace(_mixed("mixed linear, 20,000 tokens", corpus(), linear), rival="glmm")
    forest = partial(vt.forest, inference="classic")
    yield Case(
        "forest with importance, dative.csv",
        dative,
        recipient,
        forest,
        {"kind": "ranger"},
        rival="ranger",
    )
    variants = replace(
        CORPUS, response="variant", application=[], predictors=["following", "style", "sex"]
    )
    ordinal = _mixed("mixed ordinal, 20,000 tokens (R: clmm)", ranked, variants)
    yield replace(ordinal, peer=ordinal.peer | {"kind": "clmm", "order": ORDER}, scale=1)
    reference = str(folder.parent / "reference")
    several = {"kind": "tmb", "folder": reference, "groups": variants.random}
    yield Case("mixed multinomial, 20,000 tokens (R: TMB)", corpus(), variants, REGRESS, several)
    deleted = vt.Variables(
        "DepVar", ["del"], ["Gram2", "PreSeg", "FolSeg", "Rate"], random=["Speaker", "Word"]
    )
    yield _mixed(
        "step-up/step-down (R: one fit), buckeye.rda",
        file("field/buckeye.rda"),
        deleted,
        partial(vt.stepwise, inference="classic"),
    )
