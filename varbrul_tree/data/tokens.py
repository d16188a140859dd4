"""The tokens that a model uses, with the account of those that it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.arrays import Bools, Floats, Ints
from varbrul_tree.data import columns
from varbrul_tree.data.columns import DOES_NOT_APPLY, as_codes, as_numbers, codes_of, levels_in
from varbrul_tree.data.variables import Variables
from varbrul_tree.errors import UserError, require
from varbrul_tree.stored import Stored
from varbrul_tree.words import counted, listed

FEWEST_TOKENS = 5
MOST_VARIANTS = 50


@dataclass(frozen=True)
class Sample(Stored):
    """What a model remembers of its tokens."""

    variables: Variables
    classes: tuple[str, ...]
    """The response's classes in level order; none if it is continuous."""
    application: int | None
    """Which of the two classes counts, if the response is binary."""
    shares: tuple[float, ...]
    used: int
    left_out: tuple[tuple[str, int], ...] = ()
    """For each column, the tokens that were lost for want of a value in it."""
    remarks: tuple[str, ...] = ()
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """Of each categorical predictor."""
    checksums: dict[str, int] = field(default_factory=dict, compare=False)
    """Of each column, by which to know the tokens again."""

    def unseen_in(self, data: pd.DataFrame) -> Bools:
        """Which of another table's tokens have a level that none of these had."""
        unseen = np.zeros(len(data), bool)
        for name in self.levels.keys() & set(data.columns):
            unseen |= columns.recoded(data[name], self.levels[name], -2) == -2
        return unseen

    def tally(self) -> str:
        lost = sum(count for _, count in self.left_out)
        if not lost:
            return f"{counted(self.used, 'token')} used; none left out"
        reasons = self.reasons()
        return f"{self.used:,} of {counted(self.used + lost, 'token')} used; left out: {reasons}"

    def reasons(self) -> str:
        return listed((f"{count:,} with no {name}" for name, count in self.left_out), 99)

    def account(self) -> list[str]:
        return [f"{self.tally()}.", *self.remarks]

    @property
    def score_name(self) -> str:
        return "balanced accuracy" if self.classes else "R2"


@dataclass(frozen=True, eq=False)
class Tokens:
    """The rows to fit. Factors are categoricals and continuous columns are floats; the
    response holds its classes."""

    frame: pd.DataFrame
    sample: Sample

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def variables(self) -> Variables:
        return self.sample.variables

    @cached_property
    def codes(self) -> Ints:
        """Each token's class."""
        return codes_of(self.factor(self.variables.response))

    @cached_property
    def values(self) -> Floats:
        """A continuous response, or 1 for the application value and 0 for the rest."""
        if self.sample.application is not None:
            return np.asarray((self.codes == self.sample.application).astype(float))
        return as_numbers(self.frame[self.variables.response])

    def factor(self, name: str) -> pd.Categorical:
        return self.variables.factor(self.frame, name)

    def occurring(self, name: str) -> pd.Categorical:
        """A factor without the levels that these tokens lack."""
        return self.factor(name).remove_unused_categories()

    def subset(self, rows: Bools | Ints) -> "Tokens":
        return _tokens(self.frame.iloc[rows], replace(self.sample, left_out=(), remarks=()))

    def using(self, variables: Variables) -> "Tokens":
        """The same tokens, for a model with fewer or other predictors."""
        return Tokens(self.frame, replace(self.sample, variables=variables))

    def one_against_rest(self, variant: int) -> "Tokens":
        name = self.sample.classes[variant]
        variables = replace(self.variables, application=[name])
        response = columns.coded((self.codes != variant).astype(np.intp), [name, f"not {name}"])
        sample = Sample(variables, (name, f"not {name}"), 0, (), 0)
        return _tokens(self.frame.assign(**{variables.response: response}), sample)

    def constant_within(self, name: str, group: str) -> bool:
        """Whether a column has one value per group, as sex has per speaker."""
        return columns.constant_within(self.frame[name], pd.Series(self.factor(group)))

    def varies(self, name: str) -> bool:
        if self.variables.is_continuous(name):
            return self.frame[name].nunique() > 1
        return len(levels_in(self.factor(name))) > 1


def select_tokens(
    data: pd.DataFrame, variables: Variables, *, for_trees: bool = False, also: Sequence[str] = ()
) -> Tokens:
    """The tokens that have a value in every column that is needed.

    A tree needs only the response and the columns in `also`.
    """
    require(len(data), "There are no tokens.")
    variables = variables.resolved(data)
    frame = model_frame(data, variables, also)
    needed = [variables.response, *also] if for_trees else list(frame.columns)
    keep, left_out = np.ones(len(frame), bool), []
    for name in dict.fromkeys(needed):
        if lost := int((keep & (missing := frame[name].isna().to_numpy())).sum()):
            left_out.append((name, lost))
            keep &= ~missing
    if left_out:
        frame = frame[keep]

    application = None
    classes: tuple[str, ...] = ()
    if not variables.is_continuous(variables.response):
        # A level that this part of the tokens lacks is no slip, if the column knows of it.
        unknown = set(variables.application) - set(as_codes(frame[variables.response]).categories)
        columns.require_levels(data, variables.response, unknown)
        response, application = _classes(as_codes(frame[variables.response]), variables)
        frame, classes = frame.assign(**{variables.response: response}), tuple(response.categories)
    tokens = _tokens(frame, Sample(variables, classes, application, (), 0, tuple(left_out)))
    _require_variation(tokens)
    return _inspected(tokens, for_trees)


def tokens_like(sample: Sample, data: pd.DataFrame) -> Tokens:
    """Another table's tokens, with their response in a sample's classes."""
    variables = sample.variables
    frame = model_frame(data, variables.within(data))
    if sample.classes:
        response = as_codes(frame[variables.response])
        names = response.categories.tolist()
        if sample.application is not None:
            counts = sample.classes[sample.application]
            rest = sample.classes[1 - sample.application]
            names = [counts if name in variables.application else rest for name in names]
        codes = columns.positions(names, sample.classes)[response.codes]
        frame[variables.response] = columns.coded(codes, sample.classes)
    known = frame[variables.response].notna()
    require(known.any(), f"No token of that table has a known value of {variables.response}.")
    lost = () if known.all() else ((f"known {variables.response}", int((~known).sum())),)
    return _tokens(frame[known], replace(sample, left_out=lost, remarks=()))


def with_all_variants(data: pd.DataFrame, variables: Variables) -> pd.DataFrame:
    """The table with a response that still knows its variants in any part of it."""
    name = variables.response
    return data.assign(**{name: as_codes(data[name])}) if variables.application else data


def model_frame(data: pd.DataFrame, variables: Variables, also: Sequence[str] = ()) -> pd.DataFrame:
    """The model's columns, each as the kind that the model takes it for."""
    typed: dict[str, Floats | pd.Categorical] = {}
    for name in dict.fromkeys([*variables.columns, *also]):
        values = columns.column(data, name)
        if variables.is_continuous(name):
            typed[name] = numbers = as_numbers(values)
            require(
                not (np.abs(numbers) > 1e100).any(),
                f"{name} holds numbers too large to compute with; take their logarithm.",
            )
        else:
            typed[name] = codes = as_codes(values)
            if name == variables.response and DOES_NOT_APPLY in codes.categories:
                typed[name] = _without_level(codes, DOES_NOT_APPLY)
    return pd.DataFrame(typed, index=data.index)


def _without_level(values: pd.Categorical, gone: str) -> pd.Categorical:
    names = [None if level == gone else level for level in values.categories]
    return columns.coded(codes_of(values), names, bool(values.ordered))


def _classes(response: pd.Categorical, variables: Variables) -> tuple[pd.Categorical, int | None]:
    """The response with its levels merged into classes, and the class that counts."""
    occurring = levels_in(response)
    if not variables.application:
        require(
            len(occurring) <= MOST_VARIANTS,
            f"{variables.response} has {len(occurring):,} variants, and the most is "
            f"{MOST_VARIANTS}; choose an application value or merge some.",
        )
        # An ordered response is scored by position, for which unused levels count.
        return (response if response.ordered else response.remove_unused_categories()), None
    counts = " + ".join(variables.application)
    others = [level for level in occurring if level not in variables.application]
    rest = " + ".join(others) if 0 < len(others) <= 2 else f"not {counts}"
    names = [
        counts if level in variables.application else rest if level in others else None
        for level in response.categories
    ]
    merged = columns.coded(codes_of(response), [*names, counts, rest])
    return merged, list(merged.categories).index(counts)


def _tokens(frame: pd.DataFrame, sample: Sample) -> Tokens:
    shares: tuple[float, ...] = ()
    if sample.classes and len(frame):
        codes = as_codes(frame[sample.variables.response]).codes
        shares = tuple((np.bincount(codes, minlength=len(sample.classes)) / len(frame)).tolist())
    return Tokens(frame, replace(sample, used=len(frame), shares=shares))


def _require_variation(tokens: Tokens) -> None:
    lost = f" ({tokens.sample.tally()})" if tokens.sample.left_out else ""
    if len(tokens) < FEWEST_TOKENS:
        raise UserError(
            f"There are too few tokens: a model needs at least {FEWEST_TOKENS}, "
            f"and has {len(tokens)}{lost}."
        )
    response = tokens.variables.response
    if not tokens.varies(response):
        only = columns.label(tokens.frame[response].iloc[0])
        raise UserError(f"Every token has {response} = {only}, so nothing varies{lost}.")


def _inspected(tokens: Tokens, for_trees: bool) -> Tokens:
    """With their remarks, levels and checksums; and for a regression, without constants."""
    variables = tokens.variables
    candidates = [*variables.predictors, *(() if for_trees else variables.random)]
    constant = [n for n in candidates if not tokens.varies(n)]
    # party counts a constant predictor when it adjusts p-values, so a tree keeps it.
    fate = "no split can use it" if for_trees else "it is dropped"
    remarks = [f"{name} is constant in these tokens, so {fate}." for name in constant]
    for name in [variables.response, *variables.predictors]:
        if words := columns.stray_words(tokens.frame[name]):
            remarks.append(f"{name} is treated as codes: beside numbers it has {listed(words, 4)}.")
        elif columns.is_numbers_as_codes(tokens.frame[name]):
            remarks.append(f"{name} holds many numbers, but is treated as codes.")
    kept = variables if for_trees else variables.without(constant)
    levels = {
        n: tuple(levels_in(tokens.factor(n))) for n in kept.predictors if not kept.is_continuous(n)
    }
    sample = replace(
        tokens.sample,
        variables=kept,
        remarks=tuple(remarks),
        levels=levels,
        checksums={n: columns.checksum(tokens.frame[n]) for n in kept.columns},
    )
    return Tokens(tokens.frame, sample)
