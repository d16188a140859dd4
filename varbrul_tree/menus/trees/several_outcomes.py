"""The entries for several outcomes, and the questions that only they ask."""

from varbrul_tree.data import columns
from varbrul_tree.errors import require
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import under
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees import speakers
from varbrul_tree.menus.trees.questions import Answers, Question
from varbrul_tree.menus.trees.runs import (
    NUMERIC,
    SEVERAL,
    TWO,
    method_entry,
    response_kind,
    variants,
)
from varbrul_tree.menus.variables import ask_speaker, chosen_variables


def _outcomes(desk: Desk, answers: Answers) -> None:
    variables = chosen_variables(desk)
    numeric = variables.is_continuous(variables.response)
    suited = [
        name
        for name in desk.columns([variables.response]).values()
        if (columns.is_numeric(desk.data[name]) if numeric else desk.data[name].nunique() == 2)
    ]
    require(suited, f"No other column {'holds numbers' if numeric else 'has exactly two levels'}.")
    help = "They are modelled together with the response. In R this is inddep."
    answers["outcomes"] = [
        variables.response,
        *desk.ask.several("Which are the other outcomes?", help, desk.only(suited)),
    ]


def _some_columns(name: str, question: str, help: str, enter: str) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        answers[name] = desk.ask.several(question, help, desk.columns(answers["outcomes"]), enter)

    return ask


def _linked_tables(desk: Desk, answers: Answers) -> None:
    state = desk.state
    ready = [name for name, held in state.tables.items() if held.variables and name != state.table]
    help = "Each table has its own response and predictors. Speakers' labels link them."
    tables = [state.table, *desk.ask.several("Which other tables?", help, numbered(ready))]
    answers.update(tables=tables, elements=[], summarised=[], shares=[])
    for table in tables:
        question = f"Which column of {table} names the speaker?"
        answers["elements"].append(ask_speaker(desk, question, help, None, table))
        kind, summarised, shares = response_kind(state.dataset(table)), [], Answers()
        if kind == SEVERAL:
            summarised = desk.ask.several(
                f"Which variants of {table} are summarised?",
                "The other tables get each speaker's share of these variants. In R this is summ.",
                numbered(variants(state.dataset(table))),
                "all but the commonest",
            )
        else:
            q.in_turn(*(q.class_shares() if kind == TWO else q.numeric_shares()))(desk, shares)
        answers["summarised"].append(summarised)
        answers["shares"].append(shares)


PER_OUTCOME = [q.repetitions(99, " per search"), *q.class_shares(50)]


ADDITIONAL = _some_columns(
    "additional",
    "Which further predictors may the dependent trees use?",
    "In R this is indaddind.",
    "none",
)

SEVERAL_OUTCOMES = under(
    "I have several outcomes that go together",
    method_entry(
        16,
        "labels",
        "PrInDTMulab",
        TWO,
        "For several present-or-absent labels on the same tokens, such as the languages on a "
        "sign: the best tree for each, alone and given the other labels.",
        [_outcomes, ADDITIONAL, *PER_OUTCOME],
    ),
    method_entry(
        17,
        "labels, baseline",
        "PrInDTMulabAll",
        TWO,
        "The same with one tree on all tokens for each label.",
        [_outcomes, ADDITIONAL],
    ),
    method_entry(
        18,
        "in two stages",
        "C2SPrInDT",
        TWO,
        "Searches for each outcome, then again with the other outcomes' predictions as "
        "predictors. It works on new tokens whose outcomes are all unknown.",
        [_outcomes, *PER_OUTCOME],
        [
            _some_columns(
                "first_predictors",
                "Which predictors does stage 1 use?",
                "In R this is indind.",
                "all",
            )
        ],
    ),
    method_entry(
        19,
        "in two stages",
        "R2SPrInDT",
        NUMERIC,
        "Searches for each measurement, then again with the others' predictions as predictors.",
        [_outcomes, q.repetitions(99, " per pair of shares", 1), *q.numeric_shares()],
        q.numeric_shares(prefix="second_", stage=" in stage 2"),
    ),
    method_entry(
        20,
        "at once",
        "SimCPrInDT",
        TWO,
        "Lets the outcomes explain one another by their observed values. Each round offers "
        "some of the predictors; the best trees are picked singly and as a set.",
        [_outcomes, q.rounds(12), q.PREDICTOR_COUNTS, *PER_OUTCOME],
    ),
    method_entry(
        21,
        "at once",
        "SimRPrInDT",
        NUMERIC,
        "Lets measurements explain one another by their observed values. Each round draws "
        "some of the speakers; the best trees are picked singly and as a set.",
        [
            _outcomes,
            speakers.column("none: all tokens"),
            q.when(
                lambda answers: answers["element"],
                speakers.categories,
                speakers.COUNTS,
                q.rounds(1),
            ),
            q.repetitions(99, " per pair of shares", 1),
            *q.numeric_shares("0.9"),
        ],
    ),
    method_entry(
        22,
        "tables, two stages",
        "Mix2SPrInDT",
        None,
        "For outcomes of any type in separate tables from the same speakers. Each speaker's "
        "predicted rate in one table becomes a predictor in the others. Load each table and "
        "choose its variables first.",
        [_linked_tables, q.repetitions(99, " per search")],
    ),
    method_entry(
        23,
        "tables, at once",
        "SimMixPrInDT",
        None,
        "The same with each speaker's observed rates, and with rounds that draw some of the "
        "speakers.",
        [
            _linked_tables,
            speakers.categories,
            speakers.COUNTS,
            q.rounds(12),
            q.repetitions(99, " per search"),
        ],
    ),
)
