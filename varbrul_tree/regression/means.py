"""Which levels differ: marginal means, and contrasts between all pairs of them."""

from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, listed, public, require
from varbrul_tree.data import GROUPED
from varbrul_tree.models import Model
from varbrul_tree.regression.cells import Cells
from varbrul_tree.regression.means_findings import MarginalMeans, Pairwise
from varbrul_tree.regression.model import as_regression
from varbrul_tree.regression.pairs import compared
from varbrul_tree.regression.predicted import values_to_show
from varbrul_tree.regression.terms import Linear


def _compared(model: Model, data: pd.DataFrame, predictor: str, by: str | None) -> dict[str, Any]:
    model = as_regression(model)
    bases = {basis.column: basis for basis in model.fit.design.bases}
    for name in filter(None, (predictor, by)):
        require(
            name in bases,
            f"{name} is not in the model, which has {listed(bases, 20) or 'no predictor'}.",
        )
    require(predictor != by, "Choose two different predictors.")
    cells = Cells.of(model.tokens_in(data))
    second = (bases[by], values_to_show(bases[by], cells)) if by else None
    is_grouped = model.recipe.inference == GROUPED
    spread = float(np.ptp(cells.values[bases[predictor].key]))
    families = compared(model.fit, model.statistics, bases[predictor], second, is_grouped, spread)
    are_slopes = isinstance(bases[predictor], Linear)
    return {
        "model": model,
        "predictor": predictor,
        "by": by,
        "are_slopes": are_slopes,
        "families": families,
    }


_PARAMETERS: dict[str, Any] = {
    "predictor": Column(
        "Its levels are compared. A straight line has a slope instead, which can be compared "
        "between the levels of a second predictor.",
        "Which predictor?",
    ),
    "by": Column(
        "A second predictor, for simple effects in an interaction.",
        "Within each level of which other?",
        other_than=["predictor"],
    ),
}


@public(**_PARAMETERS)
def marginal_means(
    model: Model, data: pd.DataFrame, predictor: str, by: str | None = None
) -> MarginalMeans:
    """What a regression predicts for each level, with letters for the levels that do not differ.

    They are probabilities, or in the response's units; for an ordered response, log-odds.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.marginal_means(model, data, "store").to_frame()
    """
    return MarginalMeans(**_compared(model, data, predictor, by))


@public(**_PARAMETERS)
def contrasts(model: Model, data: pd.DataFrame, predictor: str, by: str | None = None) -> Pairwise:
    """The difference between each pair of levels, with odds ratios and Tukey's p-values.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.contrasts(model, data, "store").to_frame()
    """
    found = Pairwise(**_compared(model, data, predictor, by))
    require(
        found.families[0].pairs,
        f"{predictor} has one slope; name a predictor by which to compare it.",
    )
    return found
