"""The shorter tables of a summary whose size depends on the data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from varbrul_tree.base import Table, counted
from varbrul_tree.render import Window
from varbrul_tree.results.result import Display
from varbrul_tree.results.summary import Summary

USUAL_WINDOW = Window(80, 19)
"""What the keys, the prompt and the status bar leave of 80 by 24."""


def with_brief(summary: Summary, forms: Iterable[Sequence[Table]], display: Display) -> Summary:
    """Of ever shorter forms, it takes the first that fits the usual window, or else the last."""
    form: Sequence[Table] = ()
    for form in forms:
        lines = replace(summary, main=form).lines(display.decimals, Window(USUAL_WINDOW.width))
        # Blank lines are given up where there is no room.
        if sum(bool(line.text) for line in lines) <= USUAL_WINDOW.height:
            break
    return replace(summary, brief=form)


def ever_fewer_rows(table: Table) -> Iterator[Table]:
    """The table, then less and less of its top."""
    count = len(table.rows)
    if count <= USUAL_WINDOW.height:
        yield table
    for kept in range(min(count - 2, USUAL_WINDOW.height), 1, -1):
        rest = f"({counted(count - kept, 'more row')})"
        yield replace(table, rows=table.rows[:kept], notes=[rest, *table.notes])


def with_top_rows(summary: Summary, display: Display) -> Summary:
    """Its brief form has as much of its last table as there is room for."""
    *others, last = summary.main
    return with_brief(summary, ([*others, top] for top in ever_fewer_rows(last)), display)
