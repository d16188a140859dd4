"""Ctrl-C waits for an import to end, since a half-imported library stays broken until a restart."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

presses = 0
"""How often Ctrl-C has come, so that a long job can notice one that a library has swallowed."""


@contextmanager
def whole_imports() -> Iterator[None]:
    """It changes nothing where Ctrl-C is ignored, or is handled by someone else."""
    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    report = sys.unraisablehook

    def report_unless_interrupted(error: "sys.UnraisableHookArgs") -> None:
        if error.exc_type is KeyboardInterrupt:  # it came in a finaliser, which cannot raise
            sys.setprofile(_interrupt_next_call)
        # plotext cannot dispose of an object whose making was cut short, and no harm comes of it.
        elif not str(getattr(error.object, "__module__", "")).startswith("plotext"):
            report(error)

    if is_ours:
        signal.signal(signal.SIGINT, _interrupt)
        sys.unraisablehook = report_unless_interrupted
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            sys.unraisablehook = report


def _interrupt_next_call(frame: FrameType, event: str, value: object) -> None:
    if event == "call":
        sys.setprofile(None)
        _interrupt(signal.SIGINT, frame)


def _interrupt(number: int, frame: FrameType | None) -> None:
    global presses
    presses += 1
    importing = [
        each
        for each, _ in traceback.walk_stack(frame)
        if each.f_code.co_filename == "<frozen importlib._bootstrap>"
    ]
    if not importing:
        raise KeyboardInterrupt

    def stop_after_import(running: FrameType, event: str, value: object) -> None:
        if event == "return" and running is importing[-1]:
            raise KeyboardInterrupt  # which also ends the profiling

    # Only a profile function is told when another function returns.
    sys.setprofile(stop_after_import)
