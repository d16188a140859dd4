"""Overlap scores as a table of speakers, to be modelled or plotted."""

from dataclasses import dataclass

import pandas as pd

from varbrul_tree.base import (
    Supplied,
    Table,
    Text,
    UserError,
    counted,
    fresh_names,
    listed,
    public,
    sentences,
)
from varbrul_tree.data import Loaded, columns, constant_within
from varbrul_tree.phonetics.findings import Overlap
from varbrul_tree.phonetics.measured import grouping
from varbrul_tree.results import STANDARD, Display, Result, Summary

ADJUSTED = "pillai_adjusted"


@dataclass(frozen=True, eq=False)
class SpeakerTable(Loaded):
    """A table that is made, where others are read. A project keeps it like them."""

    def tables(self, display: Display = STANDARD) -> list[Table]:
        made = f"Made a table of {counted(len(self.data), 'row')} from {self.source}: {self.how}."
        return [sentences(made, f"Columns: {listed(self.data.columns, 30)}.", *self.notes)]

    def summary(self, display: Display = STANDARD) -> Summary:
        advice = (
            "Model or plot it like any other table, with a score as the response. It needs no "
            "grouping factor. The tokens are still there: 'switch table' goes back to them."
        )
        return Summary(self.tables(display), meaning=[advice])

    def to_frame(self) -> pd.DataFrame:
        return self.data


@public(
    result=Supplied("What `vowel_overlap` returned."),
    name=Text("The table's name in the menus and the lab book.", "What is the new table called?"),
)
def overlap_table(result: Result, name: str = "speakers") -> SpeakerTable:
    """A row for each speaker, with the scores and every column that is constant within speakers.
    The new table is its `data`.

    Example:
        >>> data = vt.example("vowels")
        >>> overlap = vt.vowel_overlap(data, ["F1", "F2"], "vowel", ["LOT", "THOUGHT"], "speaker")
        >>> speakers = vt.overlap_table(overlap).data
        >>> vt.regress(speakers, vt.Variables("pillai", predictors=["birth_year"]))
    """
    if not (isinstance(result, Overlap) and result.by):
        raise UserError("A table of speakers is made from an overlap that has a score for each.")
    tokens = result.tokens.reset_index(drop=True)
    groups = grouping(tokens, result.by)
    others = [n for n in tokens.columns if n != result.by]
    constant = [n for n in others if constant_within(columns.column(tokens, n), groups)]
    table = tokens[constant].groupby(groups, observed=False).first().reset_index()
    table.index = pd.RangeIndex(1, len(table) + 1, name="row")

    scores = result.named_scores()
    scores[ADJUSTED] = (scores["pillai"] - scores["chance"]) / (1 - scores["chance"])
    notes: list[str] = []
    wanted = [heading.replace(" ", "_") for heading in scores.columns]
    names = dict(zip(scores, fresh_names(wanted, table, notes), strict=True))
    for heading, new in names.items():
        table[new] = columns.declared_continuous(scores[heading].to_numpy(float))

    notes.append(
        f"{names[ADJUSTED]} is (pillai - chance) / (1 - chance). It averages 0 for identical "
        "vowels however few the tokens, so it suits speakers whose numbers of tokens differ."
    )
    if varying := [n for n in others if n not in constant]:
        notes.append(f"Not constant within each {result.by}, so not kept: {listed(varying)}.")
    if len(unscored := scores.index[scores["pillai"].isna()]):
        notes.append(f"The score is missing for {listed(unscored, 4)}.")
    source = f"the overlap of {result.pair}"
    return SpeakerTable(table, source, f"one for each {result.by}", tuple(notes))
