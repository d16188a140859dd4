"""The entries for several outcomes, and the questions that only they ask."""

from typing import Any

from varbrul_tree.base import require
from varbrul_tree.data import columns
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.form import Form, when
from varbrul_tree.menus.menu import under
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees.runs import kind_of_response, method_entry
from varbrul_tree.menus.variables import ask_speaker, chosen_variables, speaker_column
from varbrul_tree.tree_search import SEVERAL, TWO


def _outcomes(form: Form) -> None:
    desk = form.desk
    variables = chosen_variables(desk)
    numeric = variables.is_continuous(variables.response)
    suited = [
        name
        for name in desk.columns([variables.response]).values()
        if (columns.is_numeric(desk.data[name]) if numeric else desk.data[name].nunique() == 2)
    ]
    require(suited, f"No other column {'holds numbers' if numeric else 'has exactly two levels'}.")
    form.answers["outcomes"] = [variables.response, *form.pick("outcomes", desk.only(suited))]


def _linked_tables(form: Form) -> None:
    desk = form.desk
    state = desk.state
    ready = [name for name, held in state.tables.items() if held.variables and name != state.table]
    help = "Each table has its own response and predictors. Speakers' labels link them."
    tables = [state.table, *desk.ask.several("Which other tables?", help, numbered(ready))]
    form.inputs = {"data": ("table", tables), "variables": ("variables", tables)}
    form.answers.update(elements=[], summarised=[], shares=[])
    for table in tables:
        dataset = state.dataset(table)
        question = f"Which column of {table} names the speaker?"
        form.answers["elements"].append(ask_speaker(desk, question, help, None, table))
        summarised: list[str] = []
        shares: dict[str, Any] = {}
        if (kind := kind_of_response(dataset)) == SEVERAL:
            assert dataset.variables
            variants = numbered(columns.applying_levels(dataset.data[dataset.variables.response]))
            question = f"Which variants of {table} are summarised?"
            declared = form["summarised"]
            summarised = desk.ask.several(
                question, declared.explanation(), variants, declared.enter
            )
        else:
            search = Form(desk, "optimise", method="PrInDT" if kind == TWO else "PrInDTreg")
            shares = search.ask(*(q.CLASS_SHARES if kind == TWO else q.NUMERIC_SHARES)).answers
            del shares["method"]
        form.answers["summarised"].append(summarised)
        form.answers["shares"].append(shares)


PER_OUTCOME = "repetitions", *q.CLASS_SHARES
DRAWN_SPEAKERS = q.categories, "element_counts", "rounds"

SEVERAL_OUTCOMES = under(
    "I have several outcomes that go together",
    method_entry(16, "labels", "PrInDTMulab", [_outcomes, "additional", *PER_OUTCOME]),
    method_entry(17, "labels, baseline", "PrInDTMulabAll", [_outcomes, "additional"]),
    method_entry(18, "in two stages", "C2SPrInDT", [_outcomes, *PER_OUTCOME], ["first_predictors"]),
    method_entry(
        19,
        "in two stages",
        "R2SPrInDT",
        [_outcomes, "repetitions", *q.NUMERIC_SHARES],
        ["second_token_shares", "second_predictor_shares"],
    ),
    method_entry(
        20, "at once", "SimCPrInDT", [_outcomes, "rounds", "predictor_counts", *PER_OUTCOME]
    ),
    method_entry(
        21,
        "at once",
        "SimRPrInDT",
        [
            _outcomes,
            speaker_column("element", "none: all tokens"),
            when(lambda answers: answers["element"], *DRAWN_SPEAKERS),
            "repetitions",
            *q.NUMERIC_SHARES,
        ],
    ),
    method_entry(22, "tables, two stages", "Mix2SPrInDT", [_linked_tables, "repetitions"]),
    method_entry(
        23, "tables, at once", "SimMixPrInDT", [_linked_tables, *DRAWN_SPEAKERS, "repetitions"]
    ),
)
