"""Write a file whole or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from varbrul_tree.base.errors import UserError, require

FilePath = str | os.PathLike[str]


def write_file(
    path: FilePath, content: bytes, *, overwrite: bool = False, private: bool = False
) -> None:
    """A `private` file can be read by its owner alone."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    try:
        require(not target.is_dir(), f"{path} is a folder; give a file name.")
        require(overwrite or not target.exists(), f"{path} exists already; choose another name.")
        require(
            not target.exists() or os.access(target, os.W_OK),
            f"{path} is read-only; choose another name.",
        )
        mode = 0o600 if private else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise UserError(
            f"{path} could not be written: {error.strerror}. Nothing was changed."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def make_folder(folder: Path, *, private: bool = False) -> Path:
    try:
        folder.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The folder {folder} could not be made: {error.strerror}.") from error
    return folder


def write_private(path: Path, text: str) -> None:
    """A file of the program's own, which only its user may read."""
    make_folder(path.parent, private=True)
    write_file(path, text.encode(errors="backslashreplace"), overwrite=True, private=True)
