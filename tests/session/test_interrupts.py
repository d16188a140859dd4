"""Ctrl-C, a killed program, and cores that cannot be started."""

import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.support import ROOT
from varbrul_tree.base.parallel import run_jobs
from varbrul_tree.interrupts import whole_imports

posix = pytest.mark.skipif(os.name != "posix", reason="it signals a group of processes")


def start(script, **more):
    return subprocess.Popen(
        [sys.executable, "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT), **more},
        start_new_session=True,
    )


@pytest.fixture
def ctrl_c():
    """Tests that run in the background start with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_waits_for_the_outermost_import_and_no_longer(monkeypatch, ctrl_c):
    Path("inner_library.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    Path("outer_library.py").write_text("import inner_library\nWHOLE = True")
    monkeypatch.syspath_prepend(Path.cwd())
    with whole_imports(), pytest.raises(KeyboardInterrupt):
        import_module("outer_library")
    assert sys.modules["outer_library"].WHOLE and sys.getprofile() is None
    with whole_imports(), pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_ctrl_c_in_a_finaliser_is_not_lost(ctrl_c):
    class Passing:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with whole_imports(), pytest.raises(KeyboardInterrupt):
        Passing()
        Path.cwd()


INTERRUPTED_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Presser:
    def find_spec(self, name, *rest):
        if name == {module!r}:
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Presser())
from varbrul_tree import cli
"""


def test_ctrl_c_before_the_first_menu_ends_quietly():
    script = INTERRUPTED_IMPORT.format(module="pandas.core") + "sys.exit(cli.main([]))"
    with start(script) as program:
        assert (program.communicate(timeout=60), program.returncode) == (("", ""), 130)


def test_figures_work_after_ctrl_c_in_the_import_of_matplotlib():
    script = INTERRUPTED_IMPORT.format(module="matplotlib.colors") + (
        "from varbrul_tree.menus.console.keyboard import Keyboard\n"
        "class Keys(Keyboard):\n"
        "    lines = iter('1|2|1|3|r||1|store||||6|2|store||8|a.png|8|b.png|0'.split('|'))\n"
        "    def read(self, *_): return next(self.lines)\n"
        "from varbrul_tree.menus.console import connect\n"
        "connect.connected_keyboard = Keys\n"
        "cli.main([])"
    )
    with start(script, SSH_CONNECTION="so that no viewer opens") as program:
        out, err = program.communicate(timeout=120)
    assert (out.count("Stopped."), err, Path("a.png").exists()) == (1, "", False)
    assert Path("b.png").read_bytes().startswith(b"\x89PNG")


WORKERS = """
import os, signal, time, joblib
from varbrul_tree.base import run_jobs
signal.signal(signal.SIGINT, signal.default_int_handler)
joblib.cpu_count = lambda: 2
def workers(count, seconds=0):
    return run_jobs(lambda job: time.sleep(seconds) or os.getpid(), range(count), count,
                    least_seconds=9)
"""


@posix
def test_ctrl_c_as_workers_start_is_quiet_and_they_start_again():
    script = WORKERS + (
        "import threading\n"
        "for delay in (0.02, 0.1, 0.3):\n"
        "    try:\n"
        "        threading.Timer(delay, os.killpg, (0, signal.SIGINT)).start()\n"
        "        list(workers(99, 1))\n"
        "    except KeyboardInterrupt:\n"
        "        print('stopped')\n"
        "print(os.getpid() in list(workers(4)))"
    )
    with start(script) as program:
        assert program.communicate(timeout=120) == ("stopped\n" * 3 + "False\n", "")


@posix
def test_workers_end_with_a_killed_program():
    with start(WORKERS + "for pid in workers(999, 0.2): print(pid, flush=True)") as program:
        assert int(program.stdout.readline()) != program.pid
        program.kill()
        # The pipes close only when the last worker has gone.
        assert program.communicate(timeout=30)[1] == ""


def test_a_temp_folder_with_an_accent_stops_nothing():
    Path("José").mkdir()
    folder = os.path.abspath("José")
    script = WORKERS + "print(len(list(workers(5))), len(list(workers(3))))"
    with start(script, TMPDIR=folder, TEMP=folder, JOBLIB_TEMP_FOLDER=folder) as program:
        assert program.communicate(timeout=60) == ("5 3\n", "")


@pytest.fixture
def failing_workers(monkeypatch):
    """They give two results, having taken five jobs."""

    def from_workers(work, jobs, count, seconds):
        taken = [job for _, job in zip(range(5), jobs, strict=False)]
        yield from map(work, taken[:2])
        raise OSError("a worker was killed")

    monkeypatch.setattr("varbrul_tree.base.parallel._from_workers", from_workers)


def test_one_core_goes_on_where_the_workers_failed(failing_workers):
    assert list(run_jobs(abs, iter(range(8)), 8, least_seconds=9)) == list(range(8))


def test_the_error_of_a_job_or_of_its_making_is_not_lost(failing_workers):
    with pytest.raises(ZeroDivisionError):
        list(run_jobs(lambda job: 1 / (job - 3), range(8), 8, least_seconds=9))
    with pytest.raises(ZeroDivisionError):
        list(run_jobs(abs, (1 / (job - 3) for job in range(8)), 8, least_seconds=9))
