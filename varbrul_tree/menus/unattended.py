"""Runs that ask nothing: the demo, and the replay of a lab book."""

from pathlib import Path
from typing import Any

from varbrul_tree.errors import require
from varbrul_tree.menus import screen
from varbrul_tree.session import project
from varbrul_tree.session.book import Book, on_other_data
from varbrul_tree.session.project import Project
from varbrul_tree.session.session import Session, changed_files
from varbrul_tree.words import listed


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
    run(
        "",
        "choose_variables",
        table=table,
        response="r",
        application=["1"],
        predictors=["store", "word"],
    )
    rates = {"variables": ("variables", table)}
    run(
        "A crosstab: /r/ in Labov's department stores",
        "crosstab",
        rates,
        column="word",
        row="store",
    )
    run("", "load_example", name="interviews")
    run(
        "",
        "choose_variables",
        table="interviews",
        response="deletion",
        application=["deleted"],
        predictors=["following", "morphology", "style", "sex", "birth_year"],
        random=["speaker", "word"],
    )
    run("A mixed model: (t,d) deletion in simulated interviews", "one_level")
    run(
        "The best of 999 trees, on the same simulated tokens",
        "prindt",
        alpha=0.01,
        max_depth=3,
        seed=1,
    )
    run("Which does better on speakers that it has not seen?", "compare", seed=1)
    screen.say("", "To try it yourself, run varbrul-tree and press 1, then 2 for an example.")


def replay(
    book: str, data: str | None, report: str | None, overwrite: bool, with_tokens: bool
) -> None:
    saved = (
        Project.read(book)
        if Path(book).suffix.lower() == project.SUFFIX
        else Project(Book.read(book), {})
    )
    steps, kept = saved.book.steps, saved.kept
    if data:
        steps = on_other_data(steps, data)
    # A project's own tables stand in for its files, but every model is fitted again.
    kept = {
        i: table
        for i, table in kept.items()
        if steps[i] is saved.book.steps[i] and not steps[i].inputs
    }
    changed = changed_files([step for place, step in enumerate(steps) if place not in kept])
    require(
        not changed,
        f"{listed(changed)} has changed since the lab book was written. To run the steps on it as it is now, name it with --data.",
    )
    session = Session()
    with screen.progress_bar() as progress:
        for number, entry in enumerate(session.follow(steps, kept, progress=progress), 1):
            screen.say("", f"== {number}. {entry.step.action.replace('_', ' ')} ==")
            screen.show(entry.result(), entry.state.settings)
