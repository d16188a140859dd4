"""What goes into the report. By default it is the latest result of each kind."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from varbrul_tree.results import Result
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.session import Applied, Session

_SAME_KIND = {
    "stepwise": "one_level",
    "load_model": "one_level",
    "crosstab": "rate_table",
    "contrasts": "marginal_means",
    "power_without_data": "power",
}
_ONLY_IF_TICKED = {
    "describe",
    "distribution",
    "coding_check",
    "check_model",
    "list_tokens",
    "excluded_tokens",
    "details",
}


@dataclass(frozen=True)
class ReportPlan:
    title: str = ""
    author: str = ""
    added: Sequence[int] = ()
    """Steps that were ticked, by their numbers in the lab book; and next, those unticked."""
    dropped: Sequence[int] = ()
    log: bool = False

    @classmethod
    def of(cls, session: Session) -> "ReportPlan":
        plans = (
            e.step.arguments for e in session.since_reset()[::-1] if e.step.action == "plan_report"
        )
        return cls(**next(plans, {}))


def candidates(session: Session) -> dict[int, Applied]:
    """All that could go in, by its number in the lab book."""
    shown = (Gives.MODEL, Gives.RESULT, Gives.FIGURE, Gives.VIEW)
    return {
        number: entry
        for number, entry in session.numbered().items()
        if entry.command.gives in shown and entry.step.action != "show_model"
    }


def looks_at(number: int, session: Session) -> int | None:
    """The step of which this one is another view, or with whose model it works."""
    earlier = [*enumerate(session.entries[: number - 1], 1)][::-1]
    for kind, name in session.entries[number - 1].step.inputs.values():
        if kind == "last":
            return next((n for n, entry in earlier if entry.command.has_findings), None)
        if kind == "figure":
            return next((n for n, entry in earlier if entry.command.gives is Gives.FIGURE), None)
        if kind == "model":
            model = name[-1] if isinstance(name, list) else name
            return next((n for n, entry in earlier if entry.step.output == model), None)
    return None


def _kind(number: int, session: Session) -> Hashable:
    step = session.entries[number - 1].step
    origin = looks_at(number, session)
    if step.action == "style_figure" and origin:
        return _kind(origin, session)
    if step.action == "plot" and origin:
        return _kind(origin, session), step.arguments["name"]
    return _SAME_KIND.get(step.action, step.action)


def by_default(session: Session) -> list[int]:
    """What was worked out from an abandoned model is abandoned with it."""
    every = candidates(session)
    latest = {
        _kind(n, session): n for n, e in every.items() if e.step.action not in _ONLY_IF_TICKED
    }
    kept = sorted(latest.values())

    def stands(number: int) -> bool:
        origin = looks_at(number, session)
        if every[number].step.action == "style_figure" and origin in every:
            return stands(origin)
        return origin not in every or origin in kept

    return [*filter(stands, kept)]


def chosen(session: Session) -> list[int]:
    plan = ReportPlan.of(session)
    wanted = {*by_default(session), *plan.added} - set(plan.dropped)
    return [number for number in candidates(session) if number in wanted]


def in_brief(entry: Applied) -> str:
    """In a few words, without working its result out."""
    step = entry.step
    name = entry.command.heading if entry.command.gives is not Gives.FIGURE else ""
    name = name or step.name.capitalize()
    if entry.command.gives is Gives.MODEL:
        return entry.state.outline(str(step.output))
    if isinstance(entry.outcome, Result):
        titles = (table.title for table in entry.outcome.summary().main)
        return getattr(entry.outcome, "title", "") or next(filter(None, titles), name)
    return f"{name}, of {step.time}"
