"""Entries that every menu of analyses has, for doing more with the last result."""

from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry

HEADING = "Last result"


def _has_result(desk: Desk) -> bool:
    return desk.session.last() is not None


LAST_RESULT = [
    Entry(
        97,
        "more detail",
        "Standard errors and intervals, a tree's if-then rules, confusion matrices.",
        lambda desk: desk.run("details"),
        HEADING,
        shown=_has_result,
    ),
]
