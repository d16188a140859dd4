"""The tokens that a model uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from varbrul_tree.base import Bools, Floats, Ints, UserError, label, require
from varbrul_tree.data import columns
from varbrul_tree.data.columns import DOES_NOT_APPLY, as_codes, as_numbers, codes_of, levels_in
from varbrul_tree.data.design_effect import response_columns
from varbrul_tree.data.missing_codes import missing_codes
from varbrul_tree.data.outcome import Binary, Continuous, Outcome, categorical_outcome
from varbrul_tree.data.sample import Sample, Tally
from varbrul_tree.data.scores import Agreement
from varbrul_tree.data.speakers import groups_in
from varbrul_tree.data.variables import Variables

FEWEST_TOKENS = 5


@dataclass(frozen=True, eq=False)
class Tokens:
    """The rows to fit. Factors are categoricals and continuous columns are floats; the
    response holds its classes."""

    frame: pd.DataFrame
    sample: Sample
    whole: "Tokens | None" = None
    """For a round of a search, the tokens that it was drawn from."""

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
        """A measurement; 1 for the application value and 0 for the rest; or a class's position."""
        return self.sample.outcome.encode(self.frame[self.variables.response])

    def response_columns(self, by_position: bool = False) -> Floats:
        """Columns by tokens: the measurement, the class's position, or the classes' indicators."""
        if by_position or not self.sample.classes:
            return self.values[None]
        return response_columns(self.codes, len(self.sample.classes))

    def agreement(self, decided: Ints | Floats) -> Agreement:
        return self.sample.outcome.score(self.frame[self.variables.response], decided)

    def factor(self, name: str) -> pd.Categorical:
        return self.variables.factor(self.frame, name)

    def occurring(self, name: str) -> pd.Categorical:
        """A factor without the levels that these tokens lack."""
        factor = self.factor(name)
        lacks_some = len(levels_in(factor)) < len(factor.categories)
        return factor.remove_unused_categories() if lacks_some else factor

    @cached_property
    def groups(self) -> dict[str, Ints]:
        """Each grouping factor's codes, the speaker's first."""
        return groups_in(self.frame, self.sample.groups)

    def subset(self, rows: Bools | Ints) -> "Tokens":
        return _tokens(self.frame.iloc[rows], _unremarked(self.sample))

    def using(self, variables: Variables) -> "Tokens":
        """The same tokens, for a model with fewer or other predictors."""
        return replace(self, sample=replace(self.sample, variables=variables))

    def one_against_rest(self, variant: int) -> "Tokens":
        name = self.sample.classes[variant]
        variables = replace(self.variables, application=[name])
        response = columns.coded((self.codes != variant).astype(np.intp), [name, f"not {name}"])
        sample = Sample(
            variables,
            Binary((name, f"not {name}"), 0),
            self.sample.tally,
            groups=self.sample.groups,
        )
        found = _tokens(self.frame.assign(**{variables.response: response}), sample)
        return replace(found, whole=self.whole and self.whole.one_against_rest(variant))

    def constant_within(self, name: str, group: str) -> bool:
        """Whether a column has one value per group, as sex has per speaker."""
        return columns.constant_within(self.frame[name], pd.Series(self.factor(group)))

    def varies(self, name: str) -> bool:
        if self.variables.is_continuous(name):
            values = self.frame[name].to_numpy()
            known = values[~np.isnan(values)]
        else:
            codes = self.factor(name).codes
            known = codes[codes >= 0]
        return bool((known != known[:1]).any())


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
    keep = np.ones(len(frame), bool)
    left_out = []
    for name in dict.fromkeys(needed):
        if lost := int((keep & (missing := np.asarray(frame[name].array.isna()))).sum()):
            left_out.append((name, lost))
            keep &= ~missing
    if left_out:
        frame = frame[keep]

    outcome: Outcome = Continuous()
    if not variables.is_continuous(variables.response):
        # A level that this part of the tokens lacks is no slip, if the column knows of it.
        unknown = set(variables.application) - set(as_codes(frame[variables.response]).categories)
        columns.require_levels(data, variables.response, unknown)
        outcome, response = categorical_outcome(as_codes(frame[variables.response]), variables)
        frame = frame.assign(**{variables.response: response})
    tokens = _tokens(frame, Sample(variables, outcome, Tally(0)), tuple(left_out))
    _require_variation(tokens)
    return _inspected(tokens, for_trees)


def tokens_like(sample: Sample, data: pd.DataFrame) -> Tokens:
    """Another table's tokens, with their response in a sample's classes."""
    variables = sample.variables
    frame = model_frame(data, variables.within(data))
    frame[variables.response] = sample.outcome.recode(frame[variables.response], variables)
    known = frame[variables.response].notna()
    require(known.any(), f"No token of that table has a known value of {variables.response}.")
    lost = () if known.all() else ((f"known {variables.response}", int((~known).sum())),)
    return _tokens(frame[known], _unremarked(sample), lost)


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
    return pd.DataFrame(typed, index=data.index, copy=False)


def _without_level(values: pd.Categorical, gone: str) -> pd.Categorical:
    names = [None if level == gone else level for level in values.categories]
    return columns.coded(codes_of(values), names, bool(values.ordered))


def _unremarked(sample: Sample) -> Sample:
    return replace(sample, constant=(), numbers_as_codes={}, missing_codes={})


def _tokens(
    frame: pd.DataFrame, sample: Sample, left_out: tuple[tuple[str, int], ...] = ()
) -> Tokens:
    shares: tuple[float, ...] = ()
    if sample.classes and len(frame):
        codes = as_codes(frame[sample.variables.response]).codes
        shares = tuple((np.bincount(codes, minlength=len(sample.classes)) / len(frame)).tolist())
    return Tokens(frame, replace(sample, tally=Tally(len(frame), left_out), shares=shares))


def _require_variation(tokens: Tokens) -> None:
    lost = f" ({tokens.sample.tally})" if tokens.sample.tally.left_out else ""
    if len(tokens) < FEWEST_TOKENS:
        raise UserError(
            f"There are too few tokens: a model needs at least {FEWEST_TOKENS}, "
            f"and has {len(tokens)}{lost}."
        )
    response = tokens.variables.response
    if not tokens.varies(response):
        only = label(tokens.frame[response].iloc[0])
        raise UserError(f"Every token has {response} = {only}, so nothing varies{lost}.")


def _inspected(tokens: Tokens, for_trees: bool) -> Tokens:
    """With their oddities, levels and checksums; and for a regression, without constants."""
    variables = tokens.variables
    candidates = [*variables.predictors, *(() if for_trees else variables.random)]
    levels = {
        n: levels_in(tokens.factor(n))
        for n in variables.predictors
        if not variables.is_continuous(n)
    }
    constant = [n for n in candidates if not (levels[n][1:] if n in levels else tokens.varies(n))]
    series = dict(tokens.frame.items())
    as_codes_anyway = {}
    for name in [variables.response, *variables.predictors]:
        words = columns.stray_words(series[name])
        if words or columns.is_numbers_as_codes(series[name]):
            as_codes_anyway[name] = tuple(words)
    # party counts a constant predictor when it adjusts p-values, so a tree keeps it.
    kept = variables if for_trees else variables.without(constant)
    sample = replace(
        tokens.sample,
        variables=kept,
        groups={name: kept.nested.get(name) for name in kept.random},
        constant=tuple(constant),
        numbers_as_codes=as_codes_anyway,
        missing_codes={
            n: tuple(codes) for n in kept.columns if (codes := missing_codes(series[n]))
        },
        levels={n: tuple(each) for n, each in levels.items() if n in kept.predictors},
        checksums={n: columns.checksum(series[n]) for n in kept.columns},
    )
    return Tokens(tokens.frame, sample)
