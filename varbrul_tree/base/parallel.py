"""Run independent jobs in order, on several cores once they prove long enough to repay it."""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from itertools import chain, islice
from itertools import count as counting
from typing import Any, ParamSpec, TypeVar

from varbrul_tree.base.errors import UserError
from varbrul_tree.base.progress import Progress, creeping, silent

Arguments = ParamSpec("Arguments")
Job = TypeVar("Job")
Returned = TypeVar("Returned")

START_UP_SECONDS = 4.0
"""Work that will end sooner than this is not worth starting other processes for."""
PARCEL_SECONDS = 1.0
"""Each parcel of jobs carries the tokens with it, but the last one keeps the other cores idle."""
SHARED_ABOVE = "200K"
"""Larger arrays are not sent with each parcel: workers map them into memory, read-only."""
PULSES_PER_JOB = 30
MOST_WORKERS = 8
"""Each holds its own working copy of the tokens."""

_inside_a_job: ContextVar[bool] = ContextVar("inside_a_job", default=False)


def run_jobs(
    work: Callable[[Job], Returned],
    jobs: Iterable[Job],
    count: int,
    progress: Progress = silent,
    least_seconds: float = 0,
) -> Iterator[Returned]:
    """Yield `work(job)` for each of about `count` jobs.

    A job must carry its own random numbers, so that it does not matter where it runs. If each is
    known to take `least_seconds`, none has to be timed before the other cores start.
    """
    with closing(_outcomes(work, iter(jobs), count, least_seconds)) as outcomes:
        for done in counting():
            with creeping(_of_job(progress, done, count), PULSES_PER_JOB):
                taken = list(islice(outcomes, 1))
            if not taken:
                return
            yield from taken


def _of_job(progress: Progress, done: int, count: int) -> Progress:
    return lambda share: progress(min(1.0, (done + share) / max(count, 1)))


def _outcomes(
    work: Callable[[Job], Returned], jobs: Iterator[Job], left: int, typical: float
) -> Generator[Returned, None, None]:
    seconds: list[float] = []
    while left < 2 or typical * left <= START_UP_SECONDS or _inside_a_job.get():
        if not (taken := list(islice(jobs, 1))):
            return
        started = time.perf_counter()
        outcome = _alone(work, *taken)
        seconds.append(time.perf_counter() - started)
        yield outcome
        # The first job also pays for imports, so it counts only if it is long in itself.
        left = left - 1
        typical = min(seconds) if len(seconds) > 1 else seconds[0] - 0.5
    yield from _on_all_cores(work, jobs, left, typical)


def _on_all_cores(
    work: Callable[[Job], Returned], jobs: Iterator[Job], count: int, seconds: float
) -> Iterator[Returned]:
    """Whatever the workers fail to do is done here, where a job's own error then comes again."""
    unfinished: deque[Job] = deque()
    faults: list[Exception] = []

    def handed_out() -> Iterator[Job]:
        try:
            for job in jobs:
                unfinished.append(job)
                yield job
        except Exception as error:  # in making a job, which cannot be tried again
            faults.append(error)

    try:
        with closing(_from_workers(work, handed_out(), count, seconds)) as outcomes:
            for outcome in outcomes:
                unfinished.popleft()
                yield outcome
    except UserError:
        raise
    except Exception:  # no processes allowed, a worker killed, a temp folder that joblib refuses
        pass
    if faults:
        raise faults[0]
    for job in chain(unfinished, jobs):
        yield _alone(work, job)


def _from_workers(
    work: Callable[[Job], Returned], jobs: Iterator[Job], count: int, seconds: float
) -> Generator[Returned, None, None]:
    from joblib import Parallel, cpu_count, delayed

    if (workers := min(cpu_count(), MOST_WORKERS)) == 1:
        return
    pool = Parallel(
        workers,
        return_as="generator",
        batch_size=max(1, min(round(PARCEL_SECONDS / max(seconds, 1e-3)), count // (4 * workers))),
        max_nbytes=SHARED_ABOVE,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    outcomes = None
    try:
        with _ctrl_c_held(), _quiet_trackers(), _deaf_children():
            outcomes = pool(delayed(_alone)(work, job) for job in jobs)
        for outcome in outcomes:  # noqa: UP028 (yield from would close it before we can)
            yield outcome
    finally:
        if outcomes is not None:
            # It would warn that unfinished jobs are cancelled.
            with _ctrl_c_held(), _quiet_manager(), warnings.catch_warnings(action="ignore"):
                outcomes.close()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Ctrl-C takes effect afterwards, so that no pool is left half started or half stopped."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    pressed: list[int] = []
    signal.signal(signal.SIGINT, lambda number, frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def _quiet_trackers() -> Iterator[None]:
    """They clear up after stopped workers, and would say so on the terminal as the program ends."""
    sys.warnoptions.append("ignore:resource_tracker")  # new processes are started with these
    try:
        yield
    finally:
        sys.warnoptions.pop()


@contextmanager
def _quiet_manager() -> Iterator[None]:
    """Stopped just as it starts, the pool's own thread may look for a job that it has dropped."""
    report = threading.excepthook

    def unless_dropped(fault: threading.ExceptHookArgs) -> None:
        is_manager = fault.thread and fault.thread.name == "ExecutorManagerThread"
        if not (is_manager and fault.exc_type is KeyError):
            report(fault)

    threading.excepthook = unless_dropped
    try:
        yield
    finally:
        threading.excepthook = report


@contextmanager
def _deaf_children() -> Iterator[None]:
    """A terminal sends Ctrl-C to the workers too. Those started here inherit a deafness to it,
    which covers the second that passes before they run any code of ours."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # its start unblocks the signal, so it must come first
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(program: int) -> None:
    """A program that is killed cannot stop its workers, so each watches for that."""
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):  # it has gone already
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, program)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == program:
            time.sleep(0.5)
    os._exit(1)


def _start_worker(program: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program that started it
    threading.Thread(target=_end_with, args=(program,), daemon=True).start()
    # A worker collects garbage every second; it need not look through its libraries each time.
    gc.disable()
    import pandas  # noqa: F401

    _warmed_up()
    gc.freeze()
    gc.enable()


@cache
def _warmed_up() -> Any:
    """Make the process ready for arithmetic, and return the controller of its thread pools."""
    import scipy.linalg  # noqa: F401 (it brings a pool of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    # Until it has once freed a large block, glibc fetches fresh pages for every array.
    bytes(30_000_000)
    return ThreadpoolController()


def on_one_thread(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Our matrices are small: threads for them wait on each other far longer than they work."""

    @wraps(function)
    def limited(*arguments: Arguments.args, **named: Arguments.kwargs) -> Returned:
        with _warmed_up().limit(limits=1):
            return function(*arguments, **named)

    return limited


@on_one_thread
def _alone(work: Callable[[Job], Returned], job: Job) -> Returned:
    before = _inside_a_job.set(True)
    try:
        return work(job)
    finally:
        _inside_a_job.reset(before)
