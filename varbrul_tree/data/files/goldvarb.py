"""Goldvarb token files: an opening bracket, a character per factor group, then the context."""

import re
from collections import Counter

import pandas as pd

from varbrul_tree.base import UserError, listed, require
from varbrul_tree.data import columns
from varbrul_tree.data.files import limits
from varbrul_tree.data.files.cells import Sheet

GOLDVARB_SUFFIXES = (".tkn", ".tok")


def is_goldvarb(lines: list[str], suffix: str) -> bool:
    strings = [line.split()[0] for line in lines if line.startswith("(")]
    if suffix in GOLDVARB_SUFFIXES:
        return bool(strings)
    return 2 * len(strings) > len(lines) and not any(
        re.search(r"[,;]|\)$", s) for s in strings[:20]
    )


def read_goldvarb(text: str) -> Sheet:
    lines = dict(enumerate(re.split("\r\n|\r|\n", text), 1))
    tokens = {
        n: [*columns.clean(line).split(None, 1), ""]
        for n, line in lines.items()
        if line.startswith("(")
    }
    length = Counter(len(token[0]) for token in tokens.values()).most_common(1)[0][0]
    require(length > 1, "The tokens have no codes: these must follow the opening bracket directly.")
    limits.require_shape(len(tokens), length - 1)
    if odd := [number for number, token in tokens.items() if len(token[0]) != length]:
        raise UserError(
            f"Most tokens have {length - 1} codes, but another number stands on "
            f"line{'s' if len(odd) > 1 else ''} {listed(odd)}. Correct the file."
        )
    cells = {f"group{i}": [token[0][i] for token in tokens.values()] for i in range(1, length)}
    if any(contexts := [token[1] for token in tokens.values()]):
        cells["context"] = contexts
    typed = {
        name: columns.as_codes(pd.Series(values, dtype=object)) for name, values in cells.items()
    }
    indented = [n for n, line in lines.items() if n not in tokens and line.lstrip().startswith("(")]
    note = f"Read as comments, since they are indented: lines {listed(indented)}."
    data = pd.DataFrame(typed, index=pd.Index(list(tokens), name="row"))
    return Sheet(data, "Goldvarb tokens", [note] if indented else [])
