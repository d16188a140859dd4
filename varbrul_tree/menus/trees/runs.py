"""Running a tree, a forest, a PrInDT method or MuPDAR from the answers to its questions."""

from collections.abc import Sequence

from varbrul_tree.data.columns import applying_levels
from varbrul_tree.errors import require
from varbrul_tree.evaluation.mupdar import MODELS
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import as_named
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.menu import Entry
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees.questions import Answers, Question
from varbrul_tree.menus.variables import with_predictors
from varbrul_tree.optimizers.methods import tree_count
from varbrul_tree.session.state import Dataset
from varbrul_tree.trees.ctree import TreeModel
from varbrul_tree.words import counted

TWO, SEVERAL, NUMERIC = "needs two classes", "needs 3+ variants", "needs a number"


def variants(dataset: Dataset) -> list[str]:
    assert dataset.variables
    return applying_levels(dataset.data[dataset.variables.response])


def response_kind(dataset: Dataset) -> str | None:
    """None until the variables are chosen."""
    if (variables := dataset.variables) is None:
        return None
    if variables.is_continuous(variables.response):
        return NUMERIC
    return TWO if variables.application or len(variants(dataset)) == 2 else SEVERAL


def _answers(desk: Desk, main: Sequence[Question], further: Sequence[Question] = ()) -> Answers:
    answers: Answers = {"split_groups": True} if desk.settings.split_groups else {}
    q.in_turn(*main)(desk, answers)
    help = "The sizes of nodes and leaves, the depth, and whatever else the method has."
    if desk.ask.yes("Set further options?", help):
        q.in_turn(*further, *q.SIZES)(desk, answers)
    return answers


def method_entry(
    key: int,
    label: str,
    name: str,
    needs: str | None,
    help: str,
    main: Sequence[Question],
    further: Sequence[Question] = (),
) -> Entry:
    def obstacle(desk: Desk) -> str | None:
        if needs is None:
            ready = sum(dataset.variables is not None for dataset in desk.state.tables.values())
            return None if ready > 1 else "needs 2 tables with variables"
        kind = response_kind(desk.dataset) if desk.state.table else None
        return None if kind in (None, needs) else needs

    def run(desk: Desk) -> None:
        with_predictors(desk)
        require(not obstacle(desk), f"{name} {obstacle(desk)}.")
        answers = _answers(
            desk, [*main, q.ALPHA, q.forbidden], [*further, *[q.THRESHOLD] * (needs == TWO)]
        )
        tables = answers.pop("tables", desk.state.table)
        validation = answers.pop("validation", None)
        data, variables = ("table", tables), ("variables", tables)
        grown = tree_count(desk.state.supply(data), desk.state.supply(variables), name, **answers)
        screen.say("", f"Growing {counted(grown, 'tree')}.")
        scoring = ("table", validation) if validation else None
        inputs = {"data": data, "variables": variables, "validation": scoring}
        desk.run("optimise", inputs, method=name, **answers, seed=desk.settings.seed)

    return Entry(key, f"{label} ({name})", help, run, obstacle=obstacle)


def grow_ctree(desk: Desk) -> None:
    with_predictors(desk)
    desk.run("ctree", **_answers(desk, [q.ALPHA]))


def grow_forest(desk: Desk) -> None:
    def measure(desk: Desk, answers: Answers) -> None:
        help = "AUC also sees a rare variant. Accuracy is what R's party uses."
        if response_kind(desk.dataset) == TWO:
            options = {"AUC": "auc", "accuracy": "accuracy"}
            answers["measure"] = desk.ask.option("Measure importance by what?", help, options)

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
    answers = _answers(desk, main)
    screen.say("", f"Growing {counted(answers.get('trees', 500), 'tree')}.")
    desk.run("forest", **answers, seed=desk.settings.seed)


def profile_leaves(desk: Desk) -> None:
    help = "Any column will do, whether or not the tree used it."
    desk.run("leaf_profile", names=desk.ask.several("Which columns?", help, desk.columns()))


def no_tree(desk: Desk) -> str | None:
    return None if desk.state.model in desk.state.names_of(TreeModel) else "needs a tree"


def run_mupdar(desk: Desk) -> None:
    variables, ask = with_predictors(desk), desk.ask
    help = (
        "The reference, such as native speakers, sets the norm. The target, such as learners, is "
        "measured against it."
    )
    group = ask.one("Which column holds the groups?", help, desk.columns([variables.response]))
    questions = "Which levels are the reference?", "Which are the target?"
    reference, target = ask.two_sets(*questions, help, desk.levels_to_divide(group))
    kinds = as_named(kind for kind in MODELS if kind != "mixed" or variables.random)
    help = "It is used for both steps. 'regression' has no random effects."
    model = ask.option("Which kind of model?", help, kinds)
    common = {"group": group, "reference": reference, "model": model, "seed": desk.settings.seed}
    desk.run("mupdar", **common)
    if ask.yes("Go on to the target?", "Deviations from a weak model mean little.", default=True):
        if response_kind(desk.dataset) != NUMERIC:
            ways = {"match or mismatch": "match", "probability of the variant used": "probability"}
            help = "The second keeps more information."
            common["deviation"] = ask.option("What is a deviation?", help, ways)
        desk.run("mupdar", **common, target=target)
