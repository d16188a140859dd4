"""Text and progress on the terminal, within its width."""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from varbrul_tree.progress import Progress
from varbrul_tree.result import Display, Result
from varbrul_tree.table import printable, wrapped

PATIENCE_SECONDS = 0.4


def width() -> int:
    """Piped output is always as wide, so that a transcript does not depend on the window."""
    return max(30, min(shutil.get_terminal_size().columns, 160)) if sys.stdout.isatty() else 80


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
    """It appears only on a terminal and once the wait is felt, and leaves no trace."""
    started = drawn = time.monotonic()

    def draw(done: float) -> None:
        nonlocal drawn
        now = time.monotonic()
        if sys.stdout.isatty() and now - started > PATIENCE_SECONDS and now - drawn > 0.1:
            drawn, filled = now, round(20 * done)
            left = f", {(now - started) * (1 - done) / done:.0f} s left" if done > 0.02 else ""
            line = f"[{'#' * filled:<20}] {done:.0%}{left} (Ctrl-C stops)"
            print(f"\r{line[: width() - 1]:<{width() - 1}}", end="", flush=True)

    try:
        yield draw
    finally:
        if drawn > started:
            print(f"\r{'':<{width() - 1}}\r", end="", flush=True)
