"""One job on a corpus file, in a process of its own, so that its peak memory can be read."""

import hashlib
import json
import resource
import sys
import time
from dataclasses import replace

from cases import CORPUS, NUMERIC_CORPUS

import varbrul_tree as vt

NUMERIC_MIXED = replace(NUMERIC_CORPUS, random=CORPUS.random)

BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024

JOBS = {
    "load": lambda data: vt.load(sys.argv[2]),
    "crosstab": lambda data: vt.crosstab(data, "following", "style", "sex", CORPUS),
    "tree": lambda data: vt.ctree(data, NUMERIC_CORPUS),
    "search": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=99, alpha=0.01),
    "mixed": lambda data: vt.regress(data, CORPUS, inference="classic"),
    "plain loop": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=999, alpha=0.01),
    "long search": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=4999, alpha=0.01),
    "folds": lambda data: vt.compare(data, NUMERIC_MIXED, repetitions=299, inference="classic"),
    "simulations": lambda data: vt.one_level(
        data[:20_000], replace(CORPUS, predictors=["sex"]), replicates=499, inference="classic"
    ),
    "short search": lambda data: vt.prindt(data[:5_000], CORPUS, inference="classic"),
}

if __name__ == "__main__":
    letters = vt.example("letters")
    vt.regress(letters, vt.Variables("form", ["new"], random=["author"])).text()  # for the imports
    data, times, text = vt.read(sys.argv[2]), 0, ""
    cpu, wall = time.process_time(), time.perf_counter()
    while time.perf_counter() - wall < 3:
        text, times = JOBS[sys.argv[1]](data).text(), times + 1
    # Means, since the best of several short runs would be set against one long run.
    found = {
        "cpu": (time.process_time() - cpu) / times,
        "wall": (time.perf_counter() - wall) / times,
        "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_UNIT / 1e9,
        "result": hashlib.sha256(text.encode()).hexdigest(),
    }
    print(json.dumps(found))
