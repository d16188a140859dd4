"""How a model uses the columns of a token table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from varbrul_tree.base import (
    REQUIRED,
    Parameter,
    Stored,
    UserError,
    documented,
    label,
    listed,
    parameter,
    parameters_of,
    require,
)
from varbrul_tree.data.columns import (
    as_codes,
    clean,
    column,
    crossed,
    looks_continuous,
    stray_words,
)

Names = tuple[str, ...]
"""A predictor alone, or several that interact."""


@dataclass(frozen=True)
class Variables(Stored, tag="variables"):
    """How a model uses the columns of a table.

    Example:
        >>> vt.Variables("deletion", ["deleted"], ["following", "style"], random=["speaker"])
    """

    response: str = parameter(
        REQUIRED,
        Parameter(
            "The response, or dependent variable, is what you want to explain: the column that "
            "says which variant each token has, or a measurement such as a duration.",
            "Which column is the response?",
        ),
    )
    application: Sequence[str] = parameter(
        (),
        Parameter(
            "The application value is the variant that is counted: rates, log-odds and weights "
            "all say how likely it is. Several variants can count together. With any, the "
            "response is binary.",
            "Which is the application value?",
        ),
    )
    predictors: Sequence[str] = parameter(
        (),
        Parameter(
            "Predictors, or factor groups, are what may influence the response.",
            "Which columns are predictors?",
        ),
    )
    continuous: Sequence[str] | None = parameter(
        None,
        Parameter(
            "A continuous predictor, such as year of birth, gets one slope. Any other gets an "
            "effect for each of its levels.",
            "Which predictors are continuous?",
            enter="the columns that look it",
        ),
    )
    random: Sequence[str] = parameter(
        (),
        Parameter(
            "A grouping factor, such as speaker or word, has levels that are a sample from many. "
            "Its tokens are not independent, and a model that ignores this makes social factors "
            "look more significant than they are. Any grouping factor makes the model a mixed "
            "model. A predictor named here stops being a predictor.",
            "Which columns are grouping factors (random effects)?",
        ),
    )
    slopes: Mapping[str, Sequence[str]] = parameter(
        {},
        Parameter(
            "For a grouping factor, the predictors whose effect varies with it. A random slope "
            "suits only a predictor that varies within each speaker or word, such as style."
        ),
    )
    interactions: Sequence[Sequence[str]] = parameter(
        (),
        Parameter(
            "Pairs of predictors. In an interaction, the effect of one depends on the other."
        ),
    )
    nested: Mapping[str, str] = parameter(
        {},
        Parameter(
            "For a grouping factor, the column within which its labels start afresh: speaker 1 "
            "in York is not speaker 1 in Leeds. Labels that are all different need no nesting."
        ),
    )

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
    def terms(self) -> tuple[Names, ...]:
        return (*((name,) for name in self.predictors), *map(tuple, self.interactions))

    @property
    def grouping_columns(self) -> tuple[str, ...]:
        return _names([*self.random, *self.nested.values()])

    @property
    def columns(self) -> tuple[str, ...]:
        return _names([self.response, *self.predictors, *self.grouping_columns])

    def is_continuous(self, name: str) -> bool:
        return name in (self.continuous or ())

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

    def with_structure_of(self, other: "Variables") -> "Variables":
        """With the other's interactions, slopes and nesting, wherever their parts are here."""
        gone = set(other.predictors) - set(self.predictors) | set(other.random) - set(self.random)
        kept = other.without(gone)
        nested = {group: outer for group, outer in kept.nested.items() if outer != self.response}
        return replace(self, slopes=kept.slopes, interactions=kept.interactions, nested=nested)

    def structure(self) -> list[str]:
        """Its interactions, slopes and nesting, in words."""
        return [
            *(f"the interaction {':'.join(term)}" for term in self.interactions),
            *(f"the slope of {name} by {g}" for g, names in self.slopes.items() for name in names),
            *(f"the nesting of {group} within {outer}" for group, outer in self.nested.items()),
        ]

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
        """Those that make these variables again."""
        return asdict(self)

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


Variables.__doc__ = documented(Variables.__doc__, parameters_of(Variables))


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
