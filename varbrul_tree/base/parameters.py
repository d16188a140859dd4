"""A parameter's range, help and question, declared once for Python, the menus and lab books."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields, replace
from inspect import Parameter as Argument
from numbers import Integral, Real
from typing import Any

import numpy as np

from varbrul_tree.base.errors import UserError
from varbrul_tree.base.words import listed

REQUIRED: Any = Argument.empty
MANY = 1_000_000


@dataclass(frozen=True)
class Parameter:
    """Its kind says what it takes. This plain one is checked by the analysis alone."""

    help: str
    """Sentences for both `help()` and the menus' `?`."""
    question: str = ""
    """A name in braces stands for an earlier answer."""
    _: KW_ONLY
    enter: str = ""
    """The default in words, where its value does not speak for itself."""
    r: str = ""
    """Its name in R."""
    most: int = 1
    """Above 1, it is a list of up to this many values."""
    default: Any = REQUIRED
    """Unless all its users share one, it is filled in from their signatures or fields."""

    def explanation(self) -> str:
        return f"{self.help} In R this is {self.r}." if self.r else self.help

    def limits(self) -> str:
        """What it may be, in words."""
        return ""

    def fault(self, value: Any) -> str | None:
        """What is wrong with one value, as the end of a sentence about it."""
        return None

    def checked(self, name: str, value: Any) -> Any:
        """The value, which is a tuple if several are taken."""
        if value is None and self.default is None:
            return None
        values = [value]
        if self.most > 1 and isinstance(value, Iterable) and not isinstance(value, str):
            values = [tuple(each) if isinstance(each, list) else each for each in value]
        for each in values:
            if fault := self.fault(each):
                raise UserError(f"For {name}, {each!r:.40} {fault}.")
        return tuple(values) if self.most > 1 else value


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    above: float = -math.inf
    """A limit that it may not reach; so too the next."""
    below: float = math.inf
    automatic: bool = False
    """Whether it may be None although its default is not."""

    def limits(self) -> str:
        ends = {
            "above": self.above,
            "at least": self.low,
            "at most": self.high,
            "below": self.below,
        }
        return " and ".join(f"{word} {end:,}" for word, end in ends.items() if math.isfinite(end))

    def fault(self, value: Any) -> str | None:
        if value is None and self.automatic:
            return None
        if not isinstance(value, Real) or not math.isfinite(value):
            return "is not a number"
        number = float(value)
        if self.whole and number % 1:
            return "is not a whole number"
        if number < self.low or number <= self.above:
            return f"is too small: it must be {self.limits()}"
        if number > self.high or number >= self.below:
            return f"is too large: it must be {self.limits()}"
        return None

    def checked(self, name: str, value: Any) -> Any:
        value = super().checked(name, value)
        if not self.whole or value is None:
            return value
        return tuple(map(int, value)) if self.most > 1 else int(value)


@dataclass(frozen=True, kw_only=True)
class Count(Number):
    low: float = 1
    whole: bool = True


@dataclass(frozen=True, kw_only=True)
class Share(Number):
    above: float = 0
    high: float = 1


@dataclass(frozen=True)
class Switch(Parameter):
    def fault(self, value: Any) -> str | None:
        is_truth = isinstance(value, Integral | np.bool_) and value in (0, 1)
        return None if is_truth else "is neither true nor false"


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    options: Mapping[Any, str] | Sequence[str]
    """Its values, with what the menus call each if that differs."""

    @property
    def labels(self) -> Mapping[Any, str]:
        return self.options if isinstance(self.options, Mapping) else {o: o for o in self.options}

    def limits(self) -> str:
        return f"one of {listed(map(repr, self.options), 30)}"

    def fault(self, value: Any) -> str | None:
        return None if value in list(self.options) else f"is not {self.limits()}"


@dataclass(frozen=True)
class Text(Parameter):
    def fault(self, value: Any) -> str | None:
        return None if isinstance(value, str) else "is not text"


@dataclass(frozen=True)
class NewColumn(Text):
    """The name of a column that is to be made."""


@dataclass(frozen=True, kw_only=True)
class Column(Parameter):
    """The name of one of the table's columns."""

    numeric: bool = False
    other_than: Sequence[str] = ()
    """Parameters whose columns the menus do not offer again; or "response"."""


@dataclass(frozen=True, kw_only=True)
class Levels(Parameter):
    """Levels of the column that another parameter names."""

    of: str = "column"
    missing: bool = False
    """Whether None may stand for the cells that have no value."""
    most: int = MANY


@dataclass(frozen=True)
class Supplied(Parameter):
    """Not asked for: a table, a model or the like, which a session holds."""


def parameter(default: Any, declared: Parameter) -> Any:
    """A dataclass field that is a parameter."""
    declared = replace(declared, default=default)
    metadata = {Parameter: declared}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=MISSING if default is REQUIRED else default, metadata=metadata)


def shared(declared: Parameter) -> Any:
    """The same for one that brings its own default."""
    return parameter(declared.default, declared)


def parameters_of(kind: Any) -> dict[str, Parameter]:
    """Those among the fields of a dataclass."""
    return {f.name: f.metadata[Parameter] for f in fields(kind) if Parameter in f.metadata}


def check_fields(value: Any) -> None:
    """For the `__post_init__` of a frozen dataclass."""
    for name, declared in parameters_of(value).items():
        object.__setattr__(value, name, declared.checked(name, getattr(value, name)))


SEED = Count(
    "The same seed gives the same random draws, and so the same results.",
    "Which seed?",
    low=0,
    default=1,
)
