"""A menu is a table of entries. Names, help and one-line answers all come from these tables."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

from varbrul_tree.menus.desk import Desk

BACK = 9
EXIT = 0

Action = Callable[[Desk], object]


@dataclass(frozen=True)
class Later:
    """An action or a menu whose module, with the analyses behind it, loads when it is wanted."""

    module: str
    name: str

    def loaded(self) -> "Action | Menu":
        found: Action | Menu = getattr(
            import_module(f"varbrul_tree.menus.{self.module}"), self.name
        )
        return found


@dataclass(frozen=True, eq=False)
class Entry:
    key: int
    label: str
    help: str
    does: "Action | Menu | Later"
    shown: Callable[[Desk], object] = lambda desk: True
    obstacle: Callable[[Desk], str | None] = lambda desk: None
    """Why it cannot be picked just now."""
    heading: str = ""
    name: str = ""
    """A short name, if neither its label nor its command is one."""
    in_key_line: bool = False
    """It stands in the line of keys after a result, by its name."""

    @property
    def target(self) -> "Action | Menu":
        return self.does.loaded() if isinstance(self.does, Later) else self.does

    @property
    def command(self) -> str:
        """The one that it runs, if it only asks for that command's parameters."""
        return str(getattr(self.does, "command", ""))

    @property
    def names(self) -> list[str]:
        """Any of these picks it from any menu. The first is the one to teach."""
        in_r = re.findall(r"\((\w+)\)$", self.label)
        every = [self.name, *in_r, self.label.partition(":")[0], self.command.replace("_", " ")]
        return list(dict.fromkeys(filter(None, every)))

    def at(self, key: int) -> "Entry":
        """The same entry, for a menu in which it has another key."""
        return replace(self, key=key)


def under(heading: str, *entries: Entry) -> list[Entry]:
    return [replace(entry, heading=heading) for entry in entries]


@dataclass(frozen=True, eq=False)
class Menu:
    title: str
    entries: Sequence[Entry] | Callable[[Desk], Sequence[Entry]]
    back: str | None = "main menu"
    """What 9 is called; None in the main menu, where it means something else."""
    once: bool = False
    """Whether it closes as soon as one of its entries is done."""
    prompt: str = ""

    @property
    def name(self) -> str:
        return self.prompt or self.title.split()[0].lower()

    def at(self, desk: Desk) -> Sequence[Entry]:
        return self.entries(desk) if callable(self.entries) else self.entries
