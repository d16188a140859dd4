"""The files that recorded steps will read, and which of them need the user's leave."""

import hashlib
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from varbrul_tree.base import FilePath
from varbrul_tree.data import contents
from varbrul_tree.storage.autosave import state_folder
from varbrul_tree.storage.book import Book, with_path
from varbrul_tree.storage.step import Step


def checksum(path: FilePath) -> str:
    return hashlib.sha256(contents(path)).hexdigest()


def files_read(steps: Sequence[Step], kept: Collection[int] = ()) -> list[str]:
    """`kept` are the places of the steps whose results a project holds."""
    sources = (step.source for place, step in enumerate(steps) if place not in kept)
    return list(dict.fromkeys(filter(None, sources)))


def changed_files(steps: Sequence[Step], kept: Collection[int] = ()) -> list[str]:
    """The files that are there, but are no longer what these steps read."""
    read = {
        (step.source, step.checksum)
        for place, step in enumerate(steps)
        if step.source and step.checksum and place not in kept
    }
    return sorted({path for path, then in read if os.path.isfile(path) and checksum(path) != then})


def with_file_moved(steps: Sequence[Step], old: str, new: str) -> tuple[Step, ...]:
    return tuple(with_path(step, new) if step.source == old else step for step in steps)


def is_autosaved(book: Book) -> bool:
    """Whether this user's own program wrote it, so that they chose the files that it names."""
    return bool(book.path) and os.path.realpath(book.folder) == os.path.realpath(state_folder())


def outside_folder(book: Book, files: Iterable[str]) -> list[str]:
    """Those that lie, or whose links lead, beyond the book's folder and the folders in it."""

    def is_inside(file: str) -> bool:
        # By name first: on Windows, following a path to another computer already contacts it.
        return Path(file).is_relative_to(book.folder) and Path(
            os.path.realpath(file)
        ).is_relative_to(os.path.realpath(book.folder))

    return [file for file in files if not is_inside(file)]


def needing_leave(book: Book, kept: Collection[int]) -> list[str]:
    """The files outside its folder that its steps will read, unless the user chose them. Work that
    came from a project names someone else's files, which count once that project is gone."""
    if is_autosaved(book) and (kept or not book.project):
        return []
    return outside_folder(book, files_read(book.steps, kept))


def project_needing_leave(book: Book) -> list[str]:
    return outside_folder(book, [book.project]) if book.project and not is_autosaved(book) else []
