"""How a model uses the columns of a token table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from varbrul_tree.data.columns import (
    as_codes,
    clean,
    column,
    crossed,
    label,
    looks_continuous,
    stray_words,
)
from varbrul_tree.errors import UserError, require
from varbrul_tree.stored import Stored
from varbrul_tree.words import listed

Term = tuple[str, ...]
"""A predictor alone, or several that interact."""


def term_name(term: Term) -> str:
    return ":".join(term)


@dataclass(frozen=True)
class Variables(Stored):
    response: str
    application: Sequence[str] = ()
    """The levels that count, as they are printed. With any, the response is binary."""
    predictors: Sequence[str] = ()
    continuous: Sequence[str] | None = None
    """By default, the columns that look it. May include the response."""
    random: Sequence[str] = ()
    """Grouping factors. A predictor named here stops being a predictor."""
    slopes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a grouping factor, the predictors whose effect varies with it."""
    interactions: Sequence[Sequence[str]] = ()
    nested: Mapping[str, str] = field(default_factory=dict)
    """For a grouping factor, the column within which its labels start afresh."""

    def __post_init__(self) -> None:
        random = _names(self.random)
        tidy = {
            "application": _names(clean(label(level)) for level in _several(self.application)),
            "predictors": tuple(name for name in _names(self.predictors) if name not in random),
            "continuous": None if self.continuous is None else _names(self.continuous),
            "random": random,
            "slopes": {group: _names(names) for group, names in dict(self.slopes).items() if names},
            "interactions": tuple({frozenset(t): _names(t) for t in self.interactions}.values()),
            "nested": dict(self.nested),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        require(
            all(isinstance(name, str) for name in self.columns),
            "Columns must have text as their names.",
        )
        require(
            self.response not in (*self.predictors, *self.random),
            f"{self.response} is the response, so it cannot also explain it.",
        )
        for group in (*self.slopes, *self.nested):
            require(group in self.random, f"{group} must be a grouping factor first.")
        for names in (*self.interactions, *self.slopes.values()):
            for name in names:
                require(name in self.predictors, f"{name} must be among the predictors first.")
        for term in self.interactions:
            require(len(term) == 2, "An interaction is between two different predictors.")

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*((name,) for name in self.predictors), *map(tuple, self.interactions))

    @property
    def grouping_columns(self) -> tuple[str, ...]:
        return _names([*self.random, *self.nested.values()])

    @property
    def columns(self) -> tuple[str, ...]:
        return _names([self.response, *self.predictors, *self.grouping_columns])

    def is_continuous(self, name: str) -> bool:
        return name in (self.continuous or ())

    def unit(self, given: str | bool | None) -> str | None:
        """The column that tokens were sampled by. True is the first grouping factor, if any."""
        return next(iter(self.random), None) if given is True else given or None

    def factor(self, data: pd.DataFrame, name: str) -> pd.Categorical:
        """A column's codes. A nested grouping factor's are told apart by what they are within."""
        codes = as_codes(column(data, name))
        if outer := self.nested.get(name):
            return crossed(as_codes(column(data, outer)), codes, ":")
        return codes

    def resolved(self, data: pd.DataFrame) -> "Variables":
        """The same variables, with the continuous ones spelled out for these data."""
        for name in self.columns:
            column(data, name)
        guessed = [] if self.application else [self.response]
        if self.continuous is None:
            guessed += self.predictors
            _refuse_stray_words(data, guessed)
        names = [
            name
            for name in ([] if self.application else [self.response]) + list(self.predictors)
            if self.is_continuous(name) or (name in guessed and looks_continuous(data[name]))
        ]
        return replace(self, continuous=names)

    def without(self, names: Iterable[str]) -> "Variables":
        """These variables less some predictors or grouping factors, and all that rests on them."""
        gone = set(names)

        def kept(names: Iterable[str]) -> list[str]:
            return [name for name in names if name not in gone]

        return replace(
            self,
            predictors=kept(self.predictors),
            continuous=None if self.continuous is None else kept(self.continuous),
            random=kept(self.random),
            slopes={group: kept(self.slopes[group]) for group in kept(self.slopes)},
            interactions=[term for term in self.interactions if gone.isdisjoint(term)],
            nested={k: v for k, v in self.nested.items() if k not in gone},
        )

    def within(self, data: pd.DataFrame) -> "Variables":
        """These variables, less those that a table lacks."""
        nested = {group: outer for group, outer in self.nested.items() if outer in data.columns}
        return replace(self, nested=nested).without(set(self.columns[1:]) - set(data.columns))

    def fixed_only(self) -> "Variables":
        return replace(self, random=(), slopes={}, nested={})

    def renamed(self, names: Mapping[str, str]) -> "Variables":
        def new(old: Iterable[str]) -> list[str]:
            return [names.get(name, name) for name in old]

        return replace(
            self,
            response=names.get(self.response, self.response),
            predictors=new(self.predictors),
            continuous=None if self.continuous is None else new(self.continuous),
            random=new(self.random),
            slopes=dict(zip(new(self.slopes), map(new, self.slopes.values()), strict=True)),
            interactions=[new(term) for term in self.interactions],
            nested=dict(zip(new(self.nested), new(self.nested.values()), strict=True)),
        )

    def arguments(self) -> dict[str, Any]:
        """Those that make these variables again, without the defaults."""
        return {k: value for k, value in asdict(self).items() if value or k == "continuous"}

    def counting(self) -> str:
        """The response with its application value, as headings name it."""
        if not self.application:
            return self.response
        return f"{self.response} = {' + '.join(self.application)}"

    def summary(self) -> str:
        def marked(name: str) -> str:
            return f"{name} (continuous)" if self.is_continuous(name) else name

        def group(name: str) -> str:
            within = f" within {self.nested[name]}" if name in self.nested else ""
            slopes = f" (slopes: {', '.join(self.slopes[name])})" if name in self.slopes else ""
            return name + within + slopes

        parts = [f"response {self.counting() if self.application else marked(self.response)}"]
        if self.predictors:
            terms = [*map(marked, self.predictors), *(":".join(t) for t in self.interactions)]
            parts.append(f"predictors {', '.join(terms)}")
        if self.random:
            parts.append(f"grouping {', '.join(map(group, self.random))}")
        return "; ".join(parts)


def _several(values: object) -> Iterable[object]:
    if values is None:
        return ()
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _refuse_stray_words(data: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if words := stray_words(data[name]):
            raise UserError(
                f"{name} holds numbers and also {listed(words, 4)}; mark those as missing, or "
                "list the continuous columns to have it treated as codes."
            )
