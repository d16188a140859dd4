"""What is said and drawn of two vowels' overlap."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Axis,
    Cell,
    Series,
    Table,
    counted,
    fresh_names,
    left_out,
    listed,
    p_phrase,
    p_value,
)
from varbrul_tree.phonetics.pillai import BETWEEN_WORDS, chance, critical
from varbrul_tree.results import (
    NOT_ENOUGH,
    STANDARD,
    Display,
    Figures,
    Plot,
    Result,
    Summary,
    with_brief,
)

ALPHA = 0.05
FEW_OF_A_VOWEL = 10
LOPSIDED = 3
"""One vowel with over so many times the other's tokens lowers a score by a quarter or more."""
MOST_AT_EACH_END = 5
WORDS = "unless their words' other sounds explain it"
"""Each word has one of the vowels, so the test cannot tell the two apart."""


@dataclass(frozen=True, eq=False)
class Overlap(Result):
    tokens: pd.DataFrame
    """The whole table that it came from."""
    formants: tuple[str, ...]
    vowels: tuple[str, str]
    by: str | None
    scores: pd.DataFrame
    """What `pillai_scores` gives, with the adjusted p."""
    lost: int
    """Tokens of the two vowels that lack a value."""
    pooled: str | None
    """The column of speakers, if a score rests on several."""
    word: str | None
    """The column of words, if the adjusted p counts them."""
    by_tokens: pd.Series
    """The adjusted p if tokens are counted."""

    @property
    def pair(self) -> str:
        return listed(self.vowels)

    @property
    def scored(self) -> pd.DataFrame:
        return self.scores.dropna(subset="pillai")

    def named_scores(self) -> pd.DataFrame:
        first, second = self.vowels
        return self.scores.rename(columns={"first": f"n {first}", "second": f"n {second}"})

    def tables(self, display: Display = STANDARD) -> list[Table]:
        of_words = f"compares the means of the words ({self.word}), and " if self.word else ""
        notes = [
            "Pillai scores run from 0 (complete overlap) to 1 (none). Chance is the mean score of "
            "two identical vowels with as many tokens: the fewer the tokens, the higher a score.",
            f"Distance is Euclidean, between the means, in the units of {listed(self.formants)}.",
            "p takes tokens as independent, and so is too low if words differ among themselves.",
            f"Adjusted p {of_words}allows for the number of tests, by Holm's method.",
            *self._warnings(),
        ]
        return [replace(self._table(self.named_scores()), notes=notes)]

    def _table(self, scores: pd.DataFrame) -> Table:
        rows: list[list[Cell]] = [
            [name, *numbers, p_value(p), p_value(adjusted)]
            for name, *numbers, p, adjusted in scores.itertuples(name=None)
        ]
        title = f"Overlap of {self.pair} in {listed(self.formants)}"
        return Table(title, [*fresh_names([self.by or "group"], scores), *scores], rows)

    def summary(self, display: Display = STANDARD) -> Summary:
        whole = Summary([self._table(self.named_scores())], [*self._warnings()], self._meaning())
        return with_brief(whole, ([table] for table in self._ever_shorter()), display)

    def _ever_shorter(self) -> Iterator[Table]:
        scores = self.named_scores().dropna(subset="pillai").sort_values("pillai")
        yield self._table(scores)
        for kept in range(min(MOST_AT_EACH_END, (len(scores) - 1) // 2), 0, -1):
            ends = self._table(pd.concat([scores.head(kept), scores.tail(kept)]))
            yield replace(ends, notes=[f"(The lowest and highest of {len(scores):,} scores.)"])

    def _warnings(self) -> Iterator[str]:
        if self.pooled:
            yield (
                f"A score pools several speakers ({self.pooled}), so its p cannot be trusted. "
                "Speakers who differ from each other also blur a distinction that each makes."
            )
        counts = self.scored[["first", "second"]]
        fewer = counts.min(axis=1)
        for names, fault in (
            (self.scores.index[self.scores["pillai"].isna()], "Too few or too alike for a score"),
            (
                fewer.index[self.scored["adjusted p"].isna()],
                "Too few different words for an adjusted p",
            ),
            (
                fewer.index[fewer < FEW_OF_A_VOWEL],
                f"Under {FEW_OF_A_VOWEL} tokens of a vowel, which biases Pillai upwards",
            ),
            (
                fewer.index[counts.max(axis=1) > LOPSIDED * fewer],
                "Very unequal numbers of the two vowels, which lowers Pillai",
            ),
        ):
            if len(names):
                yield f"{fault}: {listed(names, 3)}."
        yield from left_out(self.lost, listed(filter(None, [*self.formants, self.by]), last="or"))

    def _meaning(self) -> list[str]:
        scored = self.scored
        usual = scored["chance"].median()
        low = scored["pillai"].min()
        high = scored["pillai"].max()
        span = f"is {low:.2f}" if len(scored) == 1 else f"runs from {low:.2f} to {high:.2f}"
        size = (
            f"Pillai {span}; with so many tokens, identical vowels would score about {usual:.2f}."
        )
        if self.pooled:
            return [size, f"To test the difference, take a score for each {self.pooled}."]
        return [size, *self._verdict()]

    def _verdict(self) -> Iterator[str]:
        p = self.scores["adjusted p"].dropna()
        differing = int((p < ALPHA).sum())
        where = anywhere = f" ({p_phrase(p.iloc[0])})"
        if len(p) > 1:
            where = f" in {differing:,} of the {len(p):,} tests (adjusted p < {ALPHA})"
            anywhere = f" in any of the {len(p):,} tests"
        if not differing:
            yield (
                f"There is {NOT_ENOUGH} that {self.pair} differ{anywhere}, which does not prove a "
                "merger."
            )
        else:
            yield f"{self.pair} differ{where}, {'allowing for words' if self.word else WORDS}."
            if differing < len(p):
                yield f"For the rest there is {NOT_ENOUGH}, which does not prove a merger."
        by_tokens_alone = (self.by_tokens < ALPHA) & ~(self.scores["adjusted p"] < ALPHA)
        if unsure := int(by_tokens_alone.sum()):
            tests = counted(unsure, "further test" if differing else "test")
            where = f" in {tests}" if len(self.scored) > 1 else ""
            yield f"The tokens do differ{where}, but perhaps only for these particular words."

    def methods(self, display: Display = STANDARD) -> list[str]:
        formants = listed(self.formants, len(self.formants))
        where = f"for each {self.by}" if self.by else "over all tokens"
        said = [
            f"The overlap of {self.pair} was measured {where} by the Pillai score (Hay, Warren "
            f"and Drager 2006), from a MANOVA of {formants} with the vowel as the only predictor, "
            "and by the Euclidean distance between the two vowels' means.",
            f"Since Pillai scores are biased upwards in small samples (Stanley and Sneller 2023), "
            f"each is given with its expected value for identical vowels, {len(self.formants)} / "
            "(n - 1).",
        ]
        if self.word:
            said.append(
                "So that differences among words would not pass for a distinction, the vowels were "
                "tested by a MANOVA of the words' means, in which a word of n tokens had the "
                f"weight 1 / ({BETWEEN_WORDS} + 1/n)."
            )
        if (tests := self.scores["adjusted p"].count()) > 1:
            how = "" if self.word else ", which take tokens as independent,"
            said.append(
                f"The p-values of the {counted(tests, 'F-test')}{how} were adjusted by Holm's "
                "(1979) method."
            )
        return said

    def figures(self, display: Display = STANDARD) -> Figures:
        return {"scores against tokens": self._against_tokens}

    def _against_tokens(self) -> Plot:
        """It shows the bias, and takes any number of speakers."""
        tokens = self.scored["n"].to_numpy(float)
        k = len(self.formants)
        grid = np.linspace(max(tokens.min() - 1, k + 2), tokens.max() + 1, 50)
        series = [
            Series("points", tokens, self.scored["pillai"].to_numpy(), self.by or "all"),
            Series("line", grid, critical(grid, k, ALPHA), f"p = {ALPHA}", 1),
            Series("line", grid, chance(grid, k), "chance", 2),
        ]
        return Plot(
            f"Pillai scores of {self.pair}",
            Axis("tokens"),
            Axis("Pillai score", limits=(0, 1)),
            series,
            notes=[
                "Identical vowels average the lower line, and pass the upper once in 20. If their "
                "words differ, they score higher."
            ],
        )
