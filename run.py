"""Set up a virtual environment in this folder if there is none, and run varbrul-tree in it.

python run.py [FILE | demo | replay BOOK]    the program
python run.py test                           the tests
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python")


def install(extras: str) -> None:
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (HERE / "setup.cfg").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up; this takes a minute or two, once.", file=sys.stderr, flush=True)
    try:
        venv.create(ENVIRONMENT, with_pip=True)
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--editable", f".{extras}"], cwd=HERE, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Setting up failed: {error}")
    stamp.write_bytes(wanted)


def main(arguments: list) -> int:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("varbrul_tree needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4", *arguments[1:]],
            cwd=HERE,
        )
    install("")
    command = [PYTHON, "-m", "varbrul_tree", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    with subprocess.Popen(command) as program:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program
        return program.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
