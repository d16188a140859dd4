"""Put any model's predictions beside a table's tokens."""

import pandas as pd

from varbrul_tree.base import UserError, cell_text, counted, fresh_names, listed, public
from varbrul_tree.data import Adjusted, tokens_like, with_column
from varbrul_tree.models import Model, Predicting


@public()
def add_predictions(model: Predicting, data: pd.DataFrame) -> Adjusted:
    """The table with the predictions as new columns; and their score, if it has the response.

    Example:
        >>> data = vt.example("department_store")
        >>> model = vt.regress(data, vt.Variables("r", ["1"], ["store", "word"]))
        >>> vt.add_predictions(model, data).data
    """
    found = model.predictions(data)
    changed = data
    names = fresh_names(found.columns, data.columns)
    for name, source in zip(names, found.columns, strict=True):
        changed = with_column(changed, name, found[source].values)
    known = found.notna().all(axis=1).to_numpy()
    notes = []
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
        f"Against the observed values ({tokens.sample.tally}), {model.sample.outcome.score_name} "
        "is "
        f"{score}."
    )
