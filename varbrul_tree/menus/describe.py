"""Crosstabs, and the describe menu."""

from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import (
    known_speaker,
    speaker_column,
    with_predictors,
    with_response,
)


def _speakers(desk: Desk) -> None:
    with_response(desk)
    Form(desk, "speaker_rates").ask(speaker_column("speaker")).run()


def _marginals(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("marginals")


def _associations(desk: Desk) -> None:
    variables = desk.dataset.variables
    predictors = list(variables.predictors) if variables and len(variables.predictors) > 1 else []
    words = Form(desk, "associations").words("names")
    enter = "the predictors" if predictors else None
    names = desk.ask.several(*words, desk.columns(), enter, default=predictors)
    continuous = variables.continuous if variables and names == predictors else None
    desk.run("associations", names=names, continuous=continuous)


def _chi_squared(desk: Desk) -> None:
    form = Form(desk, "chi_squared", speaker=known_speaker(desk) or True).ask("column", "row")
    desk.run("crosstab", column=form.answers["column"], row=form.answers["row"])
    form.run()


def _t_test(desk: Desk) -> None:
    form = Form(desk, "t_test", speaker=known_speaker(desk) or True).ask("column", "group")
    if "group" not in form.answers:
        form.ask("mean")
    elif len(desk.levels(form.answers["group"])) > 2:
        form.ask("levels")
    form.run()


def _cell(form: Form) -> None:
    desk = form.desk
    question, help = form.words("where")
    where = form.answers["where"] = dict[str, list[str | None]]()
    while column := desk.ask.optional(question, help, desk.columns(where), "no more"):
        where[column] = desk.ask_levels(column, "Which levels?", help)


DESCRIBE = Menu(
    "DESCRIBE DATA",
    [
        Entry(1, "columns", "Each column's kind, values and missing cells.", asks("describe")),
        Entry(
            2, "distribution", "One variable, sorted by frequency.", asks("distribution", "column")
        ),
        Entry(3, "rates by speaker", "The response for each speaker.", _speakers),
        Entry(4, "marginals", "Goldvarb's table of the response by every predictor.", _marginals),
        Entry(5, "associations", "How strongly the predictors go together.", _associations),
        Entry(6, "chi-squared", "Test a crosstab of counts.", _chi_squared),
        Entry(7, "t-test", "Test one mean, or compare two.", _t_test),
        Entry(8, "coding check", "Likely slips, with their row numbers.", asks("coding_check")),
        Entry(
            10,
            "tokens of a cell",
            "List them, with row numbers and context.",
            asks("list_tokens", _cell, "show"),
        ),
        Entry(
            11,
            "excluded tokens",
            "List what each exclusion took out.",
            asks("excluded_tokens", "show"),
        ),
        *LAST_RESULT,
    ],
)
