"""The trees menu."""

from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu

TREES = Menu(
    "TREES",
    [
        Entry(1, "ctree", "", lambda d: d.run("ctree")),
        Entry(2, "prindt", "", lambda d: d.run("prindt")),
        *LAST_RESULT,
    ],
    "back",
)
