"""The two curves, over what each unit was observed to do."""

import numpy as np

from varbrul_tree.base import BLACK, Axis, Series, distinct_rows, logistic, require, sum_by
from varbrul_tree.change.study import Study
from varbrul_tree.data import dots_note
from varbrul_tree.regression import Fit
from varbrul_tree.results import Plot

MOST_CONTEXTS = 12


def _parting(study: Study) -> list[str]:
    """What gives a unit several dots: its times, if it has several, and the panels' contexts."""
    times = np.unique(study.years, return_inverse=True)[1]
    spells = len(distinct_rows([study.units, times], len(times))[1])
    contexts = [factor.column for factor in study.cells.term(*study.contexts).factors]
    return [study.time, *contexts] if spells > study.unit_count else contexts


def plot_curves(study: Study, line: Fit, bent: Fit) -> Plot:
    context, names, example = study.context_labels()
    require(len(names) <= MOST_CONTEXTS, f"Over {MOST_CONTEXTS} contexts cannot be drawn.")
    times = study.years
    response = study.cells.response
    series = []
    units = []
    grid = np.linspace(times.min(), times.max(), 80)
    for panel, cell in enumerate(example):
        own = context == panel
        dot, first = distinct_rows(
            [study.units[own], np.unique(times[own], return_inverse=True)[1]], int(own.sum())
        )
        tokens, hits = (sum_by(dot, values[own], 0) for values in (response.count, response.total))
        years = times[own][first]
        units.append(study.units[own][first])
        series.append(Series("points", years, hits / tokens, "observed", 0, tokens, panel=panel))
        for label, style, curve in (("linear", BLACK, line), ("quadratic", 1, bent)):
            rate = logistic(study.along(curve, cell, grid))
            series.append(Series("line", grid, rate, label, style, panel=panel))
    counting = study.tokens.variables.counting()
    return Plot(
        f"Change in {counting} over {study.time}",
        Axis(study.time),
        Axis.of_proportion(counting),
        series,
        panels=names if study.contexts else [""],
        across=2 if len(names) == 4 else min(len(names), 3),
        size=1,
        notes=[dots_note(study.unit, np.concatenate(units), _parting(study))],
    )
