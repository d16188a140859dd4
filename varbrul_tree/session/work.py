"""A session's results as they may be published; and the full log of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from varbrul_tree.base import Progress, Table, UserError, part, sentences, silent
from varbrul_tree.data import Adjusted
from varbrul_tree.regression import RegressionModel
from varbrul_tree.render import PICTURE_DPI, Block, Paragraph, Picture, Rounded
from varbrul_tree.report import journal_table, within_a_page
from varbrul_tree.results import Figure, Result, listing
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.contents import looks_at
from varbrul_tree.session.presenting import presented, without_names
from varbrul_tree.session.quoting import Texts, has_phrase, token_texts, unquoted
from varbrul_tree.session.session import Session

LEFT_OUT = "What quotes single tokens is left out here."


class Work:
    """The steps since any reset, by their numbers in the lab book."""

    def __init__(self, session: Session, with_tokens: bool) -> None:
        self.session = session
        self.with_tokens = with_tokens
        self.entries = session.numbered()
        entries = [*self.entries.values()]
        texts: list[Texts] = [{}] * len(entries) if with_tokens else token_texts(entries)
        self.withheld = dict(zip(self.entries, texts, strict=True))
        self._results: dict[int, Result] = {}

    def result(self, number: int, progress: Progress = silent) -> Result:
        """With its display labels and pseudonyms."""
        if number not in self._results:
            self._results[number] = self._presented(number, progress)
        return self._results[number]

    def _presented(self, number: int, progress: Progress) -> Result:
        entry = self.entries[number]
        try:
            result = presented(entry.result(progress), self.session, entry, progress)
        except UserError:  # it was put off when the work was reopened, and the data have changed
            step = entry.step
            return listing(sentences(f"The {step.name} of {step.time} no longer fits the data."))
        if isinstance(result, Adjusted):
            return unquoted(result, entry, self.withheld[number])
        return result

    def for_paper(self, number: int) -> Sequence[Table]:
        """The tables that stand for a result in a draft."""
        entry = self.entries[number]
        display = entry.state.settings
        if isinstance(entry.outcome, RegressionModel):
            journal = journal_table(entry.outcome, display=display)
            return presented(journal, self.session, entry).tables(display)
        return within_a_page(self.result(number), display)

    def methods(self, number: int) -> list[str]:
        said = self.result(number).methods(self.entries[number].state.settings)
        return self.sayable(number, said)

    def sayable(self, number: int, said: Iterable[str]) -> list[str]:
        """Those of a step's sentences that may be shown."""
        return [each for each in said if self.may_show(number, [sentences(each)])]

    def text(self, text: str) -> str:
        return without_names(text, self.session)

    def may_show(self, number: int, tables: Iterable[Table], is_drawn: bool = False) -> bool:
        """A picture of single tokens does not quote them, though the table of its numbers would."""
        return self.with_tokens or not any(
            (table.private and not is_drawn) or has_phrase(table, self.withheld[number])
            for table in tables
        )

    def tables(self, numbers: Iterable[int]) -> list[str]:
        """The token tables behind these steps, in the order in which they were loaded."""
        wanted = {*numbers}
        names: set[str] = set()
        for number, entry in reversed(self.entries.items()):
            if number in wanted or entry.step.output in names:
                for kind, name in entry.step.references():
                    if kind in ("table", "variables"):
                        names.add(str(name))
                wanted.add(looks_at(number, self.session) or 0)
        state = self.session.state
        return [name for name in state.tables if name in (names or {str(state.table)})]


def full_log(work: Work, progress: Progress) -> Iterator[Block]:
    for done, (number, entry) in enumerate(work.entries.items()):
        if entry.command.gives is Gives.FILE or entry.step.action in ("show_model", "plan_report"):
            continue
        result = work.result(number, part(progress, done, len(work.entries)))
        display = replace(entry.state.settings, intermediate=False, silent=False)
        yield Paragraph(f"Step {number}: {entry.step.name}, {entry.step.time}", "byline")
        tables = result.tables(display)
        if not isinstance(result, Figure):
            shown = [table for table in tables if work.may_show(number, [table])]
            yield from (Rounded(table, display.decimals) for table in shown)
            if len(shown) < len(tables) and entry.command.gives is not Gives.TABLE:
                yield Paragraph(LEFT_OUT)
        elif work.may_show(number, tables, is_drawn=True):
            with suppress(UserError):
                yield from [
                    Picture(page.image(dpi=PICTURE_DPI), page.title) for page in result.pages()
                ]
