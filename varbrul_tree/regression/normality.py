"""Q-Q plots of what a regression takes to be normally distributed."""

import numpy as np
import pandas as pd

from varbrul_tree.base import Column, listed, public, require
from varbrul_tree.data import qq_plot
from varbrul_tree.models import Model
from varbrul_tree.regression.model import as_regression
from varbrul_tree.results import Plot

LEAST_SD = 1e-8


@public()
def plot_qq_residuals(model: Model, data: pd.DataFrame) -> Plot:
    """A Q-Q plot of a linear model's residuals.

    Example:
        >>> data = vt.example("interviews")
        >>> model = vt.regress(data, vt.Variables("duration", predictors=["following"]))
        >>> vt.plot_qq_residuals(model, data)
    """
    variables = as_regression(model).sample.variables
    require(
        not model.sample.classes,
        "Only a model of a measurement takes its residuals to be normal. For this one, use the "
        "plot of residuals against predictions.",
    )
    tokens = model.tokens_in(data)
    residuals = pd.Series(tokens.values - model.expected(tokens.frame))
    notes = []
    if variables.random:
        notes.append(f"The predictions include the effects of {listed(variables.random)}.")
    title = f"Q-Q plot of the residuals of {variables.response}"
    return qq_plot(title, "residual", {"": residuals}, notes)


@public(
    group=Column("A grouping factor of the model.", "Of which grouping factor?", enter="the first")
)
def plot_qq_random(model: Model, group: str | None = None) -> Plot:
    """A Q-Q plot of the speakers' or words' own intercepts, and of any slopes.

    Example:
        >>> variables = vt.Variables("deletion", ["deleted"], ["style"], random=["speaker"])
        >>> vt.plot_qq_random(vt.regress(vt.example("interviews"), variables))
    """
    regression = as_regression(model)
    every = regression.ranef
    require(every, "This model has no random effects; choose a grouping factor and fit it again.")
    group = group or next(iter(every))
    require(group in every, f"The model's grouping factors are {listed(every)}.")
    modes = every[group]
    sds = modes.std()
    is_flat = ~(sds > LEAST_SD * (regression.fit.sigma or 1))
    require(not np.all(is_flat), f"The model finds no variation by {group}, so there is no plot.")
    notes = [f"Each point is one {group}. Those with few tokens are drawn in towards 0."]
    if is_flat.any():
        notes.append(f"Not drawn, for lack of variation: {listed(sds.index[is_flat])}.")
    measure = "random intercept"
    samples = {"": modes.iloc[:, 0]}
    if len(sds) > 1:  # slopes have units of their own, and the panels share one scale
        measure = "random effect, in SDs"
        samples = {name: modes[name] / sds[name] for name in sds.index[~is_flat]}
    title = f"Q-Q plot of the random effects of {group}, for {model.sample.variables.counting()}"
    return qq_plot(title, measure, samples, notes, named=True)
