"""A model as a short R script with its data, for reviewers who want to see it in R."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    Bools,
    FilePath,
    Floats,
    UserError,
    fresh_names,
    label,
    printable,
    public,
    require,
    sentences,
    write_file,
)
from varbrul_tree.data import DOES_NOT_APPLY, Tokens, columns
from varbrul_tree.models import Model
from varbrul_tree.regression import Factor, RegressionModel, encode
from varbrul_tree.render import delimited_bytes
from varbrul_tree.results import Listing, listing
from varbrul_tree.tree_search import BestTree, BestTrees
from varbrul_tree.trees import TreeModel, TreeRecipe, is_grown_by_position, predictors_of

# R's reserved words, and names that party treats specially.
RESERVED = (
    "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA weights subset"
)
TIGHT = 'optimizer = "bobyqa", optCtrl = list(rhobeg = 0.05, rhoend = 1e-9, maxfun = 1e5)'


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def _string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _UNPRINTABLE.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", escaped) + '"'


def _vector(texts: Sequence[str]) -> str:
    """On short lines: Rscript reads 4,096 bytes at a time, and fails if that parts a letter."""
    lines = [""]
    for text in map(_string, texts):
        if lines[-1] and len(lines[-1] + text) > 80:
            lines.append("")
        lines[-1] += f"{text}, "
    return "c(" + "\n  ".join(line.rstrip() for line in lines).removesuffix(",") + ")"


class _Script:
    """The data file holds only numbers. The script names the levels, so no spreadsheet or
    encoding can change one."""

    def __init__(self) -> None:
        self.data: dict[str, list[float | None]] = {}
        self.lines: list[str] = []

    def numbers(self, name: str, values: Floats | Bools) -> str:
        """Add a column, and return the name that it has in R."""
        safe = re.sub("[^A-Za-z0-9._]", "_", name)
        safe = safe if safe[:1].isalpha() and safe not in RESERVED.split() else f"x_{safe}"
        (safe,) = fresh_names([safe], self.data)
        self.data[safe] = [
            None if np.isnan(value) else value for value in values.astype(float).tolist()
        ]
        return safe

    def factor(
        self, name: str, values: pd.Series, levels: Sequence[str], ordered: bool = False
    ) -> str:
        codes = columns.recoded(values, levels)
        safe = self.numbers(name, np.where(codes < 0, np.nan, codes + 1))
        labels = _vector(levels)
        order = ", ordered = TRUE" if ordered else ""
        self.lines.append(f"d${safe} <- factor(d${safe}, 1:{len(levels)}, {labels}{order})")
        return safe


def exportable(model: object) -> RegressionModel | TreeModel | BestTrees:
    if not isinstance(model, RegressionModel | TreeModel | BestTrees):
        raise UserError(
            "Only a regression, or a tree for one response, can be exported to R; switch to such "
            "a model."
        )
    return model


@public()
def export_r(
    model: Model, data: pd.DataFrame, path: FilePath, *, overwrite: bool = False
) -> Listing:
    """Write a script for glm, lm, lme4 or party, and beside it the model's tokens.

    Example:
        >>> data = vt.example("department_store")
        >>> vt.export_r(vt.regress(data, vt.Variables("r", ["1"], ["store"])), data, "model.R")
    """
    model = exportable(model)
    tokens = model.tokens_in(data)
    data_file = r_data_path(path)
    script = (
        _regression(model, tokens) if isinstance(model, RegressionModel) else _trees(model, tokens)
    )
    for each in (Path(path), data_file):
        require(overwrite or not each.exists(), f"{each} exists already; choose another name.")
    opening = [
        f"# {printable(model.title())}, exported from varbrul_tree. Run it in the folder that "
        "holds it.",
        f"d <- read.csv({_string(data_file.name)})",
    ]
    rows = [list(script.data), *zip(*script.data.values(), strict=True)]
    write_file(data_file, delimited_bytes(rows, ",", verbatim=True), overwrite=overwrite)
    write_file(path, "\n".join([*opening, *script.lines, ""]).encode(), overwrite=overwrite)
    return listing(sentences(f"Saved the script in {path}, and its tokens in {data_file.name}."))


def r_data_path(script: FilePath) -> Path:
    return Path(script).with_name(f"{Path(script).stem}_data.csv")


def _regression(model: RegressionModel, tokens: Tokens) -> _Script:
    fit = model.fit
    variables = model.sample.variables
    values = encode(tokens.frame, fit.sources)
    informative = np.isfinite(fit.fixed(values, len(tokens)))
    require(informative.any(), "Every token is in a knockout, so there is nothing for R to fit.")
    kept = tokens.subset(informative)
    script = _Script()
    names = {}
    if aside := len(tokens) - len(kept):
        script.lines.append(
            f"# {aside} tokens in knockouts are left out: they add nothing to the deviance."
        )
    response = script.numbers(variables.response, kept.values)
    groups = [effect.group for effect in fit.random]
    outer = [variables.nested[group] for group in groups if group in variables.nested]
    factors = {source.column for source in fit.sources if isinstance(source, Factor)}
    for name in dict.fromkeys([*(source.column for source in fit.sources), *outer]):
        if variables.is_continuous(name):
            names[name] = script.numbers(name, kept.frame[name].to_numpy())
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

    terms = [
        ":".join(names[name] for name in term.predictors)
        for term in fit.terms
        if set(term.predictors) <= set(names)
    ]
    for effect in fit.random:
        nesting = filter(None, (variables.nested.get(effect.group), effect.group))
        effects = ["1", *(names[t.name] for t in effect.block.slopes if t.name in names)]
        terms.append(f"({' + '.join(effects)} | {':'.join(names[name] for name in nesting)})")
    formula = f"{response} ~ {' + '.join(terms) or 1}"
    if not fit.random:
        call = (
            f"lm({formula}, d)"
            if fit.family.has_sigma
            else f"glm({formula}, {fit.family.r_name}, d)"
        )
    elif not fit.family.has_sigma:
        call = (
            f"lme4::glmer({formula}, d, {fit.family.r_name},\n  control = "
            f"lme4::glmerControl({TIGHT},\n    "
            "tolPwrss = 1e-13, nAGQ0initStep = FALSE))"
        )
    else:
        call = f"lme4::lmer({formula}, d, REML = FALSE,\n  control = lme4::lmerControl({TIGHT}))"
    shown = "model" if fit.reml_criterion is None else "update(model, REML = TRUE)"
    script.lines += [
        f"\nmodel <- {call}",
        f"print(summary({shown}))",
        'cat("deviance", format(-2 * logLik(model)[1], nsmall = 4), "\\n")  # ours: '
        f"{model.deviance:.4f}",
    ]
    return script


def _trees(model: TreeModel | BestTrees, tokens: Tokens) -> _Script:
    recipe = model.recipe
    script = _Script()
    names = {}
    assert isinstance(recipe, TreeRecipe)
    tokens = tokens.using(model.sample.variables)
    for predictor in predictors_of(tokens):
        name = predictor.name
        values = tokens.frame[predictor.name]
        if tokens.variables.is_continuous(name):
            names[name] = script.numbers(name, values.to_numpy())
        elif predictor.levels:
            names[name] = script.factor(name, values, predictor.levels, not predictor.nominal)
    controls = recipe.controls
    script.lines.append(
        f"controls <- party::ctree_control(mincriterion = {1 - controls.alpha:.15g}, minsplit = "
        f"{label(controls.min_split)},\n"
        f"  minbucket = {label(controls.min_leaf)}, maxdepth = {controls.max_depth})\n"
        "# party may swap the two sides of a split between levels, and so number the nodes "
        "otherwise."
    )
    parts = (
        [(model, tokens)]
        if isinstance(model, TreeModel)
        else [(m, tokens.one_against_rest(i)) for i, m in enumerate(model.by_class) if m]
    )
    for part, own in parts:
        name = own.variables.response
        classes = own.sample.classes
        if classes:
            ordered = is_grown_by_position(own.sample) and not isinstance(part, BestTree)
            response = script.factor(name, own.frame[name], classes, ordered)
        else:
            response = script.numbers(name, own.values)
        rows = "d"
        offered = list(names.values())
        if isinstance(part, BestTree) and part.draw:
            rows = f"d[d${script.numbers('drawn', part.draw.rows)} == 1, ]"
            offered = [safe for name, safe in names.items() if name not in part.draw.withheld]
        formula = f"{response} ~ {' + '.join(offered)}"
        sizes = " ".join(map(str, sorted(leaf.n for leaf in part.tree.leaves)))
        script.lines += [
            f"\ntree <- party::ctree({formula}, {rows}, controls = controls)",
            "print(tree)",
            f'cat("leaves", sort(table(party::where(tree))), "\\n")  # ours: {sizes}',
        ]
    return script
