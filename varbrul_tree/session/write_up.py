"""The report: a session's steps as a document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from varbrul_tree.atomic import FilePath
from varbrul_tree.data.adjust.adjusted import Adjusted
from varbrul_tree.errors import UserError, require
from varbrul_tree.plots.figure import Figure
from varbrul_tree.plots.results import figure_names, plot
from varbrul_tree.progress import Progress, part, silent
from varbrul_tree.report.blocks import PICTURE_DPI, Block, Heading, Picture, Rounded
from varbrul_tree.report.documents import write_document
from varbrul_tree.report.methods import methods_paragraphs
from varbrul_tree.result import Result
from varbrul_tree.session.actions import Gives
from varbrul_tree.session.session import Entry, Session
from varbrul_tree.table import Cell, Table, sentences

FORMATS = (".html", ".docx", ".md")
HEADINGS = {
    "load": "Data",
    "load_example": "Data",
    "load_other": "Further data",
    "one_level": "One-level regression",
    "stepwise": "Stepwise regression",
    "ctree": "Conditional inference tree",
    "optimise": "Optimised trees",
    "compare": "Models side by side",
    "check_model": "Before fitting",
    "mupdar": "MuPDAR",
    "t_test": "t-test",
}


def check_report_path(path: FilePath, overwrite: bool) -> None:
    require(
        Path(path).suffix.lower() in FORMATS,
        f"A report's name must end in one of {', '.join(FORMATS)}.",
    )
    require(
        overwrite or not Path(path).exists(),
        f"{path} exists already; choose another name, or add --overwrite.",
    )


def write_report(
    session: Session,
    path: FilePath,
    *,
    with_tokens: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> None:
    """Of the steps since any reset. Tables that quote single tokens need `with_tokens`."""
    check_report_path(path, overwrite)
    entries = [
        entry
        for entry in session.since_reset()
        if entry.action.gives is not Gives.FILE and entry.step.action != "show_model"
    ]
    require(
        entries and entries[-1].state.table, "There is nothing to report yet; load some data first."
    )
    results = [entry.result(part(progress, i, 2 * len(entries))) for i, entry in enumerate(entries)]
    methods = methods_paragraphs(
        zip(results, (entry.state.settings for entry in entries), strict=True)
    )
    blocks: list[Block] = [
        Heading(f"Analysis of {entries[-1].state.table}", 1),
        Heading("Methods"),
        Rounded(sentences(*methods)),
        *_token_counts(entries, results),
    ]
    drawn, heading = {result.title for result in results if isinstance(result, Figure)}, ""
    for i, (entry, result) in enumerate(zip(entries, results, strict=True)):
        if (title := _heading(entry)) and title != heading:
            blocks.append(Heading(heading := title))
        blocks += _blocks(entry, result, drawn, with_tokens)
        progress((1 + i / len(entries)) / 2)
    write_document(blocks, path, overwrite)


def _heading(entry: Entry) -> str:
    gives, action = entry.action.gives, entry.step.action
    if gives in (Gives.STATE, Gives.NOTE, Gives.VIEW):
        return ""
    usual = {Gives.ADJUSTMENT: "Adjustments", Gives.FIGURE: "Figures"}.get(
        gives, action.replace("_", " ").capitalize()
    )
    return HEADINGS.get(action, usual) + (f" ({entry.step.output})" if gives is Gives.MODEL else "")


def _token_counts(entries: Sequence[Entry], results: Sequence[Result]) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for entry, result in zip(entries, results, strict=True):
        name = (
            entry.step.arguments["table"] if entry.step.action == "restore" else entry.step.output
        )
        if entry.action.gives is Gives.TABLE or entry.step.action == "restore":
            rows.append([name, "As loaded", None, len(entry.state.dataset(name).data)])
        elif isinstance(result, Adjusted) and len(result.data) != len(result.before):
            rows.append(
                [name, result.what, len(result.data) - len(result.before), len(result.data)]
            )
    yield Rounded(Table("Tokens", ["table", "step", "change", "tokens"], rows, labels=2))


def _blocks(entry: Entry, result: Result, drawn: set[str], with_tokens: bool) -> Iterator[Block]:
    display = replace(entry.state.settings, intermediate=False, silent=False)
    if isinstance(result, Figure):
        yield _picture(result)
        return
    tables = result.tables(display)
    shown = [table for table in tables if with_tokens or not table.private]
    yield from (Rounded(table, display.decimals) for table in shown)
    if len(shown) < len(tables) and entry.action.gives is Gives.RESULT:
        yield Rounded(sentences("What quotes single tokens is left out here."))
    if figure_names(result):
        try:
            figure = plot(result, display=display)
        except UserError:
            return
        if figure.title not in drawn:
            yield _picture(figure)


def _picture(figure: Figure) -> Block:
    try:
        return Picture(figure.image(dpi=PICTURE_DPI), figure.title)
    except UserError as error:
        return Rounded(sentences(f"{figure.title}: {error}"))
