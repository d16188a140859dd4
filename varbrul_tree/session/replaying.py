"""Run a lab book again, on its own data or on a corrected file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from varbrul_tree.base import FilePath, Parameter, Supplied, Switch, listed, public, require
from varbrul_tree.data import AS_FITTED, CLASSIC
from varbrul_tree.session.session import Applied, Session
from varbrul_tree.storage import (
    PROJECT_SUFFIX,
    Book,
    Project,
    Step,
    changed_files,
    files_read,
    needing_leave,
    on_other_data,
    project_needing_leave,
)


@public(
    book=Parameter("The name of a lab book or a project."),
    data=Parameter("A token file to take the place of the first table that is loaded."),
    on_step=Supplied("A function that is called with each step's number and entry."),
    inference=replace(AS_FITTED, enter="as each step was run"),
    allow_outside=Switch(
        "Let a lab book read files outside its own folder. If it is someone else's, look first at "
        "which: what it reads goes into a project or report."
    ),
    on_files=Supplied("A function that is called first, with the files that will be read."),
)
def replay(
    book: FilePath,
    data: FilePath | None = None,
    on_step: Callable[[int, Applied], None] | None = None,
    *,
    inference: str | None = None,
    allow_outside: bool = False,
    on_files: Callable[[list[str]], None] | None = None,
) -> Session:
    """Work out every step of a lab book or project afresh. No step writes a file.

    Example:
        >>> vt.replay("study.labbook", data="corrected.csv")  # doctest: +SKIP
    """
    project = Project.read(book) if Path(book).suffix.lower() == PROJECT_SUFFIX else None
    recorded = project.book if project else Book.read(book)
    if not project:
        _refuse(project_needing_leave(recorded), allow_outside)
        project = Project.beside(recorded)
    steps = on_other_data(recorded.steps, data) if data else recorded.steps
    redirected = {place for place, step in enumerate(steps) if step is not recorded.steps[place]}
    held = project.kept_for(recorded) if project else {}
    # A project's own tables stand in for its files, but every model is fitted again.
    kept = {
        place: result
        for place, result in held.items()
        if place not in redirected and (steps[place].source or not steps[place].inputs)
    }
    unasked = files_read(steps, {*kept, *redirected})
    _refuse([file for file in needing_leave(recorded, held) if file in unasked], allow_outside)
    if on_files:
        beside = [str(project.book.path)] if project and project.book is not recorded else []
        on_files(beside + files_read(steps, kept))
    if inference:
        steps = tuple(_with_inference(step, inference) for step in steps)
    changed = changed_files(steps, kept)
    require(
        not changed,
        f"{listed(changed)} has changed since the lab book was written. To run the steps on it as "
        "it is now, name it with --data.",
    )
    session = Session()
    session.caveats = recorded.caveats()
    if any(step.arguments.get("inference") == CLASSIC for step in steps):
        session.caveats.append(
            "Its steps use classic inference, as R does, which may find effects that do not exist. "
            "To allow for speakers, replay it with --inference grouped."
        )
    for number, entry in enumerate(session.follow(steps, kept), 1):
        if on_step:
            on_step(number, entry)
    return session


def _refuse(outside: list[str], is_allowed: bool) -> None:
    require(
        is_allowed or not outside,
        f"This lab book would read {listed(outside, len(outside))}, outside its own folder. To let "
        "it, add --allow-outside (in Python, allow_outside=True).",
    )


def _with_inference(step: Step, inference: str) -> Step:
    if "inference" not in step.arguments:
        return step
    return replace(step, arguments={**step.arguments, "inference": inference})
