"""The table that variationist journals print, for one model or several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from varbrul_tree.base import (
    MANY,
    Cell,
    Choice,
    Supplied,
    Switch,
    Table,
    Text,
    cell_text,
    public,
    require,
    unique_names,
)
from varbrul_tree.evaluation import GroupComparison
from varbrul_tree.models import LEVEL, Model
from varbrul_tree.regression import PER_UNIT, Term, as_regression
from varbrul_tree.report.journal_column import BRIEF, ESTIMATES, WEIGHTS, JournalColumn, Rows
from varbrul_tree.results import STANDARD, Display, Listing, listing


@public(
    models=Supplied("A regression; several, as a list or by name; or a comparison of groups."),
    names=Text("A heading for each model, such as its community.", most=MANY),
    log_odds=Switch(
        "Add log-odds, with intervals. Weights, percentages and counts are always there.",
        "Add log-odds with intervals?",
    ),
    layout=Choice(
        "Weights suit variationist journals; estimates, with their errors and tests, suit most "
        "others. The brief table has no p-values or measures of fit.",
        "Which layout?",
        options={
            WEIGHTS: "weights, %, n and p",
            ESTIMATES: "estimate, SE, z and p",
            BRIEF: "weights, % and n alone",
        },
    ),
    threshold=replace(LEVEL, help="A one-level model's groups are bracketed if they miss it."),
)
def journal_table(
    models: Model | Sequence[Model] | Mapping[str, Model] | GroupComparison,
    names: Sequence[str] = (),
    *,
    layout: str = WEIGHTS,
    log_odds: bool = False,
    threshold: float = LEVEL.default,
    display: Display = STANDARD,
) -> Listing:
    """Weights, percentages and counts as journals print them, with groups in order of range.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> vt.journal_table(vt.one_level(vt.example("department_store"), variables))
    """
    given = models.models if isinstance(models, GroupComparison) else models
    if isinstance(given, Mapping):
        names = names or list(given)
        given = list(given.values())
    every = [*map(as_regression, given if isinstance(given, Sequence) else [given])]
    require(
        every and len(names) in (0, len(every)),
        "Give at least one model, and a name for each or for none.",
    )
    names = names or [f"model {i}" if len(every) > 1 else "" for i in range(1, len(every) + 1)]
    parts = [(name, m, v) for name, m in zip(names, every, strict=True) for v in m.layout().parts()]
    columns = [
        JournalColumn(m, variant, display, layout, log_odds, threshold) for _, m, variant in parts
    ]
    names = [f"{name} {variant}".strip() for name, _, variant in parts]

    def rank(term: Term) -> list[float]:
        return [(term in column.bracketed) - (column.range(term) or 0) for column in columns]

    rows = _side_by_side(columns, [column.opening() for column in columns])
    for term in sorted(dict.fromkeys(t for column in columns for t in column.effects), key=rank):
        rows += _factor_group(columns, term)
    rows += _side_by_side(columns, [column.closing() for column in columns])
    headings = ["", ""]
    spans = ["", ""]
    partings = []
    for name, column in zip(unique_names(names), columns, strict=True):
        partings.append(len(headings))
        headings += column.headings()
        spans += [name] * len(column.headings())
    counting = dict.fromkeys(column.model.sample.variables.counting() for column in columns)
    title = f"Factors contributing to {'; '.join(counting)}"
    notes = [_legend(columns, rows, display)]
    return listing(Table(title, headings, rows, notes, labels=2, partings=partings, spans=spans))


def _side_by_side(columns: list[JournalColumn], parts: list[Rows]) -> list[list[Cell]]:
    pairs = list(zip(columns, parts, strict=True))
    return [
        [*labels, *(cell for column, part in pairs for cell in part.get(labels, column.padded()))]
        for labels in dict.fromkeys(labels for part in parts for labels in part)
    ]


def _factor_group(columns: list[JournalColumn], term: Term) -> list[list[Cell]]:
    found = [column.effects[term] for column in columns if term in column.effects]
    levels = dict.fromkeys(each.labels[i] for each in found for i in each.ranking())
    rows: list[list[Cell]] = []
    for level in levels:
        cells = (cell for column in columns for cell in column.level(term, level))
        rows.append(["" if rows else term.name, level, *cells])
    under = _side_by_side(columns, [column.under(term) for column in columns])
    return rows + sorted(under, key=lambda row: row[1] == "p")


def _legend(columns: list[JournalColumn], rows: list[list[Cell]], display: Display) -> str:
    fits = [column.model.fit for column in columns]
    texts = {cell_text(cell, 0).strip("[]()") for row in rows for cell in row[2:]}
    notes = []
    if any(column.has_weights for column in columns):
        both = " and their log-odds" if columns[0].log_odds else ""
        notes.append(f"Weights{both} are {'centred' if display.centred else 'uncentred'}.")
    elif any(column.model.sample.classes for column in columns):
        against = "its first level" if columns[0].layout.display.treatment else "its group's mean"
        notes.append(f"Each level's effect is in log-odds, against {against}.")
    if any(column.variant for column in columns):
        notes.append(
            "% and n are of the variant's own tokens; a group's p is for all variants together."
        )
    if any(column.bracketed for column in columns):
        notes.append("Square brackets mark groups that were not significant or had no test.")
    if any(set(column.effects) - set(column.model.fit.terms) for column in columns):
        notes.append("Groups that were left out have their effects from the full model.")
    if any(column.untested for column in columns):
        notes.append(
            "Round brackets mark groups that are inside an interaction, and were not tested apart "
            "from it."
        )
    if any(c.model.fit.terms and not c.model.tests for c in columns):
        notes.append("A model that was fitted without tests has no brackets, whatever its effects.")
    if any(term.has_slopes for column in columns for term in column.effects):
        notes.append(
            f"{PER_UNIT} is the slope per "
            f"unit{', in log-odds' if columns[0].model.sample.classes else ''}."
        )
    if any(found.is_curve for column in columns for found in column.effects.values()):
        notes.append("A curve is given at some of its values, each against the middle one.")
    notes += dict.fromkeys(
        said for c in columns for each in c.model.assumptions for said in each.warnings()
    )
    if "KO" in texts:
        notes.append("KO is a knockout.")
    if "-" in texts:
        notes.append("A dash marks an effect that the data do not fix, as beside an empty cell.")
    if any(fit.random for fit in fits):
        notes.append("A random effect's n is its number of levels.")
    if any(row[0] == "C" for row in rows):
        notes.append("C is the concordance: .5 is guessing, and 1 is perfect.")
    if not all(fit.converged for fit in fits):
        notes.append("A fit failed to converge, and must not be reported.")
    return " ".join(notes)
