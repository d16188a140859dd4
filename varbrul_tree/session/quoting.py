"""Where a step quotes the text of single tokens, which may come from confidential interviews."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import pandas as pd

from varbrul_tree.base import Table, listed
from varbrul_tree.data import Adjusted, Explained, columns
from varbrul_tree.naming import Pseudonyms
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.session import Applied, Session

LISTS_OF_TOKENS = ("list_tokens", "excluded_tokens", "coding_check")
MOST_LABELS = 10
"""Up to so many levels of several words, if they recur, are labels such as 'upper middle class'."""

Texts = Mapping[str, Sequence[str]]
"""For each column that holds the tokens' own text, its cells."""


def token_texts(entries: Sequence[Applied]) -> list[Texts]:
    """For each step, the text in the columns that it works on."""
    found: list[Texts] = []
    latest: dict[str, Texts] = {"last": {}, "figure": {}}
    for entry in entries:
        # Another view of a result or a figure quotes what that did.
        viewed = next(filter(entry.step.takes, latest), None)
        found.append(latest[viewed] if viewed else _texts(entry, entries[-1].state.pseudonyms))
        if entry.command.has_findings:
            latest["last"] = found[-1]
        elif entry.command.gives is Gives.FIGURE:
            latest["figure"] = found[-1]
    return found


def quotes_tokens(session: Session) -> bool:
    """Whether a report may differ with and without the tokens. No analysis is run to find out."""
    entries = session.since_reset()
    for entry, texts in zip(entries, token_texts(entries), strict=True):
        if isinstance(change := entry.outcome, Adjusted):
            if unquoted(change, entry, texts) is not change:
                return True
        elif (
            entry.step.action in LISTS_OF_TOKENS
            or (entry.step.action == "distribution" and texts)
            or _phrases(texts)
        ):
            return True
    return False


def unquoted(change: Adjusted, entry: Applied, texts: Texts) -> Adjusted:
    """The account of an adjustment, with only the names of columns where it quoted them."""

    def quoted(sentence: str) -> list[str]:
        return [name for name, cells in texts.items() if any(cell in sentence for cell in cells)]

    notes = [note for note in change.notes if not quoted(note)]
    if names := quoted(change.what):
        what = f"{entry.step.name.capitalize()}: by {listed(names)}, whose text is left out here"
        return replace(change, what=what, notes=notes)
    return change if len(notes) == len(change.notes) else replace(change, notes=notes)


def has_phrase(table: Table, texts: Texts) -> bool:
    """Single words are not looked for: our own sentences would be full of them."""
    if not (phrases := _phrases(texts)):
        return False
    cells = (cell for row in table.rows for cell in row if isinstance(cell, str))
    shown = "\n".join([table.title, *table.columns, *cells, *table.notes, *table.diagram])
    return any(phrase in shown for phrase in phrases)


def _phrases(texts: Texts) -> list[str]:
    return [cell for cells in texts.values() for cell in cells if " " in cell]


def _texts(entry: Applied, pseudonyms: Pseudonyms) -> Texts:
    """Each cell also as it reads with pseudonyms."""
    if entry.command.gives in (Gives.FILE, Gives.NOTE):
        return {}
    named = set(_strings(entry.step.arguments))
    tables: list[pd.DataFrame] = []
    for kind, name in entry.step.references():
        if kind in ("table", "variables"):
            dataset = entry.state.dataset(name)
        elif kind in ("model", "model_table") and (held := entry.state.fitted(name).source):
            dataset = held
        else:
            continue
        tables.append(dataset.data)
        if kind != "table" and dataset.variables:
            named.update(dataset.variables.columns)
    if isinstance(change := entry.outcome, Adjusted):
        # The state is as the step left it, and so no longer has the cells that it took out.
        tables = [change.before, *tables[1:]]
        named = set(_strings(entry.step.arguments))
        if isinstance(change, Explained):
            named.update(change.consulted)
        if entry.step.action == "append":
            named = {str(name) for table in tables for name in table}
    texts: dict[str, list[str]] = {}
    for table in {id(table): table for table in tables}.values():
        for name in named.intersection(table.columns):
            if cells := _own_text(table[name]):
                coded = (pseudonyms.level(name, cell) for cell in cells) if pseudonyms else ()
                texts.setdefault(name, []).extend(dict.fromkeys([*cells, *coded]))
    return texts


def _own_text(values: pd.Series) -> list[str]:
    """A column's cells if they are the tokens' own text: mostly different, or many phrases."""
    if columns.is_numeric(values):
        return []
    levels = columns.levels_in(columns.as_codes(values))
    is_mostly_different = 2 * len(levels) > values.notna().sum()
    has_phrases = len(levels) > MOST_LABELS and median(len(each.split()) for each in levels) > 2
    return levels if is_mostly_different or has_phrases else []


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _strings(each)
