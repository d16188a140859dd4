"""Our methods against the R package PrInDT: exactly where nothing is random, and otherwise by
the median of several seeds against R's worst of five, less a margin."""

import json
from functools import cache

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import SHARED, shared, shared_cases
from varbrul_tree.data.columns import as_codes

SEEDS = range(1, 12)
MARGIN = {"ba": 0.02, "r2": 0.03}
LAND = (
    "coder researcher sign type.of.sign permanent proper.noun no.languages multilingual.type "
    "location Italian Spanish German bn.unclear French Dutch English"
)
OUR_NAMES = {
    **dict.fromkeys(["percl", "plarge", "plmax"], "large"),
    **dict.fromkeys(["percs", "psmall", "psmax"], "small"),
    **dict.fromkeys(["pobs", "pobs1"], "token_shares"),
    **dict.fromkeys(["ppre", "ppre1"], "predictor_shares"),
    **dict.fromkeys(["Eit", "Mit", "nsub"], "element_counts"),
    **dict.fromkeys(["Pit", "psize"], "predictor_counts"),
    **dict.fromkeys(["N", "Ni"], "repetitions"),
    **dict.fromkeys(["M", "repin"], "rounds"),
    **{
        "ctestv": "forbidden",
        "thres": "threshold",
        "minsplit": "min_split",
        "minbucket": "min_leaf",
    },
    **{"repvar": "element", "thr": "element_threshold", "nesvar": "factor", "divt": "parts"},
    **{
        "strat": "stratify",
        "stratvers": "least_per_level",
        "distl": "large_step",
        "dists": "small_step",
    },
    **{"vers": "version", "undersamp": "undersample", "weight": "weighted", "crit": "criterion"},
    **{"inddep": "outcomes", "indaddind": "additional", "indrep": "repeated", "steps": "steps"},
    **{"pobs2": "second_token_shares", "ppre2": "second_predictor_shares"},
}


@cache
def table(name):
    file = name.split("_")[0]
    data = shared(f"prindt/{file}.csv")
    levels = json.loads((SHARED / "data/prindt/levels.json").read_bytes())[file]
    data = data.assign(
        **{column: as_codes(data[column]).set_categories(levels[column]) for column in levels}
    )
    country = data["ETH"].astype(str).str[:2] if "ETH" in data else None
    match name:
        case "zero_mult":
            return data.drop(columns="real").assign(
                mult=np.where(data["real"] == "zero", "zero" + country.str[1], "real")
            )
        case "zero_group":
            return data.drop(columns="ETH").assign(group=country)
        case "vowel_linked":
            return data.assign(Nickname=data["Nickname"].astype(str).str.replace("Nick", "P"))
    return data[LAND.split()] if name == "land" else data


def variables_of(data, outcome, predictors=None):
    predictors = predictors or [
        name for name in data if name not in (outcome, "participant", "Nickname")
    ]
    return vt.Variables(
        outcome, predictors=predictors, continuous=list(data.select_dtypes("number"))
    )


def translated(theirs):
    return {OUR_NAMES[name]: value for name, value in theirs.items() if name in OUR_NAMES}


def run(case, seed=1):
    method, theirs = case["method"], case["params"]
    ours = (
        translated(theirs) | theirs.get("Struc", {}) | {"alpha": 1 - theirs.get("conf.level", 0.95)}
    )
    if method == "PrInDTAll":
        ours.pop("repeated", None)
    elif method == "PrInDTCstruc":
        ours |= {"element_draws": theirs.get("N"), "repetitions": theirs.get("Ni")}
    elif method == "PrInDTRstruc":
        ours["element_draws"] = ours.pop("rounds", None)
    elif method == "C2SPrInDT":
        ours["first_predictors"] = theirs["indind"]
    if tasks := theirs.get("tasks"):
        data = [table(task["table"]) for task in tasks]
        variables = [variables_of(table(task["table"]), task["outcome"]) for task in tasks]
        ours["elements"] = [task["element"] for task in tasks]
        ours["summarised"] = [task.get("summ", []) for task in tasks]
        ours["shares"] = [translated(task) for task in tasks]
    else:
        data, basic = table(case["table"]), theirs.get("indind") if "Mulab" in method else None
        variables = variables_of(
            data, theirs.get("outcome") or theirs["inddep"][0], theirs.get("predictors", basic)
        )
    if "trees" in case and method != "SimMixPrInDT":
        assert vt.tree_count(data, variables, method, **ours) == case["trees"]
    return vt.optimise(data, variables, method, seed=seed, **ours)


def figure(model, name):
    """One of R's figures, by its name in the reference file."""
    stage, *rest = name.split(".")
    stage = {"stage1": "stage 1", "stage2": "stage 2", "full": "full sample"}.get(stage, stage)
    match [stage, *rest]:
        case ["ba" | "r2" | "best_ba" | "best_r2" | "best_ba_full"]:
            return model.score
        case ["ba", variant]:
            return model.table("Each variant").loc[variant, "balanced accuracy"]
        case [_, "acc01" | "hamming" as kind]:
            return model.to_frame().loc[
                "01 accuracy" if kind == "acc01" else "Hamming accuracy", stage
            ]
        case [_, "ba" | "r2", outcome]:
            return model.to_frame().loc[outcome, stage]
        case ["best_ba_subsample"]:
            return model.table("Balanced accuracy").loc["best on its subsample", "subsample"]
        case ["best_ba_elements" | "elements_ba"]:
            return model.table("Classifying").loc["balanced", "share right"]
        case ["elements_acc_large" | "elements_acc_small"]:
            return model.table("Classifying").loc["C1" if "large" in name else "C2", "share right"]
        case ["wrong_large" | "wrong_small"]:
            return sorted(
                model.table("Classifying")
                .loc["C1" if "large" in name else "C2", "wrong"]
                .split(" and ")
            )
        case ["ba_parts"]:
            return model.table("A tree for each part")["balanced accuracy"].tolist()
        case ["confusion_observed_then_predicted"]:
            classes = model.sample.classes
            return {
                c: dict(zip(classes, row, strict=True))
                for c, row in zip(classes, model.fitted.counts, strict=True)
            }
    return {
        "leaves": len(model.tree.leaves),
        "forbidden": not model.acceptable,
        "mae": model.fitted.mean_absolute_error,
    }[name]


def check_leaves(case):
    vowel = table("vowel")
    profile = vt.leaf_profile(
        vt.ctree(vowel, variables_of(vowel, "target")), vowel, case["params"]["variables"]
    )
    for leaf in case["values"]["leaves"]:
        assert profile.table("country").loc[leaf["node"]].to_dict() == leaf["country"]
        for name in ("AGE", "target"):
            expected = [leaf["n"], leaf[f"{name}_mean"], leaf[f"{name}_sd"]]
            assert profile.table(name).loc[leaf["node"]].tolist() == approx(expected, abs=1e-6)


def check_mupdar(case):
    vowel, given = table("vowel"), case["params"]
    variables = variables_of(vowel, given["outcome"], given["predictors"])
    found = vt.mupdar(
        vowel, variables, given["group"], given["reference"], given["target"], model="ctree"
    )
    assert {
        "reference_r2": found.reference_score,
        "reference_leaves": len(found.reference.tree.leaves),
        "mean_deviation": found.deviations.mean(),
        "deviation_r2": found.deviation_score,
        "deviation_leaves": len(found.deviation.tree.leaves),
    } == approx(case["values"], abs=1e-6)


@pytest.mark.parametrize("case", shared_cases("prindt.json", 9, "exact", "id"))
def test_exact_case(case):
    if check := {"PostPrInDT": check_leaves, "MuPDAR": check_mupdar}.get(case["method"]):
        check(case)
        return
    model = run(case)
    for name, expected in case["values"].items():
        assert figure(model, name) == (
            expected if isinstance(expected, dict) else approx(expected, abs=1e-6)
        ), name


@pytest.mark.parametrize("case", shared_cases("prindt.json", 23, "random", "id"))
def test_random_case(case):
    if case["id"] == "PrInDTCstruc_d":
        # Even unweighted, R takes speakers without the rare variant last, as only our weighted
        # draw does. With the ten draws of this case, equal chances reach R's score 41% of the time.
        check_random(case | {"params": case["params"] | {"weight": True}})
        check_random(case | {"params": case["params"] | {"N": 19, "Ni": 19}, "trees": 1444})
    else:
        check_random(case)


def check_random(case):
    models = [run(case, seed) for seed in SEEDS]
    for name, expected in case.get("exact", {}).items():
        assert figure(models[0], name) == approx(expected, abs=1e-6), name
    for name, lowest in case["lowest"].items():
        margin = MARGIN["r2" if "r2" in name else "ba"]
        assert np.median([figure(model, name) for model in models]) >= lowest - margin, name
    assert "nan" not in models[0].text() + vt.details(models[0]).text()
