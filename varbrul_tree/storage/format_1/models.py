"""A model of format 1 was its classes' bare names and fields, with some finished prose."""

import re
from collections.abc import Callable, Mapping

from varbrul_tree.data import CLASSIC
from varbrul_tree.storage.values import Plain, built

Fields = dict[str, Plain]

TAGS = {
    "Agreement": "agreement",
    "AllParts": "prindt_all_parts",
    "Attempt": "stepwise_attempt",
    "Balanced": "nes_prindt",
    "Batch": "tree_batch",
    "BestTree": "best_tree",
    "BestTrees": "best_trees",
    "BySpeaker": "by_speaker",
    "Ctree": "ctree",
    "Design": "design",
    "Draw": "draw",
    "Fit": "fit",
    "Forest": "forest",
    "ForestModel": "forest_model",
    "Knockout": "knockout",
    "LinkedOutcomes": "linked_outcomes",
    "Margin": "margin",
    "MultiClass": "prindt_mulev",
    "Node": "node",
    "Numeric": "prindt_reg",
    "OutcomeStage": "outcome_stage",
    "Outcomes": "outcomes",
    "Predictor": "tree_predictor",
    "RandomEffect": "random_effect",
    "Regression": "regression",
    "RegressionModel": "regression_model",
    "Run": "stepwise_run",
    "Sample": "sample",
    "ShareGrid": "re_prindt",
    "ShareSearch": "opt_prindt",
    "Shown": "shown_number",
    "ShownTree": "shown_tree",
    "Significance": "significance",
    "Split": "split",
    "Stage": "stepwise_stage",
    "Stepwise": "stepwise",
    "StepwiseModel": "stepwise_model",
    "StructuredClasses": "prindt_cstruc",
    "StructuredNumeric": "prindt_rstruc",
    "Summary": "fit_statistics",
    "Table": "table",
    "Tree": "tree",
    "TreeModel": "tree_model",
    "TwoClass": "prindt",
    "Variables": "variables",
    "Whole": "prindt_all",
}
ROLES = {
    "Conditional inference tree for": "plain",
    "Tree on all tokens for": "whole",
    "Best tree for": "best",
    "Second-best tree for": "second",
    "Best on its subsample for": "subsample",
    "As good on all tokens for": "tied",
    "As good, with shares": "tied_shares",
    "Best tree on its own held-out tokens": "held_out",
}


def migrated_model(value: Plain) -> Plain:
    """From the inside out, so that each change meets fields that are migrated already."""
    if isinstance(value, list):
        return [migrated_model(item) for item in value]
    if not (isinstance(value, dict) and "type" in value):
        return value
    fields = {name: migrated_model(item) for name, item in value["fields"].items()}
    for flag in ("errors", "report"):
        fields.pop(flag, None)
    if "recipe" in fields:
        fields["recipe"]["fields"]["inference"] = CLASSIC
    if change := CHANGES.get(value["type"]):
        change(fields)
    return _tagged(TAGS[value["type"]], **fields)


def _tagged(tag: str, /, **fields: Plain) -> Plain:
    return {"tag": tag, "fields": fields}


def _numbers_in(text: str) -> list[int]:
    return [int(digits.replace(",", "")) for digits in re.findall(r"[0-9][0-9,]*", text)]


def _sample(fields: Fields) -> None:
    classes = fields.pop("classes")
    application = fields.pop("application")
    if application is not None:
        fields["outcome"] = _tagged("binary", classes=classes, application=application)
    else:
        fields["outcome"] = (
            _tagged("nominal", classes=classes) if classes else _tagged("continuous")
        )
    fields["tally"] = _tagged("tally", used=fields.pop("used"), left_out=fields.pop("left_out"))
    constant = []
    as_codes = {}
    for remark in fields.pop("remarks"):
        if found := re.fullmatch(r"(?s)(.*) is constant in these tokens, so [a-z ]+\.", remark):
            constant.append(found[1])
        elif found := re.fullmatch(
            r"(?s)(.*) is treated as codes: beside numbers it has (.*)\.", remark
        ):
            as_codes[found[1]] = [found[2]]
        else:
            as_codes[remark.removesuffix(" holds many numbers, but is treated as codes.")] = []
    fields.update(constant=constant, numbers_as_codes={"map": as_codes})
    variables = fields["variables"]["fields"]
    fields["groups"] = {"map": {g: variables["nested"]["map"].get(g) for g in variables["random"]}}


def _shown_tree(fields: Fields) -> None:
    title = fields.pop("title")
    fields["role"] = next(role for start, role in ROLES.items() if title.startswith(start))
    if fields["role"] == "tied_shares":
        fields["shares"] = [float(word) for word in title.split()[-3::2]]
    for caution in fields.pop("cautions"):
        if "forbidden" in caution:
            fields["forbidden"] = True
        elif "never saw" in caution:
            fields["absent"] = _numbers_in(caution)[0]
        elif "no value" in caution:
            fields["missing"] = _numbers_in(caution)[0]
    marks = []
    for node, text in fields["overstated"]:
        group, _, sides = text[1:].rpartition(": ")
        left, right = _numbers_in(sides)
        marks.append(
            _tagged("split_between_groups", node=node, group=group, left=left, right=right)
        )
    fields["overstated"] = marks


def _scored_on(fields: Fields) -> None:
    tally = None
    if numbers := _numbers_in(text := fields["scored_on"]):
        lacking = text.partition(" with no ")[2].removesuffix(")")
        tally = _tagged(
            "tally", used=numbers[0], left_out=[[lacking, numbers[2]]] if lacking else []
        )
    fields["scored_on"] = _tagged("scored_on", validation=tally)


def _best_tree(fields: Fields) -> None:
    _scored_on(fields)
    for name in ("findings", "more"):
        fields[name] = [_tagged("carried_table", finished=table) for table in fields[name]]
    fields.update(
        zip(("scores", "held_out_scores"), fields.pop("all_scores")["map"].values(), strict=False)
    )
    del fields["acceptable"]  # its tree says so


def _outcomes(fields: Fields) -> None:
    words = {name: fields.pop(name) for name in ("method", "description")}
    fields["procedure"] = _tagged("carried_procedure", **words)
    fields["grown"] = 0
    fields["remarks"] = [_tagged("carried_notes", finished=fields.pop("notes"))]


def _regression(model: Fields) -> None:
    """Terms were lists of names, and a design had the levels of all its columns."""
    sample = model["sample"]["fields"]
    nested = sample["variables"]["fields"]["nested"]["map"]

    def tested(names: list[str]) -> Plain:
        return _term(names, sample["levels"]["map"], {})

    def migrate(fitted: Fields) -> None:
        _fit(fitted["fit"]["fields"], nested)
        fitted["statistics"] = fitted.pop("summary")

    migrate(model)
    model["tests"] = [[tested(names), test] for names, test in model["tests"]]
    for run in model.get("runs", ()):
        attempts = [run["fields"]["start"]]
        for stage in (each["fields"] for each in run["fields"]["stages"]):
            chosen = stage.pop("chosen")
            stage["picked"] = chosen and tested(chosen["fields"]["term"])
            attempts += stage["attempts"]
        for attempt in (each["fields"] for each in attempts):
            migrate(attempt)
            attempt["term"] = tested(attempt["term"])


def _fit(fit: Fields, nested: Mapping[str, str]) -> None:
    design = fit["design"]["fields"]
    levels = design.pop("levels")["map"]
    free = {name: built(codes).tolist() for name, codes in design.pop("free")["map"].items()}
    design["terms"] = [_term(names, levels, free) for names in design["terms"]]
    fit["family"] = _tagged("binomial" if fit.pop("binary") else "gaussian")
    for knockout in (each["fields"] for each in fit["knockouts"]):
        knockout["term"] = _term(knockout["term"], levels, {})
    for effect in (each["fields"] for each in fit["random"]):
        group = effect.pop("group")
        effect["block"] = _tagged(
            "random_block",
            grouping=_tagged(
                "grouping", column=group, within=nested.get(group), levels=levels[group]
            ),
            slopes=[_term([name], levels, free) for name in effect.pop("slopes")],
            structure=_tagged("unstructured"),
        )


def _term(names: list[str], levels: Mapping[str, Plain], free: Mapping[str, list[int]]) -> Plain:
    bases = [
        _tagged("factor", column=name, levels=levels[name], free=free.get(name, []))
        if name in levels
        else _tagged("linear", column=name, centre=0.0, scale=1.0, power=1)
        for name in names
    ]
    return _tagged("term", bases=bases)


CHANGES: dict[str, Callable[[Fields], None]] = {
    "Sample": _sample,
    "ShownTree": _shown_tree,
    "BestTree": _best_tree,
    "BestTrees": _scored_on,
    "Outcomes": _outcomes,
    "LinkedOutcomes": _outcomes,
    "RegressionModel": _regression,
    "StepwiseModel": _regression,
}
