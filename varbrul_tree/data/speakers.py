"""Which column names the speaker, which the word, and which holds ages or years?"""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from varbrul_tree.base import Floats, Ints, sum_by
from varbrul_tree.data.columns import (
    applying_levels,
    as_codes,
    as_numbers,
    column,
    constant_within,
    crossed,
    is_numeric,
    recoded,
)
from varbrul_tree.data.inference import GROUPED
from varbrul_tree.data.variables import Variables

_LABEL = r"[a-z]{0,2}[_. -]?(id|name|code|no|nr|num|number|label)?"
_SPEAKER = re.compile(
    "(id[_. -]?)?(speaker|spkr|participant|informant|interviewee|respondent|author|writer|nickname"
    f"|pseudonym|person|talker|listener|rater|learner|falante|hablante|locuteur|sprecher|parlante){_LABEL}",
    re.IGNORECASE,
)
_SUBJECT = re.compile(f"subj(ect)?{_LABEL}", re.IGNORECASE)
_WORD = re.compile(
    "(lexical|target)?[_. -]?(word|lexeme|lemma|stem|item|verb|palavra|palabra|mot|wort|parola)"
    f"([_. -]?lexical)?{_LABEL}",
    re.IGNORECASE,
)
_LINGUISTIC = re.compile("word|lex|lemma|verb|item|phon|seg|subj", re.IGNORECASE)
_GRAMMATICAL = re.compile(
    "i|you|s?he|it|we|they|np|pron.*|null|zero|[123].?(s|p).{0,7}", re.IGNORECASE
)

_TIMES = {
    "age",
    "year",
    "years",
    "yob",
    "born",
    "birth",
    "birthyear",
    "idade",
    "ano",
    "edad",
    "alter",
    "jahr",
}

FEWEST_SPEAKERS = 5
FEWEST_WORDS = 10
ROWS_LOOKED_AT = 20_000
COLUMNS_LOOKED_AT = 40


def likely_speaker(data: pd.DataFrame, other_than: Collection[str] = ()) -> str | None:
    """By its name; failing that, a column of codes that fixes others, as a speaker fixes sex
    and age."""
    data, sizes = _sampled(data, other_than)
    several = [name for name, size in sizes.items() if FEWEST_SPEAKERS <= size <= len(data) / 2]
    named = [n for n in several if _SPEAKER.fullmatch(n) or _is_a_subject_who_speaks(data[n])]
    if named:
        return max(named, key=sizes.__getitem__)
    properties = [name for name, size in sizes.items() if size > 1][:COLUMNS_LOOKED_AT]
    fixed = {
        name: _comes_in_runs(data[name]) + count
        for name in several[:COLUMNS_LOOKED_AT]
        if 8 <= sizes[name] <= len(data) / 5
        if not (is_numeric(data[name]) or _LINGUISTIC.search(name))
        if (
            count := sum(
                sizes[p] < sizes[name] and constant_within(data[p], data[name]) for p in properties
            )
        )
    }
    # One fixed column is no proof: a segment fixes its manner.
    return max((name for name in fixed if fixed[name] > 1), key=fixed.__getitem__, default=None)


def named_as_speaker(data: pd.DataFrame) -> str | None:
    """By its name, however few they are. A person is then more likely a grammatical one."""
    names = (str(name) for name in data.columns)
    return next((n for n in names if _SPEAKER.fullmatch(n) and "person" not in n.lower()), None)


def likely_word(data: pd.DataFrame, other_than: Collection[str] = ()) -> str | None:
    """By its name, if it has many levels that recur."""
    data, sizes = _sampled(data, other_than)
    named = (n for n in sizes if _WORD.fullmatch(n) and FEWEST_WORDS <= sizes[n] <= len(data) / 2)
    return next(named, None)


def unit_noun(name: str) -> str:
    """What a sentence calls one level of the column that tokens were sampled by."""
    if not _WORD.fullmatch(name):
        return "speaker"
    return "item" if "item" in name.lower() else "word"


def is_age_or_year(values: pd.Series) -> bool:
    """However few its values. Age groups that are coded 1, 2, 3 are not."""
    if not is_numeric(values):
        return False
    numbers = pd.Series(as_numbers(values)).dropna().unique()
    if len(numbers) < 2:
        return False
    if numbers.min() >= 1000 and numbers.max() <= 2100 and not (numbers % 1).any():
        return True
    words = re.split("[^a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(values.name)).lower())
    are_codes = numbers.min() <= 1 and numbers.max() <= len(numbers)
    return not (are_codes or _TIMES.isdisjoint(words))


def speaker_among(groups: Mapping[str, Ints], tokens: Floats | None = None) -> str:
    """Of some grouping factors, given by their codes in rows of so many tokens: one that is named
    as speakers are; or the first that is no word, unless a later one divides it, as speakers
    divide towns."""
    if named := [n for n in groups if _SPEAKER.fullmatch(n) or _SUBJECT.fullmatch(n)]:
        return named[0]

    def dominance(name: str) -> float:
        """A few words are very common, and most are rare."""
        sizes = sum_by(pd.factorize(groups[name])[0], tokens, 0)
        return float(sizes.max(initial=0) / np.median(sizes if len(sizes) else [1]))

    names = [name for name in groups if not _WORD.fullmatch(name)] or list(groups)
    least = min(map(dominance, names))
    speaker, *others = [name for name in names if dominance(name) <= 3 * least]
    for name in others:
        if constant_within(pd.Series(groups[speaker]), pd.Series(groups[name])):
            speaker = name
    return speaker


def _sampled(
    data: pd.DataFrame, other_than: Collection[str]
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Enough of the rows, and each column's number of levels in them."""
    data = data.iloc[:: 1 + len(data) // ROWS_LOOKED_AT]
    return data, {str(name): data[name].nunique() for name in data if name not in other_than}


def _is_a_subject_who_speaks(values: pd.Series) -> bool:
    """The name alone is no proof, since a subject may be grammatical."""
    if not _SUBJECT.fullmatch(str(values.name)):
        return False
    labels = applying_levels(values)
    if sum(bool(_GRAMMATICAL.fullmatch(label)) for label in labels) > 1:
        return False
    return _comes_in_runs(values) or all(re.search("[0-9]", label) for label in labels)


def _comes_in_runs(values: pd.Series) -> bool:
    """As speakers do in a file that is coded one interview after another."""
    codes, levels = pd.factorize(values)
    return int(np.count_nonzero(np.diff(codes))) < 3 * len(levels)


def groups_in(data: pd.DataFrame, nesting: Mapping[str, str | None]) -> dict[str, Ints]:
    """Each grouping factor's codes, the speaker's first. `nesting` has any column that each is
    nested in. Tokens that have no level count as one further group, since they may be one
    person's. A factor with a single level is left out: there is nothing to allow for."""
    found = {}
    for name, within in nesting.items():
        held = as_codes(column(data, name))
        if within:
            held = crossed(as_codes(column(data, within)), held, "\0")
        codes = recoded(pd.Series(held), applying_levels(pd.Series(held)))
        codes = np.where(codes < 0, codes.max(initial=-1) + 1, codes)
        if codes.any():
            found[name] = codes
    order = [speaker_among(found), *found] if found else []
    return {name: found[name] for name in order}


def sampled_by(
    data: pd.DataFrame, variables: Variables, given: str | bool | None, inference: str
) -> str | None:
    """The column that tokens were sampled by. True is the speaker among the grouping factors; or,
    under classic inference, the first of them. It may be a word, which `unit_noun` tells."""
    if given is not True:
        return given or None
    nesting = {name: variables.nested.get(name) for name in variables.random}
    groups = groups_in(data, nesting) if inference == GROUPED else {}
    return next(iter(groups or nesting), None)
