"""Runs that ask nothing: the demo, one analysis from the shell, and replays."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import varbrul_tree
from varbrul_tree.base import UserError, counted, require
from varbrul_tree.data import (
    Variables,
    columns,
    likely_speaker,
    load,
    rate_table,
    unmodelled_groups,
)
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import can_pick, numbered, pick_one
from varbrul_tree.menus.reopening import say_paths
from varbrul_tree.render import WARNING
from varbrul_tree.results import STANDARD
from varbrul_tree.session import (
    Applied,
    Session,
    check_report_path,
    presented,
    replay,
    write_report,
)
from varbrul_tree.storage import BOOK_SUFFIX, PROJECT_SUFFIX


def demo() -> None:
    session = Session()

    def run(
        heading: str, action: str, inputs: dict[str, Any] | None = None, /, **arguments: Any
    ) -> None:
        """A step without a heading is not shown."""
        with screen.progress_bar() as progress:
            result = session.apply(session.step(action, inputs, **arguments), progress)
        if heading:
            screen.say("", f"== {heading} ==")
            screen.summarise(result.summary(), STANDARD)

    table = "department_store"
    run("", "load_example", name=table)
    run("", "choose_variables", table=table, **Variables("r", ["1"], ["store", "word"]).arguments())
    rates = {"variables": ("variables", table)}
    heading = "A crosstab: /r/ in Labov's department stores"
    run(heading, "rate_table", rates, by=["word", "store"])
    run("", "load_example", name="interviews")
    predictors = ["following", "morphology", "style", "sex", "birth_year"]
    variables = Variables("deletion", ["deleted"], predictors, random=["speaker", "word"])
    run("", "choose_variables", table="interviews", **variables.arguments())
    run("A mixed model: (t,d) deletion in simulated interviews", "one_level")
    run("The best of 999 trees, on the same simulated tokens", "optimise", method="PrInDT", seed=1)
    run("Which does better on speakers that it has not seen?", "compare", seed=1)
    screen.say(
        "",
        "To try it yourself, run varbrul-tree and press 1, then 2 for an example; or 14 for a "
        "guided analysis.",
    )


def show_replay(
    book: str,
    data: str | None,
    report: str | None,
    overwrite: bool,
    with_tokens: bool,
    log: bool,
    inference: str | None,
    allow_outside: bool,
) -> None:
    so_far = Session()

    def show(number: int, entry: Applied) -> None:
        so_far.entries.append(entry)
        screen.say("", f"== {number}. {entry.step.name} ==")
        screen.show(presented(entry.result(), so_far), entry.state.settings)

    def name(files: list[str]) -> None:
        if files:
            screen.say("This replay reads:")
            say_paths(files)

    if Path(book).is_dir():
        require(not report, "A report is of one lab book, not of a folder.")
        _replay_folder(Path(book), data, inference, allow_outside)
        return
    if report:
        check_report_path(report, overwrite)
    session = replay(
        book, data, on_step=show, inference=inference, allow_outside=allow_outside, on_files=name
    )
    for caveat in session.caveats:
        screen.say("", caveat)
    if report:
        with screen.progress_bar() as progress:
            write_report(
                session,
                report,
                log=log,
                with_tokens=with_tokens,
                overwrite=overwrite,
                progress=progress,
            )
        screen.say("", f"Saved the report in {report}")


def _replay_folder(
    folder: Path, data: str | None, inference: str | None, allow_outside: bool
) -> None:
    """Hand-ins: a line for each, as soon as it is known."""
    books = sorted(
        path for path in folder.rglob("*") if path.suffix.lower() in (BOOK_SUFFIX, PROJECT_SUFFIX)
    )
    require(books, f"There is no lab book or project in {folder}.")
    failed = 0
    for book in books:
        name = book.relative_to(folder).as_posix()
        try:
            with screen.progress_bar():
                session = replay(book, data, inference=inference, allow_outside=allow_outside)
        except UserError as error:
            failed += 1
            screen.say(f"{name}: does not replay. {error}", indent="    ", style=WARNING)
        else:
            models = counted(len(session.state.models), "model")
            screen.say(
                f"{name}: replays, with {counted(len(session.entries), 'step')} and {models}.",
                indent="    ",
            )
    screen.say("", f"{len(books) - failed} of {len(books)} replay.")
    require(not failed, f"{counted(failed, 'hand-in')} did not replay.")


def _loaded(file: str) -> pd.DataFrame:
    """What the reader says goes beside the result, so that no guess is made in silence."""
    loaded = load(file)
    for note in loaded.notes:
        print(note, file=sys.stderr)
    return loaded.data


def _column(data: pd.DataFrame, name: str) -> str:
    """As in the menus, the start of a name will do."""
    names = numbered(map(str, data.columns))
    if name in names.values() or not can_pick(name, names):
        return str(columns.column(data, name).name)
    return names[pick_one(name, names)]


def _response(data: pd.DataFrame, written: str) -> Variables:
    """COLUMN, or COLUMN=VALUE with a plus between several values."""
    name, _, value = (written, "", "") if written in data else written.partition("=")
    name = _column(data, name)
    is_level = value in columns.levels_of(data, name)
    return Variables(name, [value] if is_level else [*filter(None, value.split("+"))])


def show_crosstab(file: str, by: list[str], response: str | None, sort: bool, spread: bool) -> None:
    data = _loaded(file)
    variables = _response(data, response) if response else None
    table = rate_table(
        data, [_column(data, name) for name in by], variables, sort=sort, spread=spread
    )
    screen.write(screen.whole(table, STANDARD))


def show_comparison(
    file: str,
    response: str,
    predictors: list[str],
    speaker: str | None,
    word: str | None,
    seed: int,
) -> None:
    data = _loaded(file)
    variables = _response(data, response)
    names = [
        _column(data, name)
        for each in predictors
        for name in ([each] if each in data else each.split(","))
        if name
    ]
    speaker = _column(data, speaker) if speaker else likely_speaker(data, [variables.response])
    groups = [*filter(None, [speaker, word and _column(data, word)])]
    variables = replace(variables, predictors=names, random=groups).resolved(data)
    screen.say(f"Variables: {variables.summary()}.")
    with screen.progress_bar() as progress:
        result = varbrul_tree.compare(
            data, variables, hold_out=speaker, seed=seed, progress=progress
        )
    summary = result.summary().adding(unmodelled_groups(data, variables), [])
    screen.summarise(summary, STANDARD)
