"""Crosstabs, and the describe menu."""

from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu, runs
from varbrul_tree.menus.variables import ask_speaker, with_predictors, with_response

CROSSTAB_HELP = (
    "A crosstab has a column for each level of one variable, a row for each level of a second, "
    "and a page for each level of a third."
)


def crosstab(desk: Desk) -> None:
    ask = desk.ask
    column = ask.one("Which variable goes in the columns?", CROSSTAB_HELP, desk.columns())
    row = ask.optional("Which goes in the rows?", CROSSTAB_HELP, desk.columns([column]))
    page = ask.optional("Which goes on the pages?", CROSSTAB_HELP, desk.columns([column, row]))
    rates = ask.optional(
        "What do the cells show?",
        "Counts are numbers of tokens. A proportion is the share that has the application value.",
        {1: "proportion or mean of the response"},
        "counts",
    )
    if rates:
        with_response(desk)
    inputs = {"variables": ("variables", desk.state.table) if rates else None}
    desk.run("crosstab", inputs, column=column, row=row, page=page)


def _distribution(desk: Desk) -> None:
    help = "Levels are listed from the commonest down; numbers are summarised."
    desk.run("distribution", column=desk.ask.one("Which column?", help, desk.columns()))


def _speakers(desk: Desk) -> None:
    with_response(desk)
    help = "Words can be listed in the same way."
    speaker = ask_speaker(desk, "Which column names the speaker?", help, None)
    desk.run("speaker_rates", speaker=speaker)


def _marginals(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("marginals")


def _associations(desk: Desk) -> None:
    variables = desk.dataset.variables
    predictors = list(variables.predictors) if variables and len(variables.predictors) > 1 else []
    help = "Predictors that go together strongly are hard to tell apart in a model."
    enter = "the predictors" if predictors else None
    names = desk.ask.several("Which columns?", help, desk.columns(), enter, default=predictors)
    continuous = variables.continuous if variables and names == predictors else None
    desk.run("associations", names=names, continuous=continuous)


def _chi_squared(desk: Desk) -> None:
    help = "It tests whether two categorical variables are independent."
    column = desk.ask.one("Which variable goes in the columns?", help, desk.columns())
    row = desk.ask.one("Which goes in the rows?", help, desk.columns([column]))
    desk.run("crosstab", column=column, row=row)
    desk.run("chi_squared", column=column, row=row)


def _t_test(desk: Desk) -> None:
    ask, help = desk.ask, "It compares a mean with a given value, or the means of two groups."
    column = ask.one("Which measurement?", help, desk.numeric_columns())
    if group := ask.optional(
        "Which column has the two groups?", help, desk.columns([column]), "one sample"
    ):
        chosen = list((levels := desk.levels(group)).values())
        if len(levels) > 2:
            chosen = ask.several("Which two levels?", help, levels, most=2)
        desk.run("t_test", column=column, group=group, levels=chosen)
    else:
        desk.run("t_test", column=column, mean=ask.number("Against which mean?", help, 0))


def _shown(desk: Desk) -> list[str]:
    help = "Each token's row in the file is always shown."
    return desk.ask.several("Show which columns?", help, desk.columns(), "all")


def _tokens(desk: Desk) -> None:
    where: dict[str, list[str | None]] = {}
    help = "Name a cell by one column after another, with the levels that its tokens have."
    while column := desk.ask.optional(
        "Narrow down by which column?", help, desk.columns(where), "no more"
    ):
        where[column] = desk.ask_levels(column, "Which levels?", help)
    desk.run("list_tokens", where=where, show=_shown(desk))


DESCRIBE = Menu(
    "DESCRIBE DATA",
    [
        Entry(1, "columns", "Each column's kind, values and missing cells.", runs("describe")),
        Entry(2, "distribution", "One variable, sorted by frequency.", _distribution),
        Entry(3, "rates by speaker", "The response for each speaker.", _speakers),
        Entry(4, "marginals", "Goldvarb's table of the response by every predictor.", _marginals),
        Entry(5, "associations", "How strongly the predictors go together.", _associations),
        Entry(6, "chi-squared", "Test a crosstab of counts.", _chi_squared),
        Entry(7, "t-test", "Test one mean, or compare two.", _t_test),
        Entry(8, "coding check", "Likely slips, with their row numbers.", runs("coding_check")),
        Entry(10, "tokens of a cell", "List them, with row numbers and context.", _tokens),
        Entry(
            11,
            "excluded tokens",
            "List what each exclusion took out.",
            lambda desk: desk.run("excluded_tokens", show=_shown(desk)),
        ),
        *LAST_RESULT,
    ],
)
