"""R's rds and rda files."""

import bz2
import gzip
import io
import lzma
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype

from varbrul_tree.base import UserError, require, unique_names
from varbrul_tree.data import columns
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Rules, Sheet

R_SUFFIXES = (".rds", ".rda", ".rdata")
_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


class RData:
    def __init__(self, raw: bytes) -> None:
        import rdata

        try:
            # It warns of classes, such as tibble, that it sees through.
            with warnings.catch_warnings(action="ignore"):
                parsed = rdata.parser.parse_data(_unpacked(raw))
                found = rdata.conversion.convert(parsed, default_encoding="utf-8")
        except UserError:
            raise
        except Exception as error:  # the parser has no error type of its own
            raise UserError("The file is damaged, or is not R data that can be read.") from error
        named = found if isinstance(found, dict) else {"data": found}
        self.frames = {
            str(k): frame for k, frame in named.items() if isinstance(frame, pd.DataFrame)
        }

    def tables(self) -> list[str]:
        return list(self.frames)

    def read(self, name: str, rules: Rules) -> Sheet:
        """R has said what is missing and what is a number, so the cell rules do not apply."""
        frame = self.frames[name]
        notes = list[str]()
        require(frame.size, f"The data frame {name} is empty.")
        limits.require_shape(*frame.shape)
        names = unique_names(
            [columns.clean(str(name)) or "column" for name in frame.columns], notes
        )
        typed = {name: _column(frame.iloc[:, i]) for i, name in enumerate(names)}
        index = pd.Index(np.arange(1, len(frame) + 1), name="row")
        return Sheet(pd.DataFrame(typed, index=index), f"R data frame {name}", notes)


def _unpacked(raw: bytes) -> bytes:
    if raw[:2] not in _PACKERS:
        return raw
    with _PACKERS[raw[:2]](io.BytesIO(raw)) as packed:
        content: bytes = packed.read(limits.MOST_BYTES + 1)
    limits.require_bytes(len(content), "Unpacked, the file is")
    return content


def _column(values: pd.Series) -> Any:
    if columns.is_numeric(values):
        return columns.plain_numbers(columns.as_numbers(values))
    if is_bool_dtype(values.dtype):
        values = values.map({True: "TRUE", False: "FALSE"})
    return columns.as_codes(values)
