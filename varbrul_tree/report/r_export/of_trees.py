"""Trees for party; or, if it cannot grow them, as rules whose leaves R counts."""

from collections.abc import Mapping

from varbrul_tree.base import label
from varbrul_tree.data import Tokens
from varbrul_tree.report.r_export.script import Script, r_vector
from varbrul_tree.tree_search import BestTree, BestTrees
from varbrul_tree.trees import Split, Tree, TreeModel, TreeRecipe, predictors_of

AS_RULES = """
# party has no test that allows for speakers, so it cannot grow this tree. The script sends the
# tokens down its splits, and checks the leaves.
send <- function(node, left, missing_left, children) {
  left[is.na(left)] <- missing_left
  ifelse(leaf == node, ifelse(left, children[1], children[2]), leaf)
}"""


def tree_script(model: TreeModel | BestTrees, tokens: Tokens) -> Script:
    recipe = model.recipe
    script = Script()
    names = {}
    assert isinstance(recipe, TreeRecipe)
    tokens = tokens.using(model.sample.variables)
    for predictor in predictors_of(tokens):
        name = predictor.name
        values = tokens.frame[predictor.name]
        if tokens.variables.is_continuous(name):
            names[name] = script.numbers(name, values.to_numpy())
        elif predictor.levels:
            names[name] = script.factor(name, values, predictor.levels, not predictor.nominal)
    controls = recipe.controls
    parts = (
        [(model, tokens)]
        if isinstance(model, TreeModel)
        else [(m, tokens.one_against_rest(i)) for i, m in enumerate(model.by_class) if m]
    )
    if parts[0][0].tree.gated:
        script.lines.append(AS_RULES)
    else:
        script.lines.append(
            f"controls <- party::ctree_control(mincriterion = {1 - controls.alpha:.15g}, minsplit "
            f"= {label(controls.min_split)},\n"
            f"  minbucket = {label(controls.min_leaf)}, maxdepth = {controls.max_depth})\n"
            "# party may swap the two sides of a split between levels, and so number the nodes "
            "otherwise."
        )
    for part, own in parts:
        name = own.variables.response
        classes = own.sample.classes
        if classes:
            ordered = controls.by_position(own.sample)
            response = script.factor(name, own.frame[name], classes, ordered)
        else:
            response = script.numbers(name, own.values)
        if part.tree.gated:
            script.lines += _rules(part.shown.counted, names, response, bool(classes))
            continue
        rows = "d"
        offered = list(names.values())
        if isinstance(part, BestTree) and part.draw:
            rows = f"d[d${script.numbers('drawn', part.draw.rows)} == 1, ]"
            offered = [safe for name, safe in names.items() if name not in part.draw.withheld]
        formula = f"{response} ~ {' + '.join(offered)}"
        sizes = " ".join(map(str, sorted(leaf.n for leaf in part.tree.leaves)))
        script.lines += [
            f"\ntree <- party::ctree({formula}, {rows}, controls = controls)",
            "print(tree)",
            f'cat("leaves", sort(table(party::where(tree))), "\\n")  # ours: {sizes}',
        ]
    return script


def _rules(tree: Tree, names: Mapping[str, str], response: str, has_classes: bool) -> list[str]:
    lines = ["\nleaf <- rep(1, nrow(d))"]
    for node in tree.nodes:
        if split := node.split:
            left = _goes_left(split, f"d${names[split.variable]}")
            missing = str(split.missing_left).upper()
            lines.append(f"leaf <- send({node.id}, {left}, {missing}, c{node.children})")
    shown = (
        f"prop.table(table(leaf, d${response}), 1)"
        if has_classes
        else f"tapply(d${response}, leaf, mean)"
    )
    sizes = [str(leaf.n) for leaf in tree.leaves]
    return [
        *lines,
        f"print({shown})",
        f'cat("leaves", sort(table(leaf)), "\\n")  # ours: {" ".join(sorted(sizes, key=int))}',
        f"stopifnot(table(leaf) == c({', '.join(sizes)}))",
    ]


def _goes_left(split: Split, values: str) -> str:
    """NA for a token that has no value."""
    if split.cutpoint is not None:
        return f"{values} <= {split.cutpoint!r}"
    listed = f"{values} %in% {r_vector(split.levels(not split.absent_left))}"
    return f"ifelse(is.na({values}), NA, {'!' if split.absent_left else ''}{listed})"
