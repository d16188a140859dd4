"""Run a lab book again, on its own data or on a corrected file."""

from collections.abc import Callable
from pathlib import Path

from varbrul_tree.atomic import FilePath
from varbrul_tree.errors import require
from varbrul_tree.session import project
from varbrul_tree.session.book import Book, on_other_data
from varbrul_tree.session.project import Project
from varbrul_tree.session.session import Entry, Session, changed_files
from varbrul_tree.words import listed


def replay(
    book: FilePath,
    data: FilePath | None = None,
    on_step: Callable[[int, Entry], None] | None = None,
) -> Session:
    """Work out every step of a lab book or project afresh. No step writes a file.

    `data` takes the place of the first table that is loaded.
    """
    is_project = Path(book).suffix.lower() == project.SUFFIX
    saved = Project.read(book) if is_project else Project(Book.read(book), {})
    steps = on_other_data(saved.book.steps, data) if data else saved.book.steps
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
    for number, entry in enumerate(session.follow(steps, kept), 1):
        if on_step:
            on_step(number, entry)
    return session
