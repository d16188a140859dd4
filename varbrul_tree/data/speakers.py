"""Which column names the speaker?"""

import re
from collections.abc import Sequence

import pandas as pd

from varbrul_tree.data.columns import constant_within, is_numeric

_NAMES = re.compile(
    "speaker|spkr|participant|informant|subject|interviewee|respondent|author|nickname|pseudonym"
    "|falante|hablante|locuteur|sprecher|parlante",
    re.IGNORECASE,
)
FEWEST_SPEAKERS = 5
ROWS_LOOKED_AT = 20_000
COLUMNS_LOOKED_AT = 40


def likely_speaker(data: pd.DataFrame, other_than: Sequence[str] = ()) -> str | None:
    """By its name; failing that, a column of codes that fixes several others, as a speaker
    fixes sex and age."""
    data = data.iloc[:: 1 + len(data) // ROWS_LOOKED_AT]
    sizes = {str(name): data[name].nunique() for name in data if name not in other_than}
    several = [name for name, size in sizes.items() if FEWEST_SPEAKERS <= size < len(data)]
    if named := [name for name in several if _NAMES.search(name)]:
        return min(named, key=lambda name: (_NAMES.fullmatch(name) is None, -sizes[name]))
    properties = [name for name, size in sizes.items() if size > 1][:COLUMNS_LOOKED_AT]
    candidates = [
        name
        for name in several[:COLUMNS_LOOKED_AT]
        if 8 <= sizes[name] <= len(data) / 5
        and not is_numeric(data[name])
        and not re.search("word|lex|verb|item|phon|seg", name, re.IGNORECASE)
    ]
    fixed = {
        name: sum(
            sizes[other] < sizes[name] and constant_within(data[other], data[name])
            for other in properties
        )
        for name in candidates
    }
    return max((name for name in fixed if fixed[name]), key=fixed.__getitem__, default=None)
