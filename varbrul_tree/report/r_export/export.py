"""A model as a short R script with its data, for reviewers who want to see it in R."""

from pathlib import Path

import pandas as pd

from varbrul_tree.base import (
    FilePath,
    UserError,
    printable,
    public,
    require_free,
    sentences,
    write_file,
)
from varbrul_tree.models import Model
from varbrul_tree.regression import RegressionModel
from varbrul_tree.render import delimited_bytes
from varbrul_tree.report.r_export.of_regression import regression_script
from varbrul_tree.report.r_export.of_trees import tree_script
from varbrul_tree.report.r_export.script import r_string
from varbrul_tree.results import Listing, listing
from varbrul_tree.tree_search import BestTrees
from varbrul_tree.trees import TreeModel


def exportable(model: object) -> RegressionModel | TreeModel | BestTrees:
    if not isinstance(model, RegressionModel | TreeModel | BestTrees):
        raise UserError(
            "Only a regression, or a tree for one response, can be exported to R; switch to such "
            "a model."
        )
    return model


@public()
def export_r(
    model: Model, data: pd.DataFrame, path: FilePath, *, overwrite: bool = False
) -> Listing:
    """Write a script for R, with lme4, ordinal, nnet, TMB or party, and beside it the model's
    tokens.

    Example:
        >>> data = vt.example("department_store")
        >>> vt.export_r(vt.regress(data, vt.Variables("r", ["1"], ["store"])), data, "model.R")
    """
    model = exportable(model)
    tokens = model.tokens_in(data)
    data_file = r_data_path(path)
    script = (
        regression_script(model, tokens)
        if isinstance(model, RegressionModel)
        else tree_script(model, tokens)
    )
    for each in (Path(path), data_file):
        require_free(each, overwrite)
    opening = [
        f"# {printable(model.title())}, exported from varbrul_tree. Run it in the folder that "
        "holds it.",
        f"d <- read.csv({r_string(data_file.name)})",
    ]
    rows = [list(script.data), *zip(*script.data.values(), strict=True)]
    write_file(data_file, delimited_bytes(rows, ",", verbatim=True), overwrite=overwrite)
    write_file(path, "\n".join([*opening, *script.lines, ""]).encode(), overwrite=overwrite)
    return listing(sentences(f"Saved the script in {path}, and its tokens in {data_file.name}."))


def r_data_path(script: FilePath) -> Path:
    return Path(script).with_name(f"{Path(script).stem}_data.csv")
