"""What differs between families outside the fit: how each is shown, and what each assumes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from varbrul_tree.base import Progress, creeping
from varbrul_tree.data import Sample
from varbrul_tree.regression.assumption import Assumption
from varbrul_tree.regression.bends import find_bends
from varbrul_tree.regression.cumulative import Cumulative
from varbrul_tree.regression.display import Layout
from varbrul_tree.regression.family import Family
from varbrul_tree.regression.fit import Fit
from varbrul_tree.regression.multinomial import Multinomial
from varbrul_tree.regression.ordinal_display import OrdinalLayout
from varbrul_tree.regression.proportional_odds import proportional_odds
from varbrul_tree.regression.significance import Significance
from varbrul_tree.regression.statistics import Statistics
from varbrul_tree.regression.summary import Digest
from varbrul_tree.regression.terms import Term
from varbrul_tree.regression.tester import PULSES_PER_FIT, Tester
from varbrul_tree.regression.variant_display import VariantDigest, VariantLayout
from varbrul_tree.results import Display


@dataclass(frozen=True)
class _Kind:
    layout: type[Layout] = Layout
    digest: type[Digest] = Digest
    checks: Sequence[Callable[[Tester, Sequence[Term]], Sequence[Assumption]]] = (find_bends,)


_KINDS: dict[type[Family], _Kind] = {
    Multinomial: _Kind(VariantLayout, VariantDigest),
    Cumulative: _Kind(OrdinalLayout, checks=(find_bends, proportional_odds)),
}


def _kind(family: Family) -> _Kind:
    return _KINDS.get(type(family), _Kind())


def layout_of(fit: Fit, statistics: Statistics, sample: Sample, display: Display) -> Layout:
    return _kind(fit.family).layout(fit, statistics, sample, display)


def digest_of(
    layout: Layout,
    tests: Mapping[Term, Significance],
    threshold: float,
    assumptions: Sequence[Assumption],
) -> Digest:
    return _kind(layout.fit.family).digest(layout, tests, threshold, assumptions)


def tested_assumptions(
    tester: Tester, terms: Sequence[Term], progress: Progress
) -> tuple[Assumption, ...]:
    checks = _kind(tester.cells.family).checks
    with creeping(progress, PULSES_PER_FIT * (1 + len(terms))):
        return tuple(each for check in checks for each in check(tester, terms))
