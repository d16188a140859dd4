"""Set up a virtual environment in this folder if there is none, and run varbrul-tree in it.

python run.py [FILE | demo | replay BOOK]    the program
python run.py test                           the tests

On Windows, type py in place of python.
"""

import os
import re
import signal
import subprocess
import sys
import threading
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python")

READY, LACKS_THIS_FOLDER = 0, 3
PROBE = f"""
import importlib.util, os, sys
found = importlib.util.find_spec("varbrul_tree")
ready = found and found.origin and os.path.realpath(found.origin) == os.path.realpath(sys.argv[1])
sys.exit({READY} if ready else {LACKS_THIS_FOLDER})
"""


def condition() -> int:
    """An environment holds full paths, so it breaks if it is moved, copied or synced."""
    command = [PYTHON, "-I", "-c", PROBE, str(HERE / "varbrul_tree" / "__init__.py")]
    try:
        return subprocess.run(command, input=b"", capture_output=True).returncode
    except OSError:
        return -1


def say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


@contextmanager
def dots() -> "Iterator[None]":
    """A sign of life, since pip is silent for a minute while it unpacks."""
    finished = threading.Event()

    def draw() -> None:
        while not finished.wait(2):
            say(".")

    threading.Thread(target=draw, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        say("\n")


def run_pip(extras: str) -> None:
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-e", f".{extras}"]
    with subprocess.Popen(
        command, cwd=HERE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as pip:
        said = []
        for line in pip.stdout:
            said.append(line)
            if package := re.match(r"Collecting ([\w.-]+)", line):
                say(f"\n  Fetching {package[1]}")
            elif line.startswith("Installing collected packages"):
                say("\n  Installing, which takes longest")
    if pip.returncode:
        raise OSError("pip could not install it. Its last words:\n" + "".join(said[-25:]))


def install(extras: str) -> None:
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (HERE / "setup.cfg").read_bytes()
    found = condition()
    if found == READY and stamp.exists() and stamp.read_bytes() == wanted:
        return
    # One that works, and that we have never set up, may hold the user's own packages.
    finished_before = any(ENVIRONMENT.glob("installed*"))
    stale = found != READY and (finished_before or found != LACKS_THIS_FOLDER)
    if stale and ENVIRONMENT.is_symlink():
        sys.exit(f"{ENVIRONMENT} is a link to another folder's environment; remove the link.")
    if stale and finished_before:
        say("This folder has moved, or its Python has changed, since it was set up.\n")
    say("Setting up; this takes a minute or two, once.\n  Preparing")
    try:
        with dots():
            if found != READY:
                venv.create(ENVIRONMENT, clear=stale, with_pip=True)
            run_pip(extras)
        stamp.write_bytes(wanted)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"Setting up failed: {error}")


def main(arguments: list) -> int:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("varbrul_tree needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    try:
        install("[test]" if testing else "")
    except KeyboardInterrupt:
        say("Stopped. Run this again to finish setting up.\n")
        return 130
    if testing:
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4", *arguments[1:]],
            cwd=HERE,
        )
    command = [PYTHON, "-m", "varbrul_tree", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    with subprocess.Popen(command) as program:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program
        return program.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
