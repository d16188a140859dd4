"""What a standard stream leads to. On Windows `isatty` is wrong about NUL and about Git Bash."""

import re
import sys
from typing import TextIO

_GIT_BASH = re.compile(r"\\(msys|cygwin)-[0-9a-f]+-pty[0-9]+-(from|to)-master")


def is_console(stream: TextIO | None) -> bool:
    """A terminal that can be steered: its cursor moved, and its keys read one by one."""
    return stream is not None and stream.isatty() and _has_modes(stream)


def is_terminal(stream: TextIO | None) -> bool:
    """A person is at the other end. Git Bash's window is a pair of pipes, known by their names."""
    return is_console(stream) or bool(stream and _GIT_BASH.match(_pipe_name(stream)))


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _FILE_NAME_INFO = 2

    class _Name(ctypes.Structure):
        _fields_ = (("size", wintypes.DWORD), ("text", wintypes.WCHAR * wintypes.MAX_PATH))

    def _handle(stream: TextIO) -> wintypes.HANDLE:
        try:
            return wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno()))
        except (OSError, ValueError):  # a stream in memory; calls with no handle just fail
            return wintypes.HANDLE()

    def _has_modes(stream: TextIO) -> bool:
        mode = wintypes.DWORD()
        return bool(ctypes.windll.kernel32.GetConsoleMode(_handle(stream), ctypes.byref(mode)))

    def _pipe_name(stream: TextIO) -> str:
        name = _Name()
        ctypes.windll.kernel32.GetFileInformationByHandleEx(
            _handle(stream), _FILE_NAME_INFO, ctypes.byref(name), ctypes.sizeof(name)
        )
        return str(name.text)

else:

    def _has_modes(stream: TextIO) -> bool:
        return True

    def _pipe_name(stream: TextIO) -> str:
        return ""
