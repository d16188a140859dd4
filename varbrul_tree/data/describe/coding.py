"""The coding check: what looks like a slip of the hand. It only reports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varbrul_tree.base import Table, label, listed, public
from varbrul_tree.data import columns
from varbrul_tree.data.columns import as_codes, codes_of, rows_named
from varbrul_tree.data.missing_codes import missing_codes
from varbrul_tree.data.speakers import likely_speaker, named_as_speaker
from varbrul_tree.results import STANDARD, Display, Result, Summary

MOST_PER_FINDING = 20
MOST_LEVELS_OF_A_CODING = 60
"""A column with more holds words or contexts, whose rare levels are no surprise."""
FEW_SPEAKERS = 10
USUAL_SHARE = 0.8
"""A speaker with this share of one value has that value, but for slips."""

STRAY = "Words among numbers"
MISSING_CODE = "Numbers that may mean missing"
UNKNOWN = "Codes that may mean missing"
SPREADSHEET = "Dates and errors that a spreadsheet may have made of codes"
SECOND_HEADER = "A second header row"
NEARLY_EMPTY = "Nearly empty, so perhaps no tokens"
TWO_VALUES = "A speaker with two values"
CASE = "Codes that differ only by case"
SINGLE = "Levels with one token"
CONSTANT = "Constant columns"
SPELT_OUT = (
    STRAY,
    MISSING_CODE,
    UNKNOWN,
    SPREADSHEET,
    SECOND_HEADER,
    NEARLY_EMPTY,
    TWO_VALUES,
    SINGLE,
)
"""Even in brief."""

_UNKNOWN = re.compile(r"\?+|-+|[.–—]|n/a|nan", re.IGNORECASE)
_ERROR = re.compile(r"#(NAME\?|N/A|REF!|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)|Err:5[0-9][0-9]")
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(T.*)?|[0-9]{{1,2}}-{_MONTH}|{_MONTH}-[0-9]{{2}}"
)


@dataclass(frozen=True)
class CodingCheck(Result):
    findings: tuple[tuple[str, str, str], ...]
    """The kind, the column, and the particulars."""

    def _by_kind(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        for kind in (*SPELT_OUT, CASE, CONSTANT):
            if found := [(name, text) for k, name, text in self.findings if k == kind]:
                yield kind, found

    def in_brief(self) -> Table:
        notes = [
            _first_few(kind, found, 3) if kind in SPELT_OUT else f"{kind}: see {_columns(found)}."
            for kind, found in self._by_kind()
        ]
        if not notes:
            return Table(notes=["Coding check: nothing stands out."])
        return Table(
            "Coding check (with row numbers under 'describe data')", notes=notes, private=True
        )

    def tables(self, display: Display = STANDARD) -> list[Table]:
        tables = [
            Table(kind, ["column", "found"], found, private=True) for kind, found in self._by_kind()
        ]
        return tables or [self.in_brief()]

    def summary(self, display: Display = STANDARD) -> Summary:
        """A long list of one kind must not push the other kinds off the screen."""

        def with_first(most: int) -> list[Table]:
            notes = [_first_few(kind, found, most) for kind, found in self._by_kind()]
            return [Table("Coding check, in part", notes=notes, private=True)]

        return Summary(self.tables(display), brief=with_first(3), briefest=with_first(1))


def _columns(found: list[tuple[str, str]]) -> str:
    return listed(dict.fromkeys(name for name, _ in found))


def _first_few(kind: str, found: list[tuple[str, str]], most: int) -> str:
    said = [f"{name}: {text}" for name, text in found[:most]]
    if rest := found[most:]:
        said.append(f"and more in {_columns(rest)}")
    return f"{kind}: {'; '.join(said)}."


@public()
def coding_check(data: pd.DataFrame) -> CodingCheck:
    """List likely slips with their row numbers, such as codes that differ only by case.

    Example:
        >>> vt.coding_check(vt.example("interviews"))
    """
    findings = []
    own_names = np.zeros(len(data), np.intp)
    speaker = likely_speaker(data) or named_as_speaker(data)
    speakers = None if speaker is None else as_codes(data[speaker])
    for name in map(str, data.columns):
        values = data[name]
        found = [] if speakers is None or name == speaker else list(_two_values(values, speakers))
        for code in missing_codes(values):
            found.append(
                (
                    MISSING_CODE,
                    f"{code} "
                    f"({rows_named(values.index[columns.as_numbers(values) == float(code)])})",
                )
            )
        if not columns.looks_continuous(values):
            held = as_codes(values)
            found += _odd_levels(values, held)
            if name in held.categories:
                own_names += held == name
        for kind in dict.fromkeys(kind for kind, _ in found):
            texts = [text for each, text in found if each == kind]
            if len(texts) > MOST_PER_FINDING:
                texts[MOST_PER_FINDING:] = [f"... and {len(texts) - MOST_PER_FINDING:,} more"]
            findings += [(kind, name, text) for text in texts]
    if (repeated := 2 * own_names > data.shape[1]).any():
        findings.append((SECOND_HEADER, "all", rows_named(data.index[repeated])))
    filled = data.notna().sum(axis=1).to_numpy()
    if len(data) and (sparse := 3 * filled <= np.median(filled)).any():
        findings.append((NEARLY_EMPTY, "all", rows_named(data.index[sparse])))
    return CodingCheck(tuple(findings))


def _odd_levels(values: pd.Series, held: pd.Categorical) -> Iterator[tuple[str, str]]:
    codes = codes_of(held)
    counts = np.bincount(codes + 1, minlength=len(held.categories) + 1)[1:]
    levels = {level: i for i, level in enumerate(held.categories.tolist()) if counts[i]}

    def placed(level: str) -> str:
        return f"{level} ({rows_named(values.index[codes == levels[level]])})"

    if len(levels) < 2:
        yield CONSTANT, f"always {next(iter(levels))}" if levels else "always empty"
    stray = columns.stray_words(values)
    for i, word in enumerate(stray):
        yield STRAY, placed(word) if i < MOST_PER_FINDING else word
    dates = list(filter(_DATE.fullmatch, levels))
    if len(dates) >= len(levels) - 1 > 1:  # a column of real dates, perhaps with a word for none
        dates = []
    made = [level for level in (*filter(_ERROR.fullmatch, levels), *dates) if level not in stray]
    for i, level in enumerate(made):
        yield SPREADSHEET, placed(level) if i < MOST_PER_FINDING else level
    if 2 * len(levels) > len(codes) > 2 * MOST_LEVELS_OF_A_CODING:
        return  # running text
    unknown = [level for level in filter(_UNKNOWN.fullmatch, levels) if level not in stray]
    if "+" in levels:  # the two values of a feature
        unknown = [level for level in unknown if level != "-"]
    yield from ((UNKNOWN, placed(level)) for level in unknown)
    for i, group in enumerate(columns.case_variants(levels)):
        yield CASE, " and ".join(map(placed, group) if i < MOST_PER_FINDING else group)
    if 1 < len(levels) <= MOST_LEVELS_OF_A_CODING and counts.max() > 1:
        single = (level for level, i in levels.items() if counts[i] == 1)
        told = {*unknown, *made, *stray}
        yield from ((SINGLE, placed(level)) for level in single if level not in told)


def _two_values(values: pd.Series, speakers: pd.Categorical) -> Iterator[tuple[str, str]]:
    """Speakers who break the rule, in a column that is otherwise a property of the speaker."""
    value, distinct = pd.factorize(values)
    speaker = codes_of(speakers)
    people = len(speakers.categories)
    if not 1 < len(distinct) <= 2 * people:
        return
    known = (value >= 0) & (speaker >= 0)
    pairs, counts = np.unique((speaker * len(distinct) + value)[known], return_counts=True)
    owner = pairs // len(distinct)
    held = np.bincount(owner, minlength=people)
    mixed = np.flatnonzero(held > 1)
    tokens = np.bincount(speaker[known], minlength=people)
    # One value in few tokens shows nothing of a speaker.
    telling = int(np.count_nonzero((held == 1) & (tokens > 2)))
    if not telling or len(mixed) > max(1, telling // 9):
        return
    # Most speakers lack a rare variant too, but they all lack it in the same way.
    settled = np.bincount(pairs[counts >= USUAL_SHARE * tokens[owner]] % len(distinct))
    if settled.sum() - settled.max() < (1 if people < FEW_SPEAKERS else 2):
        return
    for person in mixed.tolist():
        theirs = known & (speaker == person)
        usual, *others = pd.Series(value[theirs]).value_counts().index
        odd = (
            f"{label(distinct[v])} in {rows_named(values.index[theirs & (value == v)])}"
            for v in others[:3]
        )
        yield (
            TWO_VALUES,
            f"{speakers.categories[person]} has {label(distinct[usual])}, but {listed(odd)}",
        )
