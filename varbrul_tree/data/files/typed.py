"""Tables whose files say what kind each column is: those of R and of Stata."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import UserError, require, unique_names
from varbrul_tree.data import columns
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Sheet

R_SUFFIXES = (".rds", ".rda", ".rdata")
STATA_SUFFIXES = (".dta",)


def sheet_of_typed(named: Sequence[tuple[str, Any]], how: str, notes: list[str]) -> Sheet:
    """Each column is a categorical or an array of numbers."""
    lengths = {len(values) for _, values in named}
    require(any(lengths), "The table is empty.")
    require(len(lengths) == 1, "The file is damaged: its columns differ in length.")
    (tokens,) = lengths
    limits.require_shape(tokens, len(named))
    names = unique_names([columns.clean(name) or "column" for name, _ in named], notes)
    typed = {
        name: values
        if isinstance(values, pd.Categorical)
        else columns.plain_numbers(columns.as_numbers(pd.Series(values)))
        for name, (_, values) in zip(names, named, strict=True)
    }
    return Sheet(
        pd.DataFrame(typed, index=pd.Index(np.arange(1, tokens + 1), name="row")), how, notes
    )


def as_dates(times: pd.Series) -> pd.Categorical:
    """As a workbook's are read: 1990-04-11, with the time of day if there is one."""
    codes, different = pd.factorize(times, sort=True)
    return columns.coded(codes, [time.isoformat().removesuffix("T00:00:00") for time in different])


def read_stata(raw: bytes) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(io.BytesIO(raw), order_categoricals=False)
    except Exception as error:  # the parser has no error type of its own
        raise UserError(
            "The file is damaged, or is not Stata data that can be read; two values may have one "
            "label. In Stata, use export delimited."
        ) from error
    return sheet_of_typed(
        [(str(name), _from_stata(frame[name])) for name in frame], "Stata data", []
    )


def _from_stata(values: pd.Series) -> Any:
    if values.dtype.kind == "M":
        return as_dates(values)
    if values.dtype == np.float32:  # so that 1.1 is not 1.10000002
        return values.to_numpy().astype(str).astype(float)
    return values.to_numpy(float) if columns.is_numeric(values) else columns.as_codes(values)
