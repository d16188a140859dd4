"""The lines of an R script, and the columns of its data file."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Floats, fresh_names
from varbrul_tree.data import columns

# R's reserved words, and names that party treats specially.
RESERVED = (
    "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA weights subset"
)


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def r_string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _UNPRINTABLE.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", escaped) + '"'


def r_vector(texts: Sequence[str]) -> str:
    """On short lines: Rscript reads 4,096 bytes at a time, and fails if that parts a letter."""
    lines = [""]
    for text in map(r_string, texts):
        if lines[-1] and len(lines[-1] + text) > 80:
            lines.append("")
        lines[-1] += f"{text}, "
    return "c(" + "\n  ".join(line.rstrip() for line in lines).removesuffix(",") + ")"


class Script:
    """The data file holds only numbers. The script names the levels, so no spreadsheet or
    encoding can change one."""

    def __init__(self) -> None:
        self.data: dict[str, list[float | None]] = {}
        self.lines: list[str] = []

    def numbers(self, name: str, values: Floats | Bools) -> str:
        """Add a column, and return the name that it has in R."""
        safe = re.sub("[^A-Za-z0-9._]", "_", name)
        safe = safe if safe[:1].isalpha() and safe not in RESERVED.split() else f"x_{safe}"
        (safe,) = fresh_names([safe], self.data)
        if safe != name:
            self.lines.append(f"# {safe} is the column {r_string(name)}.")
        self.data[safe] = [
            None if np.isnan(value) else value for value in values.astype(float).tolist()
        ]
        return safe

    def factor(
        self, name: str, values: pd.Series, levels: Sequence[str], ordered: bool = False
    ) -> str:
        codes = columns.recoded(values, levels)
        safe = self.numbers(name, np.where(codes < 0, np.nan, codes + 1))
        labels = r_vector(levels)
        order = ", ordered = TRUE" if ordered else ""
        self.lines.append(f"d${safe} <- factor(d${safe}, 1:{len(levels)}, {labels}{order})")
        return safe
