"""The standard streams, made to behave alike on every system."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING

from varbrul_tree.menus.console.devices import is_console

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

WINDOWS = os.name == "nt"


def prepare_streams() -> None:
    first = sys.__stdout__
    if WINDOWS and first and sys.stdout is first and not is_console(first):
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_Redirected(first.fileno(), "w", closefd=False)),
            first.encoding,
            line_buffering=first.write_through,
        )
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write files and pipes in a code page, and none of those has IPA.
            encoding = "utf-8" if WINDOWS and not os.environ.get("PYTHONIOENCODING") else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")


class _Redirected(io.FileIO):
    """Windows calls a closed pipe an invalid argument. Only here is that sure to mean a pipe."""

    def write(self, content: "ReadableBuffer", /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise
