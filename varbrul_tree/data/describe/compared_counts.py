"""What a chi-squared test found."""

from dataclasses import astuple, dataclass, replace

import numpy as np
import scipy

from varbrul_tree.base import Cell, Floats, Table, counted, left_out, p_phrase, p_value, rounded
from varbrul_tree.data.describe.verdicts import (
    ALPHA,
    BLANKS,
    INDEPENDENCE,
    NO_TEST,
    TOO_FEW,
    beneath,
    warnings,
)
from varbrul_tree.data.design_effect import FEWEST_DF, Corrected
from varbrul_tree.results import NOT_ENOUGH, STANDARD, Display, Result, Summary


@dataclass(frozen=True, eq=False)
class ChiSquared(Result):
    row: str
    column: str
    levels: tuple[list[str], list[str]]
    """Of the rows, and of the columns."""
    observed: Floats
    left_out: int
    speaker: str | None = None
    speakers: int = 0
    has_blanks: bool = False
    by_speaker: Corrected | None = None

    def tables(self, display: Display = STANDARD) -> list[Table]:
        forms = {"Pearson": False}
        if self.observed.shape == (2, 2):
            forms["with Yates's correction (R's default)"] = True
        rows: list[list[Cell]] = []
        for name, corrected in forms.items():
            test = scipy.stats.chi2_contingency(self.observed, corrected)
            rows.append([name, float(test.statistic), int(test.dof), p_value(float(test.pvalue))])
        notes = [*left_out(self.left_out, "value"), *self._sparse()]
        tokens = counted(int(self.observed.sum()), "token")
        title = f"Chi-squared for {self.row} by {self.column}, {tokens}"
        headings = ["test", "chi-squared", "df", "p"]
        if not self.by_speaker:
            return [Table(title, headings, rows, [*notes, INDEPENDENCE])]
        on_tokens = Table("On tokens", headings, rows, [*notes, beneath(self.speaker)])
        return [self._by_speaker(title, self.by_speaker), on_tokens]

    @property
    def _expected(self) -> Floats:
        return np.asarray(scipy.stats.contingency.expected_freq(self.observed))

    def _sparse(self) -> list[str]:
        small = int((self._expected < 5).sum())
        said = f"{small} of {self.observed.size} cells expect under 5 tokens, so p is unreliable."
        return [said] if small else []

    def summary(self, display: Display = STANDARD) -> Summary:
        test = self.tables(display)[0]
        said = [*warnings(self.left_out, self.speaker, self.has_blanks), *self._sparse()]
        # The last row is by speaker or else, if there is one, Yates's more cautious test.
        p = float(test.to_frame()["p"].iloc[-1])
        notes = test.notes[:1] if self.by_speaker else ()
        return Summary([replace(test, notes=notes)], said, self._meaning(p))

    def _meaning(self, p: float) -> list[str]:
        if np.isnan(p):
            return [NO_TEST]
        claim = f"that {self.row} and {self.column} go together ({p_phrase(p)})"
        if p >= ALPHA:
            return [f"There is {NOT_ENOUGH} {claim}."]
        expected = self._expected
        excess = (self.observed - expected) / np.sqrt(expected)
        i, j = np.unravel_index(excess.argmax(), excess.shape)
        rows, columns = self.levels
        return [
            f"There is evidence {claim}.",
            f"What stands out most is {self.row} = {rows[i]} with {self.column} = {columns[j]}: "
            f"{counted(int(self.observed[i, j]), 'token')}, where chance would give "
            f"{expected[i, j]:,.1f}.",
        ]

    def _by_speaker(self, title: str, found: Corrected) -> Table:
        notes = [f"The speakers are the {self.speakers:,} levels of {self.speaker}."]
        if self.has_blanks:
            notes.append(BLANKS)
        f, df, error_df, p = (float(each[0]) for each in astuple(found))
        if error_df < FEWEST_DF:
            notes.append(TOO_FEW)
            f = p = np.nan
        shown = rounded(min(error_df, self.observed.sum()), 1)
        row: list[Cell] = [f"by {self.speaker}", f, int(df), shown, p_value(p)]
        return Table(title, ["test", "F", "df", "error df", "p"], [row], notes)

    def methods(self, display: Display = STANDARD) -> list[str]:
        how = "taken as independent"
        if self.speaker:
            how = (
                f"weighted by speaker, divided by its design effect for {self.speakers:,} levels "
                f"of {self.speaker}, and referred to F (after Rao and Scott)"
            )
        return [
            f"The association of {self.row} with {self.column} was tested by Pearson's "
            f"chi-squared on {counted(int(self.observed.sum()), 'token')}, {how}."
        ]
