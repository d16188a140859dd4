"""What leaves the program: results, texts and steps with their labels and pseudonyms."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from varbrul_tree.base import Progress, UserError, sentences, silent
from varbrul_tree.data import Adjusted
from varbrul_tree.naming import Labels, levels_by_column, sentence, with_labels, with_texts
from varbrul_tree.results import Result, listing
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.concealing import concealed_step
from varbrul_tree.session.labelling import agreed, labels_after
from varbrul_tree.session.renewing import Renewal
from varbrul_tree.session.state import Dataset
from varbrul_tree.storage import Step

if TYPE_CHECKING:
    from varbrul_tree.session.session import Applied, Session

LABELLED = (Gives.MODEL, Gives.RESULT, Gives.VIEW, Gives.FIGURE)
"""The other steps tell of the data themselves, or are the user's own words."""


def presented(
    result: Result, session: "Session", entry: "Applied | None" = None, progress: Progress = silent
) -> Result:
    """With the labels and pseudonyms that the session has now. A figure stays one.

    For anything but a step's own result, give the `entry` that it was made from. Without it, only
    those labels are used that hold at every stage of the table.
    """
    entry = entry or next((e for e in session.entries if e.outcome is result), None)
    pseudonyms = session.state.pseudonyms
    labels = labels_of(entry, session)
    if not pseudonyms:
        return with_labels(result, labels)
    if entry is None or entry.outcome is not result:
        then = pseudonyms.since(entry.state.pseudonyms) if entry else pseudonyms
        in_columns = with_labels(result, Labels(levels=then.cells))
        return with_texts(with_labels(in_columns, labels), pseudonyms.text)
    is_slow = any(kind != "table" for kind, _ in entry.step.inputs.values())
    if not (pseudonyms.prose_finds_all and is_slow):
        try:
            result = Renewal(session, progress).result(entry)
        except UserError:
            if not pseudonyms.prose_finds_all:
                step = f"{entry.step.name} of {entry.step.time}"
                return listing(sentences(f"The {step} cannot be shown without the real names."))
    labels = labels.with_texts(pseudonyms.text)
    return with_labels(with_texts(result, pseudonyms.prose), labels)


def presented_text(text: str, session: "Session", entry: "Applied | None" = None) -> str:
    """One of our own sentences, with labels and pseudonyms."""
    return without_names(sentence(text, labels_of(entry, session)), session)


def without_names(text: str, session: "Session") -> str:
    """A user's words or a file's name, with pseudonyms but no labels."""
    return session.state.pseudonyms.text(text)


def presented_step(entry: "Applied", session: "Session") -> Step:
    """For a log. It has no name, and nothing from which the codes could be worked out."""
    pseudonyms = session.state.pseudonyms
    if not pseudonyms:
        return entry.step
    return concealed_step(entry.step, pseudonyms.since(entry.state.pseudonyms))


def file_inputs(step: Step, session: "Session", progress: Progress) -> dict[str, Any]:
    """What a step that writes a file is given in place of what it asks for."""
    given = {}
    for name, reference in step.inputs.items():
        kind = reference[0]
        if kind in ("last", "figure") and (source := session.source(reference)):
            given[name] = presented(source.result(), session, source, progress)
        elif session.state.pseudonyms:
            given |= Renewal(session, progress).inputs({name: reference}, session)
    return given


def labels_of(entry: "Applied | None", session: "Session") -> Labels:
    """The labels as they are now, in the names that an entry's tables had."""
    state = session.state
    if not any(dataset.labels for dataset in state.tables.values()):
        return Labels()
    if entry is None:
        now = state.dataset()
        stages = range(len(now.adjustments) + 1)
        used = [(state.table, replace(now, adjustments=now.adjustments[:i])) for i in stages]
    elif entry in session.since_reset() and (entry.command.gives in LABELLED or _excludes(entry)):
        used = [*_datasets(entry, session)]
    else:
        return Labels()
    each = [
        replace(
            labels_after(state.dataset(name).labels, then.adjustments),
            known=levels_by_column(then.data),
        )
        for name, then in {id(then): (name, then) for name, then in used}.values()
    ]
    return agreed(each)


def _excludes(entry: "Applied") -> bool:
    return isinstance(entry.outcome, Adjusted) and entry.outcome.removed is not None


def _datasets(entry: "Applied", session: "Session") -> Iterator[tuple[str | None, Dataset]]:
    """Each table that went into an entry, as it was."""
    earlier = session.before(entry)
    for kind, name in entry.step.references():
        if source := earlier.source((kind, name)):
            yield from _datasets(source, session)
        elif kind in ("table", "variables", "adjustments"):
            dataset = earlier.state.dataset(name)
            yield name, dataset
            for i, change in enumerate(dataset.adjustments if kind == "adjustments" else ()):
                if change.removed is not None:
                    yield name, replace(dataset, adjustments=dataset.adjustments[:i])
