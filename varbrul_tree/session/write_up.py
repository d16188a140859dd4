"""The report: a session's steps as a document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from varbrul_tree.base import (
    Cell,
    FilePath,
    Progress,
    Supplied,
    Switch,
    Table,
    UserError,
    part,
    public,
    require,
    require_usable_name,
    sentences,
    silent,
)
from varbrul_tree.data import Adjusted
from varbrul_tree.render import PICTURE_DPI, Block, Heading, Picture, Rounded, write_document
from varbrul_tree.report import methods_paragraphs
from varbrul_tree.results import Figure, Result, figure_names, listing, plot
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.presenting import presented, without_names
from varbrul_tree.session.quoting import Texts, has_phrase, token_texts, unquoted
from varbrul_tree.session.session import Applied, Session

REPORT_FORMATS = (".html", ".docx", ".md")
LEFT_OUT = "What quotes single tokens is left out here."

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
    session=Supplied("What `replay` or `Session.from_project` returned."), with_tokens=WITH_TOKENS
)
def write_report(
    session: Session,
    path: FilePath,
    *,
    with_tokens: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> None:
    """The methods, notes, tables and figures of the steps since any reset, as HTML, Word or
    Markdown.

    Example:
        >>> vt.write_report(vt.replay("study.labbook"), "report.docx")  # doctest: +SKIP
    """
    check_report_path(path, overwrite)
    entries = [
        entry
        for entry in session.since_reset()
        if entry.command.gives is not Gives.FILE and entry.step.action != "show_model"
    ]
    require(
        entries and entries[-1].state.table, "There is nothing to report yet; load some data first."
    )
    withheld: list[Texts] = [{}] * len(entries) if with_tokens else token_texts(entries)
    results = [
        _result(entry, session, withheld[i], part(progress, i, 2 * len(entries)))
        for i, entry in enumerate(entries)
    ]
    methods = methods_paragraphs(
        zip(results, (entry.state.settings for entry in entries), strict=True)
    )
    blocks: list[Block] = [
        Heading(without_names(f"Analysis of {entries[-1].state.table}", session), 1),
        Heading("Methods"),
        Rounded(sentences(*methods)),
        *_token_counts(entries, results),
    ]
    drawn = {result.title for result in results if isinstance(result, Figure)}
    heading = ""
    for i, (entry, result) in enumerate(zip(entries, results, strict=True)):
        if (title := _heading(entry)) and title != heading:
            blocks.append(Heading(heading := title))
        blocks += _blocks(entry, result, drawn, with_tokens, withheld[i])
        progress((1 + i / len(entries)) / 2)
    write_document(blocks, path, overwrite)


def _result(entry: Applied, session: Session, withheld: Texts, progress: Progress) -> Result:
    try:
        result = presented(entry.result(progress), session, entry, progress)
    except UserError:  # it was put off when the work was reopened, and the data have changed
        step = entry.step.action.replace("_", " ")
        return listing(sentences(f"The {step} of {entry.step.time} no longer fits the data."))
    return unquoted(result, entry, withheld) if isinstance(result, Adjusted) else result


def _heading(entry: Applied) -> str:
    if entry.command.gives is Gives.MODEL:
        return f"{entry.command.heading} ({entry.step.output})"
    return entry.command.heading


def _token_counts(entries: Sequence[Applied], results: Sequence[Result]) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for entry, result in zip(entries, results, strict=True):
        name = (
            entry.step.arguments["table"] if entry.step.action == "restore" else entry.step.output
        )
        if entry.command.gives is Gives.TABLE or entry.step.action == "restore":
            rows.append([name, "As loaded", None, len(entry.state.dataset(name).data)])
        elif isinstance(result, Adjusted) and len(result.data) != len(result.before):
            rows.append(
                [name, result.what, len(result.data) - len(result.before), len(result.data)]
            )
    for row in rows:
        row[0] = entries[-1].state.pseudonyms.text(str(row[0]))
    yield Rounded(Table("Tokens", ["table", "step", "change", "tokens"], rows, labels=2))


def _blocks(
    entry: Applied, result: Result, drawn: set[str], with_tokens: bool, withheld: Texts
) -> Iterator[Block]:
    display = replace(entry.state.settings, intermediate=False, silent=False)
    if isinstance(result, Figure):
        yield _picture(result, withheld)
        return
    tables = result.tables(display)
    shown = [t for t in tables if with_tokens or not (t.private or has_phrase(t, withheld))]
    yield from (Rounded(table, display.decimals) for table in shown)
    if len(shown) < len(tables) and entry.command.gives is not Gives.TABLE:
        yield Rounded(sentences(LEFT_OUT))
    if figure_names(result):
        try:
            figure = plot(result, display=display)
        except UserError:
            return
        if figure.title not in drawn:
            yield _picture(figure, withheld)


def _picture(figure: Figure, withheld: Texts) -> Block:
    if withheld and any(has_phrase(table, withheld) for table in figure.tables()):
        return Rounded(sentences(LEFT_OUT))
    try:
        return Picture(figure.image(dpi=PICTURE_DPI), figure.title)
    except UserError as error:
        return Rounded(sentences(f"{figure.title}: {error}"))
