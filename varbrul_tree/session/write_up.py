"""The report: a draft of a paper, from a session's steps."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import pandas as pd

from varbrul_tree.base import (
    MANY,
    Cell,
    Count,
    FilePath,
    Progress,
    Supplied,
    Switch,
    Table,
    Text,
    UserError,
    counted,
    listed,
    part,
    public,
    require,
    require_usable_name,
    sentences,
    silent,
)
from varbrul_tree.data import EXAMPLES, Adjusted, levels_in
from varbrul_tree.regression import RegressionModel
from varbrul_tree.render import Block, Heading, Paragraph, write_document
from varbrul_tree.report import Draft, methods_paragraphs, with_citations
from varbrul_tree.results import Figure, figure_names, first_sentence, plot
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.contents import ReportPlan, candidates, chosen, looks_at
from varbrul_tree.session.session import Applied, Session
from varbrul_tree.session.work import LEFT_OUT, Work, full_log

REPORT_FORMATS = (".html", ".docx", ".md")
MOST_PAGES_UNASKED = 3
"""A longer figure goes in only if the user has drawn it. A tree then stands as an outline."""
VIEWS = (
    "plot",
    "style_figure",
    "details",
    "journal_table",
    "plot_predicted",
    "plot_observed",
    "plot_residuals",
    "plot_qq_residuals",
    "plot_qq_random",
    "plot_partial_dependence",
)

WITH_TOKENS = Switch(
    "Lists of single tokens, and steps such as an exclusion by a context cell, may quote "
    "confidential interviews.",
    "Include the text of single tokens?",
)


def check_report_path(path: FilePath, overwrite: bool) -> None:
    require_usable_name(path)
    require(
        Path(path).suffix.lower() in REPORT_FORMATS,
        f"A report's name must end in one of {', '.join(REPORT_FORMATS)}.",
    )
    require(
        overwrite or not Path(path).exists(),
        f"{path} exists already; choose another name, or add --overwrite.",
    )


@public(
    session=Supplied("What `replay` or `Session.from_project` returned."),
    with_tokens=WITH_TOKENS,
    title=Text("It heads the report.", enter="the lab book's"),
    author=Text("It stands under the title.", enter="the lab book's"),
    steps=Count(
        "The results that go in, by their numbers in the lab book.",
        enter="the latest of each kind, or as ticked",
        most=MANY,
    ),
    log=Switch("Add every step and every result in full, as an appendix."),
)
def write_report(
    session: Session,
    path: FilePath,
    *,
    title: str | None = None,
    author: str | None = None,
    steps: Sequence[int] | None = None,
    log: bool = False,
    with_tokens: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> None:
    """A draft of a paper's data, methods and results, as HTML, Word or Markdown.

    Example:
        >>> vt.write_report(vt.replay("study.labbook"), "report.docx")  # doctest: +SKIP
    """
    check_report_path(path, overwrite)
    require(
        session.state.table or candidates(session),
        "There is nothing to report yet; load some data first.",
    )
    for number in steps or ():
        require(
            number in candidates(session), f"Step {number} is not a result that a report can hold."
        )
    plan = ReportPlan.of(session)
    work = Work(session, with_tokens)
    numbers = chosen(session) if steps is None else sorted(steps)
    has_log = log or plan.log
    draft = _drafted(work, numbers, part(progress, 0, 1 + has_log))
    if has_log:
        draft.blocks += [Heading("Appendix: the full log"), *full_log(work, part(progress, 1, 2))]
    heading = (
        title or plan.title or f"Analysis of {next(iter(work.tables(numbers)), 'a planned study')}"
    )
    opening: list[Block] = [Heading(work.text(heading), 1)]
    opening += [Paragraph(line, "byline") for line in (author or plan.author, _today()) if line]
    if cut := len(session.entries) - len(work.entries):
        opening.append(
            Paragraph(
                f"The work was reset. The {counted(cut - 1, 'step')} before that are not in this "
                "report.",
                "note",
            )
        )
    write_document(
        [*opening, Heading("Contents"), draft.contents(), *draft.blocks], path, overwrite
    )


def _today() -> str:
    today = date.today()
    return f"{today.day} {today:%B %Y}"


def _drafted(work: Work, numbers: Sequence[int], progress: Progress) -> Draft:
    for done, number in enumerate(numbers):
        work.result(number, part(progress, done, 2 * len(numbers)))
    parts = _parts(work.session, numbers)
    notes = [n for n, entry in work.entries.items() if entry.command.gives is Gives.NOTE]

    def add_notes(after: float, before: float) -> None:
        """A note goes with the result that it followed."""
        for number in notes:
            if after < number < before:
                draft.note(work.text(work.entries[number].step.arguments["text"]))

    draft = Draft()
    draft.section("Data")
    adjustments = _describe_data(draft, work, numbers)
    starts = [*parts, math.inf]
    add_notes(0, starts[0])
    draft.section("Methods")
    used = map(work.methods, sorted([*adjustments, *numbers]))
    paragraphs, references = with_citations(methods_paragraphs(used))
    for paragraph in paragraphs:
        draft.say([paragraph])
    if parts:
        draft.section("Results")
    for done, (number, views) in enumerate(parts.items()):
        _add_result(draft, work, number, views)
        add_notes(number, starts[done + 1])
        progress((1 + (done + 1) / len(parts)) / 2)
    if references:
        draft.blocks += [
            Heading("References"),
            *(Paragraph(each, "reference") for each in references),
        ]
    return draft


def _parts(session: Session, numbers: Sequence[int]) -> dict[int, list[int]]:
    """Each result with its further views: its figures, its details and its journal table."""
    parts: dict[int, list[int]] = {}
    for number in numbers:
        origin: int | None = number
        while origin and origin not in parts and session.entries[origin - 1].step.action in VIEWS:
            origin = looks_at(origin, session)
        if origin in parts:
            parts[origin].append(number)
        else:
            parts[number] = []
    return parts


def _describe_data(draft: Draft, work: Work, results: Sequence[int]) -> list[int]:
    """It returns the adjustments, which may have methods of their own. One that a restoring took
    back counts only if one of the `results` came in between."""
    adjustments = []
    for table in work.tables(results):
        standing: list[int] = []
        said: list[str] = []
        rows: list[list[Cell]] = []
        for number, entry in work.entries.items():
            is_restore = entry.step.action == "restore" and entry.step.arguments["table"] == table
            if not (
                is_restore
                or (entry.step.output == table and entry.command.gives is not Gives.MODEL)
            ):
                continue
            data = entry.state.dataset(table).data
            change = work.result(number)
            if is_restore:
                del said[1:], rows[1:]
                latest = max((each for each in results if each < number), default=0)
                adjustments += [each for each in standing if each < latest]
                standing = []
            elif isinstance(change, Adjusted) and entry.command.gives is Gives.ADJUSTMENT:
                standing.append(number)
                if gained := len(data) - len(change.before):
                    rows.append([change.what, gained, len(data)])
                else:
                    said.append(f"{change.what}.")
            else:
                said.append(work.text(_origin(entry, data)))
                rows.append(["At the start", None, len(data)])
        adjustments += standing
        dataset = work.session.state.dataset(table)
        if (variables := dataset.variables) and variables.random:
            levels = {
                g: len(levels_in(variables.factor(dataset.data, g))) for g in variables.random
            }
            sizes = listed(f"{count:,} levels of {group}" for group, count in levels.items())
            said.append(work.text(f"The {len(dataset.data):,} tokens analysed have {sizes}."))
        counts = Table(
            f"Tokens of {work.text(table)} at each step", ["step", "change", "tokens"], rows
        )
        draft.show(said, [counts] if rows[1:] else [], [], 0)
    return adjustments


def _origin(entry: Applied, data: pd.DataFrame) -> str:
    arguments = entry.step.arguments
    size = f"{counted(len(data), 'row')} and {counted(data.shape[1], 'column')}"
    if entry.step.action == "load_example":
        return f"The example {arguments['name']} ({EXAMPLES[arguments['name']]}) has {size}."
    if "path" in arguments:
        return f"The file {Path(arguments['path']).name} has {size}."
    return f"The table {entry.step.output}, of {size}, was made from a result below."


def _add_result(draft: Draft, work: Work, number: int, views: Sequence[int]) -> None:
    entry = work.entries[number]
    display = entry.state.settings
    result = work.result(number)
    own = [work.result(view) for view in views]
    figures = [each for each in (result, *own) if isinstance(each, Figure)]
    tables = [
        table for each in own if not isinstance(each, Figure) for table in each.tables(display)
    ]
    has_journal_table = any(work.entries[view].step.action == "journal_table" for view in views)
    if not isinstance(result, Figure) and not (
        has_journal_table and isinstance(entry.outcome, RegressionModel)
    ):
        tables[:0] = work.for_paper(number)
    if not figures and figure_names(result):
        with suppress(UserError):
            figure = plot(result, display=display)
            if len(figure.pages()) <= MOST_PAGES_UNASKED:
                figures.append(figure)
    summary = result.summary(display)
    shown = [table for table in tables if work.may_show(number, [table])]
    drawn = [figure for figure in figures if work.may_show(number, figure.tables(), is_drawn=True)]
    meaning = [*summary.meaning] if work.may_show(number, [sentences(*summary.meaning)]) else []
    if len(shown) + len(drawn) < len(tables) + len(figures):
        meaning.append(LEFT_OUT)
    draft.subsection(
        result.title if isinstance(result, Figure) and drawn else entry.command.heading or "Details"
    )
    draft.show(meaning, shown, drawn, display.decimals)
    cautions = [*map(first_sentence, work.sayable(number, summary.warnings))]
    if entry.command.gives is Gives.MODEL and work.session.state.is_stale(str(entry.step.output)):
        cautions.append("The data were adjusted further after this model was fitted.")
    in_tables = " ".join(note for table in shown for note in table.notes)
    draft.say(each for each in cautions if each not in in_tables)
