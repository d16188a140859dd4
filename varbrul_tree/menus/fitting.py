"""Fitting a regression from the menus, and refitting it with one thing changed."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from varbrul_tree.base import require
from varbrul_tree.data import CURVE_DF, Variables
from varbrul_tree.menus.console.choices import numbered, pick_one
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.interactions import require_slope
from varbrul_tree.menus.settings import simulation
from varbrul_tree.menus.variables import (
    likely_groups,
    looks_continuous_here,
    set_variables,
    with_predictors,
)
from varbrul_tree.regression import RegressionModel, as_regression, what_changed

Addition = TypeVar("Addition")


def fit(desk: Desk, action: str, before: RegressionModel | None = None, **arguments: Any) -> None:
    """With the check that precedes every fit, and with how it compares with a model `before`."""
    variables = with_predictors(desk)
    table = str(desk.state.table)
    checks = (e for e in desk.session.entries if e.step.action == "check_model")
    known = next((e for e in checks if e.state.tables.get(table) is desk.dataset), None)
    # On a screen, the model's own summary carries what the check has found.
    run = desk.run if desk.piped else desk.apply
    check: Any = known.result() if known else run("check_model")
    reml = desk.settings.reml and variables.random and variables.is_continuous(variables.response)
    model = desk.apply(action, **arguments, **simulation(desk), **({"reml": True} if reml else {}))
    warnings = [] if desk.piped else check.serious
    desk.show(model, warnings, [what_changed(before, model)] if before else [])


CHANGES_HELP = (
    "Give a column's number, or type the change: -sex drops a predictor, +style adds one, "
    "+following:style adds an interaction, +(word) a grouping factor, and +style|speaker a random "
    "slope; with || it is uncorrelated. ~age makes age a curve, or a line again. Several can "
    "stand on one line."
)
_CHANGE = re.compile(r"""\s*([+~-]?)\s*((?:"[^"]*"|\S)(?:"[^"]*"|\S|\s+(?![\s+~-]))*)""")


def change_one_thing(desk: Desk) -> None:
    now = with_predictors(desk)
    before = _current(desk)
    # A stepwise run has left some of the chosen variables out, and they stay out.
    model = _as_fitted(now, before) if before else now
    choices = {
        number: f"{'-' if name in (*model.predictors, *model.random) else '+'}{name}"
        for number, name in desk.columns([now.response]).items()
    }

    def parse(line: str) -> Variables:
        changed = model
        words = [
            choices[pick_one(word, choices)] if word.isdecimal() else word
            for word in line.split(" ")
        ]
        for sign, what in _CHANGE.findall(" ".join(words)):
            changed = _changed(desk, changed, sign, what)
        return changed

    changed = desk.ask.ask(
        "Which change?", CHANGES_HELP, parse, choices=choices, take=TypedAhead.part
    )
    set_variables(desk, changed)
    fit(desk, "one_level", before)


def _current(desk: Desk) -> RegressionModel | None:
    """The latest regression, if it was fitted with the variables as they are now."""
    state = desk.state
    names = state.names_of(RegressionModel)
    fitted = state.fitted(state.model if state.model in names else names[-1]) if names else None
    if (
        fitted
        and fitted.table == state.table
        and fitted.source
        and fitted.source.variables == desk.dataset.variables
    ):
        return as_regression(fitted.model)
    return None


def _as_fitted(variables: Variables, model: RegressionModel) -> Variables:
    terms = [term.predictors for term in model.fit.terms]
    slopes = (term for effect in model.fit.random for term in effect.block.slopes)
    sloped = [name for term in slopes for name in term.predictors]
    kept = [*(name for term in terms for name in term), *sloped]
    variables = variables.without(set(variables.predictors) - set(kept))
    return replace(variables, interactions=[term for term in terms if term[1:]])


def _changed(desk: Desk, variables: Variables, sign: str, what: str) -> Variables:
    """Without a sign, what is in the model goes out, and the other way round."""
    offered = desk.columns([variables.response])

    def column(name: str) -> str:
        return offered[pick_one(name.strip(), offered)]

    def adds(is_in: bool) -> bool:
        require(sign != "+" or not is_in, f"{what} is in the model already.")
        require(sign != "-" or is_in, f"{what} is not in the model.")
        return not is_in

    is_name = what in offered.values()
    if "|" in what and not is_name:
        written, _, by = what.strip("()").rpartition("|")
        is_apart = written.endswith("|")
        written = written.removesuffix("|")
        slope = tuple(map(column, [written] if written in offered.values() else written.split(":")))
        group = column(by)
        slopes = variables.slope_terms(group)
        kept = [term for term in slopes if set(term) != set(slope)]
        if adds(len(kept) < len(slopes)):
            variables = replace(_with(desk, variables, [*slope]), random=[*variables.random, group])
            require_slope(desk, variables, slope, group)
            kept.append(slope)
        apart = [*variables.uncorrelated, group] if is_apart else variables.uncorrelated
        return replace(variables, slopes={**variables.slopes, group: kept}, uncorrelated=apart)
    if sign == "~":
        name = column(what)
        dfs = variables.curve_dfs
        if not dfs.pop(name, None):
            dfs[name] = CURVE_DF
        return replace(_with(desk, variables, [name]), curves=dfs)
    if ":" in what and not is_name:
        names = [*map(column, what.split(":"))]
        others = [term for term in variables.interactions if not set(names) <= set(term)]
        if adds(len(others) < len(variables.interactions)):
            return replace(_with(desk, variables, names), interactions=[*others, names])
        return replace(variables, interactions=others)
    is_group = what.startswith("(") and not is_name
    name = column(what.strip("()") if is_group else what)
    if not adds(name in (*variables.predictors, *variables.random)):
        return variables.without([name])
    if is_group or name in likely_groups(desk, [variables.response]):
        return replace(variables, random=[*variables.random, name])
    return _with(desk, variables, [name])


def _with(desk: Desk, variables: Variables, names: list[str]) -> Variables:
    """With these among the predictors."""
    new = [name for name in names if name not in variables.predictors]
    for name in new:
        require(name not in variables.random, f"{name} is a grouping factor.")
    continuous = [name for name in new if looks_continuous_here(desk, name)]
    return replace(
        variables,
        predictors=[*variables.predictors, *new],
        continuous=[*(variables.continuous or ()), *continuous],
    )


def ask_predictors(action: str, desk: Desk) -> Any:
    """One of the current model's, and perhaps a second."""
    names = {basis.column for basis in as_regression(desk.state.fitted().model).fit.design.bases}
    return pick_predictors(Form(desk, action), names).run()


def pick_predictors(form: Form, names: set[str]) -> Form:
    first = form.pick("predictor", form.desk.only(names))
    if others := form.desk.only(names - {first}):
        form.pick("by", others)
    return form


def fresh_regression(desk: Desk) -> RegressionModel:
    """The current model, if it is a regression whose tokens have not changed since."""
    model = as_regression(desk.state.fitted().model)
    name = str(desk.state.model)
    require(
        not desk.state.is_stale(name),
        f"The data have changed since {name} was fitted; fit it again first.",
    )
    return model


def current_regression(desk: Desk) -> RegressionModel:
    """The same, for a change to it, which needs its table to be the current one."""
    model = fresh_regression(desk)
    state = desk.state
    require(
        state.fitted().table == state.table,
        f"{state.model} is of another table; switch to that first.",
    )
    return model


def ask_additions(desk: Desk, found: Mapping[str, Addition]) -> list[Addition]:
    """Of the terms or slopes that tests have found, by their names, those to be fitted."""
    help = "The model is fitted again with them, and they join the chosen variables."
    picked = desk.ask.several("Add which to the model?", help, numbered(found), "none")
    return [found[name] for name in picked]
