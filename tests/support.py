"""What many tests share."""

import json
import os
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import varbrul_tree as vt
from varbrul_tree.storage.values import built, plain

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


def shared_cases(file, count, part="cases", name="name"):
    """The cases of a reference file as test parameters. Without the file, as many skip."""
    path = SHARED / "reference" / file
    if not path.exists():
        return [
            pytest.param(None, id=str(i), marks=pytest.mark.skip(reason=ABSENT))
            for i in range(count)
        ]
    cases = json.loads(path.read_bytes())[part]
    assert len(cases) == count
    return [pytest.param(case, id=case[name]) for case in cases]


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


def numbers_in(table):
    """The numbers in a table's cells, row by row."""
    cells = (getattr(cell, "value", cell) for row in table.rows for cell in row)
    return [float(cell) for cell in cells if not isinstance(cell, str | None)]


def _streams():
    """One draw of each kind that the program makes. numpy may change them in any release."""
    rng = np.random.default_rng(1)
    draws = [
        rng.integers(2**62),
        rng.random(),
        rng.normal(),
        rng.gamma(40),
        *rng.binomial([3, 300], 0.3),
        *rng.multinomial(40, [0.25] * 4),
        *rng.multivariate_hypergeometric([30, 300, 3], 20),
        *rng.permutation(9),
        *rng.permuted(np.arange(9)),
    ]
    return zlib.crc32(np.round(draws, 9).astype("<f8").tobytes())


needs_pinned_streams = pytest.mark.skipif(
    _streams() != 3815680761,
    reason="this numpy's random streams are not those of the pinned results",
)


def stored_and_read(model):
    return built(json.loads(json.dumps(plain(model))))
