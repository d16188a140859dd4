"""How a model uses the columns of a token table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import pandas as pd

from varbrul_tree.base import (
    REQUIRED,
    Stored,
    UserError,
    documented,
    label,
    listed,
    parameter,
    parameters_of,
    require,
)
from varbrul_tree.data import roles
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

    response: str = parameter(REQUIRED, roles.RESPONSE)
    application: Sequence[str] = parameter((), roles.APPLICATION)
    predictors: Sequence[str] = parameter((), roles.PREDICTORS)
    continuous: Sequence[str] | None = parameter(None, roles.CONTINUOUS)
    random: Sequence[str] = parameter((), roles.RANDOM)
    slopes: Mapping[str, Sequence[str | Sequence[str]]] = parameter({}, roles.SLOPES)
    interactions: Sequence[Sequence[str]] = parameter((), roles.INTERACTIONS)
    nested: Mapping[str, str] = parameter({}, roles.NESTED)

    curves: Sequence[str] | Mapping[str, int] = parameter((), roles.CURVES)
    uncorrelated: Sequence[str] = parameter((), roles.UNCORRELATED)

    def __post_init__(self) -> None:
        random = _names(self.random)
        tidy = {
            "application": _names(clean(label(level)) for level in _several(self.application)),
            "predictors": tuple(name for name in _names(self.predictors) if name not in random),
            "continuous": None if self.continuous is None else _names(self.continuous),
            "random": random,
            "slopes": {
                group: tuple(dict.fromkeys(map(self._slope, _several(names))))
                for group, names in dict(self.slopes).items()
                if names
            },
            "interactions": _with_margins(self.interactions),
            "nested": dict(self.nested),
            "curves": self.curve_dfs,
            "uncorrelated": _names(self.uncorrelated),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check()

    def _slope(self, written: Any) -> str | Names:
        """A predictor's name, or those of an interaction."""
        if not isinstance(written, str):
            return _names(written) if written[1:] else str(written[0])
        is_name = written in _names(self.predictors) or ":" not in written
        return written if is_name else _names(written.split(":"))

    def _check(self) -> None:
        require(
            all(isinstance(name, str) for name in self.columns),
            "Columns must have text as their names.",
        )
        require(
            self.response not in (*self.predictors, *self.random),
            f"{self.response} is the response, so it cannot also explain it.",
        )
        for group in (*self.slopes, *self.nested, *self.uncorrelated):
            require(group in self.random, f"{group} must be a grouping factor first.")
        slopes = [term for group in self.slopes for term in self.slope_terms(group)]
        for names in (*self.interactions, *slopes, self.curves):
            for name in names:
                require(name in self.predictors, f"{name} must be among the predictors first.")
        for term in self.interactions:
            require(
                len(term) in (2, 3), "An interaction is between two or three different predictors."
            )
        for name, df in self.curve_dfs.items():
            require(df in range(2, 11), f"The curve of {name} must have from 2 to 10 df.")

    @property
    def curve_dfs(self) -> dict[str, int]:
        if isinstance(self.curves, Mapping):
            return dict(self.curves)
        return dict.fromkeys(_names(self.curves), roles.CURVE_DF)

    def slope_terms(self, group: str) -> list[Names]:
        return [*map(_names, self.slopes.get(group, ()))]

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
        return name in (self.continuous or ()) or name in self.curves

    def factor(self, data: pd.DataFrame, name: str) -> pd.Categorical:
        """A column's codes. A nested grouping factor's are told apart by what they are within."""
        codes = as_codes(column(data, name))
        if outer := self.nested.get(name):
            return crossed(as_codes(column(data, outer)), codes, ":")
        return codes

    def resolved(self, data: pd.DataFrame) -> "Variables":
        """The same variables, with the continuous ones spelled out for these data."""
        series = {name: column(data, name) for name in self.columns}
        response = [] if self.application else [self.response]
        guessed = response
        if self.continuous is None:
            guessed = [*response, *self.predictors]
            _refuse_stray_words(series[name] for name in guessed)
        names = [
            name
            for name in (*response, *self.predictors)
            if self.is_continuous(name) or (name in guessed and looks_continuous(series[name]))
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
            slopes={g: [*filter(gone.isdisjoint, self.slope_terms(g))] for g in kept(self.slopes)},
            interactions=[term for term in self.interactions if gone.isdisjoint(term)],
            nested={k: v for k, v in self.nested.items() if k not in gone},
            curves={name: self.curve_dfs[name] for name in kept(self.curves)},
            uncorrelated=kept(self.uncorrelated),
        )

    def with_structure_of(self, other: "Variables") -> "Variables":
        """With the other's interactions, curves, slopes and nesting, wherever their parts are
        here."""
        gone = set(other.predictors) - set(self.predictors) | set(other.random) - set(self.random)
        kept = other.without(gone)
        nested = {group: outer for group, outer in kept.nested.items() if outer != self.response}
        return replace(
            self,
            slopes=kept.slopes,
            interactions=kept.interactions,
            nested=nested,
            curves={name: df for name, df in kept.curve_dfs.items() if self.is_continuous(name)},
            uncorrelated=kept.uncorrelated,
        )

    def structure(self) -> list[str]:
        """Its interactions, slopes and nesting, in words."""
        return [
            *(f"the interaction {':'.join(term)}" for term in self.interactions),
            *(f"the curve of {name}" for name in self.curves),
            *(
                f"the slope of {':'.join(t)} by {g}"
                for g in self.slopes
                for t in self.slope_terms(g)
            ),
            *(f"the nesting of {group} within {outer}" for group, outer in self.nested.items()),
        ]

    def within(self, data: pd.DataFrame) -> "Variables":
        """These variables, less those that a table lacks."""
        nested = {group: outer for group, outer in self.nested.items() if outer in data.columns}
        return replace(self, nested=nested).without(set(self.columns[1:]) - set(data.columns))

    def response_only(self) -> "Variables":
        return Variables(self.response, self.application, continuous=self.continuous)

    def fixed_only(self) -> "Variables":
        return replace(self, random=(), slopes={}, nested={}, uncorrelated=())

    def renamed(self, names: Mapping[str, str]) -> "Variables":
        def new(old: Iterable[str]) -> list[str]:
            return [names.get(name, name) for name in old]

        return replace(
            self,
            response=names.get(self.response, self.response),
            predictors=new(self.predictors),
            continuous=None if self.continuous is None else new(self.continuous),
            random=new(self.random),
            slopes={names.get(g, g): [*map(new, self.slope_terms(g))] for g in self.slopes},
            curves={names.get(name, name): df for name, df in self.curve_dfs.items()},
            uncorrelated=new(self.uncorrelated),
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
            if name in self.curves:
                return f"{name} (curve)"
            return f"{name} (continuous)" if self.is_continuous(name) else name

        def group(name: str) -> str:
            within = f" within {self.nested[name]}" if name in self.nested else ""
            slopes = ", ".join(map(":".join, self.slope_terms(name)))
            about = [
                f"slopes: {slopes}" if slopes else "",
                "uncorrelated" if name in self.uncorrelated else "",
            ]
            return name + within + (f" ({'; '.join(filter(None, about))})" if any(about) else "")

        parts = [f"response {self.counting() if self.application else marked(self.response)}"]
        if self.predictors:
            terms = [*map(marked, self.predictors), *(":".join(t) for t in self.interactions)]
            parts.append(f"predictors {', '.join(terms)}")
        if self.random:
            parts.append(f"grouping {', '.join(map(group, self.random))}")
        return "; ".join(parts)


Variables.__doc__ = documented(Variables.__doc__, parameters_of(Variables))


def _with_margins(interactions: Iterable[Iterable[str]]) -> tuple[Names, ...]:
    """Each once, and after the pairs within it."""
    every: dict[frozenset[str], Names] = {}
    for term in map(_names, interactions):
        for part in (*combinations(term, 2), term):
            every.setdefault(frozenset(part), part)
    return tuple(every.values())


def _several(values: object) -> Iterable[object]:
    if values is None:
        return ()
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _refuse_stray_words(columns: Iterable[pd.Series]) -> None:
    for values in columns:
        if words := stray_words(values):
            raise UserError(
                f"{values.name} holds numbers and also {listed(words, 4)}; mark those as missing, "
                "or list the continuous columns to have it treated as codes."
            )
