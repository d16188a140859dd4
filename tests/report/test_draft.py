"""The report as a draft: what goes in, and how it is laid out; and the fuller journal table."""

import re
from pathlib import Path

import docx
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.report.test_documents import cells_of
from tests.support import ROOT, STORE, example, flat
from varbrul_tree.base.table import Table
from varbrul_tree.render.blocks import typeset
from varbrul_tree.report.draft import for_print
from varbrul_tree.report.references import with_citations

STORES = "1, 2, 1", "3, r, Enter, 2, 2-4, Enter, Enter, Enter"


def text_of(path):
    if Path(path).suffix == ".docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    text = Path(path).read_text("utf-8")
    if path.endswith(".html"):
        return re.sub("<[^>]*>", "\n", text)
    return re.sub(r"(?m)^!\[.*\)$", "", text).replace("\\", "")  # a picture shows no text


@pytest.mark.parametrize(
    ("book", "suffix", "said"),
    [
        (
            "department_store",
            ".html",
            ["fourth floor", "Johnson 2009", "likelihood-ratio", "10 folds"],
        ),
        ("vowels", ".docx", ["Lobanov (1971)", "Vowel overlap", "The curve of birth_year"]),
        ("groups", ".md", ["Three lines of evidence", "core grammar score"]),
        ("variants", ".docx", ["A. Student", "multinomial regression", "Predicted shares"]),
    ],
)
def test_an_example_goes_from_its_raw_file_to_a_draft(program, book, suffix, said):
    arguments = "", "replay", ROOT / "examples" / f"{book}.labbook", "--report", f"out{suffix}"
    program(*arguments)
    text = text_of(f"out{suffix}")
    for words in ("Contents", "2 Methods", "References", *said):
        assert words in text
    for kind in ("Table", "Figure"):
        captioned = re.findall(rf"^\W*{kind} ([0-9]+)\. ", text, re.MULTILINE)
        assert captioned == [str(i + 1) for i in range(len(captioned))] != []
        assert all(re.search(rf"See [^.]*{kind} {number}\b", text) for number in captioned)
    assert not re.search(r"\b9[6-9] [a-z]+s\b|\bmenu\b|Nothing stands out|http", text)
    assert "exists already" in program(*arguments, status=1)


def test_the_latest_of_each_kind_goes_in_unless_the_user_ticks_others(typing):
    work = [*STORES, "4 store", "4 word", "5, 2", "11", "none", "-emphasis", "note <b>Mine</b>"]
    typing(
        *work, "report a.html", "contents", "3 4", "", "yes", "title", "On r", "Me", "report b.html"
    )
    first, second = text_of("a.html"), text_of("b.html")
    assert first.count("Table 1. ") == first.count("Table 2. ") == 1 and "Table 3" not in first
    assert "by word" in first and "emphasis" not in first and "interaction" not in first
    assert '<p class="note">&lt;b&gt;Mine&lt;/b&gt;</p>' in Path("a.html").read_text("utf-8")
    draft, log = second.rsplit("Appendix: the full log", 1)
    assert "On r" in draft and "by store" in draft and "by word" not in draft
    assert "Dropping each predictor" in log and "emphasis" in log


def test_a_reset_and_a_later_adjustment_are_owned_up_to(typing):
    typing(*STORES, "9", *STORES, "5, 2", "exclude, store, Saks, Enter", "report a.md")
    text = text_of("a.md")
    assert "The work was reset. The 2 steps before that are not in this report." in text
    assert "adjusted further after this model was fitted" in text


@pytest.mark.parametrize("is_used", [False, True])
def test_the_methods_name_a_restored_exclusion_only_if_a_result_rests_on_it(is_used):
    session = vt.Session()

    def do(action, **arguments):
        session.apply(session.step(action, **arguments))

    do("load_example", name="interviews")
    do("exclude_rare", by=["word"], fewest=10)
    do("group_summary", column="duration", by=["sex"])
    do("restore", table="interviews")
    if not is_used:
        do("group_summary", column="duration", by=["style"])
    vt.write_report(session, "a.md")
    assert ("with under 10 tokens were excluded" in text_of("a.md")) == is_used


def test_a_p_at_the_threshold_is_bracketed_as_it_is_not_significant():
    model = vt.one_level(example("department_store"), STORE)
    p = model.table("Dropping").loc["emphasis", "p"]
    assert "Square brackets" in flat(vt.journal_table(model, threshold=p))


def test_the_table_of_estimates_has_glms_figures():
    import statsmodels.formula.api as smf

    data = example("department_store")
    table = vt.journal_table(vt.one_level(data, STORE), layout="estimates").to_frame()
    theirs = smf.logit("r ~ C(store, Sum) + C(emphasis, Sum) + C(word, Sum)", data).fit(disp=0)
    row = table[table.iloc[:, 1] == "emphatic"].iloc[0]
    figures = [each.iloc[3] for each in (theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues)]
    assert row[["estimate", "SE", "z", "p"]].tolist() == approx(figures, rel=1e-5)


def test_headings_span_each_models_columns_and_minus_signs_are_true():
    model = vt.one_level(example("department_store"), STORE)
    table = vt.journal_table([model, model], ["A & B", "C"], log_odds=True)
    for suffix in (".html", ".docx", ".tex", ".csv"):
        vt.save_tables(table, f"t{suffix}")
    assert '<th class="span" colspan="5">A &amp; B</th>' in Path("t.html").read_text("utf-8")
    assert r"\multicolumn{5}{c}{A \& B}" in Path("t.tex").read_text("utf-8")
    assert cells_of("t.docx")[2:7] == ["A & B"] * 5
    assert any(cell.startswith("−") for cell in cells_of("t.docx"))
    assert "−" not in Path("t.csv").read_text("utf-8")


def test_a_count_is_never_parted_from_its_share():
    table = Table(columns=["", *["weight", "%", "n"] * 4], labels=1)
    for room in range(16, 60):
        for block in table.blocks([5] * 13, room):
            assert all(i - 1 in block for i in block if table.columns[i] == "n")


def test_numbers_and_sentences_for_print():
    assert typeset("[-0.5] -1.2e-05 to 3") == "[−0.5] −1.2\u00a0×\u00a010⁻⁵ to 3"
    said = for_print(["x = -1 wins (p = 2e-09). 96 lists each level.", "It leads by -0.2."])
    assert said == "x = -1 wins (p < 0.001). It leads by −0.2."
    cited, entries = with_citations(["A natural cubic spline.", "Another natural cubic spline."])
    assert flat(cited).count("(Harrell 2015)") == len(entries) == 1
