"""Time every feature, through the piped menus and through Python, and list the worst.

    python -m benchmarks.features FOLDER [--sizes 2000 20000 200000] [--limit 60] [WORD ...]

FOLDER holds make_corpus.py. Each feature is a line of keys, and Enter answers what is left to ask.
The step that it makes is then called again from Python. Times are CPU seconds on one core, and
"still" is the longest wait during which the progress did not move.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")

import numpy as np

from varbrul_tree.menus.console.keyboard import Keyboard
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import run_menus

SIZES = {2_000: (20, 400), 20_000: (100, 2_000), 200_000: (500, 10_000)}
SEED = 97
"""Of the corpora. Give it a new value to time corpora that nothing was tuned on."""

PREDICTORS = "following preceding morphology style sex social_class birth_year log_frequency"
REST = f"{PREDICTORS}, Enter, Enter, speaker word"
BINARY = [f"3, deletion, binary, deleted, {REST}"]
NUMBER = [f"3, duration, continuous, {REST}"]
FEWER = "following style sex, 0, speaker word"
VARIANTS = [f"3, variant, 3, {FEWER}"]
RATINGS = [f"3, variant, ordered, zero glottal stop, {FEWER}"]
SMALL = [f"3, deletion, binary, deleted, {FEWER}"]
MODEL = [*SMALL, "5, 2"]
TREE = [*BINARY, "5, 12, 1"]
F = "duration log_frequency"

FEATURES = {
    "load": ([], "1, 1, corpus.csv"),
    "crosstab": (BINARY, "4 following style"),
    "columns": ([], "10, 1"),
    "rates by speaker": (BINARY, "10, 3"),
    "marginals": (BINARY, "10, 4"),
    "associations": (BINARY, "10, 5"),
    "chi-squared": ([], "10, 6, deletion, sex"),
    "t-test": ([], "10, 7, duration, sex"),
    "coding check": ([], "10, 8"),
    "exclude": ([], "2, 1, following, pause"),
    "condition": ([], "2, 24, 1, following = pause and birth_year < 1960"),
    "lump": ([], "2, 5, word, 20"),
    "summary by group": ([], "2, 27, 1, duration, speaker"),
    "previous token": (BINARY, "2, 27, 3, deletion"),
    "pseudonyms": ([], "2, 30, speaker, P"),
    "trim": ([], f"16, 1, {F}, speaker following"),
    "normalise": ([], f"16, 2, {F}"),
    "check": (BINARY, "5, 17"),
    "one-level, crossed": (BINARY, "5, 2"),
    "linear, crossed": (NUMBER, "5, 2"),
    "multinomial, crossed": (VARIANTS, "5, 2"),
    "ordinal, crossed": (RATINGS, "5, 2"),
    "stepwise, crossed": (SMALL, "5, 5"),
    "interactions, crossed": (MODEL, "5, 11"),
    "marginal means": (MODEL, "5, 21, 1, following"),
    "random intervals, crossed": (MODEL, "5, 22, 1"),
    "slopes, crossed": (MODEL, "5, 22, 2"),
    "influence, crossed": (MODEL, "5, 22, 3"),
    "groups, crossed": (SMALL, "5, 15, social_class"),
    "distances, crossed": (SMALL, "5, 25, social_class"),
    "power, crossed": (SMALL, "5, 24, 1, sex, 0.5"),
    "change over time": (SMALL, "5, 14, birth_year, following"),
    "change over time, all contexts": (BINARY, "5, 14, birth_year"),
    "comparison": (BINARY, "5, 13"),
    "tree": (BINARY, "5, 12, 1"),
    "PrInDT": (BINARY, "5, 12, 2"),
    "PrInDTMulev": (VARIANTS, "5, 12, 3"),
    "PrInDTreg": (NUMBER, "5, 12, 4"),
    "forest": (BINARY, "5, 12, 5"),
    "RePrInDT": (BINARY, "5, 12, 10"),
    "OptPrInDT": (BINARY, "5, 12, 11"),
    "NesPrInDT": (BINARY, "5, 12, 12, sex"),
    "PrInDTCstruc": (BINARY, "5, 12, 14"),
    "PrInDTRstruc": (NUMBER, "5, 12, 15"),
    "PrInDTMulab": (BINARY, "5, 12, 16, style"),
    "C2SPrInDT": (BINARY, "5, 12, 18, style"),
    "R2SPrInDT": (NUMBER, "5, 12, 19, log_frequency"),
    "SimCPrInDT": (BINARY, "5, 12, 20, style"),
    "SimRPrInDT": (NUMBER, "5, 12, 21, log_frequency"),
    "MuPDAR": (BINARY, "5, 12, 25, sex, 1"),
    "scatterplot": ([], "6, 1, duration, log_frequency"),
    "histogram": ([], "6, 12, duration"),
    "apparent time": (BINARY, "6, 3, birth_year"),
    "residuals": (MODEL, "6, 7"),
    "save a tree's figure": ([*TREE, "6, 4"], "6, 8, tree.png"),
    "journal table": (MODEL, "5, 19"),
    "save as CSV": ([], "1, 4, out.csv"),
    "save as xlsx": ([], "1, 4, out.xlsx"),
    "R script": (MODEL, "11, 3"),
}
WITHOUT_A_STEP = {"project": (MODEL, "1, 6"), "draft": ([*MODEL, *TREE], "11, 1, draft.docx")}


class Lines(Keyboard):
    """It types each line at the main menu, and notes the time at which the last one starts."""

    piped = True

    def __init__(self, lines):
        self.lines = [*lines]
        self.questions = 0

    def read(self, prompt):
        self.questions += not prompt.menu
        if not prompt.menu and self.questions < 100:
            return ""
        if not self.lines:
            raise EOFError
        self.started = time.process_time()
        return f"main, {self.lines.pop(0)}"


def by_python(session):
    """The seconds that the last step takes as a call, and the longest between signs of progress."""
    step = session.entries.pop().step
    if "overwrite" in step.arguments:
        step.arguments["overwrite"] = True
    moves = {0.0: time.process_time()}
    session.apply(step, lambda done: moves.setdefault(round(done, 3), time.process_time()))
    times = [*moves.values(), time.process_time()]
    return times[-1] - times[0], np.diff(times).max()


def timed(name, corpus):
    before, keys = (FEATURES | WITHOUT_A_STEP)[name]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("corpus.csv").write_bytes(corpus)
        keyboard = Lines([*before, keys])
        desk = Desk(keyboard, Path("state"))
        try:
            with redirect_stdout(io.StringIO()) as printed:
                run_menus(desk, "corpus.csv")
        except SystemExit as end:
            if end.code:
                return printed.getvalue().rpartition("Error: ")[2].strip()
        menus = time.process_time() - keyboard.started
        return menus, *(by_python(desk.session) if name in FEATURES else (np.nan, np.nan))


def corpus_of(folder, tokens):
    speakers, words = SIZES[tokens]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "corpus.csv")
        sizes = [
            f"--tokens={tokens}",
            f"--speakers={speakers}",
            f"--words={words}",
            f"--seed={SEED}",
        ]
        subprocess.run(
            [sys.executable, folder / "make_corpus.py", *sizes, file],
            check=True,
            capture_output=True,
        )
        return file.read_bytes()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", help="only the features whose names hold one of these")
    parser.add_argument("--sizes", type=int, nargs="+", choices=SIZES, default=[*SIZES])
    parser.add_argument(
        "--limit", type=float, default=np.inf, help="no larger size after so many seconds"
    )
    given = parser.parse_intermixed_args()
    corpora = {size: corpus_of(given.folder.resolve(), size) for size in given.sizes}
    names = [n for n in FEATURES | WITHOUT_A_STEP if any(w in n for w in given.words or [""])]
    print("| Feature | " + " | ".join(f"{size:,}: menus, Python, still" for size in corpora) + " |")
    print("|---" * (1 + len(corpora)) + "|")
    found = {}
    for name in names:
        cells = []
        for size, corpus in corpora.items():
            if isinstance(times := timed(name, corpus), str):
                cells.append(f"refused: {' '.join(times.split())}")
                break
            found[name, size] = times
            cells.append(", ".join(f"{seconds:.2f}" for seconds in times).replace("nan", "-"))
            if times[0] > given.limit:
                break
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    growth = {
        (name, size): times[0] / smaller[0]
        for (name, size), times in found.items()
        if (smaller := found.get((name, size // 10))) and times[0] > 1
    }
    for title, figures in {
        "Slowest through the menus, s": {key: times[0] for key, times in found.items()},
        "Steepest, as times longer on ten times the tokens": growth,
        "Longest without moving progress, s": {k: t[2] for k, t in found.items() if t[2] > 2},
    }.items():
        worst = sorted(figures.items(), key=lambda pair: -pair[1])[:8]
        print(f"\n{title}: " + "; ".join(f"{n} at {size:,}, {x:.1f}" for (n, size), x in worst))


if __name__ == "__main__":
    main()
