"""Runs that ask nothing: the demo, and the replay of a lab book."""

from typing import Any

from varbrul_tree.data import Variables
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.reopening import say_paths
from varbrul_tree.session import Applied, Session, check_report_path, replay, write_report


def demo() -> None:
    session = Session()

    def run(
        heading: str, action: str, inputs: dict[str, Any] | None = None, /, **arguments: Any
    ) -> None:
        """A step without a heading is not shown."""
        with screen.progress_bar() as progress:
            result = session.apply(session.step(action, inputs, **arguments), progress)
        if heading:
            screen.say("", f"== {heading} ==")
            screen.show(result, session.state.settings)

    table = "department_store"
    run("", "load_example", name=table)
    run("", "choose_variables", table=table, **Variables("r", ["1"], ["store", "word"]).arguments())
    rates = {"variables": ("variables", table)}
    heading = "A crosstab: /r/ in Labov's department stores"
    run(heading, "crosstab", rates, column="word", row="store")
    run("", "load_example", name="interviews")
    predictors = ["following", "morphology", "style", "sex", "birth_year"]
    variables = Variables("deletion", ["deleted"], predictors, random=["speaker", "word"])
    run("", "choose_variables", table="interviews", **variables.arguments())
    run("A mixed model: (t,d) deletion in simulated interviews", "one_level")
    run("The best of 999 trees, on the same simulated tokens", "optimise", method="PrInDT", seed=1)
    run("Which does better on speakers that it has not seen?", "compare", seed=1)
    screen.say("", "To try it yourself, run varbrul-tree and press 1, then 2 for an example.")


def show_replay(
    book: str,
    data: str | None,
    report: str | None,
    overwrite: bool,
    with_tokens: bool,
    inference: str | None,
    allow_outside: bool,
) -> None:

    def show(number: int, entry: Applied) -> None:
        screen.say("", f"== {number}. {entry.step.action.replace('_', ' ')} ==")
        screen.show(entry.result(), entry.state.settings)

    def name(files: list[str]) -> None:
        if files:
            screen.say("This replay reads:")
            say_paths(files)

    if report:
        check_report_path(report, overwrite)
    session = replay(
        book, data, on_step=show, inference=inference, allow_outside=allow_outside, on_files=name
    )
    for caveat in session.caveats:
        screen.say("", caveat)
    if report:
        with screen.progress_bar() as progress:
            write_report(
                session, report, with_tokens=with_tokens, overwrite=overwrite, progress=progress
            )
        screen.say("", f"Saved the report in {report}")
