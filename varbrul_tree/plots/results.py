"""The figures that go with a result."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from varbrul_tree.arrays import distinct_rows, logistic, sum_by
from varbrul_tree.change.findings import Change
from varbrul_tree.change.study import TIME
from varbrul_tree.errors import require
from varbrul_tree.evaluation.bootstrap import interval
from varbrul_tree.evaluation.comparison import Comparison
from varbrul_tree.evaluation.groups import GroupComparison
from varbrul_tree.evaluation.mupdar import Mupdar
from varbrul_tree.optimizers.engine.best_tree import BestTree
from varbrul_tree.optimizers.one_outcome.multi_class import BestTrees
from varbrul_tree.optimizers.several_outcomes.outcomes import Outcomes
from varbrul_tree.plots.chart import BLACK, Axis, Chart, Series
from varbrul_tree.plots.figure import Figure
from varbrul_tree.plots.models import plot_effects, plot_random_effects
from varbrul_tree.plots.tree import TreeFigure
from varbrul_tree.regression.model import RegressionModel
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.trees.ctree import TreeModel
from varbrul_tree.trees.display import ShownTree
from varbrul_tree.trees.forest import ForestModel
from varbrul_tree.words import listed

MOST_CONTEXTS = 12

Offer = tuple[str, Callable[[], Figure]]


def _offers(result: Result, display: Display) -> Iterator[Offer]:
    def of_parts(parts: Iterable[tuple[str, Result | None]]) -> Iterator[Offer]:
        for name, part in parts:
            for label, make in _offers(part, display) if part else ():
                yield f"{name}: {label}", make

    match result:
        case RegressionModel(fit=fit):
            if fit.binary and any(fit.design.factors(term) == term for term in fit.terms):
                yield "factor weights", partial(plot_effects, result, True, display)
            if fit.terms:
                yield result.layout().scale, partial(plot_effects, result, False, display)
            for group in (effect.group for effect in fit.random):
                yield f"random effects of {group}", partial(plot_random_effects, result, group)
        case BestTree():
            yield "tree", partial(TreeFigure, result.shown)
            if result.all_scores:
                yield "scores of all trees", partial(_scores, result)
            if any(loss > 0 for loss in result.importance.values()):
                yield "importance", partial(_relative_losses, result.importance)
            yield from _trees(result.other_trees)
        case TreeModel():
            yield "tree", partial(TreeFigure, result.shown)
        case BestTrees():
            yield from of_parts(zip(result.sample.classes, result.by_class, strict=True))
        case Outcomes():
            yield from _trees([*result.trees(shown=True), *result.trees(shown=False)])
        case ForestModel():
            yield "importance", partial(_bars, result.importance_title(), result.importance)
        case Comparison():
            yield "comparison", partial(_comparison, result)
        case Change():
            yield "curves", partial(_curves, result)
        case Mupdar():
            yield from of_parts([("reference", result.reference), ("deviation", result.deviation)])
        case GroupComparison():
            yield from of_parts(result.models.items())


def _trees(every: Iterable[ShownTree]) -> Iterator[Offer]:
    return ((shown.title, partial(TreeFigure, shown)) for shown in every)


def figure_names(result: Result) -> list[str]:
    return list(dict(_offers(result, STANDARD)))


def plot(result: Result, name: str | None = None, display: Display = STANDARD) -> Figure:
    """One of a result's figures; by default, the first that `figure_names` lists."""
    offers = dict(_offers(result, display))
    require(offers, "This result has no figure.")
    require(name in (None, *offers), f"This result's figures are {listed(offers, 20)}.")
    return offers[name or next(iter(offers))]()


def _bars(title: str, values: dict[str, float]) -> Chart:
    series = Series("bars", np.array([*values.values()]), np.arange(len(values)) * 1.0)
    return Chart(title, Axis("importance"), Axis("predictor", list(values)), [series])


def _relative_losses(losses: dict[str, float]) -> Chart:
    largest = max(losses.values())
    relative = {name: loss / largest for name, loss in losses.items() if loss > 0}
    return _bars("Permutation loss, relative to the largest", relative)


def _scores(model: BestTree) -> Chart:
    every = [scores[np.isfinite(scores)] for scores in model.all_scores.values()]
    low, high = min(map(np.min, every)), max(map(np.max, every))
    edges, series = np.linspace(low - 0.005, high + 0.005, 31), []
    for panel, scores in enumerate(every):
        counts = np.histogram(scores, edges)[0] * 1.0
        middles = (edges[1:] + edges[:-1]) / 2
        series.append(Series("bars", middles, np.where(counts, counts, np.nan), panel=panel))
        median = np.full(2, np.median(scores)), np.array([0, 1.05 * counts.max()])
        series.append(Series("line", *median, "median", BLACK, panel=panel))
    title = f"Scores of all {len(every[0]):,} trees for {model.sample.variables.counting()}"
    return Chart(
        title, Axis(model.sample.score_name), Axis("trees"), series, panels=list(model.all_scores)
    )


def _comparison(found: Comparison) -> Chart:
    rows, places = found.rows, np.arange(len(found.rows)) * 1.0
    low, high = np.transpose([interval(row.resampled) for row in rows])
    held_out, fitted = np.transpose([(row.held_out.score, row.fitted.score) for row in rows])
    series = [
        Series("points", held_out, places, "held out", 0, interval=(low, high)),
        Series("points", fitted, places, "fitted", 1),
    ]
    x = Axis(found.sample.score_name, reference=rows[0].fitted.score)
    y = Axis("model", [row.name for row in rows])
    notes = [f"Held out: {found.method()}. Bars are 95% intervals."]
    title = f"Models side by side, for {found.sample.variables.counting()}"
    return Chart(title, x, y, series, dodge=True, notes=notes)


def _curves(found: Change) -> Chart:
    study, (context, names, example) = found.study, found.study.context_labels()
    require(len(names) <= MOST_CONTEXTS, f"Over {MOST_CONTEXTS} contexts cannot be drawn.")
    times, response, series = study.cells.values[TIME], study.cells.response, []
    grid = np.linspace(times.min(), times.max(), 80)
    for panel, cell in enumerate(example):
        own = context == panel
        dot, first = distinct_rows(
            [study.units[own], np.unique(times[own], return_inverse=True)[1]], int(own.sum())
        )
        tokens, hits = (sum_by(dot, values[own], 0) for values in (response.count, response.total))
        years = study.centre + study.scale * times[own][first]
        series.append(Series("points", years, hits / tokens, "observed", 0, tokens, panel=panel))
        for label, style, curve in (("linear", BLACK, found.line), ("quadratic", 1, found.bent)):
            rate = logistic(study.along(curve, cell, grid))
            series.append(
                Series("line", study.centre + study.scale * grid, rate, label, style, panel=panel)
            )
    counting = study.tokens.variables.counting()
    return Chart(
        f"Change in {counting} over {study.time}",
        Axis(study.time),
        Axis.of_proportion(counting),
        series,
        panels=names if study.contexts else [""],
        across=next(count for count in (3, 2, 1) if len(names) % count == 0),
        size=1,
        notes=[f"Each dot is one {found.unit}, sized by tokens."],
    )
