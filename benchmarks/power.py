"""CPU time per simulated study, beside a loop of simulate and two glmer fits in R.

    python -m benchmarks.power CORPUS.csv

The corpus has the columns deletion, following, style, sex, speaker and word. Both sides simulate
studies of its own size, and test sex. R is slow there, so it does one study. Neither side's time
includes reading the file or fitting the pilot.
"""

import argparse
import os
import subprocess
import time

os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # work on other cores would not be counted

import varbrul_tree as vt

VARIABLES = vt.Variables(
    "deletion", ["deleted"], ["following", "style", "sex"], random=["speaker", "word"]
)
EFFECT = 0.5
ONE_STUDY_IN_R = """
suppressMessages(library(lme4))
options(contrasts = c("contr.sum", "contr.poly"), warn = -1)
given <- commandArgs(trailingOnly = TRUE)
d <- read.csv(given[1], stringsAsFactors = TRUE)
numbers <- as.numeric(given[-1])
truth <- list(theta = numbers[1:2], beta = numbers[-(1:2)])
set.seed(1)
seconds <- system.time(suppressMessages({
  d$y <- simulate(~ following + style + sex + (1 | speaker) + (1 | word),
                  newdata = d, newparams = truth, family = binomial)[[1]]
  smaller <- glmer(y ~ following + style + (1 | speaker) + (1 | word), d, binomial)
  larger <- glmer(y ~ following + style + sex + (1 | speaker) + (1 | word), d, binomial)
  anova(smaller, larger)
}))
cat(seconds[["user.self"]] + seconds[["sys.self"]])
"""


def ours(data, studies):
    """The clock is read at each report of progress, so that the first batch, which follows the
    pilot's fit, can be left out."""
    marks = []
    vt.power(
        data,
        VARIABLES,
        "sex",
        effect=EFFECT,
        speakers=[data["speaker"].nunique()],
        simulations=studies,
        progress=lambda done: marks.append((done * studies, time.process_time())),
    )
    (first, started), *_, (last, ended) = marks
    return (ended - started) / (last - first)


def in_r(file, data):
    """R is handed the pilot's estimates, which spares it a third fit."""
    pilot = vt.regress(data, VARIABLES, inference="classic")
    beta = pilot.coef.to_numpy(copy=True)
    beta[-1] = EFFECT / 2
    by_size = sorted(pilot.fit.random, key=lambda effect: -len(effect.modes))  # lme4's order
    numbers = [*(effect.sds[0] for effect in by_size), *beta]
    command = ["Rscript", "-", file, *(f"{number:f}" for number in numbers)]
    done = subprocess.run(
        command, input=ONE_STUDY_IN_R, stdout=subprocess.PIPE, text=True, check=True
    )
    return float(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    file = parser.parse_args().corpus
    data = vt.read(file)
    own = ours(data, studies=50)
    print(f"varbrul_tree: {own:.3f} s per study", flush=True)
    peer = in_r(file, data)
    print(f"R: {peer:.1f} s per study")
    print(f"ratio: {peer / own:.0f}")


if __name__ == "__main__":
    main()
