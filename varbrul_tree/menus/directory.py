"""Every entry of every menu, found by its name or by what it is about."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from varbrul_tree.base import Table, listed, sentences
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.glossary import definitions, look_up
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.results import Listing, listing
from varbrul_tree.session import command_of

MOST_DEFINITIONS = 2
MOST_ENTRIES = 4


@dataclass(frozen=True)
class Place:
    menus: tuple[Menu, ...]
    """From the main menu to the entry's own."""
    keys: tuple[int, ...]
    entry: Entry

    def directions(self) -> str:
        """A name with a comma is not taught, since a comma also stands for Enter."""
        entry = self.entry
        ways = [", ".join(map(str, self.keys))]
        ways += [f"or type {name}" for name in entry.names if "," not in name][:1]
        return f"{entry.label}: {entry.help} From the main menu: {'; '.join(ways)}."


def folded(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold()))


def places(main: Menu, desk: Desk) -> list[Place]:
    """The nearest first, and each entry once."""
    found: dict[tuple[str, object], Place] = {}
    waiting: list[tuple[tuple[Menu, ...], tuple[int, ...]]] = [((main,), ())]
    for menus, keys in waiting:
        for entry in menus[-1].at(desk):
            if (same := (entry.label, entry.target)) not in found:
                found[same] = Place(menus, (*keys, entry.key), entry)
                if isinstance(entry.target, Menu):
                    waiting.append(((*menus, entry.target), (*keys, entry.key)))
    return list(found.values())


def by_name(every: list[Place]) -> dict[str, Place]:
    """Short names go before labels, and near entries before far ones."""
    named = {folded(name): place for place in every[::-1] for name in place.entry.names}
    return named | {folded(p.entry.name): p for p in every[::-1] if p.entry.name}


def suggestions(word: str, names: list[str]) -> str:
    word = folded(word)
    holding = [name for name in names if re.search(rf"\b{re.escape(word)}", name)]
    close = dict.fromkeys([*get_close_matches(word, names, 3, 0.7), *sorted(holding, key=len)])
    if not close:
        return "An empty line shows the menu, and ? with a word searches the help."
    return f"Did you mean {' or '.join(repr(name) for name in [*close][:3])}?"


def searched(words: str, every: list[Place]) -> Listing:
    """What the glossary says, and the entries that have to do with it."""
    wanted = re.compile(rf"(?<!\w){re.escape(folded(words).removesuffix('s') or words)}")
    ranked = {
        place.directions(): rank
        for place in every
        for rank, text in reversed([*enumerate(_texts(place.entry))])
        if wanted.search(folded(text))
    }
    named = by_name(every).get(folded(words))
    entries = sorted(
        ranked, key=lambda each: (not named or each != named.directions(), ranked[each])
    )
    defined = look_up(words)
    tables = [Table(each.term, notes=[each.text]) for each in defined[:MOST_DEFINITIONS]]
    if more := defined[MOST_DEFINITIONS:]:
        tables.append(sentences(f"See also: {listed((each.term for each in more), 12)}."))
    if entries:
        tables.append(Table("In the menus", notes=entries[:MOST_ENTRIES]))
    if not tables:
        known = [*(folded(each.term) for each in definitions()), *by_name(every)]
        tables = [sentences(f"The help has nothing on '{words[:60]}'. {suggestions(words, known)}")]
    return listing(*tables)


def _texts(entry: Entry) -> list[str]:
    """What is said of an entry, from the most telling to the least."""
    declared = command_of(entry.command).parameters({}) if entry.command else {}
    asked = " ".join(each.explanation() for each in declared.values() if each.question)
    return [" ".join([entry.label, *entry.names]), entry.help, asked]
