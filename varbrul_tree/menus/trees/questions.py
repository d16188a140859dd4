"""The questions of trees and searches that depend on the tokens."""

from varbrul_tree.base import Number, require
from varbrul_tree.data import columns
from varbrul_tree.menus.console.choices import pick_one
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.form import Form, when
from varbrul_tree.menus.loading import other_table
from varbrul_tree.menus.variables import chosen_variables
from varbrul_tree.tree_search import Rule

SIZES = "min_split", "min_leaf", "max_depth"
CLASS_SHARES = "large", "small"
NUMERIC_SHARES = "token_shares", "predictor_shares"


def forbidden(form: Form) -> None:
    desk = form.desk
    variables = chosen_variables(desk)
    question, help = form.words("forbidden")
    help += " Or choose a predictor, to pick the grouping from a list."
    choices = desk.only(variables.predictors)

    def parse(line: str) -> Rule | str:
        if "==" not in line and "<=" not in line:
            return choices[pick_one(line, choices)] if line else ""
        rule = Rule.parse(line)
        rule.check(desk.data, variables.is_continuous(rule.variable))
        return rule

    while rule := desk.ask.ask(
        question, help, parse, choices=choices, enter="no more", take=TypedAhead.part
    ):
        if isinstance(rule, str) and variables.is_continuous(rule):
            cut = desk.ask.number(Number(help, "Forbid cuts at or below which value?"))
            rule = Rule(rule, cutpoint=cut)
        elif isinstance(rule, str):
            branch = desk.ask.several(
                "Which levels must not form a branch?", help, desk.levels(rule)
            )
            rule = Rule(rule, frozenset(branch))
        form.answers.setdefault("forbidden", []).append(str(rule))


def validation(form: Form) -> None:
    if form.desk.ask.yes(*form.words("validation")):
        form.inputs["validation"] = "table", other_table(form.desk, "Which table?")


def stratification(form: Form) -> None:
    form.ask("stratify", when(lambda answers: "stratify" in answers, "least_per_level"))


def classified_speakers(form: Form) -> None:
    form.ask("element", when(lambda answers: "element" in answers, "element_threshold"))


def dominant_factor(form: Form) -> None:
    desk = form.desk
    others = desk.columns([chosen_variables(desk).response]).values()
    binary = [name for name in others if desk.data[name].nunique() == 2]
    require(binary, "This method needs a factor with exactly two levels; merge some levels first.")
    form.pick("factor", desk.only(binary))


def categories(form: Form) -> None:
    if category := form.ask("category").answers.get("category"):
        questions = "Which levels make up the first category?", "And the second?"
        levels = form.desk.levels_to_divide(category)
        form.answers["groups"] = form.desk.ask.two_sets(*questions, form["category"].help, levels)


def repeated(form: Form) -> None:
    """Asked only where the response is a property of the speaker."""
    data = form.desk.data
    response = data[chosen_variables(form.desk).response]
    if columns.constant_within(response, data[str(form.answers["element"])]):
        form.ask("repeated", when(lambda answers: answers["repeated"], "element_threshold"))
