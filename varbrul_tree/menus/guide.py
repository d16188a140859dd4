"""The guided analysis: from a file to a report, in steps that the menus could also have made."""

from collections.abc import Callable
from dataclasses import replace

from varbrul_tree.base import UserError, listed
from varbrul_tree.data import (
    DOES_NOT_APPLY,
    columns,
    likely_predictors,
    likely_response,
    likely_word,
)
from varbrul_tree.menus.comparisons import compare
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import pick_one
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.fitting import fit
from varbrul_tree.menus.form import Form, asks
from varbrul_tree.menus.loading import PATH_HELP, TOKEN_FILES, load_tokens
from varbrul_tree.menus.report import write_the_report
from varbrul_tree.menus.variables import (
    ask_kind,
    ask_speaker,
    chosen_variables,
    set_variables,
    variable_words,
)
from varbrul_tree.render import HEADING
from varbrul_tree.results import listing


def guide(desk: Desk) -> None:
    screen.say("", "== GUIDED ANALYSIS ==", style=HEADING)
    screen.say(
        "Enter accepts each proposal. Ctrl-C leaves the guide, and keeps what has been done."
    )
    if not desk.state.table:
        _load(desk)
    _choose(desk)
    steps: list[tuple[str, str, Callable[[Desk], object]]] = [
        ("The rates, one predictor at a time", "10, 4", _rates),
        ("A check for the classic mistakes", "5, 17", lambda desk: desk.run("check_model")),
        ("The regression: which predictors matter, each beside the others", "5, 2", _regression),
        ("A tree: how the predictors work together", "5, 12, 1", _tree),
        ("The comparison: which predicts new speakers best", "5, 13", compare),
        ("The report", "11, 1", write_the_report),
    ]
    for what, keys, step in steps:
        if _goes_on(desk, f"Next: {what} (keys {keys})."):
            try:
                step(desk)
            except UserError as error:  # the later steps do not rest on it
                if desk.piped:
                    raise
                screen.complain(str(error))
    screen.say("", "The guide is done. Every step is in the lab book (11, 4).")


def _goes_on(desk: Desk, question: str) -> bool:
    """Meanwhile the last result stays on the screen, and can be read in full."""
    options = {1: "go on", 2: "skip", 96: "read all"}

    def parse(line: str) -> int:
        return pick_one(line, options) if line else 1

    help = "The keys do the same step from the main menu."
    enter = "go on; 2: skip; 96: read all"
    while (picked := desk.ask.ask(question, help, parse, enter=enter)) == 96:
        desk.ask.keyboard.page(screen.whole(desk.presented(desk.shown or listing()), desk.settings))
    return picked != 2


def _load(desk: Desk) -> None:
    help = f"{PATH_HELP} It needs a row for each token, and a column for each variable."
    if desk.ask.option("Which data?", help, {"my own file": True, "an example": False}):
        load_tokens(desk, "load", desk.ask.file_to_open("Which file?", help, TOKEN_FILES), {})
    else:
        asks("load_example", "name")(desk)


def _choose(desk: Desk) -> None:
    data = desk.data
    ask = desk.ask
    now = desk.dataset.variables
    screen.say("", "First the variables (key 3).", style=HEADING)
    if (
        now
        and now.predictors
        and ask.yes(f"Keep those chosen: {now.summary()}?", "Or choose afresh.", True)
    ):
        return
    name = ask.one(
        *variable_words("response"), desk.columns(), now.response if now else likely_response(data)
    )
    rarest = columns.as_codes(data[name]).value_counts().drop(DOES_NOT_APPLY, errors="ignore")
    response = ask_kind(desk, name, str(rarest[rarest > 0].idxmin()) if rarest.any() else None)
    speaker = ask_speaker(desk, "Which column names the speaker?", variable_words("random")[1])
    word = likely_word(data, [name, speaker or ""])
    if word and not ask.yes(
        f"Allow for the words in {word} too?", variable_words("random")[1], True
    ):
        word = None
    grouped = replace(response, random=[*filter(None, [speaker, word])])
    proposal = likely_predictors(data, grouped)
    if reasons := [f"{column} ({why})" for column, why in proposal.passed_over.items()]:
        screen.say("", f"Not proposed: {listed(reasons, 20)}.")
    predictors = ask.several(
        *variable_words("predictors"),
        desk.columns(grouped.columns),
        listed(proposal.predictors, 40) or None,
        default=proposal.predictors,
    )
    continuous = [*(response.continuous or ()), *proposal.continuous]
    set_variables(desk, replace(grouped, predictors=predictors, continuous=continuous))
    desk.run("choose_speaker", table=desk.state.table, column=speaker or "")


def _rates(desk: Desk) -> None:
    variables = chosen_variables(desk)
    if all(map(variables.is_continuous, variables.predictors)):
        desk.run("distribution", column=variables.response)
    else:
        desk.run("marginals")


def _regression(desk: Desk) -> None:
    fit(desk, "one_level")


def _tree(desk: Desk) -> None:
    Form(desk, "ctree").with_settings("split_groups").run()
