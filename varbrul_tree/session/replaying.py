"""Run a lab book again, on its own data or on a corrected file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from varbrul_tree.base import FilePath, Parameter, Supplied, listed, public, require
from varbrul_tree.data import AS_FITTED, CLASSIC
from varbrul_tree.session.session import Applied, Session, changed_files
from varbrul_tree.storage import PROJECT_SUFFIX, Book, Project, Step, on_other_data


@public(
    book=Parameter("The name of a lab book or a project."),
    data=Parameter("A token file to take the place of the first table that is loaded."),
    on_step=Supplied("A function that is called with each step's number and entry."),
    inference=replace(AS_FITTED, enter="as each step was run"),
)
def replay(
    book: FilePath,
    data: FilePath | None = None,
    on_step: Callable[[int, Applied], None] | None = None,
    *,
    inference: str | None = None,
) -> Session:
    """Work out every step of a lab book or project afresh. No step writes a file.

    Example:
        >>> vt.replay("study.labbook", data="corrected.csv")  # doctest: +SKIP
    """
    is_project = Path(book).suffix.lower() == PROJECT_SUFFIX
    saved = Project.read(book) if is_project else Project(Book.read(book), {})
    steps = on_other_data(saved.book.steps, data) if data else saved.book.steps
    if inference:
        steps = tuple(_with_inference(step, inference) for step in steps)
    # A project's own tables stand in for its files, but every model is fitted again.
    kept = {
        i: held
        for i, held in saved.kept.items()
        if steps[i] is saved.book.steps[i] and not steps[i].inputs
    }
    changed = changed_files([step for place, step in enumerate(steps) if place not in kept])
    require(
        not changed,
        f"{listed(changed)} has changed since the lab book was written. To run the steps on it as "
        "it is now, name it with --data.",
    )
    session = Session()
    session.caveats = saved.book.caveats()
    if any(step.arguments.get("inference") == CLASSIC for step in steps):
        session.caveats.append(
            "Its steps use classic inference, as R does, which may find effects that do not exist. "
            "To allow for speakers, replay it with --inference grouped."
        )
    for number, entry in enumerate(session.follow(steps, kept), 1):
        if on_step:
            on_step(number, entry)
    return session


def _with_inference(step: Step, inference: str) -> Step:
    if "inference" not in step.arguments:
        return step
    return replace(step, arguments={**step.arguments, "inference": inference})
