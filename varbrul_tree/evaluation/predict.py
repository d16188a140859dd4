"""Put any model's predictions beside a table's tokens."""

import pandas as pd

from varbrul_tree.data.adjust.adjusted import Adjusted, with_column
from varbrul_tree.data.tokens import tokens_like
from varbrul_tree.errors import UserError
from varbrul_tree.model import Model, Predicting
from varbrul_tree.table import cell_text
from varbrul_tree.words import counted, fresh_names, listed


def add_predictions(model: Predicting, data: pd.DataFrame) -> Adjusted:
    """The table with the predictions as new columns; and their score, if it has the response."""
    found, changed = model.predictions(data), data
    names = fresh_names(found.columns, data.columns)
    for name, source in zip(names, found.columns, strict=True):
        changed = with_column(changed, name, found[source].values)
    known, notes = found.notna().all(axis=1).to_numpy(), []
    if lacking := int((~known).sum()):
        notes.append(f"{counted(lacking, 'token')} lack a predictor, and have no prediction.")
    if isinstance(model, Model):
        if unseen := int(model.sample.unseen_in(data).sum()):
            notes.append(f"{counted(unseen, 'token')} have a level that the model never saw.")
        if model.sample.variables.response in data and known.any():
            notes.append(_score(model, data[known]))
    return Adjusted(data, changed, f"Added {listed(names)}, from the {model.title()}", notes)


def _score(model: Model, data: pd.DataFrame) -> str:
    try:
        tokens = tokens_like(model.sample, data)
    except UserError as error:
        return f"The predictions are not scored. {error}"
    score = cell_text(model.agreement(tokens).score, 3)
    return (
        f"Against the observed values ({tokens.sample.tally()}), {model.sample.score_name} is "
        f"{score}."
    )
