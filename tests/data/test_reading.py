import csv
import gzip
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import ROOT, SHARED, example, flat, needs_shared
from varbrul_tree.data.files import limits


def loaded(content, name="tokens.csv", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return vt.load(name, **options)


def cells(content, column="x", **options):
    values = loaded(content, **options).data[column]
    return [None if pd.isna(value) else value for value in values]


def store_rows(decimal="."):
    """Labov's tokens, with an accent and a column of fractions to get wrong."""
    data = example("department_store")
    rows = [
        [*map(str, row), f"{i % 23 / 8}".replace(".", decimal)]
        for i, row in enumerate(data.to_numpy())
    ]
    return [
        [*data.columns, "rate"],
        *([cell.replace("Saks", "Sàks") for cell in row] for row in rows),
    ]


def written(rows, separator=",", end="\n", **dialect):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=end, **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_numbers": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


HEADER, *BODY = ROWS = store_rows()
SAVED_AS = {
    "tabs and CR": written(ROWS, "\t", "\r"),
    "CRLF and a byte-order mark": written(ROWS, end="\r\n").encode("utf-8-sig"),
    "semicolons and decimal commas": written(store_rows(","), ";").encode("cp1252"),
    "tabs and decimal commas": written(store_rows(","), "\t"),
    "quoted decimal commas": written(store_rows(",")),
    "UTF-16": written(ROWS, "\t").encode("utf-16"),
    "decomposed accents": written(ROWS).replace("à", "a\u0300", 40),
    "title rows": "Labov, New York, 1966\nExported 2024\n\n" + written(ROWS),
    "padded title rows": written([["The stores", "", "", "", ""], [""] * 5, *ROWS], ";"),
    "Excel's sep line": "sep=;\n" + written(ROWS, ";"),
    "empty rows and columns": written(
        [["", *row[:2], "", *row[2:], ""] for row in [HEADER, [""] * 5, *BODY, [""] * 5]]
    ),
    "padding": written([[f" {cell}\xa0 " for cell in row] for row in ROWS]),
    "padding outside quotes": written(ROWS, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "write.csv": written(
        [["", *HEADER], *([i, *row] for i, row in enumerate(BODY, 1))], quoting=csv.QUOTE_ALL
    ),
    "write.table": written(
        [HEADER, *([i, *row] for i, row in enumerate(BODY, 1))], " ", quoting=csv.QUOTE_ALL
    ),
    "trailing separators": written([HEADER, *([*row, ""] for row in BODY)]),
    "a workbook": workbook(tokens=[["The stores"], [], *ROWS], empty=[]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_gives_the_same_table_and_model(way):
    clean, other = loaded(written(ROWS)).data, loaded(SAVED_AS[way]).data
    pd.testing.assert_frame_equal(other.reset_index(drop=True), clean.reset_index(drop=True))
    model = vt.regress(other, vt.Variables("r", ["1"], ["store", "word"]))
    assert model.deviance == approx(793.002, abs=5e-4)


@pytest.mark.parametrize(
    "codes",
    [
        ["S", "s", "S"],
        ["null", "None", "nan", "T", "F", "n/a"],
        ["0422", "035", "12"],
        ["1", "2", "/"],
        ["12345678901234567890", "1"],
        ["t͡ʃ", "ʔ", "ɾ", "ɐ̃ː"],
    ],
)
def test_codes_stay_as_typed(codes):
    assert cells(written([["x", "y"], *([code, "a"] for code in codes)])) == codes


def test_na_is_missing_and_counted_unless_it_is_kept():
    assert cells("x,y\nNA,a\n,a\nb,a\n") == [None, None, "b"]
    assert "read as missing: x 1" in flat(loaded("x,y\nNA,a\n,a\nb,a\n"))
    assert cells("x,y\nNA,a\n,a\nb,a\n", missing=[]) == ["NA", None, "b"]


def test_a_slash_among_measurements_is_missing():
    assert cells("x;y\n1,5;a\n/;a\n2;a\n") == [1.5, None, 2]


def test_the_index_is_the_spreadsheets_row_and_short_rows_stay():
    data = loaded("title\n\nx,y,z\na,b,c\n\na,b\n").data
    assert data.index.tolist() == [4, 6]
    assert data["z"].isna().tolist() == [False, True]


def test_stray_words_among_numbers_are_named_and_never_a_silent_factor():
    found = loaded(
        "x,y\n" + "".join(f"{i}.5,{'ab'[i % 2]}\n" for i in range(30)) + "--undefined--,a\n"
    )
    assert "--undefined-- (row 32)" in flat(found)
    with pytest.raises(vt.UserError, match="--undefined--"):
        vt.regress(found.data, vt.Variables("y", ["a"], ["x"]))
    assert vt.mark_missing(found.data, "x", ["--undefined--"]).data["x"].sum() == 450


def test_thousands_or_decimals_is_never_guessed():
    found = loaded("x\ty\n" + "".join(f"{n:,}\ta\n" for n in range(900, 1200, 20)))
    assert "decimals or thousands" in flat(found)
    with pytest.raises(vt.UserError, match="decimals or thousands"):
        vt.set_kind(found.data, "x", "continuous")
    assert vt.set_kind(found.data, "x", "continuous", decimal=".").data["x"].max() == 1180


def test_repeated_names_get_a_suffix():
    found = loaded("x,x,x_2\na,b,c\na,b,c\n")
    assert list(found.data) == ["x", "x_3", "x_2"]
    assert "repeated" in str(found)


def test_a_stray_quote_swallows_no_token():
    assert cells('x\ty\n"a\tp\nb\tp\nc"\tp\nd\tp\n') == ['"a', "b", 'c"', "d"]
    assert cells('x,y\n"two\nlines",p\nb,p\n') == ["two\nlines", "b"]
    assert cells('"x"\t"y"\n"say \\"a\\" now"\t"p"\n"b"\t"p"\n') == ['say "a" now', "b"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        (",,\n,,\n", "a.csv", "is empty"),
        ("x,y\n", "a.csv", "no tokens"),
        ("a,p\na,q\nb,p\nb,q\n", "a.csv", "Row 1 looks like a token"),
        ("x,y\na,p\na,p,q\n", "a.csv", "Row 3 has 3 cells"),
        ('"x","y"\n"a","p"\n"b,"p"\n', "a.csv", "Row 3 has a quote mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.csv", "not text"),
        (b"PK\x03\x04cut short", "a.xlsx", "damaged"),
        (b"\x1f\x8bcut short", "a.rds", "damaged"),
        ("(abc\n(abc\n(ab\n", "a.tkn", "line 3"),
    ],
)
def test_bad_files_get_a_message_that_names_the_cause(content, name, message):
    with pytest.raises(vt.UserError, match=message):
        loaded(content, name)


def test_the_user_can_name_the_encoding_the_header_and_the_codes():
    assert cells("x,y\né,p\n".encode("mac_roman"), encoding="mac_roman") == ["é"]
    assert cells("a,p\na,q\n", "column1", header=0) == ["a", "a"]
    assert cells("x,y\n1.1,p\n1.10,p\n", codes=["x"]) == ["1.1", "1.10"]
    assert "read as one number" in flat(loaded("x,y\n1.1,p\n1.10,p\n2.05,p\n"))


def test_goldvarb_tokens_keep_their_line_and_context():
    data = loaded("; a comment\n(1a/  so I said\n\n(0bc\tand then\n", "a.tkn").data
    assert data.index.tolist() == [2, 4]
    assert data.to_numpy().tolist() == [["1", "a", "/", "so I said"], ["0", "b", "c", "and then"]]


def test_a_workbook_with_two_tables_needs_a_choice():
    content = workbook(first=[["x", "y"], ["a", 1]], second=[["x", "y"], [True, 2]])
    with pytest.raises(vt.UserError, match="first and second"):
        loaded(content, "a.xlsx")
    assert cells(content, name="a.xlsx", sheet="second") == ["TRUE"]


def test_r_data_keep_rs_kinds_and_missing_values():
    folder = ROOT / "tests" / "from_r"
    assert (
        vt.read(folder / "store.rds").to_numpy().tolist()
        == example("department_store").to_numpy().tolist()
    )
    data = vt.read(folder / "two_frames.rda", sheet="kinds")
    assert data["code"].dropna().tolist() == ["null", "NA", "é"]
    assert list(data["class"].cat.categories) == ["low", "high"]
    assert data["class"].cat.ordered
    assert data.isna().sum().tolist() == [1, 1, 1, 1]


def test_input_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(vt.UserError, match="2,000 columns"):
        loaded(",".join(f"c{i}" for i in range(2100)) + "\n" + "a," * 2100)
    with pytest.raises(vt.UserError, match="5,000,000 tokens"):
        loaded("x\n" + "a\n" * 5_001_000)
    far = io.BytesIO()
    with xlsxwriter.Workbook(far) as book:
        sheet = book.add_worksheet()
        sheet.write_string(0, 0, "x")
        sheet.write_string(1_000_000, 16_000, "far")
    with pytest.raises(vt.UserError, match="cells"):
        loaded(far.getvalue(), "a.xlsx")

    monkeypatch.setattr(limits, "MOST_BYTES", 100_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 200_000)
    for content, name in (
        (packed.getvalue(), "a.xlsx"),
        (gzip.compress(b" " * 200_000), "a.rds"),
        ("a\n" * 60_000, "a.csv"),
    ):
        with pytest.raises(vt.UserError, match="larger than the limit"):
            loaded(content, name)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*',;\t"\n\r( /\\a1.é\0', "NA", "x,y\n", "1,5", "\ufeff"]), max_size=30
    ).map("".join)
    | st.binary(max_size=30),
    st.sampled_from(["a.csv", "a.tkn", "a.rds"]),
)
def test_any_file_gives_a_table_or_a_message(content, name):
    try:
        found = loaded(content, name)
    except vt.UserError as error:
        assert str(error).endswith(".")
    else:
        assert len(found.data) and "Read" in str(found)


def test_the_coding_check_names_rows():
    rows = [[f"s{i // 5}", "fm"[i // 5 % 2], "abab"[i % 4], "k"] for i in range(60)]
    rows[2][1], rows[7][2], rows[30] = "m", "A", ["speaker", "sex", "code", "same"]
    text = flat(vt.coding_check(loaded(written([rows[30], *rows])).data))
    assert "s0 has f, but m in row 4" in text
    assert "A (row 9) and a" in text
    assert "second header row column found -------- ------- all row 32" in text
    assert "always k" in flat(vt.coding_check(loaded("x,y\na,k\nb,k\n").data))


@needs_shared
def test_real_files():
    field = SHARED / "data" / "field"
    deletion = vt.read(field / "deletion.txt")
    assert (*deletion.shape, deletion["Speaker"].nunique()) == (6989, 12, 66)
    welsh = vt.read(field / "siarad.tkn")
    assert welsh.shape == (4126, 7)
    assert welsh["group1"].value_counts().to_dict() == {"a": 3698, "b": 370, "c": 5, "d": 53}
    buckeye = vt.read(field / "buckeye.rda")
    assert (len(buckeye), buckeye["Speaker"].nunique(), buckeye["Word"].nunique()) == (
        27674,
        38,
        1083,
    )
    assert (buckeye["FolSeg"] == "null").any()

    panama = vt.counts_to_tokens(vt.read(field / "panama_s_counts.txt"), ["sDel", "sNoDel"]).data
    model = vt.regress(panama, vt.Variables("variant", ["sDel"], ["cat", "follows", "class"]))
    assert (model.tokens, model.deviance) == approx((8846, 11300.574), abs=5e-4)

    paulo = vt.load(field / "sao_paulo_r.csv")
    assert "Windows-1252" in paulo.how
    assert (len(paulo.data), paulo.data["INFORMANTE"].nunique()) == (9226, 118)
    predictors = ["SEXO.GENERO", "FAIXA.ETARIA", "REGIAO", "TONICIDADE", "POSICAO.R"]
    model = vt.regress(
        paulo.data,
        vt.Variables("VD", ["retroflexo"], predictors, random=["INFORMANTE", "ITEM.LEXICAL"]),
    )
    assert model.deviance == approx(7662.03, abs=0.05)
    assert [effect.sds[0] for effect in model.fit.random] == approx([1.609, 0.994], abs=0.002)


def test_nothing_is_merged_dropped_or_shifted_in_silence():
    assert cells("x,y,z,\nAnn,a,first,check this\nBo,a,b,\nCy,b,b,\n") == ["Ann", "Bo", "Cy"]
    assert cells("x,y,z\n" + "".join(f"p,q,one {i}; two {i}\n" for i in range(9))) == ["p"] * 9
    assert cells("x,y\n-999,a\n2,a\n", missing=[-999]) == [None, 2]
    for content, name, said in (
        ("x,y\n+1,a\n1,a\n", "a.csv", "+1 and 1 were read as one number"),
        ("x;y\n1.234;0,5\n12.500;0,7\n", "a.csv", "1.234 was read as thousands"),
        (",x\n1950,a\n1960,a\n", "a.csv", "taken for row numbers"),
        (
            "x,y,n\na,p,1\na,p,2\nTotal,,3\n",
            "a.csv",
            "Row 4 was set aside, since it holds totals. ",
        ),
        ("x,y,n\n,,ms\na,p,1\na,p,2\n", "a.csv", "perhaps no tokens: all: row 2"),
        ('x,y,z\na,"b\nc",d\n', "a.csv", "runs over several lines in row 2"),
        ("(ab\n (ab\n(ac\n", "a.tkn", "check line 2"),
    ):
        assert said in flat(loaded(content, name)) + " "
    with pytest.raises(vt.UserError, match="row 2 is not closed"):
        loaded('"x","y"\na,"he said\nb,so\nc,go home"\n')
    with pytest.raises(vt.UserError, match="missing in row 22"):
        loaded("x y z\n" + "a b c\n" * 20 + "a   c\n")


@pytest.mark.parametrize("name", ["stores.xls", "stores.ods"])
def test_workbooks_as_libreoffice_saves_them(name):
    assert vt.read(ROOT / "tests" / "data" / name).equals(example("department_store"))


@pytest.mark.parametrize("symbol", "éØ∅ʔə’×ŋːπ")
def test_one_symbol_in_a_plain_file_is_not_garbled(symbol):
    assert cells("x,y\n" + "plain,a\n" * 200 + f"{symbol},a\n")[-1] == symbol
