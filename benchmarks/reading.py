"""Time the reading of a million simulated tokens, beside pandas.read_csv.

python -m benchmarks.reading FOLDER
"""

import csv
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import varbrul_tree as vt
from benchmarks.cases import corpus_file


def main(folder):
    data = pd.read_csv(corpus_file(folder, 1_000_000, 2_000, 20_000))
    different = np.random.default_rng(1).uniform(200, 900, len(data))
    ways = {
        "plain": data.to_csv,
        "with all text quoted": partial(data.to_csv, quoting=csv.QUOTE_NONNUMERIC),
        "with a column of a million different numbers": data.assign(f1=different).to_csv,
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "tokens.csv"
        for name, write in ways.items():
            write(path, index=False)
            ours, theirs = (
                min(timeit.repeat(partial(read, path), timer=time.process_time, number=1, repeat=3))
                for read in (vt.read, pd.read_csv)
            )
            print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
