"""What the engines are told, and what they hand back."""

from collections.abc import Sequence
from dataclasses import dataclass

from varbrul_tree.base import Floats


@dataclass(frozen=True)
class FitOptions:
    """All that a caller can say about how one model is fitted."""

    reml: bool = False
    """It applies to a linear mixed model."""
    covariance: bool = True
    """Whether that of the coefficients is wanted. A test or a prediction needs none."""
    start: Floats | None = None
    """The theta of a similar model."""
    near: "Near | None" = None
    hold: "Hold | None" = None


@dataclass(frozen=True)
class Hold:
    """One random effect's SD is held near a value."""

    block: int
    effect: Floats
    """As a combination of the block's effects."""
    sd: float
    give: float
    """Missing it by so much costs 1 in deviance."""


@dataclass(frozen=True)
class Near:
    """A fit that this one only adds a variance to, for a test. Starting there, and stopping once
    the deviance is known well enough for a p-value, saves most of the work. The covariance of the
    coefficients then takes the variances as known."""

    beta: Floats
    """In the design's own columns; for the engine, in orthonormal ones."""
    covariances: Sequence[Floats]
    """For each block of this fit, relative to the residual variance."""
    separated: bool
    """Whether some tokens were. If none, the fit without random effects need not look again."""


@dataclass(frozen=True)
class Variances:
    """What was estimated for one grouping factor."""

    covariance: Floats
    modes: Floats
    """Levels by effects."""
    singular: bool
    conditional: Floats | None
    """For each level, the covariance of its effects about their modes."""


@dataclass(frozen=True)
class Solution:
    """A fit in terms of the orthonormal columns that the engine was given."""

    beta: Floats
    deviance: float
    """-2 log likelihood, or the REML criterion."""
    covariance: Floats | None = None
    sigma: float | None = None
    variances: tuple[Variances, ...] = ()
    theta: Floats | None = None
    converged: bool = True

    sensitivity: Floats | None = None
    """For Satterthwaite's df: how the covariance changes along independent directions of the
    variance parameters, each one standard error long."""
