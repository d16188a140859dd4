"""The adjust menu's conditions, its work within groups, and columns into tokens."""

from varbrul_tree.base import listed
from varbrul_tree.data import likely_speaker, listener_column, matching, with_nesting
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.typed_ahead import TypedAhead
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.variables import known_speaker, with_response

BACK = "adjust menu"


def _rest_of_line(ahead: TypedAhead) -> str:
    """Even after a comma: cut at the next one, a list of levels would be another condition."""
    ahead.runs_on = True
    return ahead.sentence()


def _typed_condition(desk: Desk, question: str, help: str) -> str:
    def checked(line: str) -> str:
        matching(desk.data, line)
        return line

    if not desk.ask.ahead:
        screen.say(
            "",
            f"The columns are {listed(desk.data.columns, 30)}.",
            "A condition looks like: style = casual and not (word = and, just or age < 30)",
        )
    return desk.ask.ask(question, help, checked, take=_rest_of_line, is_text=True)


def _condition(form: Form) -> None:
    form.answers["condition"] = _typed_condition(form.desk, *form.words("condition"))


def _rules(form: Form) -> None:
    desk = form.desk
    help = form["rules"].help
    if "column" in form.answers:
        form.ask("into")
    else:
        question = "What is the new column called?"
        form.answers["into"] = desk.ask.column_name(question, "It is added after the others.")
    rules = form.answers["rules"] = list[list[str]]()
    while code := desk.ask.text(
        "Which code comes next?" if rules else "Which code do you want to give?",
        "Its condition is asked next. A token gets the first code whose condition it meets.",
        enter="no more" if rules else None,
    ):
        rules.append([code, _typed_condition(desk, f"{code} on which condition?", help)])
    if "column" not in form.answers:
        form.answers["otherwise"] = desk.ask.text(*form.words("otherwise"), "other")


def _groups(form: Form) -> None:
    """The speaker is on Enter, and brings any column that it is nested in."""
    desk = form.desk
    variables = desk.dataset.variables
    offered = desk.columns([form.answers.get("column")])
    speaker = known_speaker(desk) or likely_speaker(desk.data)
    default = [speaker] if speaker and speaker in offered.values() else []
    chosen = desk.ask.several(*form.words("by"), offered, listed(default) or None, default=default)
    by = form.answers["by"] = with_nesting(chosen, variables)
    if outer := [name for name in by if name not in chosen]:
        screen.say(f"  nested within {listed(outer)}")


def _measurement(form: Form) -> None:
    desk = form.desk
    form.pick("column", desk.columns() if form.answers["how"] == "n" else desk.numeric_columns())


def _invariant(desk: Desk) -> None:
    with_response(desk)
    Form(desk, "exclude_invariant").ask(_groups).run()


def to_long(desk: Desk) -> None:
    form = Form(desk, "to_long").ask("items", "name", "value")
    items = form.answers["items"]
    likely = listener_column(desk.data, items)
    enter = likely if likely in desk.data else "make one"
    listener = desk.ask.optional(*form.words("listener"), desk.columns(items), enter) or likely
    form.answers["listener"] = listener
    form.run()
    if not desk.dataset.speaker:  # so that it is proposed as a grouping factor
        desk.apply("choose_speaker", table=desk.state.table, column=listener)


CONDITIONS = Menu(
    "CONDITIONS",
    [
        Entry(
            1,
            "exclude where",
            "Leave out the tokens that meet a condition.",
            asks("exclude_where", _condition),
        ),
        Entry(
            2,
            "retain where",
            "Keep only the tokens that meet a condition.",
            asks("retain_where", _condition),
        ),
        Entry(
            3,
            "recode where",
            "Give codes on conditions, as a Goldvarb conditions file does.",
            asks("recode_where", "column", _rules),
        ),
        Entry(
            4,
            "mark 'does not apply' where",
            "Goldvarb's slash, on a condition.",
            asks("mark_not_applicable_where", "column", _condition),
            name="slash where",
        ),
    ],
    back=BACK,
    once=True,
)

WHOLE_GROUPS = Menu(
    "EXCLUDE SPEAKERS OR WORDS",
    [
        Entry(
            1,
            "those with few tokens",
            "Drop speakers or words with under so many tokens.",
            asks("exclude_rare", _groups, "fewest"),
            name="exclude rare",
        ),
        Entry(
            2,
            "those with no variation",
            "Drop categorical speakers or words, whose response never varies.",
            _invariant,
            name="exclude invariant",
        ),
    ],
    back=BACK,
    once=True,
)

WITHIN = Menu(
    "WITHIN A SPEAKER OR GROUP",
    [
        Entry(
            1,
            "a table of means, SDs and medians",
            "A measurement's n, mean, SD and median by group.",
            asks("group_summary", "column", _groups),
            name="group summary",
        ),
        Entry(
            2,
            "a column: mean, SD, median, n, centred or scaled",
            "Each group's figure, or a z-score within the group, as a new column.",
            asks("within_groups", "how", _measurement, _groups, "name"),
            name="within groups",
        ),
        Entry(
            3,
            "the previous token's variant",
            "A column for priming, or persistence.",
            asks("previous_token", "column", _groups, "order", "name"),
            name="previous token",
        ),
        *LAST_RESULT,
    ],
    back=BACK,
)
