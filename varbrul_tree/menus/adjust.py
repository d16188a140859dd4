"""The adjust menu."""

from collections.abc import Callable
from functools import partial
from typing import Any

from varbrul_tree.data import columns
from varbrul_tree.data.adjust.arithmetic import OPERATIONS, TRANSFORMATIONS
from varbrul_tree.data.adjust.structure import KINDS
from varbrul_tree.data.numbers import could_be_thousands
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import other_table
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.trees.ctree import TreeModel
from varbrul_tree.words import listed


def _column(desk: Desk, question: str = "Which column?") -> str:
    return desk.ask.one(question, "Give the column's number or its name.", desk.columns())


def _numbers(desk: Desk) -> str:
    return desk.ask.one(
        "Which column?", "Only columns of numbers are listed.", desk.numeric_columns()
    )


def _name(desk: Desk, default: str | None = None) -> str:
    return desk.ask.column_name(
        "What is the new column called?", "It is added after the others.", default
    )


def _into(desk: Desk) -> dict[str, str]:
    name = desk.ask.column_name(
        "Put the result in a new column called?",
        "Name one to keep the old codes too.",
        enter="change this column",
    )
    return {"into": name} if name else {}


def _select(action: str, desk: Desk) -> None:
    verb, ask = action.capitalize(), desk.ask
    column = _column(desk, f"{verb} tokens by which column?")
    help = "Excluded tokens can be listed under 'describe data', and brought back with undo."
    is_number, ways = columns.looks_continuous(desk.data[column]), {"range": True, "value": False}
    chosen: dict[str, Any] = {}
    if is_number and ask.option("By range or by value?", help, ways):
        help = "The range includes its ends."
        for end, word in (("low", "from"), ("high", "up to")):
            for value in ask.numbers(f"{verb} {word} which value?", help, "no limit", most=1):
                chosen[end] = value
    else:
        chosen["levels"] = desk.ask_levels(column, f"{verb} which levels?", help)
    desk.run(action, column=column, **chosen)


def _recode(desk: Desk) -> None:
    column, names = _column(desk), dict[str, str]()
    help = (
        "Levels that get the same name merge. Choose one level to rename it; or name an existing "
        "level to merge into it."
    )
    while left := {k: level for k, level in desk.levels(column).items() if level not in names}:
        levels = desk.ask.several(
            "Recode which levels together?", help, left, "no more" if names else None
        )
        if not levels:
            break
        name = desk.ask.text(f"What is the new name of {listed(levels)}?", help, "+".join(levels))
        names |= dict.fromkeys(levels, name)
    desk.run("recode", column=column, levels=names, **_into(desk))


def _lump(desk: Desk) -> None:
    column = _column(desk)
    help = "The commonest levels stay as they are, and all the others become one."
    keep = desk.ask.whole("Keep how many levels?", help, low=1)
    other = desk.ask.text("What is the rest called?", help, "other")
    desk.run("lump", column=column, keep=keep, other=other, **_into(desk))


def _merge_case(desk: Desk) -> None:
    help = "Each code takes its commonest spelling. In some codings, t and T are different codes."
    desk.run(
        "merge_case", column=desk.ask.one("Which column?", help, desk.columns()), **_into(desk)
    )


def _reorder(desk: Desk) -> None:
    column = _column(desk)
    help = (
        "Those that you leave out follow in their present order. The first is the baseline of "
        "treatment contrasts."
    )
    first = desk.ask.several("Which levels come first, in order?", help, desk.levels(column))
    desk.run("reorder", column=column, first=first)


def _mark_missing(desk: Desk) -> None:
    column = _column(desk)
    help = "A regression that uses this column leaves such tokens out, and says so."
    levels = desk.ask.several("Which codes mean missing?", help, desk.levels(column))
    desk.run("mark_missing", column=column, levels=levels)


def _fill_missing(desk: Desk) -> None:
    column = _column(desk)
    help = "Cells that were empty or NA become a level, and their tokens stay in a model."
    code = desk.ask.text("Which code do they get?", help, "NA")
    desk.run("fill_missing", column=column, code=code)


def _mark_not_applicable(desk: Desk) -> None:
    column = _column(desk)
    help = "Such tokens stay in a model, and this factor group adds nothing to them."
    levels = desk.ask_levels(column, "Which codes mean 'does not apply'?", help)
    desk.run("mark_not_applicable", column=column, levels=levels)


def _kind(desk: Desk) -> None:
    column, extra = _column(desk), {}
    help = (
        "Codes have no order. Ordered codes are cut in their order by a tree. Continuous values "
        "are measurements."
    )
    kind = desk.ask.one(f"What kind is {column}?", help, numbered(KINDS))
    if (
        kind == "continuous"
        and not columns.is_numeric(desk.data[column])
        and any(map(could_be_thousands, columns.levels_of(desk.data, column)))
    ):
        question, help = "Which mark stands before decimals?", "The other groups thousands."
        mark = desk.ask.one(question, help, {1: "point", 2: "comma"})
        extra = {"decimal": "." if mark == "point" else ","}
    desk.run("set_kind", column=column, kind=kind, **extra)


def _rename(desk: Desk) -> None:
    column = _column(desk)
    name = desk.ask.column_name("What is its new name?", "The chosen variables follow.")
    desk.run("rename_column", column=column, name=name)


def _drop(desk: Desk) -> None:
    help = "The file itself is never changed."
    desk.run("drop_columns", names=desk.ask.several("Drop which columns?", help, desk.columns()))


def _cross(desk: Desk) -> None:
    first = _column(desk, "First factor?")
    second = desk.ask.one(
        "Second factor?", "The new group has a level for each pair.", desk.columns([first])
    )
    desk.run("cross", first=first, second=second, name=_name(desk, f"{first}_{second}"))


def _split(desk: Desk) -> None:
    column = _column(desk)
    separator = desk.ask.text(
        "Split at which characters?", 'For a space, type " " with the quotes.'
    )
    names: list[str] = []
    help = (
        "Each part becomes a column. With one name, only the first part is kept; the last of "
        "several takes the rest."
    )
    while name := desk.ask.column_name(
        f"What is part {len(names) + 1} called?", help, enter="no more" if names else None
    ):
        names.append(name)
    desk.run("split_column", column=column, separator=separator, names=names)


def _count(desk: Desk) -> None:
    column = _column(desk)
    desk.run("count_levels", column=column, name=_name(desk, f"{column}_count"))


def _bin(desk: Desk) -> None:
    column, model = _numbers(desk), desk.state.model and desk.state.fitted().model
    splits = model.tree.splits if isinstance(model, TreeModel) else []
    found = sorted({s.cutpoint for s in splits if s.variable == column and s.cutpoint is not None})
    help = (
        "A width of 10 turns years into decades. A value that equals a cut point goes into the "
        "bin below it."
    )
    ways: dict[str, Callable[[], dict[str, Any]]] = {
        "by width": lambda: {"width": desk.ask.number("How wide?", help, 10)},
        "at cut points": lambda: {"cuts": desk.ask.numbers("Which cut points, on one line?", help)},
    }
    if found:
        points = listed(map(columns.label, found))
        ways[f"at the tree's cut points: {points}"] = lambda: {"cuts": found}
    how = desk.ask.option("Bin it how?", help, ways)()
    desk.run("bin_numbers", column=column, name=_name(desk, f"{column}_bin"), **how)


def _transform(desk: Desk) -> None:
    column = _numbers(desk)
    help = (
        "Centring subtracts the mean. Scaling also divides by the SD. The log is the natural one."
    )
    how = desk.ask.one("Do what?", help, numbered(TRANSFORMATIONS))
    desk.run("transform", column=column, how=how, name=_name(desk, f"{column}_{how}"))


def _calculate(desk: Desk) -> None:
    help = "Each side is a column or a number: 2010 minus year of birth gives an age."

    def side(question: str) -> str | float:
        column = desk.ask.optional(question, help, desk.numeric_columns(), "a number")
        return column or desk.ask.number("Which number?", help)

    left = side("Left side?")
    operation = desk.ask.one("Which operation?", help, numbered(OPERATIONS))
    desk.run(
        "calculate", left=left, operation=operation, right=side("Right side?"), name=_name(desk)
    )


def _join(desk: Desk) -> None:
    column = _column(desk, "Which column here names the speaker (or word)?")
    other = other_table(desk, "Which is the speaker sheet?")
    theirs = desk.columns(data=desk.state.dataset(other).data)
    help = "The sheet needs one row for each."
    question = "Which of its columns has the same labels?"
    if column in theirs.values():
        key = desk.ask.optional(question, help, theirs, column) or column
    else:
        key = desk.ask.one(question, help, theirs)
    desk.run("join", {"other": ("table", other)}, column=column, other_column=key)


def _append(desk: Desk) -> None:
    desk.state.dataset()
    other = other_table(desk, "Which tokens are to be added?")
    name = desk.ask.text(
        "Which column is to say where each token came from?", "It is added, if it is new.", "source"
    )
    desk.run("append", {"other": ("table", other)}, first=desk.state.table, second=other, name=name)


def _counts(desk: Desk) -> None:
    help = (
        "Choose one column of counts, or one for each variant. Each row is repeated as often as "
        "it counts."
    )
    counts = desk.ask.several("Which columns hold counts?", help, desk.numeric_columns())
    named = {"name": _name(desk, "variant")} if len(counts) > 1 else {}
    desk.run("counts_to_tokens", counts=counts, **named)


ADJUST = Menu(
    "ADJUST DATA",
    [
        *under(
            "Tokens",
            Entry(1, "exclude", "Leave out tokens by level or range.", partial(_select, "exclude")),
            Entry(2, "retain", "Keep only some tokens.", partial(_select, "retain")),
            Entry(3, "counts to tokens", "Turn a table of counts into a row per token.", _counts),
        ),
        *under(
            "Levels",
            Entry(
                4, "recode, merge or rename", "Give levels new names; equal names merge.", _recode
            ),
            Entry(5, "lump the rare", "Keep the commonest variants, and merge the rest.", _lump),
            Entry(6, "reorder, set baseline", "Change the order of the levels.", _reorder),
            Entry(7, "mark as missing", "Treat some codes as empty cells.", _mark_missing),
            Entry(8, "mark 'does not apply'", "Goldvarb's slash.", _mark_not_applicable),
            Entry(21, "keep NA as a code", "Make a column's missing cells a level.", _fill_missing),
            Entry(22, "ignore case", "Merge codes such as Porta and porta.", _merge_case),
        ),
        *under(
            "Columns",
            Entry(10, "change kind", "Codes, ordered or continuous.", _kind),
            Entry(11, "rename column", "Give a column a new name.", _rename),
            Entry(12, "drop columns", "Take columns out of the table.", _drop),
            Entry(13, "cross two factors", "Make an interaction group.", _cross),
            Entry(14, "split a column", "Take codes such as t--glottal apart.", _split),
            Entry(15, "count per level", "A column such as word frequency.", _count),
        ),
        *under(
            "Numbers",
            Entry(16, "bin a number", "Years into decades, or at cut points.", _bin),
            Entry(17, "centre, scale, log", "Transform a number into a new column.", _transform),
            Entry(18, "calculate", "Add, subtract, multiply or divide.", _calculate),
        ),
        *under(
            "Other files",
            Entry(
                19, "join a speaker sheet", "Add each speaker's properties to their tokens.", _join
            ),
            Entry(20, "append tokens", "Add a second token file under this one.", _append),
        ),
    ],
)
