"""Small invented copies of faults that real files have, each with its right reading."""

import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.data.test_reading import cells, loaded, workbook, written
from tests.support import ROOT, SHARED, flat, needs_shared

FROM_R = ROOT / "tests" / "from_r"
TOKENS = [[f"s{i % 4}", "ab"[i % 2], 300 + 17 * i] for i in range(12)]
NAMES = ["speaker", "variant", "F1"]
CLEAN = written([NAMES, *TOKENS])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (written([["Column1", "Column2", "Column3"], NAMES, *TOKENS]), "header in row 2"),
        (written([NAMES, ["Who talks", "a=kept, b=lost", "in Hz"], *TOKENS]), "legend"),
        (written([NAMES, ["", "", "Hz"], *TOKENS]), "legend"),
        (
            written(
                [NAMES, ["speaker", "Which one?", "How high?"], ['{"ImportId":"a"}'] * 3, *TOKENS]
            ),
            "rows 2 and 3",
        ),
        (written([["speaker", "Coding", ""], ["", "variant", "F1"], *TOKENS]), "together"),
        ("sep=|\r\n" + written([NAMES, *TOKENS], "|", "\r\n"), "text with bars"),
    ],
)
def test_rows_that_are_no_tokens_are_named_and_set_aside(content, said):
    found = loaded(content)
    assert found.data.reset_index(drop=True).equals(loaded(CLEAN).data.reset_index(drop=True))
    assert said in flat(found)


def test_a_first_token_that_is_odd_stays_a_token():
    for first in (["Ana", "x", 5, "check"], ["Ana", "a", "unknown"], ["Ana", "x", "--undefined--"]):
        data = loaded(written([[*NAMES, ""], first, *TOKENS])).data
        assert (len(data), list(data)[:3]) == (13, NAMES)


def test_the_separator_is_found_among_rows_and_not_lines_and_can_be_named():
    text = "Trial\nA: Well, I saw it.\nB: So, did you?"
    for separator in ";,":
        content = written([[*NAMES, "text"], *([*row, text] for row in TOKENS)], separator)
        assert cells(content, "text") == [text] * 12
    assert cells("x:y\na,b:c\n", separator=":") == ["a,b"]
    with pytest.raises(vt.UserError, match="one character"):
        loaded(CLEAN, separator="::")


def test_a_long_row_far_down_is_never_cut_short():
    with pytest.raises(vt.UserError, match="Row 70002 has 5 cells"):
        loaded("x,y\n" + "a,p\nb,q\n" * 35_000 + "a,p,,,z\n")


@settings(max_examples=150, deadline=None)
@given(
    st.lists(
        st.lists(st.text('ab ",;\t\n', max_size=4), min_size=2, max_size=2), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_cells_are_split_as_they_were_written(rows, separator, end):
    body = [["k", *(f"<{cell}>" for cell in row), "end"] for row in rows]
    content = written([["w", "x", "y", "z"], *body], separator, end, quoting=1)
    assert loaded(content, separator=separator, header=1).data.to_numpy().tolist() == body


def test_thousands_are_told_by_other_columns_or_asked_about():
    assert cells("x\ty\n1,500\t0.12\n1,513\t0.5\n") == [1500, 1513]
    assert cells("x;y\n1.500;0,12\n1.513;0,5\n") == [1500, 1513]
    assert cells("x;y\n1,500;a\n1,513;a\n") == [1.5, 1.513]
    for content in ("x\ty\n1,500\ta\n1,513\ta\n", "x;y\n1.500;a\n1.513;a\n"):
        assert list(loaded(content).unclear) == ["x"]


def test_codes_that_look_like_numbers_stay_as_typed():
    assert cells("x,y\n1E3,a\n2E1,a\n") == ["1E3", "2E1"]
    assert cells("x,y\n1.1,a\n1.10,a\n2.1,a\n") == ["1.1", "1.10", "2.1"]
    assert cells("x,y\n1e+03,a\n2.5e-1,a\n") == [1000, 0.25]


def test_a_damaged_byte_is_placed_and_the_rest_can_be_loaded():
    content = "x,y\nʔ,a\nɾ,a\nʔ,b\nt,cut ".encode() + b"\xc3\n"
    with pytest.raises(vt.UserError, match="damaged in row 5"):
        loaded(content)
    assert cells(content, encoding="utf-8") == ["ʔ", "ɾ", "ʔ", "t"]


@pytest.mark.parametrize(("word", "encoding"), [("José", "mac_roman"), ("ударный", "cp1251")])
def test_a_guess_at_the_encoding_is_shown_as_one(word, encoding):
    found = loaded(f"x,y\n{word},a\n{word},b\n".encode(encoding))
    assert "not Unicode" in flat(found)
    assert found.readings[encoding] == word


def answering(monkeypatch, keys, path):
    """As at a terminal, where the reader may ask."""
    from varbrul_tree.menus.console.keyboard import Piped
    from varbrul_tree.menus.desk import Desk
    from varbrul_tree.menus.loading import load_tokens

    desk = Desk(Piped(io.StringIO(keys)), Path("state"))
    monkeypatch.setattr(desk, "piped", False)
    load_tokens(desk, "load", path, {})
    return desk


@pytest.mark.parametrize(
    ("content", "keys", "first"),
    [
        ("x,y\nJosé,a\nJosé,b\n".encode("mac_roman"), "2\n", "José"),
        ("x,y\nʔ,a\nʔ,".encode() + b"\xc3\n", "1\n", "ʔ"),
        (b"x\ty\n1,500\ta\n1,513\ta\n", "1\n", 1500),
    ],
)
def test_the_menus_ask_what_the_file_does_not_say(monkeypatch, content, keys, first):
    Path("a.csv").write_bytes(content)
    desk = answering(monkeypatch, keys, "a.csv")
    assert desk.data["x"].iloc[0] == first
    assert len(desk.state.tables) == 1


def test_minus_99_is_named_asked_about_and_remarked_on(program):
    ratings = [1, 4, 7, -99, 3, 6, -99, 5]
    found = loaded(written([["x", "y"], *([r, "ab"[i % 2]] for i, r in enumerate(ratings))]))
    assert "-99 (rows 5 and 8)" in flat(found)
    assert "x holds -99" in flat(vt.regress(found.data, vt.Variables("x", [], ["y"], ["x"])))
    assert "Marked -99 in x as missing (2 cells)" in program("|0", "tokens.csv")
    assert loaded("x\n18\n45\n80\n99\n").stray_words() == {}


def sheet(fill):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        fill(book, book.add_worksheet())
    return out.getvalue()


def test_a_merged_cell_holds_for_all_its_rows_but_a_merged_title_is_no_header():
    def fill(book, page):
        page.merge_range("A1:C1", "My study")
        for number, row in enumerate([NAMES, *TOKENS], 1):
            page.write_row(number, 0, row if number == 1 else ["", *row[1:]])
        page.merge_range("A3:A8", "Ana")
        page.merge_range("A9:A14", "Ben")

    assert cells(sheet(fill), "speaker", name="a.xlsx") == ["Ana"] * 6 + ["Ben"] * 6


def test_formulas_without_a_value_are_named():
    original = zipfile.ZipFile(io.BytesIO(workbook(tokens=[["x", "y"], ["a", "=1+1"], ["a", 3]])))
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as changed:
        for name in original.namelist():
            changed.writestr(name, original.read(name).replace(b"</f><v>0</v>", b"</f><v></v>"))
    assert "no stored value were read as missing: B2" in flat(loaded(out.getvalue(), "a.xlsx"))


def test_a_far_off_cell_is_refused_at_once():
    def fill(book, page):
        page.write_column(0, 0, ["x", "a", "b"])
        page.write_string(1_048_575, 90, " ")

    with pytest.raises(vt.UserError, match="column CM and row 1,048,576"):
        loaded(sheet(fill), "a.xlsx")


def test_the_coding_check_names_what_a_spreadsheet_made_of_codes():
    rows = [
        [("20-39", "40-59", "2024-10-19")[i % 3], ("in", "#NAME?")[i % 2], f"2020-01-0{i + 1}"]
        for i in range(9)
    ]
    text = flat(loaded(written([["age", "ending", "day"], *rows])))
    assert "age: 2024-10-19 (rows 4, 7 and 10); ending: #NAME?" in text
    assert "day: 2020" not in text


def test_a_column_that_is_mostly_empty_gives_no_speaker_two_values():
    rows = [
        [f"author{i // 6}", "ab"[i % 2], "mfn"[i // 6 % 3] if i % 6 == 0 else ""]
        for i in range(120)
    ]
    rows[1][2] = "n"
    assert "two values" not in flat(loaded(written([["author", "x", "gender"], *rows])))


def test_our_guards_come_off_after_a_spreadsheet_has_saved_the_file():
    codes = ["-in", "0422", "NA", "true", "(1)", "5%", "mar1"]
    vt.save_data(pd.DataFrame({"x": codes, "y": "a"}), "ours.csv")
    saved = Path("ours.csv").read_text("utf-8-sig").replace('"', "")
    assert all(line.startswith("'") for line in saved.splitlines()[1:])
    assert cells(saved + "-in,a\n") == [*codes, "-in"]


@pytest.mark.parametrize(
    ("content", "tokens", "said"),
    [
        ("(1cvm a\n0cvf b\n[1vvm c\n(1vvm c\n(0vvf c\n", 3, "check lines 2 and 3"),
        ("(1cvm (0cvf (1vvm\n(0cvf (1cvf then\n(1vvm (inc)\n", 6, "several tokens"),
        ("(1cvm he went and\n(inc) then he said\n(0cvf she left\n(1vvm x\n", 3, "check line 2"),
        ("(1cvm\n(0cvf\n" * 10 + "(then he said\n", 21, "most of their codes: line 21"),
        ("my notes\n(1cvm\n(0cvf\n", 2, "Taken as comments: 1 line"),
    ],
)
def test_no_goldvarb_token_is_lost_or_gained_unannounced(content, tokens, said):
    found = loaded(content, "a.tkn")
    assert len(found.data) == tokens
    assert said in flat(found)


@pytest.mark.parametrize("name", ["a.cod.ooo", "a.txt"])
@pytest.mark.parametrize("ending", ["", "@TEXT,26.5", ":TEXT,26.5"])
def test_corpus_search_codes(name, ending):
    found = loaded(
        "".join(f"{string}{ending}\n" for string in ("z:z:z:z", "0:sub:a:p", "1:main:b")), name
    )
    assert found.data["column2"].tolist() == ["z", "sub", "main"]
    assert found.data.shape == (3, 5 if ending else 4)
    assert not ending or set(found.data["id"]) == {"TEXT,26.5"}
    assert "missing in line 3" in flat(found)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('File type = "ooTextFile"\nObject class = "TextGrid"\n'.encode("utf-16"), "Praat"),
        ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT AUTHOR="">', "ELAN"),
        (b"$FL2@(#) SPSS DATA FILE\0\0", "SPSS"),
    ],
)
def test_other_programs_files_are_named_with_what_to_export(content, said):
    with pytest.raises(vt.UserError, match=f"In {said}, "):
        loaded(content, "a.txt")


def test_stata_keeps_its_labels_and_its_decimals():
    sex = pd.Categorical(["male", "female", None], ["male", "female"])
    pd.DataFrame({"sex": sex, "x": np.float32([1.1, 2, np.nan])}).to_stata(
        "a.dta", write_index=False
    )
    data = vt.read("a.dta")
    assert data.dropna().to_numpy().tolist() == [["male", 1.1], ["female", 2]]
    assert len(data) == 3


def test_r_data_are_read_by_what_they_say_of_themselves():
    found = vt.load(FROM_R / "odd.rds")
    assert found.data.astype(object).where(found.data.notna(), None).to_dict("list") == {
        "s": ["p", "q", "p"],
        "s_2": ["u", "v", "w"],
        "text": [None, "2", "30"],
        "day": ["1990-04-11", "1990-04-12", "1990-04-13"],
        "z": [-1, 0, 1],
        "sex": ["female", "male", "female"],
        "age": [None, 21, 40],
        "town": ["São Paulo", "Belém", None],
    }
    assert "since they hold lists: parts" in flat(found)
    workspace = vt.load(FROM_R / "workspace.RData")
    assert workspace.data["x"].tolist() == [1, 2, 4, 3]
    assert "not data frames: model and bytes" in flat(workspace)


def test_r_text_is_in_the_encoding_that_the_file_names():
    raw = (FROM_R / "odd.rds").read_bytes()
    rest = raw[18 + struct.unpack(">i", raw[14:18])[0] :]
    unmarked = rest.replace(b"\0\0\x40\x09\0\0\0", b"\0\0\0\x09\0\0\0")
    assert cells(raw[:14] + b"\0\0\0\x06CP1251" + unmarked, "town", name="a.rds")[1] == "Belйm"


@needs_shared
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("quoted_lines.csv", (6, 4)),
        ("qualtrics.csv", (14, 4)),
        ("legend_row.csv", (40, 4)),
        ("generic_header.csv", (24, 3)),
        ("merged_two_row_header.xlsx", (12, 5)),
        ("remark_beside_first_token.csv", (11, 4)),
        ("sep_pipe.csv", (12, 3)),
        ("codes.cod.ooo", (13, 3)),
        ("codes_with_ids.cod.ooo", (13, 4)),
        ("dupnames.rds", (40, 3)),
        ("ws_glm.RData", (40, 3)),
        ("stata.dta", (4, 2)),
    ],
)
def test_the_reference_files(name, shape):
    assert vt.read(SHARED / "cases" / name).shape == shape


@needs_shared
def test_the_reference_legend_leaves_numbers():
    data = vt.read(SHARED / "cases" / "legend_row.csv")
    assert vt.regress(data, vt.Variables("variant", ["a"], ["input"])).deviance == approx(
        51.787, abs=5e-4
    )


@needs_shared
def test_the_menus_read_every_case_as_python_does(program):
    cases = [path for path in sorted((SHARED / "cases").iterdir()) if path.name != "README.md"]
    assert len(cases) > 30
    for path in cases:
        try:
            loaded = vt.load(path)
        except vt.UserError as error:
            if "several tables" not in str(error):
                assert str(error) in program("", path, status=1)
        else:
            assert loaded.text() in program("0|" * len(loaded.stray_words()) + "0", path)
