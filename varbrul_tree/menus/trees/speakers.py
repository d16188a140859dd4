"""The questions of the methods that draw whole speakers."""

from varbrul_tree.data import columns
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.trees.questions import (
    ELEMENT_THRESHOLD,
    Answers,
    Question,
    count,
    other_column,
)
from varbrul_tree.menus.variables import ask_speaker, chosen_variables
from varbrul_tree.optimizers.one_outcome.structured import CRITERIA, VERSIONS

COUNTS = count(
    "element_counts",
    "How many speakers from each category?",
    "Several numbers are tried in turn. In R this is Eit, Mit or nsub.",
    "nearly all",
    most=50,
)
DRAWS = count(
    "element_draws",
    "How many draws of speakers for each number?",
    "In R this is N or M.",
    "99, or 19 in c and d",
)


def version(desk: Desk, answers: Answers) -> None:
    options = {f"{letter}: {drawn}": letter for letter, drawn in VERSIONS.items()}
    answers["version"] = desk.ask.option("What is drawn?", "In R this is vers.", options, 4)


def column(none: str | None = None) -> Question:
    def ask(desk: Desk, answers: Answers) -> None:
        help = "Speakers are drawn whole, with all their tokens. In R this is part of Struc."
        answers["element"] = ask_speaker(desk, "Which column names the speaker?", help, none)

    return ask


def categories(desk: Desk, answers: Answers) -> None:
    help = (
        "Equally many speakers are drawn from each of two categories, such as two countries. In "
        "R this is Struc."
    )
    question = "Which column sorts the speakers into two categories?"
    if category := other_column(desk, question, help, "one pool"):
        questions = "Which levels make up the first category?", "And the second?"
        groups = desk.ask.two_sets(*questions, help, desk.levels_to_divide(category))
        answers.update(category=category, groups=groups)


def repeated(desk: Desk, answers: Answers) -> None:
    """Asked only where the response is a property of the speaker."""
    response = desk.data[chosen_variables(desk).response]
    if columns.constant_within(response, desk.data[str(answers["element"])]):
        options = {"no": 0, "yes, ranking trees by tokens": 1, "yes, ranking trees by speakers": 2}
        help = (
            "Each speaker has one value of the response, so speakers can be classified. In R "
            "this is indrep."
        )
        answers["repeated"] = desk.ask.option("Classify the speakers too?", help, options)
        if answers["repeated"]:
            ELEMENT_THRESHOLD(desk, answers)


def criterion(desk: Desk, answers: Answers) -> None:
    options = {f"{name}: {meaning}": name for name, meaning in CRITERIA.items()}
    answers["criterion"] = desk.ask.option("What ranks the trees?", "In R this is crit.", options)
    if answers["criterion"] == "tal":
        help = (
            "A longer run of wrong tokens from one speaker counts against a tree. In R these are "
            "ktest and stest."
        )
        longest = count("longest_run", "How many errors in a row are tolerated?", help, "0", low=0)
        longest(desk, answers)
        answers["run_unit"] = other_column(
            desk, "Runs are counted per level of which column?", help, "the speaker"
        )
