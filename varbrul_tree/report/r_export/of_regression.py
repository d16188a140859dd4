"""A regression for glm, lm, lme4 or ordinal, with its grouped tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from varbrul_tree.base import Bools, Floats, printable, require
from varbrul_tree.data import DOES_NOT_APPLY, Tokens, columns
from varbrul_tree.regression import (
    Cells,
    Cumulative,
    Factor,
    Fit,
    Multinomial,
    RandomBlock,
    RegressionModel,
    Spline,
    Strata,
    Unstructured,
    Variation,
    encode,
)
from varbrul_tree.report.r_export.of_multinomial import multinomial_lines
from varbrul_tree.report.r_export.script import Script, r_string

TIGHT = 'optimizer = "bobyqa", optCtrl = list(rhobeg = 0.05, rhoend = 1e-9, maxfun = 1e5)'


GROUPED_TEST = """
# Each grouped test. A term that varies within speakers has a variance by speaker in both models:
# 'cell' crosses the speaker with its levels, and 'slope' holds its numbers, or 1. The drop in
# deviance on q df is referred to F, with the n speakers, contrasts or words that the term rests on.
refit <- function(formula) {call}
grouped_test <- function(smaller, term, q, n, df) {{
  larger <- update(smaller, paste(". ~ . +", term))
  drop <- max(2 * (logLik(refit(larger))[1] - logLik(refit(smaller))[1]), 0)
  f <- expm1(drop / n) * df / q
  cat("grouped", term, "F", f, "p", pf(f, q, df, lower.tail = FALSE), "\\n")
}}"""


def regression_script(model: RegressionModel, tokens: Tokens) -> Script:
    fit = model.fit
    variables = model.sample.variables
    values = encode(tokens.frame, fit.sources)
    informative = fit.is_informative(values, len(tokens))
    require(informative.any(), "Every token is in a knockout, so there is nothing for R to fit.")
    kept = tokens.subset(informative)
    script = Script()
    names = {}
    scaled = []
    if aside := len(tokens) - len(kept):
        script.lines.append(
            f"# {aside} tokens in knockouts are left out: they add nothing to the deviance."
        )
    if variants := fit.family.variants:
        is_ordered = isinstance(fit.family, Cumulative)
        response = script.factor(
            variables.response, kept.frame[variables.response], variants, is_ordered
        )
    else:
        response = script.numbers(variables.response, kept.values)
    curves = {basis.column: basis for basis in fit.design.bases if isinstance(basis, Spline)}
    curved = {}
    groups = [effect.group for effect in fit.random]
    outer = [variables.nested[group] for group in groups if group in variables.nested]
    factors = {source.column for source in fit.sources if isinstance(source, Factor)}
    for name in dict.fromkeys([*fit.columns, *outer]):
        if variables.is_continuous(name):
            names[name] = script.numbers(name, kept.frame[name].to_numpy())
            if name in curves:
                curved[name] = f"{names[name]}.curve"
                script.lines.append(f"d${curved[name]} <- {_ns(names[name], curves[name])}")
            if fit.random:
                script.lines.append(
                    _scaled(names[name], kept.frame[name].to_numpy(), _has_margins(fit))
                )
                scaled.append(names[name])
            continue
        occurring = columns.levels_of(kept.frame, name)
        levels = [level for level in occurring if level != DOES_NOT_APPLY]
        require(
            name not in groups or levels == occurring,
            f"R has no 'does not apply' for a grouping factor such as {name}.",
        )
        safe = script.factor(
            name, kept.frame[name], levels if levels == occurring else [*levels, DOES_NOT_APPLY]
        )
        if name in factors and len(levels) < 2:
            continue  # knockouts have left it nothing to tell apart
        names[name] = safe
        coding = f"contr.sum({len(levels)})"
        if name in factors:
            coding = coding if levels == occurring else f"rbind({coding}, 0)  # / adds nothing"
            script.lines.append(f"contrasts(d${safe}, {len(levels) - 1}) <- {coding}")

    fixed = {
        term: ":".join((names | curved)[name] for name in term.predictors)
        for term in fit.terms
        if set(term.predictors) <= set(names)
    }
    parts = [_RandomPart.of(effect.block, script, names, kept) for effect in fit.random]
    if isinstance(fit.family, Multinomial):
        effects = [(part.group, " + ".join(part.effects), part.is_free) for part in parts]
        script.lines.append(multinomial_lines(response, [*fixed.values()], effects))
        script.lines.append(f"# ours: {model.deviance:.4f}. The tests are not repeated here.")
        return script
    random = [written for part in parts for written in part.written()]
    formula = f"{response} ~ {' + '.join([*fixed.values(), *random]) or 1}"
    call = _call(fit, formula)
    shown = "model" if fit.reml_criterion is None else "update(model, REML = TRUE)"
    script.lines += [
        f"\nmodel <- {call}",
        f"print(summary({shown}))",
        'cat("deviance", format(-2 * logLik(model)[1], nsmall = 4), "\\n")  # ours: '
        f"{model.deviance:.4f}",
    ]
    for name in scaled:
        if name in fixed.values():
            script.lines.append(
                f'cat("{name} per unit", coef(summary({shown}))["{name}", 1] / {name}.unit, "\\n")'
            )
    if fit.grouped:
        script.lines.append("# The summary's errors and p-values are classic ones, unlike ours.")
    if any(test.classic for _, test in model.tests):
        script.lines.append(GROUPED_TEST.format(call=_call(fit, "formula")))
        strata = Strata(Cells.unmerged(tokens))
        for term, test in model.tests:
            others = [fixed[t] for t in model.tested_beside(term) if t in fixed]
            if not all(knockout.term in model.tested_beside(term) for knockout in fit.knockouts):
                script.lines.append(f"# The test of {printable(term.name)} needs the knockouts.")
            elif test.exists and test.stratum and term in fixed:
                varying = _varying(script, strata.variation(term), informative)
                smaller = f"{response} ~ {' + '.join([*others, *random, *varying])}"
                ours = f"F {test.statistic:.4f}" + ("" if test.replicates else f", p {test.p:.4g}")
                script.lines.append(
                    f"grouped_test({smaller},\n  {r_string(fixed[term])}, q = {test.df}, "
                    f"n = {test.stratum.units:.10g}, df = {test.stratum.df:.10g})  # ours: {ours}"
                )
    return script


@dataclass(frozen=True)
class _RandomPart:
    group: str
    effects: list[str]
    is_free: bool
    """Whether its effects may be correlated."""

    @classmethod
    def of(
        cls, block: RandomBlock, script: Script, names: Mapping[str, str], tokens: Tokens
    ) -> Self:
        group = ":".join(names[name] for name in filter(None, (block.grouping.within, block.group)))
        if isinstance(block.structure, Unstructured):
            slopes = (t.predictors for t in block.slopes if set(t.predictors) <= set(names))
            return cls(group, ["1", *(":".join(names[n] for n in term) for term in slopes)], True)
        # Independence depends on the columns, so these are neither centred nor recoded.
        loadings = block.loadings(encode(tokens.frame, block.sources), len(tokens))[1:]
        slopes_in_r = (script.numbers("slope", z / (np.abs(z).max() or 1)) for z in loadings)
        return cls(group, ["1", *slopes_in_r], False)

    def written(self) -> list[str]:
        if self.is_free:
            return [f"({' + '.join(self.effects)} | {self.group})"]
        return [f"(1 | {self.group})", *(f"(0 + {z} | {self.group})" for z in self.effects[1:])]


def _ns(name: str, curve: Spline) -> str:
    inner = ", ".join(map(repr, curve.knots[1:-1]))
    return (
        f"splines::ns(d${name}, knots = c({inner}), Boundary.knots = c({curve.knots[0]!r}, "
        f"{curve.knots[-1]!r}))"
    )


def _has_margins(fit: Fit) -> bool:
    """If an interaction stands without its parts, centring a number would change the model."""
    there = {frozenset(term.predictors) for term in fit.terms}
    return all(term - {name} in there for term in there if len(term) > 1 for name in term)


def _scaled(name: str, values: Floats, centred: bool) -> str:
    centre = float(values.mean()) if centred else 0.0
    unit = float(np.sqrt(np.mean((values - centre) ** 2))) or 1
    return (
        f"{name}.unit <- {unit:.6g}  # lme4 fails on numbers as large as years, so they are "
        "scaled\n"
        f"d${name} <- (d${name} - {centre:.10g}) / {name}.unit"
    )


def _call(fit: Fit, formula: str) -> str:
    family = fit.family
    if isinstance(family, Cumulative):
        return f"ordinal::{'clmm' if fit.random else 'clm'}({formula}, data = d)"
    if not fit.random:
        return f"lm({formula}, d)" if family.has_sigma else f"glm({formula}, {family.r_name}, d)"
    if family.has_sigma:
        return f"lme4::lmer({formula}, d, REML = FALSE,\n  control = lme4::lmerControl({TIGHT}))"
    return (
        f"lme4::glmer({formula}, d, {family.r_name},\n  control = lme4::glmerControl({TIGHT},\n"
        "    tolPwrss = 1e-13, nAGQ0initStep = FALSE))"
    )


def _varying(script: Script, variation: Variation | None, rows: Bools) -> list[str]:
    if variation is None:
        return []
    cell = script.numbers("cell", variation.cell[rows] + 1.0)
    script.lines.append(f"d${cell} <- factor(d${cell})")
    return [f"(0 + {script.numbers('slope', z[rows])} | {cell})" for z in variation.loadings]
