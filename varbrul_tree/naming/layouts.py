"""Labels in a table or a chart, whose layout tells which column a level belongs to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from varbrul_tree.base import Axis, Bars, Cell, Chart, OwnWord, Table, TreeChart
from varbrul_tree.data import MISSING
from varbrul_tree.naming.labels import Labels
from varbrul_tree.naming.own_words import OWN_HEADINGS, OWN_WORDS
from varbrul_tree.naming.prose import levels_text, sentence

AnyChart = TypeVar("AnyChart", bound=Chart)
AnyTree = TypeVar("AnyTree", bound=TreeChart)
Term = tuple[str, ...]

OF_TERMS = ("column", "group", "interaction", "outcome", "predictor", "split by", "term", "test")
"""The headings of cells that name columns."""
OF_LEVELS = ("level", "values", "first", "second", "lowest", "highest", "log-odds for")
"""How the headings end of cells that hold levels of their row's term."""
OF_VARIANTS = ("observed", "variant", "cut")
AFTER_LEVELS = ("total", "do they differ?", MISSING)
"""Our own headings, beside those that are levels."""


def labelled_table(table: Table, labels: Labels, across: str = "") -> Table:
    """`across` is the column whose levels head the table, unless its title names one."""
    if response := response_in(table.title, labels):
        labels = replace(labels, responses=[response])
    said = cache(partial(sentence, labels=labels))
    own = [_column_of(table, i, labels) for i in range(len(table.columns))]
    across = across_in(table.title, labels) or across
    headings = [
        labels.column(name) if name else _heading(text, labels)
        for name, text in zip(own, table.columns, strict=True)
    ]
    for i in _level_headings(table, own, across, labels):
        headings[i] = labels.level(table.columns[i], across)
    if _has_counted_blocks(table):
        term = labels.term(table.title.partition(": each group's")[0]) or (across,)
        for i in table.partings:
            headings[i] = levels_text(table.columns[i], term, labels)
    for i in _variant_headings(table):
        headings[i] = labels.level(table.columns[i], *labels.responses)
    return replace(
        table,
        title=_title(table, labels),
        columns=headings,
        spans=[_heading(text, labels) for text in table.spans],
        rows=_rows(table, own, labels),
        notes=[*map(said, table.notes)],
        diagram=[*map(said, table.diagram)],
    )


def response_in(title: str, labels: Labels) -> str:
    """The column that a title says is modelled or counted."""
    for found in re.finditer(
        r"(?:^% |\bfor |\bEffects on |\bshares of |contributing to )(?=(.+))", title
    ):
        name = re.split(r" = |,| \(| by |$", found[1])[0]
        if name in labels.names or found[1].startswith(f"{name} = "):
            return name
    return ""


def across_in(title: str, labels: Labels) -> str:
    """The column that a title names last in 'by age and sex'."""
    found = re.search(r"\bby (.+?)(?:,|\?|$)|^(.+) in each leaf", title)
    name = (found[1] or found[2]) if found else ""
    name = name if name in labels.names else name.rpartition(" and ")[2]
    return name if name in labels.names else ""


def _title(table: Table, labels: Labels) -> str:
    term = _term_of_title(table, labels)
    if term and table.title.startswith(name := ":".join(term)):
        return _term_text(term, labels) + table.title.removeprefix(name)
    return sentence(table.title, labels)


def _term_of_title(table: Table, labels: Labels) -> Term:
    """A factor group's own table is headed by its name, and perhaps its test."""
    if found := re.match(
        r"(?:Marginal means|Contrasts) of (.+?)(?: within .+)?, for ", table.title
    ):
        return labels.term(found[1])
    if "level" not in table.columns[:1]:
        return ()
    return labels.term(table.title) or labels.term(table.title.rpartition(" (")[0])


def _term_text(term: Term, labels: Labels) -> str:
    return ":".join(map(labels.column, term))


def _heading(text: str, labels: Labels) -> str:
    return text if text in OWN_HEADINGS else sentence(text, labels)


def _texts(table: Table, place: int) -> set[str]:
    return {cell for row in table.rows if isinstance(cell := row[place], str) and cell}


def _are_levels(texts: Sequence[str] | set[str], name: str, labels: Labels) -> bool:
    """Whether what stands under a column's name is its own, and not ours under the same word."""
    others = set(texts) - {*AFTER_LEVELS, "all"}
    if others and labels.known.get(name):
        return 2 * len(others & labels.codes(name)) > len(others)
    return name not in OWN_HEADINGS or bool(others & labels.codes(name))


def _column_of(table: Table, place: int, labels: Labels) -> str:
    """The column of the data that one of a table's columns shows, if any."""
    name = table.columns[place]
    texts = _texts(table, place)
    if name not in labels.names or not _are_levels(texts, name, labels):
        return ""
    if name in OF_VARIANTS and labels.responses and name not in labels.responses:
        return name if re.search(f"(by|and) {name}", table.title) else ""
    is_a_level = not texts and any(name in labels.codes(each) for each in labels.names)
    return "" if is_a_level and (labels.known.get(name) or "total" in table.columns) else name


def _level_headings(table: Table, own: Sequence[str], across: str, labels: Labels) -> list[int]:
    """The places of the headings that are levels of `across`. Either all are, or none."""
    if not across or across in own:
        return []
    places = [
        i for i, text in enumerate(table.columns) if i >= table.labels and text not in AFTER_LEVELS
    ]
    is_a_grid = across not in labels.known and table.columns[-1:] in (["total"], ("total",))
    are_codes = all(table.columns[i] in labels.codes(across) for i in places)
    return places if is_a_grid or are_codes else []


def _has_counted_blocks(table: Table) -> bool:
    """Of groups side by side: each block is headed by a level, before its rate and tokens."""
    return "each group's" in table.title.lower() and bool(table.partings)


def _variant_headings(table: Table) -> range:
    """A tree's nodes and a multinomial model's summary have a column for each variant."""
    headings = list(table.columns)
    if headings[:3] == ["node", "tokens with", "n"]:
        return range(3, len(headings) - 2)
    if headings[:3] == ["predictor", "log-odds for", "tokens"]:
        return range(3, len(headings) - (headings[-1] == "p"))
    return range(0)


def _rows(table: Table, own: Sequence[str], labels: Labels) -> list[list[Cell]]:
    said = cache(partial(_other_cell, labels=labels))
    of_term = cache(partial(levels_text, labels=labels))
    headings = table.columns
    has_levels = [
        heading.endswith(OF_LEVELS) or (not heading and i < table.labels)
        for i, heading in enumerate(headings)
    ]
    term = _term_of_title(table, labels)
    rows = []
    for row in table.rows:
        cells = list(row)
        for i, text in enumerate(row):
            if not (isinstance(text, str) and text) or text == "total" or isinstance(text, OwnWord):
                continue
            is_of_variants = headings[i] == "level" and row[0] in ("intercept", "threshold")
            if own[i]:
                cells[i] = labels.level(text, own[i])
            elif headings[i] in OF_VARIANTS or (is_of_variants and i):
                cells[i] = "|".join(labels.level(v, *labels.responses) for v in text.split("|"))
            elif _names_a_term(table, i):
                term = _term_in(text, headings[i], labels)
                cells[i] = _term_text(term, labels) if term else said(text)
            elif headings[i] == "level":
                cells[i] = _with_variant(
                    text, partial(of_term, term=term) if term else said, labels
                )
            elif term and (has_levels[i] or (i >= table.labels and "ranking" in row)):
                cells[i] = of_term(text, term)
            else:
                cells[i] = said(text)
        rows.append(cells)
    return rows


def _with_variant(text: str, labelled: Callable[[str], str], labels: Labels) -> str:
    """A multinomial model has each level once for each variant, as in 'vowel (glottal)'."""
    found = re.fullmatch(r"(.+) \((.+)\)", text)
    if not found or _is_a_code(text.split(": ")[-1], labels):
        return labelled(text)
    return f"{labelled(found[1])} ({labels.level(found[2], *labels.responses)})"


def _other_cell(text: str, labels: Labels) -> str:
    """With nothing to tell its column, a cell that is just a name may as well be our own word."""
    return text if text in labels.names or _is_a_code(text, labels) else sentence(text, labels)


def _names_a_term(table: Table, place: int) -> bool:
    heading = table.columns[place]
    return heading in OF_TERMS if heading else place == 0 and table.labels > 0


def _term_in(text: str, heading: str, labels: Labels) -> Term:
    is_ours = text in ("tokens", "intercept", "mean") or (not heading and text in OWN_WORDS)
    return () if is_ours else labels.term(text)


def _is_a_code(text: str, labels: Labels) -> bool:
    return any(text in labels.codes(name) for name in labels.names)


def labelled_chart(chart: AnyChart, labels: Labels) -> AnyChart:
    if response := response_in(chart.title, labels):
        labels = replace(labels, responses=[response])
    keys = {text for series in chart.series for text in (series.label, *series.texts) if text}
    legend, shown = _named(chart.legend, sorted(keys), labels, chart.title)
    key = dict(zip(sorted(keys), shown, strict=True)) | {"": ""}
    return replace(
        chart,
        title=sentence(chart.title, labels),
        x=labelled_axis(chart.x, labels, chart.title),
        y=labelled_axis(chart.y, labels, chart.title),
        legend=legend,
        series=[
            replace(series, label=key[series.label], texts=[key[text] for text in series.texts])
            for series in chart.series
        ],
        panels=[sentence(text, labels) for text in chart.panels],
        notes=[sentence(text, labels) for text in chart.notes],
    )


def labelled_axis(axis: Axis, labels: Labels, title: str = "") -> Axis:
    label, levels = _named(axis.label, axis.levels, labels, title)
    return replace(axis, label=label, levels=levels)


def _named(heading: str, texts: Sequence[str], labels: Labels, title: str) -> tuple[str, list[str]]:
    """An axis or a legend is read as a table of one column."""
    table = labelled_table(Table(title, [heading], [[text] for text in texts]), labels)
    return table.columns[0], [str(row[0]) for row in table.rows]


def labelled_tree(chart: AnyTree, labels: Labels) -> AnyTree:
    if response := response_in(chart.title, labels):
        labels = replace(labels, responses=[response])
    nodes = list(chart.nodes)
    for place, node in enumerate(chart.nodes):
        if not (split := re.fullmatch(r"(\[\d+\] )(.+)", node.label[0], re.DOTALL)):
            continue
        number, column = split.groups()
        nodes[place] = replace(
            nodes[place], label=[number + labels.column(column), *node.label[1:]]
        )
        for child in node.children:
            nodes[child] = replace(
                nodes[child], branch=_branch(nodes[child].branch, column, labels)
            )
    leaves = chart.leaves
    if isinstance(leaves, Bars):
        leaves = replace(
            leaves, classes=[labels.level(c, *labels.responses) for c in leaves.classes]
        )
    notes = [sentence(text, labels) for text in chart.notes]
    return replace(
        chart, title=sentence(chart.title, labels), nodes=nodes, leaves=leaves, notes=notes
    )


def _branch(branch: str | tuple[str, ...], column: str, labels: Labels) -> str | tuple[str, ...]:
    if isinstance(branch, tuple):
        return tuple(labels.level(code, column) for code in branch)
    sign, space, cut = branch.partition(" ")
    return sign + space + labels.level(cut, column)
