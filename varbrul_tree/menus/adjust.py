"""The adjust menu."""

from collections.abc import Callable
from functools import partial
from typing import cast

from varbrul_tree.base import Number, could_be_thousands, label, listed
from varbrul_tree.data import columns
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks, when
from varbrul_tree.menus.loading import other_table
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.naming import LABELS, PSEUDONYMS
from varbrul_tree.menus.reshaping import CONDITIONS, WHOLE_GROUPS, WITHIN, to_long
from varbrul_tree.menus.variables import speaker_column
from varbrul_tree.trees import TreeModel

USUAL_WIDTH = 10


def _toss(desk: Desk) -> None:
    Form(desk, "toss_coin").with_settings("seed").ask(speaker_column("column"), "name").run()


def _condition(form: Form) -> None:
    is_number = columns.looks_continuous(columns.column(form.desk.data, form.answers["column"]))
    ways = {"range": ["low", "high"], "value": ["levels"]}
    help = "A range takes all values between two ends."
    form.ask(
        *(form.desk.ask.option("By range or by value?", help, ways) if is_number else ["levels"])
    )


def _new_names(form: Form) -> None:
    ask = form.desk.ask
    question, help = form.words("levels")
    every = form.desk.levels(form.answers["column"])
    names = form.answers["levels"] = dict[str, str]()
    while left := {k: level for k, level in every.items() if level not in names}:
        if not (levels := ask.several(question, help, left, "no more" if names else None)):
            break
        name = ask.text(f"What is the new name of {listed(levels)}?", help, "+".join(levels))
        names |= dict.fromkeys(levels, name)


def _decimal_mark(form: Form) -> None:
    values = form.desk.data[form.answers["column"]]
    is_parsed = form.answers["kind"] == "continuous" and not columns.is_numeric(values)
    if is_parsed and any(map(could_be_thousands, columns.applying_levels(values))):
        form.ask("decimal")


def _parts(form: Form) -> None:
    names = form.answers["names"] = list[str]()
    while name := form.desk.ask.column_name(
        f"What is part {len(names) + 1} called?",
        form["names"].help,
        enter="no more" if names else None,
    ):
        names.append(name)


def _bins(form: Form) -> None:
    desk = form.desk
    model = desk.state.model_if(TreeModel)
    splits = model.tree.splits if model else []
    column = form.answers["column"]
    found = sorted({s.cutpoint for s in splits if s.variable == column and s.cutpoint is not None})
    width = cast(Number, form["width"])
    ways: dict[str, Callable[[], object]] = {
        "by width": lambda: form.answers.update(width=desk.ask.number(width, USUAL_WIDTH)),
        "at cut points": lambda: form.ask("cuts"),
    }
    if found:
        points = listed(map(label, found))
        ways[f"at the tree's cut points: {points}"] = lambda: form.answers.update(cuts=found)
    desk.ask.option("Bin it how?", f"{width.help} {form['cuts'].help}", ways)()


def _side(name: str, form: Form) -> None:
    desk = form.desk
    column = desk.ask.optional(*form.words(name), desk.numeric_columns(), "a number")
    form.answers[name] = column or desk.ask.number(Number(form[name].help, "Which number?"))


def _sheet(form: Form) -> None:
    desk = form.desk
    other = other_table(desk, form["other"].question)
    form.inputs["other"] = "table", other
    theirs = desk.columns(data=desk.state.dataset(other).data)
    if form.answers["column"] in theirs.values():
        form.pick("other_column", theirs)
    else:
        form.answers["other_column"] = desk.ask.one(*form.words("other_column"), theirs)


def _further_tokens(form: Form) -> None:
    desk = form.desk
    desk.state.dataset()
    other = other_table(desk, form["other"].question)
    form.inputs["other"] = "table", other
    form.answers.update(first=desk.state.table, second=other)


ADJUST = Menu(
    "ADJUST DATA",
    [
        *under(
            "Tokens",
            Entry(
                1,
                "exclude",
                "Leave out tokens by level or range.",
                asks("exclude", "column", _condition),
            ),
            Entry(2, "retain", "Keep only some tokens.", asks("retain", "column", _condition)),
            Entry(
                3,
                "counts to tokens",
                "Turn a table of counts into a row per token.",
                asks(
                    "counts_to_tokens",
                    "counts",
                    when(lambda answers: answers["counts"][1:], "name"),
                ),
            ),
            Entry(
                24,
                "on a condition",
                "Exclude, retain or recode by several columns, with and, or and not.",
                CONDITIONS,
                name="conditions",
            ),
            Entry(
                25,
                "leave out speakers or words",
                "Exclude those with few tokens, or with no variation.",
                WHOLE_GROUPS,
            ),
            Entry(
                26,
                "columns to tokens",
                "Reshape a wide survey, with a column per item, into a row per answer.",
                to_long,
                name="to long",
            ),
        ),
        *under(
            "Levels",
            Entry(
                4,
                "recode, merge or rename",
                "Give levels new names; equal names merge.",
                asks("recode", "column", _new_names, "into"),
            ),
            Entry(
                5,
                "lump the rare",
                "Keep the commonest variants, and merge the rest.",
                asks("lump", "column", "keep", "other", "into"),
            ),
            Entry(
                6,
                "reorder, set baseline",
                "Change the order of the levels.",
                asks("reorder", "column", "first"),
            ),
            Entry(
                7,
                "mark as missing",
                "Treat some codes as empty cells.",
                asks("mark_missing", "column", "levels"),
            ),
            Entry(
                8,
                "mark 'does not apply'",
                "Goldvarb's slash.",
                asks("mark_not_applicable", "column", "levels"),
            ),
            Entry(
                21,
                "keep NA as a code",
                "Make a column's missing cells a level.",
                asks("fill_missing", "column", "code"),
            ),
            Entry(
                22,
                "ignore case",
                "Merge codes such as Porta and porta.",
                asks("merge_case", "column", "into"),
            ),
        ),
        *under(
            "Columns",
            Entry(
                10,
                "change kind",
                "Codes, ordered or continuous.",
                asks("set_kind", "column", "kind", _decimal_mark),
            ),
            Entry(
                11,
                "rename column",
                "Give a column a new name.",
                asks("rename_column", "column", "name"),
            ),
            Entry(
                12, "drop columns", "Take columns out of the table.", asks("drop_columns", "names")
            ),
            Entry(
                13,
                "cross two factors",
                "Make an interaction group.",
                asks("cross", "first", "second", "name"),
            ),
            Entry(
                14,
                "split a column",
                "Take codes such as t--glottal apart.",
                asks("split_column", "column", "separator", _parts),
            ),
            Entry(
                15,
                "count per level",
                "A column such as word frequency.",
                asks("count_levels", "column", "name"),
            ),
            Entry(23, "toss a coin", "A made-up property of speakers, to try a method on.", _toss),
            Entry(
                27,
                "within a group",
                "Means, z-scores or the previous token, for each speaker or other group.",
                WITHIN,
            ),
        ),
        *under(
            "Numbers",
            Entry(
                16,
                "bin a number",
                "Years into decades, or at cut points.",
                asks("bin_numbers", "column", _bins, "name"),
            ),
            Entry(
                17,
                "centre, scale, log",
                "Transform a number into a new column.",
                asks("transform", "column", "how", "name"),
            ),
            Entry(
                18,
                "calculate",
                "Add, subtract, multiply or divide.",
                asks(
                    "calculate",
                    partial(_side, "left"),
                    "operation",
                    partial(_side, "right"),
                    "name",
                ),
            ),
        ),
        *under(
            "Other files",
            Entry(
                19,
                "join a speaker sheet",
                "Add each speaker's properties to their tokens.",
                asks("join", "column", _sheet),
            ),
            Entry(
                20,
                "append tokens",
                "Add a second token file under this one.",
                asks("append", _further_tokens, "name"),
            ),
        ),
        *under("Names", PSEUDONYMS, LABELS),
    ],
)
