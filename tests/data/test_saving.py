import errno
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.support import ROOT, example
from varbrul_tree.data.columns import as_codes, clean

AWKWARD = [
    "-ing",
    "=x",
    "+1",
    "@",
    "NA",
    "'",
    "'=x",
    "'s",
    "0422",
    "1,5",
    "1.0",
    "1",
    "1e5",
    "3/4",
    "/",
    "a,b",
    "a;b",
    "a\tb",
    'it\'s "x"',
    "two\nlines",
    "t͡ʃ",
    "<r>a</r>",
    "_x0041_",
    "TRUE",
    "(a",
    "nan",
]
codes = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4
).map(clean)
numbers = st.floats(-1e14, 1e14) | st.integers(-9, 9).map(float)


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 6))
    names = draw(
        st.lists(codes.filter(lambda name: "\n" not in name), min_size=1, max_size=4, unique=True)
    )
    table = {}
    for name in names:
        kind = draw(st.sampled_from([codes, numbers]))
        values = pd.Series(
            draw(st.lists(kind | st.none(), min_size=rows, max_size=rows)), dtype=object
        )
        table[name] = as_codes(values) if kind is codes else values.astype(float)
    return pd.DataFrame(table)


def printed(data):
    return {
        name: [None if pd.isna(code) else code for code in as_codes(data[name])] for name in data
    }


@pytest.mark.parametrize("name", ["saved.xlsx", "saved.csv", "saved.tsv"])
@given(data=tables())
def test_save_then_load_is_the_identity(name, data):
    vt.save_data(data, name, overwrite=True)
    assert printed(vt.read(name)) == printed(data)


def ordered_store():
    data = vt.reorder(example("department_store"), "store", ["Saks", "Macy's"]).data
    return vt.set_kind(vt.set_kind(data, "store", "ordered").data, "r", "continuous").data


def test_a_workbook_also_keeps_kinds_and_level_order():
    vt.save_data(ordered_store(), "saved.xlsx")
    pd.testing.assert_frame_equal(vt.read("saved.xlsx"), ordered_store())


def test_a_workbook_of_format_1_opens():
    pd.testing.assert_frame_equal(
        vt.read(ROOT / "tests" / "formats" / "1" / "tokens.xlsx"), ordered_store()
    )


def test_no_code_can_become_a_formula_unless_the_file_is_for_r():
    data = pd.DataFrame({"=name": ["-ing", "=x", "ok"], "n": [-1.5, 2, np.nan]})
    vt.save_data(data, "saved.csv")
    assert Path("saved.csv").read_text("utf-8-sig").split() == [
        '"\'=name","n"',
        "'-ing,-1.5",
        "'=x,2",
        "ok,",
    ]
    vt.save_data(data, "r.csv", verbatim=True)
    assert Path("r.csv").read_text().split() == ['"=name","n"', "-ing,-1.5", "=x,2", "ok,"]
    vt.save_data(data, "saved.xlsx")
    assert b"<f>" not in zipfile.ZipFile("saved.xlsx").read("xl/worksheets/sheet1.xml")


def test_nothing_is_overwritten_unasked_and_a_full_disk_leaves_the_old_file(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("old.csv").write_text("old")
    with pytest.raises(vt.UserError, match="exists already"):
        vt.save_data(example("letters"), "old.csv")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(vt.UserError, match="No space left"):
        vt.save_data(example("letters"), "old.csv", overwrite=True)
    with pytest.raises(vt.UserError, match="could not be written"):
        vt.save_data(example("letters"), "no/such/folder.csv")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old.csv", "old")]
