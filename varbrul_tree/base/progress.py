"""How a long computation says how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

Progress = Callable[[float], None]
"""Called now and then with the share of the work that is done, from 0 to 1."""


def silent(done: float) -> None:
    """The callback of a caller who is not watching."""


def part(progress: Progress, index: int, parts: int) -> Progress:
    """The callback for one of so many equal parts of a job."""
    return lambda done: progress((index + done) / parts)


_pulse: ContextVar[Callable[[], None]] = ContextVar("pulse", default=lambda: None)


@contextmanager
def creeping(progress: Progress, usual: int) -> Iterator[None]:
    """For work of unknown length. Each `pulse` within it moves the progress on, ever more slowly,
    and the `usual` number of them take it two thirds of the way."""
    pulses = count(1)
    outer = _pulse.get()

    def move() -> None:
        outer()  # an enclosing job may be watched, where this one is not
        progress(1 - 1 / (1 + 2 * next(pulses) / usual))

    before = _pulse.set(move)
    try:
        yield
    finally:
        _pulse.reset(before)
    progress(1.0)


def pulse() -> None:
    """A sign of life from deep within a computation."""
    _pulse.get()()
