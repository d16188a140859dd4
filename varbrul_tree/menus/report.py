"""The entries that make a report or a journal table."""

from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from varbrul_tree.base import counted, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form
from varbrul_tree.menus.last_result import open_in_viewer
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.settings import fixed_threshold
from varbrul_tree.regression import RegressionModel
from varbrul_tree.render import WARNING
from varbrul_tree.report import ESTIMATES, WEIGHTS
from varbrul_tree.session import (
    REPORT_FORMATS,
    WITH_TOKENS,
    ReportPlan,
    by_default,
    candidates,
    chosen,
    in_brief,
    quotes_tokens,
    without_names,
    write_report,
)
from varbrul_tree.storage import Reference


def write_the_report(desk: Desk) -> None:
    help = (
        "End the name in .html, .docx or .md. It is a draft, with the methods, your notes, and "
        "the latest result of each kind."
    )
    path, overwrite = desk.ask.file_to_write(
        "Save the report as?", help, f"{file_stem(desk)}_report.html", REPORT_FORMATS
    )
    with_tokens = quotes_tokens(desk.session) and desk.ask.yes(
        WITH_TOKENS.question, WITH_TOKENS.help
    )
    with screen.progress_bar() as progress:
        write_report(
            desk.session, path, with_tokens=with_tokens, overwrite=overwrite, progress=progress
        )
    screen.say(f"Saved the report in {path}")
    kept = f"{len(chosen(desk.session))} of your {counted(len(candidates(desk.session)), 'result')}"
    screen.say(f"It has {kept}. Type 'contents' to choose others, or 'title' to name it.")
    title = ReportPlan.of(desk.session).title
    if (printed := without_names(title, desk.session)) != title:
        screen.say(
            f"Warning: A word of the title is also a speaker's name, so the title reads "
            f"'{printed}'. If no speaker is meant, correct it in the draft.",
            style=WARNING,
        )
    open_in_viewer(desk, path)


def _journal_table(layout: str, desk: Desk) -> None:
    state = desk.state
    last = desk.session.last()
    models: Reference = "last", None
    arguments: dict[str, Any] = {}
    if not (last and last.step.action == "compare_groups"):
        names = state.names_of(RegressionModel)
        require(names, "A journal table needs a regression model; fit one first.")
        picked_models = [str(state.model) if state.model in names else names[-1]]
        if len(names) > 1:
            described = {state.outline(name): name for name in names}
            picked = desk.ask.several(
                "Which models?",
                "Several stand side by side.",
                numbered(described),
                picked_models[0],
            )
            picked_models = [described[each] for each in picked] or picked_models
        if len(picked_models) > 1:
            arguments["names"] = [
                desk.ask.text(f"What is the heading for {name}?", "Such as its community.", name)
                for name in picked_models
            ]
        for name in filter(state.is_stale, picked_models):
            screen.say(f"Note: the data have changed since {name} was fitted.")
        models = "model", picked_models
    form = Form(desk, "journal_table", layout=layout, **arguments, **fixed_threshold(desk))
    form.inputs["models"] = models
    form.ask(*(["log_odds"] if layout == WEIGHTS else [])).run()


JOURNAL_TABLE = Entry(
    2,
    "journal table",
    "Weights, percentages and ranges, as papers print them.",
    partial(_journal_table, WEIGHTS),
)
TABLE_OF_ESTIMATES = Entry(
    12,
    "table of estimates",
    "The journal table with estimate, SE, z and p.",
    partial(_journal_table, ESTIMATES),
)


def file_stem(desk: Desk) -> str:
    require(desk.session.entries, "The lab book is still empty.")
    return desk.stem()


def _plan(desk: Desk, **changes: Any) -> None:
    desk.run("plan_report", **asdict(replace(ReportPlan.of(desk.session), **changes)))


def tick_contents(desk: Desk) -> None:
    every = candidates(desk.session)
    require(every, "There is no result yet.")
    ticked = set(chosen(desk.session))
    room = screen.width() - 14
    labels = {
        n: f"[{'x' if n in ticked else ' '}] {without_names(in_brief(e), desk.session)}"[:room]
        for n, e in every.items()
    }
    times = Counter(labels.values())
    labels = {n: f"{text} ({n})" if times[text] > 1 else text for n, text in labels.items()}
    help = "[x] goes into the report. At first that is the latest result of each kind."
    numbers = {label: number for number, label in labels.items()}
    ticked ^= {
        numbers[label] for label in desk.ask.several("Tick or untick which?", help, labels, "none")
    }
    log = desk.ask.yes(*Form(desk, "plan_report").words("log"), ReportPlan.of(desk.session).log)
    usual = set(by_default(desk.session))
    _plan(desk, added=sorted(ticked - usual), dropped=sorted(usual - ticked), log=log)


def title_and_author(desk: Desk) -> None:
    plan = ReportPlan.of(desk.session)
    form = Form(desk, "plan_report")
    title = desk.ask.text(*form.words("title"), plan.title or None, plan.title or "none")
    author = desk.ask.text(*form.words("author"), plan.author or None, plan.author or "none")
    _plan(desk, title=title, author=author)
