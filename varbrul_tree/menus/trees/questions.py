"""The questions behind the parameters of trees and searches. Enter always keeps the default."""

from collections.abc import Callable
from typing import Any

from varbrul_tree.errors import require
from varbrul_tree.menus.console.choices import pick_one
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.files import other_table
from varbrul_tree.menus.variables import chosen_variables
from varbrul_tree.optimizers.engine.best_tree import MOST_TREES
from varbrul_tree.optimizers.engine.forbidden import Rule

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


def in_turn(*questions: Question) -> Question:
    return when(lambda answers: True, *questions)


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

    question = "Forbid a split? Give a predictor, or a rule."
    while rule := desk.ask.ask(question, help, parse, choices=choices, enter="no more"):
        if isinstance(rule, str) and variables.is_continuous(rule):
            cut = desk.ask.number("Forbid cuts at or below which value?", help)
            rule = Rule(rule, cutpoint=cut)
        elif isinstance(rule, str):
            levels = desk.levels(rule)
            branch = desk.ask.several("Which levels must not form a branch?", help, levels)
            rule = Rule(rule, frozenset(branch))
        rules.append(str(rule))
    if rules:
        answers["forbidden"] = rules


def validation(desk: Desk, answers: Answers) -> None:
    help = "Trees are then ranked on another table with the same columns. In R this is valdat."
    if desk.ask.yes("Score the trees on a validation table?", help):
        answers["validation"] = other_table(desk, "Which table?")


def other_column(desk: Desk, question: str, help: str, enter: str = "none") -> str | None:
    return desk.ask.optional(question, help, desk.columns([chosen_variables(desk).response]), enter)


def stratification(desk: Desk, answers: Answers) -> None:
    help = (
        "Stratifying keeps every level of a factor in each draw. In R these are strat and "
        "stratvers."
    )
    if factor := other_column(desk, "Stratify the draws by which factor?", help):
        answers["stratify"] = factor
        question = "At least how many tokens per level?"
        count("least_per_level", question, help, "the same share of each", low=2)(desk, answers)


def classified_speakers(desk: Desk, answers: Answers) -> None:
    help = (
        "If each speaker has one value of the response, such as their group, speakers can be "
        "classified too. In R this is repvar."
    )
    if element := other_column(desk, "Also classify the levels of which column?", help):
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
