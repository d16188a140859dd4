"""The lab book that is written after every step, in a folder that only its user can read."""

import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from varbrul_tree.base import UserError, write_private
from varbrul_tree.storage.book import BOOK_SUFFIX, Book
from varbrul_tree.storage.step import Step

PIPED = "-piped"
PIPED_BOOKS_KEPT = 20
BOOKS_OFFERED = 8
BARE_BOOKS_OFFERED = 2
"""Beside those: runs that only opened a file."""
OPENING = ("settings", "load", "load_example", "mark_missing", "set_kind")
"""The steps that opening a file can bring with it."""


def state_folder() -> Path:
    from platformdirs import user_state_path

    return Path(
        os.environ.get("VARBRUL_TREE_STATE") or user_state_path("varbrul_tree", appauthor=False)
    )


class Autosave:
    """Each run has a file of its own, so that two programs never disturb each other."""

    def __init__(self, folder: Path, piped: bool, opened: Book | None = None) -> None:
        """Work that was `opened` is on disk already, and is written once it has gone further."""
        stem = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{PIPED if piped else ''}"
        self.folder = folder
        self.opened = opened
        self.path = folder / f"{stem}{BOOK_SUFFIX}"

    def write(self, book: Book) -> None:
        is_first = not self.path.exists()
        if is_first and (book == self.opened or not any(step.output for step in book.steps)):
            return
        write_private(self.path, book.text())
        if is_first:
            for old in sorted(self.folder.glob(f"*{PIPED}{BOOK_SUFFIX}"))[:-PIPED_BOOKS_KEPT]:
                with suppress(OSError):
                    old.unlink(missing_ok=True)

    def earlier(self) -> list[Book]:
        """The latest work of other runs, less any that a later one carries on."""
        found: list[Book] = []
        seen: list[list[Step]] = []
        room = {True: BARE_BOOKS_OFFERED, False: BOOKS_OFFERED}
        with suppress(OSError):
            paths = set(self.folder.glob(f"*{BOOK_SUFFIX}")) - {self.path}
            for path in sorted(paths, key=lambda p: (p.stem.endswith(PIPED), -p.stat().st_mtime)):
                with suppress(UserError):
                    book = Book.read(path)
                    steps = [step.placeless() for step in book.steps]
                    is_bare = all(step.action in OPENING for step in steps)
                    if steps and room[is_bare] and all(s[: len(steps)] != steps for s in seen):
                        found.append(book)
                        seen.append(steps)
                        room[is_bare] -= 1
                if not room[False]:
                    break
        return found
