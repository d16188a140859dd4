"""A menu as lines that fit the window, and the line of keys that stands in for it."""

from collections.abc import Iterator
from itertools import groupby

from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import BACK, EXIT, Entry, Menu
from varbrul_tree.menus.status import state_in_full
from varbrul_tree.render import HEADING, Line, styled

PROMPT_LINES = 2
"""The prompt and the status bar."""


def menu_lines(menu: Menu, desk: Desk) -> list[Line]:
    """In columns if there is room, and otherwise ever closer together."""
    window = screen.window()
    head = [Line(f"== {menu.title} ==", HEADING)]
    if not desk.ask.keyboard.has_status_bar:
        head += [
            line for each in state_in_full(desk.state) for line in styled(each, "", window, "  ")
        ]
    entries = [entry for entry in menu.at(desk) if entry.shown(desk)]
    back = [f"{BACK} {menu.back}"] if menu.back else []
    foot = screen.flowed([*_result_keys(entries), *back, f"{EXIT} exit", "? help"])
    for body in _bodies([entry for entry in entries if not entry.in_key_line], desk):
        if len(head) + len(body) + len(foot) + PROMPT_LINES <= window.height:
            break
    return [*head, *body, *foot]


def key_line(menu: Menu, desk: Desk) -> list[Line]:
    keys = _result_keys(
        [entry for entry in menu.at(desk) if entry.in_key_line and entry.shown(desk)]
    )
    keys = ["Enter menu", *keys, *([f"{BACK} back"] if menu.back else [])]
    with_help = screen.flowed([*keys, "? help"])
    return with_help if len(with_help) == len(screen.flowed(keys)) else screen.flowed(keys)


def _result_keys(entries: list[Entry]) -> list[str]:
    return [f"{entry.key} {entry.names[0]}" for entry in entries if entry.in_key_line]


def _bodies(entries: list[Entry], desk: Desk) -> Iterator[list[Line]]:
    groups = [(heading, [*group]) for heading, group in groupby(entries, lambda e: e.heading)]
    obstacles = {entry: entry.obstacle(desk) for entry in entries}

    def in_full(entry: Entry) -> str:
        why = obstacles[entry]
        return f" - {entry.label} [{why}]" if why else f"{entry.key:>2} {entry.label}"

    def in_brief(entry: Entry) -> str:
        return f"{'-' if obstacles[entry] else entry.key} {entry.label}"

    def headed(heading: str, lines: list[Line]) -> list[Line]:
        return [Line(f"{heading}:", HEADING), *lines] if heading else lines

    yield [
        line
        for heading, group in groups
        for line in headed(heading, screen.columns([*map(in_full, group)]))
    ]
    yield [
        line
        for heading, (first, *rest) in groups
        for line in headed(
            heading, screen.flowed([f"  {in_brief(first)}", *map(in_brief, rest)], "  ")
        )
    ]
    yield [
        line
        for heading, group in groups
        for line in screen.flowed([f"{heading}:", *map(in_brief, group)][not heading :], "  ")
    ]
    yield screen.flowed(map(in_brief, entries))
