"""Text and progress on the terminal, within its window."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from varbrul_tree import interrupts
from varbrul_tree.base import Progress, printable
from varbrul_tree.menus.console.devices import is_console, is_terminal
from varbrul_tree.render import ERROR, HEADING, Line, Window, styled
from varbrul_tree.results import Display, Result, Summary

PATIENCE_SECONDS = 0.4
FEWEST_LINES = 12


def is_smart() -> bool:
    """Whether the screen can show bold text, a status bar and a pager."""
    return is_console(sys.stdout) and os.environ.get("TERM") not in ("dumb", "unknown")


def window() -> Window:
    """Piped output is always as wide, so that a transcript does not depend on the window."""
    if not is_terminal(sys.stdout):
        return Window()
    columns, lines = shutil.get_terminal_size()
    boxes = is_smart() and "├".encode(sys.stdout.encoding, "ignore") != b""
    return Window(max(30, min(columns, 160)), max(lines, FEWEST_LINES), boxes)


def width() -> int:
    return window().width


def write(lines: Iterable[Line]) -> None:
    lines = list(lines)
    if is_smart() and any(line.style for line in lines):
        from varbrul_tree.menus.console.terminal import print_styled  # slow to load

        print_styled(lines)
    elif lines:
        print("\n".join(line.text for line in lines))


def say(*paragraphs: str, indent: str = "", style: str = "") -> None:
    for paragraph in paragraphs:
        write(styled(paragraph, style, window(), indent) or [Line("")])


def complain(message: str) -> None:
    say(f"Error: {message}", style=ERROR)


def whole(result: Result, display: Display) -> list[Line]:
    """All of a result, and then what it means, unless it says so itself."""
    lines = result.lines(display, replace(window(), height=Window.height))
    said = " ".join(line.text for line in lines)
    meaning = " ".join(each for each in result.summary(display).meaning if each not in said)
    return [*lines, Line(""), *styled(meaning, HEADING, window())] if meaning else lines


def show(result: Result, display: Display) -> None:
    write([Line(""), *whole(result, display)])


def summarise(summary: Summary, display: Display, height: int = Window.height) -> int:
    """Print it within so many lines, and say how many it took."""
    lines = summary.lines(display.decimals, replace(window(), height=height))
    write([Line(""), *lines] if lines else [])
    return len(lines)


def columns(items: Sequence[str]) -> list[Line]:
    from wcwidth import wcswidth

    items = [printable(item) for item in items]
    step = max(map(wcswidth, items), default=0) + 3
    across = max(1, (width() + 1) // step)
    lines = []
    for start in range(0, len(items), across):
        row = items[start : start + across]
        line = "  " + "".join(item + " " * (step - wcswidth(item)) for item in row).rstrip()
        lines += [Line(line)] if step < width() else styled(line, "", window(), " " * 6)
    return lines


def flowed(items: Iterable[str], indent: str = "") -> list[Line]:
    """As many to a line as fit, and none of them broken."""
    from wcwidth import wcswidth

    lines: list[str] = []
    for item in map(printable, items):
        if lines and wcswidth(f"{lines[-1]}   {item}") < width():
            lines[-1] += f"   {item}"
        else:
            lines.append((indent if lines else "") + item)
    return [*map(Line, lines)]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """It appears only on a terminal and once the wait is felt, and leaves no trace.

    A thread draws it, so that its clock runs also while nothing reports any progress.
    """
    share = 0.0
    finished = threading.Event()
    started = time.monotonic()

    presses = interrupts.presses

    def report(done: float) -> None:
        nonlocal share
        if interrupts.presses > presses:
            raise KeyboardInterrupt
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
