"""What is counted in one simulated study. Each trial gives, for some rates, whether the event
happened under grouped inference and under classic; or the share of intervals that covered."""

from dataclasses import replace

import numpy as np
import pandas as pd

import varbrul_tree as vt
from benchmarks.simulated import SOCIAL
from varbrul_tree.change.study import estimates

LEVEL = 0.05
BOTH = "grouped", "classic"


def _significant(test):
    return test.p < LEVEL, test.classic.p < LEVEL


def regression(design, seed):
    data = design.study(seed)
    predictors = [design.social, design.within, *(["lexical"] if design.word_sd else [])]
    predictors += ["stress"] if design.oddity == "a knockout" else []
    model = vt.one_level(data, design.variables(predictors))
    tests = {term.name: test for term, test in model.tests}
    if design.effects:
        (name,) = design.effects
        return {f"regression finds {name}": _significant(tests[name])}
    found = {"social": _significant(tests[design.social])}
    found["within"] = _significant(tests[design.within])
    if design.word_sd:
        found["of words"] = _significant(tests["lexical"])
    pair = vt.interaction_tests(model, data).tests[0][1]  # of the first two predictors
    found["interaction"] = _significant(pair)
    ours, classic = (table.to_frame()[1:].dropna() for table in model.details()[:2])
    found["effects cover"] = tuple(((t.low < 0) & (t.high > 0)).mean() for t in (ours, classic))
    return found


def stepwise(design, seed):
    data = design.study(seed)
    variables = design.variables([design.social, design.within, "stress"])
    models = (vt.stepwise(data, variables, inference=each) for each in BOTH)
    kept = [{term.name for term in model.fit.terms} for model in models]
    return {
        "stepwise social": tuple(design.social in names for names in kept),
        "stepwise within": tuple(design.within in names for names in kept),
    }


def simulated_p(design, seed):
    """With 39 replicates, p is at most 0.05 in just 2 of 40 equally likely cases."""
    data = design.study(seed)
    variables = design.variables([design.social, design.within])
    models = [vt.one_level(data, variables, replicates=39, seed=seed, inference=i) for i in BOTH]
    social, within = zip(*([test.p <= LEVEL for _, test in m.tests] for m in models), strict=True)
    return {"simulated social": social, "simulated within": within}


def _several(kind, design, seed):
    model = vt.one_level(design.study(seed), design.variables([design.social, design.within]))
    social, within = (_significant(test) for _, test in model.tests)
    if design.effects:
        return model, {f"{kind} finds style": within}
    return model, {f"{kind} social": social, f"{kind} within": within}


def multinomial(design, seed):
    return _several("multinomial", design, seed)[1]


def ordinal(design, seed):
    model, found = _several("ordinal", design, seed)
    odds = [each for each in model.assumptions if each.title.startswith("Prop") and each.test]
    doubted = (
        any(each.warnings() for each in odds),
        any(e.test.classic.p < e.threshold for e in odds),
    )
    return found | {"proportional odds": doubted}


def curves(design, seed):
    data = design.study(seed)
    straight = design.variables(["age", "rate"])
    model = vt.one_level(data, replace(straight, curves=["age", "rate"]))
    social, within = (_significant(test) for _, test in model.tests)
    social_bend, within_bend = (_significant(each.test) for each in model.assumptions)
    unasked = (vt.one_level(data, straight, inference=each).assumptions for each in BOTH)
    return {
        "social curve": social,
        "within curve": within,
        "social bend": social_bend,
        "within bend": within_bend,
        "unasked curve": tuple(map(bool, unasked)),
    }


def pairs(design, seed):
    data = design.study(seed)
    names = [design.social, design.within]
    models = [vt.regress(data, design.variables(names), inference=each) for each in BOTH]

    def any_apart(model, name):
        return any(family.apart for family in vt.contrasts(model, data, name).families)

    kinds = zip(("social", "within"), names, strict=True)
    return {f"pairs {kind}": tuple(any_apart(m, name) for m in models) for kind, name in kinds}


def _splits(grow, design, seed, **more):
    data = design.study(seed)
    variables = design.variables([*SOCIAL, design.within, "stress"])
    trees = [grow(data, variables, inference=each, **more) for each in BOTH]
    parts = [getattr(model, "by_class", [model]) for model in trees]
    return [{split.variable for m in each for split in m.tree.splits} for each in parts]


def tree(design, seed):
    used = _splits(vt.ctree, design, seed)
    if "stress" in design.effects:
        return {"tree": tuple(not names.isdisjoint(SOCIAL) for names in used)}
    (name,) = design.effects
    return {f"tree finds {name}": tuple(name in names for names in used)}


def prindt(design, seed):
    trees = 250 if design.response == "continuous" else 999  # it has four pairs of shares
    used = _splits(vt.prindt, design, seed, repetitions=trees)
    return {"prindt": tuple(not names.isdisjoint(SOCIAL) for names in used)}


def forest(design, seed):
    data = design.study(seed)
    variables = design.variables([*SOCIAL, *design.effects])
    forests = [vt.forest(data, variables, trees=100, inference=each) for each in BOTH]
    real = [max(f.importance[name] for name in design.effects) for f in forests]
    above = tuple(
        np.mean([f.importance[name] > best for name in SOCIAL])
        for f, best in zip(forests, real, strict=True)
    )
    clear = (forests[0].to_frame().low[SOCIAL] > 0).mean()
    return {"forest": above, "importance": (clear, np.nan)}


def mupdar(design, seed):
    """Under classic inference, a departure is any split of the second tree."""
    data = design.study(seed)
    variables = design.variables([design.within, "stress"])
    grouped, classic = (
        vt.mupdar(data, variables, "sex", ["k000"], ["k001"], model="ctree", inference=each)
        for each in BOTH
    )
    split = bool(classic.deviation and classic.deviation.tree.splits)
    # Where the two differ in their overall rate, only a departure in a constraint is false.
    false = set(grouped.departures.found) - ({"overall"} if "sex" in design.effects else set())
    return {"mupdar": (bool(false), split)}


def simple(design, seed):
    data = design.study(seed)
    test = vt.t_test if design.response == "continuous" else vt.chi_squared
    p = [test(data, "y", design.social, inference=each).to_frame().p[0] for each in BOTH]
    found = {"simple": tuple(each is not None and each < LEVEL for each in p)}
    if design.response != "variants":
        plots = [
            vt.plot_rates(data, design.variables([]), design.social, inference=e) for e in BOTH
        ]
        ends = [plot.series[0].interval for plot in plots]
        truth = design.mean()
        found["rates cover"] = tuple(np.mean((low < truth) & (truth < high)) for low, high in ends)
    return found


def comparison(design, seed):
    data = design.study(seed)
    variables = design.variables([*SOCIAL[:2], design.within, "stress"])
    both = [vt.compare(data, variables, repetitions=19, folds=5, inference=each) for each in BOTH]
    if not design.effects:
        leaders = [each.to_frame().held_out.idxmax() for each in both]
        ahead = (c.lead(name, "baseline")[1] > 0 for c, name in zip(both, leaders, strict=True))
        return {"leader": tuple(ahead)}
    # The truth is what the model of all the tokens scores on very many new speakers.
    model = vt.regress(data, variables.fixed_only())
    new = design.study(seed, speakers=400)
    right = model.predictions(new).predicted_y.astype(str) == new.y
    truth = right.groupby(new.y).mean().mean()
    rows = [each.to_frame().loc["glm"] for each in both]
    return {"scores cover": tuple(row.low < truth < row.high for row in rows)}


def change(design, seed):
    """Age is the time, and has no effect."""
    data = design.study(seed)
    variables = design.variables([design.within])
    both = [vt.change_over_time(data, variables, "age", simulations=99, inference=e) for e in BOTH]
    ends = [estimates(each.reported[0], each.study.trend).interval() for each in both]
    return {
        "curve": tuple(each.curvature.p < LEVEL for each in both),
        "constant rate": tuple(each.rates[design.within].p < LEVEL for each in both),
        "change covers": tuple(low[0] < 0 < high[0] for low, high in ends),
    }


def _grammars_differ(data, design, by, seed):
    """Some pair is named just if the overall verdict is that they differ. With 20 shuffles, chance
    gives that in 1 study of 21."""
    variables = design.variables([name for name in ("style", "stress", "rate") if name != by])
    found = vt.grammar_distances(data, variables, by, shuffles=20, trees=1, seed=seed)
    return found.p < LEVEL or bool(found.differing), np.nan


def grammars(design, seed):
    """The groups are the levels of the design's social predictor, which may be style."""
    name = "grammars at other rates" if design.social in design.effects else "grammars"
    return {name: _grammars_differ(design.study(seed), design, design.social, seed)}


def unlike_grammars(design, seed):
    """The second group lacks the design's effects."""
    first = design.study(seed).assign(variety="first")
    second = replace(design, effects={}).study(seed + 50_000).assign(variety="second")
    data = pd.concat([first, second])
    data["speaker"] = data["variety"] + data["speaker"].astype(str)
    return {"unlike grammars": _grammars_differ(data, design, "variety", seed)}


def single_speakers(design, seed):
    variables = design.variables([design.within])
    ((_, test),) = vt.compare_groups(design.study(seed), variables, "speaker").differences
    return {"unlike speakers" if design.slope_sd else "like speakers": (test.p < LEVEL, np.nan)}
