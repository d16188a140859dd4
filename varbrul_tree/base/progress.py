"""How a long computation says how far it has got."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called now and then with the share of the work that is done, from 0 to 1."""


def silent(done: float) -> None:
    """The callback of a caller who is not watching."""


def part(progress: Progress, index: int, count: int) -> Progress:
    """The callback for one of `count` equal parts of a job."""
    return lambda done: progress((index + done) / count)
