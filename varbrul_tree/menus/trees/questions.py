"""The questions behind the parameters of trees and searches. Enter always keeps the default."""

from collections.abc import Callable
from typing import Any

from varbrul_tree.data import columns
from varbrul_tree.data.tokens import select_tokens
from varbrul_tree.errors import UserError, require
from varbrul_tree.menus.console.choices import numbered, pick_one
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import other_table
from varbrul_tree.menus.variables import ask_speaker, chosen_variables
from varbrul_tree.optimizers.engine.best_tree import MOST_TREES
from varbrul_tree.optimizers.engine.forbidden import Rule
from varbrul_tree.optimizers.one_outcome.structured import CRITERIA, VERSIONS

Answers = dict[str, Any]
Question = Callable[[Desk, Answers], None]


def value(
    name: str,
    question: str,
    help: str,
    enter: str,
    *,
    low: float = 0,
    high: float = MOST_TREES,
    whole: bool = False,
    most: int = 1,
) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        if found := desk.ask.numbers(
            question, help, enter, low=low, high=high, whole=whole, most=most
        ):
            answers[name] = found[0] if most == 1 else found

    return ask


def count(
    name: str, question: str, help: str, enter: str, *, low: int = 1, most: int = 1
) -> Question:
    return value(name, question, help, enter, low=low, whole=True, most=most)


def share(name: str, question: str, help: str, enter: str, most: int = 1) -> Question:
    return value(
        name, question, f"{help} Give it as 0.25 or as 25%.", enter, low=1e-6, high=1, most=most
    )


def switch(name: str, question: str, help: str, default: bool) -> Question:
    return lambda desk, answers: answers.update({name: desk.ask.yes(question, help, default)})


def when(condition: Callable[[Answers], object], *questions: Question) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        for question in questions if condition(answers) else ():
            question(desk, answers)

    return ask


def repetitions(default: object, of: str = "", low: int = 3) -> Question:
    help = "More trees find a better best one, and take longer. In R this is N."
    return count("repetitions", f"How many trees{of}?", help, str(default), low=low)


def class_shares(
    most: int = 1, large: str = "enough to even the classes", small: str = "1"
) -> list[Question]:
    several = " Several may stand on one line." * (most > 1)
    return [
        share(
            "large",
            "Which share of the larger class is drawn?",
            f"Drawing few makes a rare variant visible.{several} In R this is percl.",
            large,
            most,
        ),
        share(
            "small",
            "Which share of the smaller class?",
            f"Below 1, some of its tokens are held out.{several} In R this is percs.",
            small,
            most,
        ),
    ]


def numeric_shares(tokens: str = "0.9 0.7", prefix: str = "", stage: str = "") -> list[Question]:
    same = "the same" if prefix else None
    return [
        share(
            f"{prefix}token_shares",
            f"Which shares of the tokens are drawn{stage}?",
            "Each is tried in turn. In R this is pobs.",
            same or tokens,
            20,
        ),
        share(
            f"{prefix}predictor_shares",
            f"Which shares of the predictors{stage}?",
            "Each is tried in turn. In R this is ppre.",
            same or "0.9 0.7",
            20,
        ),
    ]


ALPHA = share(
    "alpha",
    "How significant must a split be?",
    "A lower level gives smaller trees. It is 1 minus R's conf.level.",
    "0.05",
)
SIZES = [
    count("min_split", "Fewest tokens in a node that is split?", "In R this is minsplit.", "20"),
    count(
        "min_leaf",
        "Fewest tokens in a leaf?",
        "In R this is minbucket.",
        "7, or a third of the last answer",
    ),
    count(
        "max_depth",
        "At most how many splits deep?",
        "A shallow tree is easier to read. In R this is maxdepth.",
        "no limit",
        low=0,
    ),
]
THRESHOLD = value(
    "threshold",
    "Above which share of a leaf is the smaller class predicted?",
    "In R this is thres.",
    "0.5",
    high=0.999999,
)
ELEMENT_THRESHOLD = value(
    "element_threshold",
    "Which share of a speaker's tokens must be right?",
    "In R this is thr.",
    "0.5",
    high=1,
)
PREDICTOR_COUNTS = count(
    "predictor_counts",
    "How many predictors are drawn?",
    "Several numbers are tried in turn. In R this is Pit or psize.",
    "the usual",
    most=50,
)
ELEMENT_COUNTS = count(
    "element_counts",
    "How many speakers from each category?",
    "Several numbers are tried in turn. In R this is Eit, Mit or nsub.",
    "nearly all",
    most=50,
)


def rounds(default: int) -> Question:
    return count(
        "rounds",
        "How many rounds?",
        "Each round is a whole search on its own draw. In R this is repin or M.",
        str(default),
    )


def forbidden(desk: Desk, answers: Answers) -> None:
    variables, rules = chosen_variables(desk), []
    help = (
        "A tree is rejected if one of its branches is exactly a grouping that you could not "
        "interpret. Choose a predictor to pick that grouping from a list, or type a rule as in R: "
        "ETH == {C2a, C1a}, or AGE <= 20 for any cut at or below 20."
    )
    choices = desk.only(variables.predictors)

    def parse(line: str) -> Rule | str:
        if "==" not in line and "<=" not in line:
            return choices[pick_one(line, choices)] if line else ""
        rule = Rule.parse(line)
        rule.check(desk.data, variables.is_continuous(rule.variable))
        return rule

    while rule := desk.ask.ask(
        "Forbid a split? Give a predictor, or a rule.",
        help,
        parse,
        choices=choices,
        enter="no more",
    ):
        if isinstance(rule, str) and variables.is_continuous(rule):
            rule = Rule(
                rule, cutpoint=desk.ask.number("Forbid cuts at or below which value?", help)
            )
        elif isinstance(rule, str):
            rule = Rule(
                rule,
                frozenset(
                    desk.ask.several(
                        "Which levels must not form a branch?", help, desk.levels(rule)
                    )
                ),
            )
        rules.append(str(rule))
    if rules:
        answers["forbidden"] = rules


def validation(desk: Desk, answers: Answers) -> None:
    help = "Trees are then ranked on another table with the same columns. In R this is valdat."
    if desk.ask.yes("Score the trees on a validation table?", help):
        answers["validation"] = other_table(desk, "Which table?")


def _other_column(desk: Desk, question: str, help: str, enter: str = "none") -> str | None:
    return desk.ask.optional(question, help, desk.columns([chosen_variables(desk).response]), enter)


def stratification(desk: Desk, answers: Answers) -> None:
    help = (
        "Stratifying keeps every level of a factor in each draw. In R these are strat and "
        "stratvers."
    )
    if factor := _other_column(desk, "Stratify the draws by which factor?", help):
        answers["stratify"] = factor
        count(
            "least_per_level",
            "At least how many tokens per level?",
            help,
            "the same share of each",
            low=2,
        )(desk, answers)


def classified_speakers(desk: Desk, answers: Answers) -> None:
    help = (
        "If each speaker has one value of the response, such as their group, speakers can be "
        "classified too. In R this is repvar."
    )
    if element := _other_column(desk, "Also classify the levels of which column?", help):
        answers["element"] = element
        ELEMENT_THRESHOLD(desk, answers)


def lopsided_factor(desk: Desk, answers: Answers) -> None:
    response = chosen_variables(desk).response
    binary = [name for name in desk.columns([response]).values() if desk.data[name].nunique() == 2]
    require(binary, "This method needs a factor with exactly two levels; merge some levels first.")
    help = "A factor with two levels, one of which has most of the tokens. In R this is nesvar."
    answers["factor"] = desk.ask.one(
        "Which factor has the dominant group?", help, desk.only(binary)
    )


def version(desk: Desk, answers: Answers) -> None:
    options = [f"{letter}: {drawn}" for letter, drawn in VERSIONS.items()]
    answers["version"] = list(VERSIONS)[
        desk.ask.option("What is drawn?", "In R this is vers.", options, 4) - 1
    ]


def element(none: str | None = None) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        help = "Speakers are drawn whole, with all their tokens. In R this is part of Struc."
        answers["element"] = ask_speaker(desk, "Which column names the speaker?", help, none)

    return ask


def categories(desk: Desk, answers: Answers) -> None:
    help = (
        "Equally many speakers are drawn from each of two categories, such as two countries. In "
        "R this is Struc."
    )
    if category := _other_column(
        desk, "Which column sorts the speakers into two categories?", help, "one pool"
    ):
        levels = desk.levels(category)
        require(len(levels) > 1, f"{category} has one level only.")
        first = desk.ask.several(
            "Which levels make up the first category?", help, levels, most=len(levels) - 1
        )
        rest = {k: level for k, level in levels.items() if level not in first}
        second = desk.ask.several(
            "And the second?", help, rest, "all the rest", default=list(rest.values())
        )
        answers.update(category=category, groups=[first, second])


def repeated(desk: Desk, answers: Answers) -> None:
    """Asked only where the response is a property of the speaker."""
    if columns.constant_within(
        desk.data[chosen_variables(desk).response], desk.data[str(answers["element"])]
    ):
        options = ["no", "yes, ranking trees by tokens", "yes, ranking trees by speakers"]
        help = (
            "Each speaker has one value of the response, so speakers can be classified. In R "
            "this is indrep."
        )
        answers["repeated"] = desk.ask.option("Classify the speakers too?", help, options) - 1
        when(lambda given: given["repeated"], ELEMENT_THRESHOLD)(desk, answers)


def criterion(desk: Desk, answers: Answers) -> None:
    options = [f"{name}: {meaning}" for name, meaning in CRITERIA.items()]
    answers["criterion"] = list(CRITERIA)[
        desk.ask.option("What ranks the trees?", "In R this is crit.", options) - 1
    ]
    if answers["criterion"] == "tal":
        help = (
            "A longer run of wrong tokens from one speaker counts against a tree. In R these are "
            "ktest and stest."
        )
        count("longest_run", "How many errors in a row are tolerated?", help, "0", low=0)(
            desk, answers
        )
        answers["run_unit"] = _other_column(
            desk, "Runs are counted per level of which column?", help, "the speaker"
        )


def outcomes(desk: Desk, answers: Answers) -> None:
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


def some_columns(name: str, question: str, help: str, enter: str) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        answers[name] = desk.ask.several(question, help, desk.columns(answers["outcomes"]), enter)

    return ask


def linked_tables(desk: Desk, answers: Answers) -> None:
    state = desk.state
    ready = [
        name for name, dataset in state.tables.items() if dataset.variables and name != state.table
    ]
    help = "Each table has its own response and predictors. Speakers' labels link them."
    answers["tables"] = [
        state.table,
        *desk.ask.several("Which other tables?", help, numbered(ready)),
    ]
    answers.update(elements=[], summarised=[], shares=[])
    for table in answers["tables"]:
        dataset = state.dataset(table)
        if dataset.variables is None:
            raise UserError(f"Choose the variables of {table} first.")
        answers["elements"].append(
            ask_speaker(desk, f"Which column of {table} names the speaker?", help, None, table)
        )
        classes = select_tokens(dataset.data, dataset.variables, for_trees=True).sample.classes
        shares = Answers()
        summarised = []
        if len(classes) > 2:
            about = (
                "The other tables get each speaker's share of these variants. In R this is summ."
            )
            summarised = desk.ask.several(
                f"Which variants of {table} are summarised?",
                about,
                numbered(classes),
                "all but the commonest",
            )
        for question in (
            numeric_shares() if not classes else class_shares() if len(classes) == 2 else ()
        ):
            question(desk, shares)
        answers["summarised"].append(summarised)
        answers["shares"].append(shares)
