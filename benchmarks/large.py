"""One job on a corpus file, in a process of its own, so that its peak memory can be read."""

import hashlib
import json
import resource
import sys
import time
from dataclasses import replace

from cases import CORPUS, NUMERIC_CORPUS

import varbrul_tree as vt

JOBS = {
    "load": lambda data: vt.load(sys.argv[2]),
    "crosstab": lambda data: vt.crosstab(data, "following", "style", "sex", CORPUS),
    "tree": lambda data: vt.ctree(data, NUMERIC_CORPUS),
    "search": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=99, alpha=0.01),
    "mixed": lambda data: vt.regress(data, CORPUS),
    "plain loop": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=999, alpha=0.01),
    "long search": lambda data: vt.prindt(data, NUMERIC_CORPUS, repetitions=2999, alpha=0.01),
    "folds": lambda data: vt.compare(data, CORPUS),
    "simulations": lambda data: vt.one_level(
        data[:20_000], replace(CORPUS, predictors=["sex"]), replicates=299
    ),
    "short search": lambda data: vt.prindt(data[:5_000], CORPUS),
}

if __name__ == "__main__":
    vt.regress(
        vt.example("letters"), vt.Variables("form", ["new"], random=["author"])
    ).text()  # imports
    data, cpu, wall = vt.read(sys.argv[2]), [], []
    while sum(wall) < 3:
        started = time.process_time(), time.perf_counter()
        text = JOBS[sys.argv[1]](data).text()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    result = hashlib.sha256(text.encode()).hexdigest()
    print(
        json.dumps({"cpu": min(cpu), "wall": min(wall), "gigabytes": peak / 1e9, "result": result})
    )
