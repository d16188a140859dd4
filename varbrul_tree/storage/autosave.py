"""The lab book that is written after every step, in a folder that only its user can read."""

import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from varbrul_tree.base import UserError, write_private
from varbrul_tree.storage.book import BOOK_SUFFIX, Book

PIPED = "-piped"
PIPED_BOOKS_KEPT = 20
BOOKS_OFFERED = 8


def state_folder() -> Path:
    from platformdirs import user_state_path

    return Path(
        os.environ.get("VARBRUL_TREE_STATE") or user_state_path("varbrul_tree", appauthor=False)
    )


class Autosave:
    """Each run has a file of its own, so that two programs never disturb each other."""

    def __init__(self, folder: Path, piped: bool) -> None:
        stem = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{PIPED if piped else ''}"
        self.folder = folder
        self.path = folder / f"{stem}{BOOK_SUFFIX}"

    def write(self, book: Book) -> None:
        is_first = not self.path.exists()
        if is_first and not any(step.output for step in book.steps):
            return
        write_private(self.path, book.text())
        if is_first:
            for old in sorted(self.folder.glob(f"*{PIPED}{BOOK_SUFFIX}"))[:-PIPED_BOOKS_KEPT]:
                with suppress(OSError):
                    old.unlink(missing_ok=True)

    def earlier(self) -> list[Book]:
        """The latest work of other runs, less any that a later one carries on."""
        found: list[Book] = []
        with suppress(OSError):
            paths = set(self.folder.glob(f"*{BOOK_SUFFIX}")) - {self.path}
            for path in sorted(paths, key=lambda p: (p.stem.endswith(PIPED), -p.stat().st_mtime)):
                with suppress(UserError):
                    steps = (book := Book.read(path)).steps
                    if steps and all(later.steps[: len(steps)] != steps for later in found):
                        found.append(book)
                if len(found) == BOOKS_OFFERED:
                    break
        return found
