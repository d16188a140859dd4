"""What many tests share."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("VARBRUL_TREE_SHARED", ROOT.parent / "shared"))
ABSENT = "the public data sets and their reference values are not beside this checkout"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason=ABSENT)

STORE = vt.Variables("r", ["1"], ["store", "emphasis", "word"])
DELETION = vt.Variables(
    "deletion",
    ["deleted"],
    ["following", "morphology", "style", "birth_year"],
    random=["speaker", "word"],
)


def shared_cases(file, part="cases", name="name"):
    """The cases of a reference file as test parameters, or one that skips."""
    path = SHARED / "reference" / file
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=ABSENT))]
    return [pytest.param(case, id=case[name]) for case in json.loads(path.read_bytes())[part]]


@cache
def shared(file, missing=()):
    return vt.read(SHARED / "data" / file, missing=missing)


@cache
def example(name):
    return vt.example(name)


@cache
def from_r():
    """R's answers on the bundled examples; from_r/make_answers.R makes them."""
    return json.loads((ROOT / "tests" / "from_r" / "answers.json").read_bytes())


def coin(rng, log_odds):
    return np.where(rng.logistic(size=len(log_odds)) < log_odds, "yes", "no")


def factors(rng, tokens, **levels):
    """Simulated predictors, each with equally likely one-letter levels."""
    return pd.DataFrame({name: rng.choice(list(codes), tokens) for name, codes in levels.items()})


def flat(text):
    """Text without its line breaks and alignment."""
    return " ".join(str(text).split())
