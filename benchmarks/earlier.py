"""Time the slowest jobs beside an earlier commit, with each version's defaults.

    python -m benchmarks.earlier FOLDER [--commit db025ca] [WORD ...]

FOLDER holds make_corpus.py. The corpus has 20,000 tokens, and times are CPU seconds on one core.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.features import corpus_of

ROOT = Path(__file__).parents[1]

SETUP = """
import time
from dataclasses import replace
import pandas as pd
import varbrul_tree as vt

data = vt.read("corpus.csv")
factors = ["following", "preceding", "morphology", "style", "sex", "social_class"]
numbers = ["birth_year", "log_frequency"]
binary = vt.Variables("deletion", ["deleted"], factors + numbers, random=["speaker", "word"])
number = replace(binary, response="duration", application=[])
contexts = replace(binary, predictors=["following", "style"])
tenfold = pd.concat([data] * 10, ignore_index=True)
words = vt.crosstab(data, "following", "word", "style")
vt.optimise(data[:500], binary, "PrInDT", repetitions=3)  # so that all is imported
started = time.process_time()
"""
JOBS = {
    "PrInDTRstruc": 'vt.optimise(data, number, "PrInDTRstruc", element="speaker")',
    "PrInDTreg": 'vt.optimise(data, number, "PrInDTreg")',
    "SimRPrInDT": 'vt.optimise(data, number.without(["log_frequency"]), "SimRPrInDT", '
    'outcomes=["log_frequency"], element="speaker")',
    "the comparison": "vt.compare(data, binary)",
    "PrInDTCstruc": 'vt.optimise(data, binary, "PrInDTCstruc", element="speaker")',
    "change over time": 'vt.change_over_time(data, contexts, "birth_year")',
    "200,000 tokens as xlsx": 'vt.save_data(tenfold, "out.xlsx", overwrite=True)',
    "a long Word table": 'vt.save_tables(words, "out.docx", overwrite=True)',
}


def seconds(job, package, folder):
    code = f"{SETUP}{job}\nprint(time.process_time() - started)"
    environment = os.environ | {"PYTHONPATH": str(package)}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=environment,
        check=True,
        stdout=subprocess.PIPE,
    )
    return float(done.stdout)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", help="only the jobs whose names hold one of these")
    parser.add_argument("--commit", default="db025ca", help="by default, that of release 0.1.1")
    given = parser.parse_intermixed_args()
    archive = subprocess.run(
        ["git", "archive", given.commit, "varbrul_tree"],
        cwd=ROOT,
        check=True,
        stdout=subprocess.PIPE,
    )
    print(f"| Job | {given.commit}, s | Now, s | Times faster |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as earlier, tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(earlier, filter="data")
        Path(folder, "corpus.csv").write_bytes(corpus_of(given.folder.resolve(), 20_000))
        for name, job in JOBS.items():
            if any(word in name for word in given.words or [""]):
                then, now = (seconds(job, package, folder) for package in (earlier, ROOT))
                print(f"| {name} | {then:.1f} | {now:.2f} | {then / now:.1f} |", flush=True)


if __name__ == "__main__":
    main()
