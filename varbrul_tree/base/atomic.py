"""Write a file whole or not at all."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from varbrul_tree.base.errors import UserError, require

FilePath = str | os.PathLike[str]

WINDOWS = os.name == "nt"
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(\.|$)", re.I)
_PAUSES = (0.02, 0.05, 0.1, 0.3)


def write_file(
    path: FilePath, content: bytes, *, overwrite: bool = False, private: bool = False
) -> None:
    """A `private` file can be read by its owner alone."""
    require_usable_name(path)
    try:
        target = Path(os.path.realpath(os.path.expanduser(path)))
        require(not target.is_dir(), f"{path} is a folder; give a file name.")
        require(overwrite or not target.exists(), f"{path} exists already; choose another name.")
        require(
            not target.exists() or os.access(target, os.W_OK),
            f"{path} is read-only; choose another name.",
        )
        _write(target, content, private)
    except OSError as error:
        raise UserError(
            f"{path} could not be written: {error.strerror}. Nothing was changed."
        ) from error


def require_free(path: FilePath, overwrite: bool) -> None:
    """For a job of several files, so that none is written unless all may be."""
    is_free = overwrite or not os.path.lexists(os.path.expanduser(path))
    require(is_free, f"{path} exists already; choose another name.")


def require_usable_name(path: FilePath) -> None:
    if not WINDOWS:
        return
    name = re.split(r"^[A-Za-z]:|[\\/]", os.fspath(path))[-1]
    if device := _DEVICE.match(name):
        raise UserError(f"Windows keeps the name '{device[1]}' for itself; choose another name.")
    # After a colon, the content would go into a hidden part of another file.
    if sign := re.search('[<>:"|?*]', name):
        raise UserError(f"Windows allows no {sign[0]} in a file's name; choose another name.")


def _write(target: Path, content: bytes, private: bool) -> None:
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if WINDOWS:
            _replace_when_free(draft, target)
        else:
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace_when_free(draft: Path, target: Path) -> None:
    """Windows replaces no file that is open, and virus scanners open every file for a moment."""
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        with suppress(PermissionError):
            draft.replace(target)
            return
    raise UserError(
        f"{target} could not be replaced. If it is open in Excel, Word or another program, close "
        "it there and save again, or choose another name. Nothing was changed."
    )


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
