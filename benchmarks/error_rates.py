"""How often each test errs on simulated speakers, under grouped inference and under classic.

    python -m benchmarks.error_rates [--studies 400] [TRIAL ...]

It prints each design's rates as they come, and then the table of docs/methods.md. A rate that
misses its limit by less than two errors of simulation gets three times as many further studies.
The exit status is 1 if any limit is missed.
"""

import argparse
import os
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks import trials
from benchmarks.simulated import Design


@dataclass(frozen=True)
class Rate:
    words: str
    limit: float
    with_eight: float | None = None
    at_least: bool = False

    def miss(self, design, rate):
        """By how much; not above 0 if it is met."""
        limit = self.with_eight if self.with_eight and design.speakers <= 8 else self.limit
        return round(limit - rate if self.at_least else rate - limit, 9)

    def required(self):
        eight = f" ({self.with_eight:.0%})" if self.with_eight else ""
        return f"{'at least' if self.at_least else 'at most'} {self.limit:.0%}{eight}"


RATES = {
    "social": Rate("A social predictor is significant", 0.08, 0.10),
    "within": Rate("A predictor within speakers is", 0.08, 0.11),
    "interaction": Rate("Their interaction is", 0.08, 0.11),
    "of words": Rate("A property of words is", 0.08, 0.11),
    "stepwise social": Rate("A stepwise run keeps a social predictor", 0.08, 0.10),
    "stepwise within": Rate("It keeps one within speakers", 0.08, 0.11),
    "simulated social": Rate("A social predictor's simulated p is significant", 0.08, 0.10),
    "simulated within": Rate("That of a predictor within speakers is", 0.08, 0.11),
    "multinomial social": Rate("Multinomial: a social predictor is significant", 0.08, 0.10),
    "multinomial within": Rate("Multinomial: a predictor within speakers is", 0.08, 0.11),
    "ordinal social": Rate("Ordinal: a social predictor is significant", 0.08, 0.10),
    "ordinal within": Rate("Ordinal: a predictor within speakers is", 0.08, 0.11),
    "proportional odds": Rate("Ordinal: proportional odds are doubted", 0.08, 0.11),
    "social curve": Rate("A curve of age is significant", 0.08, 0.10),
    "within curve": Rate("A curve within speakers is", 0.08, 0.11),
    "social bend": Rate("A curve of age fits better than a line", 0.08, 0.10),
    "within bend": Rate("A curve within speakers does", 0.08, 0.11),
    "unasked curve": Rate("One of two lines is said not to be straight", 0.04, 0.05),
    "pairs social": Rate("Some two levels of a social predictor differ", 0.08, 0.10),
    "pairs within": Rate("Some two levels within speakers do", 0.08, 0.11),
    "tree": Rate("A tree splits on some social predictor", 0.12, 0.20),
    "prindt": Rate("PrInDT's best tree does", 0.12, 0.20),
    "forest": Rate("A forest ranks a given social predictor above two real ones", 0.15),
    "importance": Rate("A social predictor's importance is clearly above 0", 0.08),
    "mupdar": Rate("MuPDAR reports a departure", 0.08),
    "simple": Rate("Chi-squared or a t-test finds a social factor", 0.08),
    "leader": Rate("The comparison's leader is clearly ahead of the baseline", 0.06),
    "curve": Rate("A straight change is called bent", 0.08, 0.10),
    "constant rate": Rate("Contexts are said to change at different rates", 0.08, 0.11),
    "grammars": Rate("Some two of a few random groups are said to differ in grammar", 0.08),
    "grammars at other rates": Rate("Groups that differ only in their rate are", 0.08),
    "like speakers": Rate("Single speakers are said to differ in an effect", 0.08),
    "change covers": Rate("95% intervals cover a rate of change", 0.90, at_least=True),
    "effects cover": Rate("95% intervals cover an effect", 0.90, at_least=True),
    "rates cover": Rate("95% intervals cover a plotted rate", 0.90, at_least=True),
    "scores cover": Rate("95% intervals cover a comparison's score", 0.90, at_least=True),
    "regression finds sex": Rate("Regression finds 1.0 between two groups of 15", 0.75, None, True),
    "regression finds style": Rate("Regression finds 0.5 within 16 speakers", 0.75, None, True),
    "multinomial finds style": Rate("Multinomial finds 0.8 within 16 speakers", 0.75, None, True),
    "ordinal finds style": Rate("Ordinal finds 0.5 within 16 speakers", 0.75, None, True),
    "tree finds sex": Rate("A tree finds 1.2 between two groups of 20", 0.75, None, True),
    "tree finds style": Rate("A tree finds 1.0 within 16 speakers", 0.85, None, True),
    "unlike grammars": Rate("Distances find 1.5 in one of two groups of 10", 0.75, None, True),
    "unlike speakers": Rate("20 speakers are found to differ by an SD of 0.6", 0.75, None, True),
}

CONTINUOUS = {"response": "continuous"}
USUAL = [
    Design(8),
    Design(8, 0.4, 0.0),
    Design(8, 0.8, 0.6, social="age", within="following"),
    Design(8, 0.4, 0.6, social="class", within="rate"),
    Design(8, 0.8, 0.3, intercept=-3),
    Design(8, 0.8, 0.6, **CONTINUOUS),
    Design(8, 0.4, 0.3, 0.7),
    Design(12, 0.8, 0.6, social="class"),
    Design(12, 0.4, 0.3, social="age", within="rate"),
    Design(12, 0.8, 0.0, intercept=-3, within="following"),
    Design(12, 0.4, 0.3, social="class", within="following", **CONTINUOUS),
    Design(12, 0.8, 0.3, 0.7, **CONTINUOUS),
    Design(20, 0.8, 0.3, within="following"),
    Design(20, 0.4, 0.6, intercept=-3, social="age"),
    Design(20, 0.8, 0.6, within="rate", **CONTINUOUS),
    Design(20, 0.8, 0.3, 0.7),
    Design(40, 0.8, 0.6),
    Design(40, 0.4, 0.0, social="class", within="following"),
    Design(40, 0.8, 0.3, intercept=-3),
    Design(40, 0.4, 0.3, social="age", **CONTINUOUS),
]
ODD = [
    Design(18, 0.8, 0.6, oddity="style varies in a third"),
    Design(16, 0.8, 0.6, oddity="style varies in one"),
    Design(16, 0.8, 0.6, oddity="/ codes"),
    Design(16, 0.8, 0.6, within="following", oddity="a knockout"),
    Design(36, social="class", oddity="nested speakers", tokens=(20, 100)),
    Design(30, 0.8, 0.6, tokens=(3, 12)),
]
FEWER = [
    Design(8, 0.8, 0.6),
    Design(12, 0.4, 0.3, social="class", within="following"),
    Design(20, 0.8, 0.6, social="age"),
]
VARIANTS = [Design(12, response="variants"), Design(20, 0.8, 0.6, response="variants")]


def beside(designs, **effects):
    return [replace(design, effects=effects) for design in designs]


DESIGNS = {
    "regression": [
        *USUAL,
        *ODD,
        Design(30, effects={"sex": 1}),
        Design(16, effects={"style": 0.5}),
    ],
    "stepwise": beside(FEWER, stress=1),
    "simulated_p": FEWER,
    "multinomial": [
        *(replace(d, response="variants") for d in FEWER),
        Design(16, response="variants", effects={"style": 0.8}),
    ],
    "ordinal": [
        *(replace(d, response="ratings") for d in FEWER),
        Design(16, response="ratings", effects={"style": 0.5}),
    ],
    "curves": [
        Design(8, 0.8, 0.6, within="rate"),
        Design(20, within="rate"),
        Design(12, 0.8, 0.6, within="rate", **CONTINUOUS),
    ],
    "pairs": [
        Design(n, 0.8, 0.6, social="class", within="following", response=response)
        for n, response in (
            (8, "binary"),
            (20, "binary"),
            (12, "continuous"),
            (12, "variants"),
            (12, "ratings"),
        )
    ],
    "tree": [
        *beside([*USUAL, *ODD, *VARIANTS], stress=1),
        Design(40, effects={"sex": 1.2}),
        Design(16, effects={"style": 1}),
    ],
    "prindt": beside([*USUAL[::3], *ODD[::2], VARIANTS[0]], stress=1),
    "forest": beside([Design(12, 0.8, 0), Design(20, 0.8, 0)], stress=0.5, style=0.5),
    "mupdar": [
        *beside([Design(12), Design(20, 0.8, 0.6), Design(20, **CONTINUOUS)], stress=2),
        Design(24, 0.4, intercept=-1.5, effects={"stress": 2, "sex": 1}),
    ],
    "simple": [
        *(
            Design(n, sd, 0, intercept=i)
            for n in (8, 12, 20, 40)
            for sd, i in ((0.8, -1), (0.4, -3))
        ),
        *(Design(n, 0.8, 0, **CONTINUOUS) for n in (8, 20)),
        Design(12, 0.8, 0, social="class"),
        Design(20, 0.4, 0, 0.7),
        *VARIANTS,
        Design(20, 0.8, 0, oddity="blank speakers"),
        Design(20, 0.8, 0, oddity="blank speakers", **CONTINUOUS),
    ],
    "grammars": [
        *beside([Design(12, 0.8, 0.6), Design(18, social="class", **CONTINUOUS)], stress=1),
        Design(12, 0.8, 0.6, social="style", effects={"stress": 1}),
        Design(16, effects={"stress": 1, "sex": 1.5}),
    ],
    "unlike_grammars": [Design(10, effects={"style": 1.5})],
    "single_speakers": [
        Design(12, 0.8, 0, within="following", tokens=(10, 60)),
        Design(20, 0.8, 0.6),
        Design(40, 0.8, 0),
    ],
    "change": [Design(12, 0.8, 0.6), Design(20, tokens=(10, 100))],
    "comparison": [Design(8), Design(20), *beside([Design(8), Design(20)], stress=1)],
}


def measured(pool, trial, design, seeds):
    """For each rate, studies by the two kinds of inference."""
    studies = pool.map(partial(getattr(trials, trial), design), seeds, chunksize=10)
    return {name: np.array([study[name] for study in studies], float) for name in studies[0]}


def is_in_doubt(name, design, found):
    ours = found[:, 0]
    return 0 < RATES[name].miss(design, ours.mean()) < 2 * ours.std() / len(ours) ** 0.5


def span(rates):
    ends = dict.fromkeys(f"{100 * end:.0f}" for end in (min(rates), max(rates)))
    return "" if np.isnan(rates).any() else "-".join(ends) + "%"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(DESIGNS), help=", ".join(DESIGNS))
    parser.add_argument("--studies", type=int, default=400)
    arguments = parser.parse_args()
    # Each study has one core.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")
    rates = defaultdict(list)
    missed = 0
    with get_context("spawn").Pool() as pool:
        for trial in arguments.trials:
            for number, design in enumerate(DESIGNS[trial]):
                seeds = 100_000 * number + np.arange(4 * arguments.studies)
                found = measured(pool, trial, design, seeds[: arguments.studies].tolist())
                if any(is_in_doubt(name, design, each) for name, each in found.items()):
                    more = measured(pool, trial, design, seeds[arguments.studies :].tolist())
                    found = {name: np.vstack([found[name], more[name]]) for name in found}
                print(f"{trial}: {design}", flush=True)
                for name, each in found.items():
                    ours, classic = each.mean(0)
                    rates[name].append((ours, classic))
                    is_missed = RATES[name].miss(design, ours) > 0
                    missed += is_missed
                    figures = f"grouped {ours:6.1%}, classic {classic:6.1%} of {len(each):,}"
                    print(f"  {name:<24}{figures}{'  MISSED' * bool(is_missed)}", flush=True)
    print(
        "\n| Rate | Designs | Classic | Grouped | Required (with 8 speakers) |\n" + "|---" * 5 + "|"
    )
    for name, rate in RATES.items():
        if name in rates:
            ours, classic = zip(*rates[name], strict=True)
            print(
                f"| {rate.words} | {len(ours)} | {span(classic)} | {span(ours)} | "
                f"{rate.required()} |"
            )
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
