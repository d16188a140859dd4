"""Paths as people type them or drag them in, and the files that are worth offering."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from varbrul_tree.base import require, require_usable_name

WINDOWS = os.name == "nt"


def typed_path(line: str) -> str:
    """Terminals quote a file that is dragged in, or put a backslash before each space."""
    path = line if os.path.exists(line) else os.path.expanduser(_unquoted(line))
    require("\0" not in path, "That is not a file's name.")
    return path


def _unquoted(line: str) -> str:
    line = line.removeprefix("& ")  # PowerShell
    if len(line) > 1 and line[0] == line[-1] == "'":
        # A Unix shell escapes an apostrophe; PowerShell doubles it, and curly ones too.
        line = re.sub(r"'\\'(')|(['‘’])\2", r"\1\2", line[1:-1])
    elif len(line) > 1 and line[0] == line[-1] == '"':
        line = line[1:-1]
    elif not WINDOWS:
        line = re.sub(r"\\(.)", r"\1", line)
    if address := re.fullmatch("file://(?:localhost(?=/))?(.*)", line, re.IGNORECASE):
        line = unquote(address[1])
        if WINDOWS and not re.match("/|[A-Za-z]:", line):
            line = f"//{line}"  # a server's name
    if WINDOWS:  # an address has /C:/ for a drive, and Git Bash has /c/
        line = re.sub("^/([A-Za-z]):?/", r"\1:/", line)
    return line


def path_to_write(path: str) -> str:
    require_usable_name(path)  # first, since Windows turns aux.docx into a device's path
    return os.path.abspath(path)


def files_here(suffixes: Sequence[str]) -> list[str]:
    """Without Office's lock files (~$) and hidden files, such as those that a Mac leaves (._)."""
    names = (
        path.name
        for path in Path().glob("*")
        if path.suffix.lower() in suffixes
        and not path.name.startswith(("~$", "."))
        and os.path.isfile(path)
    )
    return sorted(names, key=str.casefold)
