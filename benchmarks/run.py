"""Time varbrul_tree beside its peers, and print the ratios.

    python benchmarks/run.py [--data FOLDER] [WORD ...]

Words pick the rows whose names hold them, such as "zero" or "scale". Without the folder of public
data sets, only the bundled examples are run. R needs party, lme4, glmmTMB, ordinal, TMB, ranger and
jsonlite, and Python the package glmm.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

ONE_CORE = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"
)
ALL_CORES = dict(os.environ)
os.environ.update(ONE_CORE)

import cases  # noqa: E402  (numpy reads the environment when it is imported)

from varbrul_tree.data.tokens import select_tokens  # noqa: E402

HERE = Path(__file__).parent


Run = dict[str, Any]


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |",
        flush=True,
    )


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def in_r(case: cases.Case, kind: str) -> float:
    data, variables = case.data(), case.variables
    tokens = select_tokens(data, variables, also=[*filter(None, [case.peer.get("speaker")])])
    file = Path(cases.SCRATCH.name) / "peer.csv"
    tokens.frame.to_csv(file, index=False)
    job = {
        **case.peer,
        "kind": kind,
        "response": variables.response,
        "predictors": variables.predictors,
    }
    job |= {"file": str(file), "factors": list(tokens.frame.select_dtypes("category"))}
    peer = subprocess.run(
        ["Rscript", HERE / "peer.R", json.dumps(job)], check=True, stdout=subprocess.PIPE
    )
    return float(peer.stdout.split()[-1]) * case.scale


def cpu_times(work: Callable[[], object], seconds: float) -> list[float]:
    times: list[float] = []
    while sum(times) < seconds:
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return times


def in_glmm(case: cases.Case) -> float:
    import glmm

    tokens = select_tokens(case.data(), case.variables)
    frame = tokens.frame.assign(**{case.variables.response: tokens.values})
    options = {"family": "binomial"} if case.variables.application else {"reml": False}
    with warnings.catch_warnings(action="ignore"):
        return statistics.median(
            cpu_times(partial(glmm.fit, frame, case.peer["formula"], **options), 3)
        )


def against_peers(case: cases.Case, fastest_only: bool) -> None:
    ours = partial(case.ours, case.data(), case.variables)
    # Before the peers and after them, since a shared machine's speed drifts.
    before = cpu_times(ours, 2)
    kinds = [case.rival] if fastest_only and case.rival else [case.rival, case.peer["kind"]]
    theirs = {
        kind: in_glmm(case) if kind == "glmm" else in_r(case, kind) for kind in filter(None, kinds)
    }
    seconds = statistics.median(before + cpu_times(ours, 2))
    for kind, peer in theirs.items():
        row(case.name, seconds, kind, peer, peer / seconds)


def measured(job: str, file: Path, environment: Mapping[str, str] = os.environ) -> Run:
    command = [sys.executable, HERE / "large.py", job, file]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment)
    return dict(json.loads(done.stdout))


def in_turn(
    first: Callable[[], Run], second: Callable[[], Run], rounds: int = 1
) -> tuple[list[Run], list[Run]]:
    """Each twice a round, in the order ABBA, so that a steady drift in speed cancels."""
    firsts, seconds = [], []
    for _ in range(rounds):
        firsts.append(first())
        seconds += [second(), second()]
        firsts.append(first())
    return firsts, seconds


def mean(runs: list[Run], figure: str) -> float:
    return statistics.mean(run[figure] for run in runs)


def scale(folder: Path) -> None:
    heading("Job", "100,000 tokens, s", "1,000,000 tokens, s", "Ratio", "Peak GB")
    files = (
        cases.corpus_file(folder, 100_000, 400, 8_000),
        cases.corpus_file(folder, 1_000_000, 2_000, 20_000),
    )
    for job in ("load", "crosstab", "tree", "search", "mixed"):
        runs = in_turn(*(partial(measured, job, file) for file in files), rounds=3)
        small, large = (mean(each, "cpu") for each in runs)
        row(job, small, large, large / small, max(run["gigabytes"] for run in runs[1]))


def cores(folder: Path) -> None:
    heading("Job", "One core, s", f"{os.cpu_count()} cores, s", "Ratio", "Same result")
    file = cases.corpus_file(folder, 100_000, 400, 8_000)
    alone = measured("plain loop", file)["wall"]
    with ThreadPoolExecutor() as pool:
        both = pool.map(lambda _: measured("plain loop", file)["wall"], range(2))
    together = max(both)
    row("control: two unrelated programs", 2 * alone, together, 2 * alone / together, "")
    for job in ("long search", "folds", "simulations", "short search"):
        runs = in_turn(partial(measured, job, file), partial(measured, job, file, ALL_CORES))
        one, several = (mean(each, "wall") for each in runs)
        results = {run["result"] for each in runs for run in each}
        row(job, one, several, one / several, len(results) == 1)


def start_up() -> None:
    def seconds(*arguments: str) -> float:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments], input=b"", capture_output=True, check=True, env=ALL_CORES
        )
        return time.perf_counter() - started

    pairs = [(seconds("-m", "varbrul_tree"), seconds("-c", "import pandas")) for _ in range(11)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    heading("Job", "Ours, s", "import pandas, s", "Ratio")
    row("first menu", ours, theirs, ours / theirs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=HERE.parents[1] / "shared" / "data")
    parser.add_argument(
        "--fastest", action="store_true", help="skip lme4 where it is not the fastest"
    )
    parser.add_argument("words", nargs="*")
    given = parser.parse_args()

    def wanted(name: str) -> bool:
        return any(word in name for word in given.words or [""])

    public = given.data.is_dir()
    every = [*(cases.public_cases(given.data) if public else ()), *cases.bundled_cases()]
    if chosen := [case for case in every if wanted(case.name)]:
        heading("Job", "Ours, CPU s", "Peer", "Its CPU s", "Times faster")
    for case in chosen:
        against_peers(case, given.fastest)
    if public and wanted("scale"):
        scale(given.data)
    if public and wanted("cores"):
        cores(given.data)
    if wanted("start"):
        start_up()


if __name__ == "__main__":
    main()
