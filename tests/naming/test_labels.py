"""Labelling must give what really renaming the data gives, and never a wrong label."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varbrul_tree as vt
from tests.naming.analyses import is_partly_labelled, main_analyses, parts_of
from tests.support import STORE, example, flat
from varbrul_tree.base import Bars, Table, TreeChart, TreeNode
from varbrul_tree.naming import Labels, sentence
from varbrul_tree.naming.layouts import labelled_table, labelled_tree
from varbrul_tree.session import presented, presented_text, python_script

FACTORS = ["sound", "deletion", "following", "style", "sex", "morphology", "variant"]


def coded_with(codes):
    """The data, with labels for everything. Any `codes` stand in every factor, each time in
    another order, and the speakers are then numbered."""
    data = example("interviews").iloc[::6].assign(sound=lambda d: d["variant"])
    for turn, name in enumerate(FACTORS if codes else ()):
        count = len(data[name].cat.categories)
        new = [codes[(i + turn) % count] for i in range(count)]
        data[name] = data[name].cat.rename_categories(new)
    if codes:
        data["speaker"] = data["speaker"].cat.rename_categories([*map(str, range(1, 41))])
    columns = {name: f"C{i}x" for i, name in enumerate(data)}
    levels = {
        name: {code: f"L{k}v{i}x" for i, code in enumerate(data[name].cat.categories)}
        for k, name in enumerate([*FACTORS, "speaker"])
    }
    return data, columns, levels


@cache
def really_renamed():
    data, columns, levels = coded_with(None)
    renamed = data.assign(**{c: data[c].cat.rename_categories(levels[c]) for c in levels})
    analyses = main_analyses(renamed.rename(columns=columns), columns.get)
    return {name: parts_of(analysis()) for name, analysis in analyses.items()}


@pytest.mark.parametrize("codes", [None, "1234", "apnf"])
def test_labelling_equals_renaming(codes):
    data, columns, levels = coded_with(codes)
    originals = {text: name for each in (columns, *levels.values()) for name, text in each.items()}
    for name, analysis in main_analyses(data).items():
        wanted_parts, wanted_sentences = really_renamed()[name]
        tokens = None if codes == "apnf" else data
        parts, sentences = parts_of(vt.labelled(analysis(), columns, levels, tokens))
        assert parts == wanted_parts, name
        for text, wanted in zip(sentences, wanted_sentences, strict=True):
            assert text == wanted or is_partly_labelled(text, wanted, originals), name


def test_a_model_says_it_all_with_labels():
    model = vt.one_level(example("department_store"), STORE)
    shown = vt.labelled(model, {"word": "Position", "r": "(r)"}, {"r": {"1": "[r]"}})
    assert "(r) = [r] was modelled" in shown.methods()[0]
    assert "store, emphasis and Position" in shown.methods()[0]
    assert list(shown.table("Position")["log-odds"]) == list(model.table("word")["log-odds"])
    vt.save_figure(vt.plot(shown), "weights.svg")
    assert "Position: flooR" in Path("weights.svg").read_text("utf-8")


def test_a_drawn_tree_has_labels():
    tree = vt.ctree(example("department_store"), STORE)
    shown = vt.labelled(tree, {"store": "Shop"}, {"store": {"Klein's": "cheap"}, "r": {"1": "[r]"}})
    drawn = vt.plot(shown).image(".svg").decode()
    assert all(text in drawn for text in ("[1] Shop", "cheap", "[r]"))
    assert "Klein" not in drawn


def test_a_branch_takes_the_labels_of_the_split_above_it():
    nodes = [
        TreeNode(["[1] sex", "p = 0.01"], "", 0, [1, 2]),
        TreeNode(["Node 2", "n = 1"], ("1",), 1, []),
        TreeNode(["[3] age", "p = 0.02"], ("2",), 1, [3, 4]),
        TreeNode(["Node 4", "n = 2"], "<= 1", 2, []),
        TreeNode(["Node 5", "n = 1"], "> 1", 2, []),
    ]
    chart = TreeChart("Tree for r = 1", nodes, Bars(["1", "2"], np.eye(2)), [])
    levels = {"sex": {"1": "women", "2": "men"}, "age": {"1": "young"}, "r": {"1": "[r]"}}
    shown = labelled_tree(chart, Labels({"age": "Age"}, levels))
    assert [n.branch for n in shown.nodes] == ["", ("women",), ("men",), "<= young", "> young"]
    assert [n.label[0] for n in shown.nodes[:3]] == ["[1] sex", "Node 2", "[3] Age"]
    assert shown.leaves.classes == ["[r]", "2"]


LIKELY = Labels(
    dict.fromkeys(("word", "following", "group", "speaker", "tokens", "time", "n"), "X"),
    {"group": {"1": "X", "2": "X", "p": "X", "a": "X", "low": "X"}, "speaker": {"11": "X"}},
    {"word": ["best"], "following": [], "group": [], "speaker": [], "tokens": [], "time": []},
)


@pytest.mark.parametrize(
    "text",
    [
        "The following levels have one word each, and a group has 1 or 2 tokens.",
        "Its own test, weighted by group and divided by its design effect.",
        "Each dot is one speaker, sized by tokens.",
        "[2] all tokens: n = 1, p = 0.5; 1 of 2 (95% low).",
        "It says nothing of time: a change is likely.",
    ],
)
def test_our_own_prose_stays(text):
    assert sentence(text, LIKELY) == text


@given(st.integers(0, 2000), st.floats(0, 12))
def test_numbers_in_sentences_stay(count, number):
    text = f"group = 1, {count:,} tokens; (speaker: {count} against 11), p = {number:.2f}, n = 2"
    assert sentence(text, LIKELY) == text.replace("group = 1", "X = X").replace("speaker", "X")


def test_spanning_headings_are_headings():
    table = Table("", ["a", "b"], [[1, 2]], spans=["", "sex = f"])
    shown = labelled_table(table, Labels({"sex": "Gender"}, {"sex": {"f": "women"}}))
    assert (shown.spans, shown.rows) == (("", "Gender = women"), ((1, 2),))


@pytest.mark.parametrize(
    ("columns", "levels", "message"),
    [
        ({"store": "word"}, {}, "Two columns would be called word"),
        ({}, {"r": {"0": "x", "1": "x"}}, "Two levels of r would be called x"),
        ({}, {"r": {"0": "1", "1": "0"}}, "Two levels of r"),
        ({"shop": "Shop"}, {}, "There is no column shop"),
        ({"store": 3}, {}, "A label must be text"),
        ({}, {"store": "Shop"}, "Write labels as"),
    ],
)
def test_labels_that_would_mislead_are_refused(columns, levels, message):
    data = example("department_store")
    with pytest.raises(vt.UserError, match=message):
        vt.labelled(vt.describe(data), columns, levels, data)


class Work(vt.Session):
    def __init__(self):
        super().__init__()
        self.do("load_example", name="interviews")

    def do(self, action, **arguments):
        return self.apply(self.step(action, **arguments))

    def label(self, column, label=None, **levels):
        self.do("set_labels", table="interviews", column=column, label=label, levels=levels)

    def rows(self, result):
        table = presented(result, self).tables()[0]
        return [table.columns[0], *(row[0] for row in table.rows[:-1])]


def test_labels_follow_renaming_and_reach_back():
    work = Work()
    first = work.do("distribution", column="sex")
    work.do("rename_column", column="sex", name="gender")
    work.do("rename_column", column="style", name="sex")
    work.do("recode", column="gender", levels={"female": "male", "male": "female"})
    work.label("gender", "Gender", male="women")
    assert work.rows(first) == ["Gender", "women", "male"]
    assert work.rows(work.do("distribution", column="sex")) == ["sex", "careful", "casual"]
    assert presented_text("by gender = male", work) == "by Gender = male"  # male at which stage?
    work.do("restore", table="interviews")
    assert work.rows(work.do("distribution", column="sex")) == ["Gender", "women", "male"]
    work.label("sex", "sex")
    assert work.rows(first) == ["sex", "women", "male"]
    work.undo()
    assert work.rows(first) == ["Gender", "women", "male"]


def test_a_label_does_not_cross_a_merger():
    work = Work()
    before = work.do("distribution", column="following")
    work.label("following", vowel="_V", consonant="_C")
    work.do("recode", column="following", levels={"pause": "vowel"})
    after = work.do("distribution", column="following")
    assert work.rows(after) == ["following", "vowel", "_C"]
    work.label("following", vowel="other")
    assert work.rows(after) == ["following", "other", "_C"]
    assert work.rows(before) == ["following", "_V", "_C", "pause"]


def test_labels_are_in_all_that_is_saved_but_the_data(capsys):
    work = Work()
    work.do("choose_variables", table="interviews", response="deletion", predictors=["sex"])
    work.do("one_level")
    work.do("plot")
    work.label("sex", "Gender", female="women")
    work.do("save_tables", path="tables.md")
    work.do("save_figure", path="figure.svg")
    work.do("save_data", path="data.csv")
    work.save_project("work.vtproject")
    work.save_book("work.labbook")
    vt.write_report(vt.Session.from_project("work.vtproject"), "project.md")
    vt.write_report(vt.replay("work.labbook"), "book.html")
    exec(python_script(work.entries, Path.cwd()).replace("sys.stdout.rec", "# "), {"__file__": "."})
    assert "women" in capsys.readouterr().out
    for file in ("tables.md", "figure.svg", "project.md", "book.html"):
        assert all(text in Path(file).read_text("utf-8") for text in ("Gender", "women"))
    assert "women" not in Path("data.csv").read_text("utf-8")


def test_labels_from_the_menus(program):
    shown = program("1|2|interviews|2|31|sex|Gender|female||women|9|distribution|sex")
    assert "sex is shown as Gender, with female as women." in shown
    assert "Distribution of Gender" in shown
    assert "5 sex" in flat(shown.text.rpartition("is shown as")[2])
