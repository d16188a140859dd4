"""Running a tree, a forest, a PrInDT method or MuPDAR from the answers to its questions."""

from collections.abc import Sequence

from varbrul_tree.data.columns import DOES_NOT_APPLY, levels_of
from varbrul_tree.errors import require
from varbrul_tree.evaluation.mupdar import DEVIATIONS, MODELS
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees.questions import Answers, Question
from varbrul_tree.menus.variables import with_predictors
from varbrul_tree.optimizers.methods import tree_count
from varbrul_tree.step import Reference
from varbrul_tree.trees.ctree import TreeModel
from varbrul_tree.words import counted

TWO, SEVERAL, NUMERIC = "needs two classes", "needs 3+ variants", "needs a number"


def _kind(desk: Desk) -> str | None:
    variables = desk.dataset.variables if desk.state.table else None
    if variables is None or variables.application:
        return TWO if variables else None
    if variables.is_continuous(variables.response):
        return NUMERIC
    return (
        TWO
        if len(set(levels_of(desk.data, variables.response)) - {DOES_NOT_APPLY}) == 2
        else SEVERAL
    )


def _answers(desk: Desk, main: Sequence[Question], further: Sequence[Question]) -> Answers:
    answers: Answers = {"split_groups": True} if desk.settings.split_groups else {}
    for question in main:
        question(desk, answers)
    if desk.ask.yes(
        "Set further options?",
        "The sizes of nodes and leaves, the depth, and whatever else the method has.",
    ):
        for question in (*further, *q.SIZES):
            question(desk, answers)
    return answers


def method_entry(
    key: int,
    label: str,
    name: str,
    heading: str,
    needs: str | None,
    help: str,
    main: Sequence[Question],
    further: Sequence[Question] = (),
) -> Entry:
    def obstacle(desk: Desk) -> str | None:
        if needs is None:
            ready = sum(dataset.variables is not None for dataset in desk.state.tables.values())
            return None if ready > 1 else "needs 2 tables with variables"
        return None if _kind(desk) in (None, needs) else needs

    def run(desk: Desk) -> None:
        with_predictors(desk)
        require(not obstacle(desk), f"{name} {obstacle(desk)}.")
        answers = _answers(
            desk, [*main, q.ALPHA, q.forbidden], [*further, *[q.THRESHOLD] * (needs == TWO)]
        )
        tables = answers.pop("tables", desk.state.table)
        validation = answers.pop("validation", None)
        inputs: dict[str, Reference | None] = {
            "data": ("table", tables),
            "variables": ("variables", tables),
        }
        grown = tree_count(
            desk.state.supply(("table", tables)),
            desk.state.supply(("variables", tables)),
            name,
            **answers,
        )
        screen.say("", f"Growing {counted(grown, 'tree')}.")
        inputs["validation"] = ("table", validation) if validation else None
        desk.run("optimise", inputs, method=name, **answers, seed=desk.settings.seed)

    return Entry(key, f"{label} ({name})", help, run, heading, obstacle=obstacle)


def grow_ctree(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("ctree", **_answers(desk, [q.ALPHA], []))


def grow_forest(desk: Desk) -> None:
    def measure(desk: Desk, answers: Answers) -> None:
        help = "AUC also sees a rare variant. Accuracy is what R's party uses."
        if _kind(desk) == TWO:
            answers["measure"] = ("auc", "accuracy")[
                desk.ask.option("Measure importance by what?", help, ["AUC", "accuracy"]) - 1
            ]

    with_predictors(desk)
    main = [
        q.count(
            "trees", "How many trees?", "More give steadier importances. In R this is ntree.", "500"
        ),
        q.count(
            "per_node",
            "How many predictors are tried at each node?",
            "In R this is mtry, and 5.",
            "the square root of their number",
        ),
        measure,
        q.switch(
            "conditional",
            "Conditional importance?",
            "A predictor then gets no credit for what those that go with it explain.",
            False,
        ),
    ]
    answers = _answers(desk, main, [])
    screen.say("", f"Growing {counted(answers.get('trees', 500), 'tree')}.")
    desk.run("forest", **answers, seed=desk.settings.seed)


def profile_leaves(desk: Desk) -> None:
    help = "Any column will do, whether or not the tree used it."
    desk.run("leaf_profile", names=desk.ask.several("Which columns?", help, desk.columns()))


def no_tree(desk: Desk) -> str | None:
    return (
        None
        if desk.state.model and isinstance(desk.state.fitted().model, TreeModel)
        else "needs a tree"
    )


def run_mupdar(desk: Desk) -> None:
    variables, ask = with_predictors(desk), desk.ask
    help = (
        "The reference, such as native speakers, sets the norm. The target, such as learners, is "
        "measured against it."
    )
    group = ask.one("Which column holds the groups?", help, desk.columns([variables.response]))
    require(len(levels := desk.levels(group)) > 1, f"{group} has one level only.")
    reference = ask.several("Which levels are the reference?", help, levels, most=len(levels) - 1)
    rest = {k: level for k, level in levels.items() if level not in reference}
    target = ask.several(
        "Which are the target?", help, rest, "all the rest", default=list(rest.values())
    )
    kinds = MODELS if variables.random else MODELS[:-1]
    model = kinds[
        ask.option(
            "Which kind of model?",
            "It is used for both steps. 'regression' has no random effects.",
            kinds,
        )
        - 1
    ]
    common = {"group": group, "reference": reference, "model": model, "seed": desk.settings.seed}
    desk.run("mupdar", **common)
    if ask.yes("Go on to the target?", "Deviations from a weak model mean little.", default=True):
        if _kind(desk) != NUMERIC:
            options = ["match or mismatch", "probability of the variant used"]
            common["deviation"] = DEVIATIONS[
                ask.option("What is a deviation?", "The second keeps more information.", options)
                - 1
            ]
        desk.run("mupdar", **common, target=target)
