"""Grouped inference beside classic on public corpora: coin tosses, held-out scores and cost.

python -m benchmarks.real_files FOLDER
"""

import sys
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import varbrul_tree as vt
from benchmarks.trials import BOTH, LEVEL


def _variables(response, application, predictors, *random):
    return vt.Variables(response, [application], predictors.split(), random=random)


CORPORA = {
    "field/deletion.txt": _variables(
        "Dep.Var", "Deletion", "After Before Stress Morph.Type Sex YOB Job", "Speaker"
    ),
    "field/sao_paulo_r.csv": _variables(
        "VD",
        "retroflexo",
        "SEXO.GENERO FAIXA.ETARIA ESCOLARIDADE REGIAO TONICIDADE POSICAO.R",
        "INFORMANTE",
    ),
    "prindt/zero.csv": _variables("real", "zero", "AGE ETH SEX MLU PRN LiBa", "participant"),
    "languageR/dative.csv": _variables(
        "RealizationOfRecipient",
        "PP",
        "SemanticClass LengthOfRecipient AnimacyOfRec DefinOfRec PronomOfRec LengthOfTheme "
        "AnimacyOfTheme DefinOfTheme PronomOfTheme AccessOfRec AccessOfTheme",
        "Speaker",
        "Verb",
    ),
}


def coin_tosses(folder, tosses):
    """Tosses, by whether the tree splits on the coin or it interacts with After, by inference."""
    data = vt.read(folder / "field/deletion.txt")
    variables = _variables("Dep.Var", "Deletion", "After coin Before Stress", "Speaker")
    found = []
    for seed in range(tosses):
        tossed = vt.toss_coin(data, "Speaker", seed=seed).data
        trees = (vt.ctree(tossed, variables, inference=each).tree for each in BOTH)
        splits = [any(split.variable == "coin" for split in tree.splits) for tree in trees]
        crossed = replace(variables, interactions=[("After", "coin")])
        test = vt.one_level(tossed, crossed).tests[-1][1]
        found.append([splits, [test.p < LEVEL, test.classic.p < LEVEL]])
    return np.array(found)


def held_out_gap(folder, name):
    """The plain tree's balanced accuracy on new speakers, by inference."""
    data = vt.read(folder / name)
    both = (vt.compare(data, CORPORA[name], repetitions=3, inference=each) for each in BOTH)
    return [each.to_frame().loc["ctree", "held_out"] for each in both]


def main(folder):
    splits, interacts = coin_tosses(folder, 400).mean(0)
    print("Grouped, then classic.")
    print("The tree splits on a coin: {:.1%}, {:.1%}".format(*splits))
    print("The coin interacts with After: {:.1%}, {:.1%}".format(*interacts))
    for name, variables in CORPORA.items():
        data = vt.read(folder / name)
        leaves = [vt.ctree(data, variables, inference=each).size() for each in BOTH]
        print(
            "{}: held out {:.3f}, {:.3f}; {}, {}".format(name, *held_out_gap(folder, name), *leaves)
        )
        for job in (vt.prindt, vt.one_level):
            runs = (partial(job, data, variables, inference=each) for each in BOTH)
            grouped, classic = (min(timeit.repeat(run, number=1, repeat=5)) for run in runs)
            print(f"  {job.__name__} takes {grouped / classic:.2f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
