"""Text and progress on the terminal, within its width."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from varbrul_tree.base import Progress, printable
from varbrul_tree.menus.console.devices import is_terminal
from varbrul_tree.render import wrapped
from varbrul_tree.results import Display, Result

PATIENCE_SECONDS = 0.4


def width() -> int:
    """Piped output is always as wide, so that a transcript does not depend on the window."""
    if not is_terminal(sys.stdout):
        return 80
    return max(30, min(shutil.get_terminal_size().columns, 160))


def say(*paragraphs: str, indent: str = "") -> None:
    for paragraph in paragraphs:
        print("\n".join(wrapped(paragraph, width(), indent)))


def show(result: Result, display: Display) -> None:
    print(f"\n{result.text(display, width())}")


def in_columns(items: Sequence[str]) -> None:
    from wcwidth import wcswidth

    items = [printable(item) for item in items]
    step = max(map(wcswidth, items), default=0) + 3
    across = max(1, (width() + 1) // step)
    for start in range(0, len(items), across):
        line = "".join(
            item + " " * (step - wcswidth(item)) for item in items[start : start + across]
        )
        print(
            f"  {line}".rstrip()
            if step < width()
            else "\n".join(wrapped(f"  {line}", width(), "      "))
        )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """It appears only on a terminal and once the wait is felt, and leaves no trace.

    A thread draws it, so that its clock runs also while nothing reports any progress.
    """
    share = 0.0
    finished = threading.Event()
    started = time.monotonic()

    def report(done: float) -> None:
        nonlocal share
        share = done

    def overwrite(line: str) -> None:
        print(f"\r{line[: width() - 1]:<{width() - 1}}\r", end="", flush=True)

    def draw() -> None:
        if finished.wait(PATIENCE_SECONDS):
            return
        while not finished.is_set():
            bar = f"[{'#' * round(20 * share):<20}] {share:.0%}" if share else "Working"
            overwrite(f"{bar}, {time.monotonic() - started:.0f} s (Ctrl-C stops)")
            finished.wait(0.2)
        overwrite("")

    painter = threading.Thread(target=draw if is_terminal(sys.stdout) else None, daemon=True)
    try:
        painter.start()
        yield report
    finally:
        finished.set()
        if painter.is_alive():  # Ctrl-C may have come as it started
            painter.join()
