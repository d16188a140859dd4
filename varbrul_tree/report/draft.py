"""A draft as it is put together: numbered sections, tables and figures, with captions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from varbrul_tree.base import Table, UserError, listed
from varbrul_tree.render import PICTURE_DPI, Block, Contents, Heading, Paragraph, Picture, Rounded
from varbrul_tree.results import Display, Figure, Result

MOST_ROWS = 60
"""A longer table, such as one of every speaker, gives way to its result's brief form."""
_OF_THE_MENUS = re.compile(
    r"\b9[2-9] (draws|gives|has|lists|opens|reads|shows)|(adjust|describe|modeling|plotting) menu"
)


def for_print(sentences: Iterable[str]) -> str:
    """As one paragraph, without what only makes sense at the menus."""
    each = (part for text in sentences for part in re.split(r"(?<=\.) (?=[A-Z0-9])", text))
    text = " ".join(part for part in each if not _OF_THE_MENUS.search(part))
    text = re.sub(r"\bp [=<] ([0-9.]+e-[0-9]+|0\.000[0-9]+)", "p < 0.001", text)
    # A sign is a number's own after a bracket or a word of ours, and may be a code's after =.
    return re.sub(r"(?:(?<=\()|(?<= to )|(?<= by )|(?<=interval ))-(?=[0-9]+\.[0-9])", "−", text)


class Draft:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._counts: Counter[str] = Counter()

    def _next(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]

    def section(self, title: str) -> None:
        self._counts["subsection"] = 0
        self.blocks.append(Heading(f"{self._next('section')} {title}"))

    def subsection(self, title: str) -> None:
        self.blocks.append(
            Heading(f"{self._counts['section']}.{self._next('subsection')} {title}", 3)
        )

    def say(self, sentences: Iterable[str]) -> None:
        if text := for_print(sentences):
            self.blocks.append(Paragraph(text))

    def note(self, text: str) -> None:
        self.blocks.append(Paragraph(text, "note"))

    def show(
        self,
        meaning: Sequence[str],
        tables: Sequence[Table],
        figures: Sequence[Figure],
        decimals: int,
    ) -> None:
        """Some sentences, and the tables and figures to which they refer."""
        shown: list[Block] = []
        named = []
        said = list(meaning)
        title = ""
        for table in tables:
            title = table.title or title
            if table.rows or (table.diagram and not figures):
                named.append(f"Table {self._next('Table')}")
                notes = [*filter(None, [for_print(table.notes)])]
                shown.append(
                    Rounded(replace(table, title=f"{named[-1]}. {title}", notes=notes), decimals)
                )
            else:
                said += table.notes
        for figure in figures:
            try:
                pages = [page.image(dpi=PICTURE_DPI, captioned=False) for page in figure.pages()]
            except UserError as error:
                said.append(f"{figure.title} is not drawn. {error}")
                continue
            named.append(f"Figure {self._next('Figure')}")
            caption = f"{named[-1]}. {figure.title.rstrip('.')}. {for_print(figure.notes)}".strip()
            for page, png in enumerate(pages):
                shown.append(Picture(png, f"{named[-1]}, continued." if page else caption, True))
        self.say([*said, f"See {listed(named, 20)}."] if named else said)
        self.blocks += shown

    def contents(self) -> Contents:
        return Contents([block for block in self.blocks if isinstance(block, Heading)])


def within_a_page(result: Result, display: Display) -> Sequence[Table]:
    tables = result.for_paper(display)
    is_long = any(len(table.rows) > MOST_ROWS for table in tables)
    return (result.summary(display).brief or tables) if is_long else tables
