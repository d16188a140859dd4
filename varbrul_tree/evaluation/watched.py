"""The long steps of MuPDAR, with progress from the models that take long over them."""

from itertools import accumulate

from varbrul_tree.base import Floats, Progress
from varbrul_tree.data import Tokens
from varbrul_tree.models import Model, Recipe
from varbrul_tree.trees import Forest, ForestModel, TreeRecipe


def stages(progress: Progress, *lengths: int) -> list[Progress]:
    """A callback for each stage of a job, from how long they are beside each other."""

    def stage(start: int, length: int) -> Progress:
        return lambda done: progress((start + done * length) / sum(lengths))

    return [*map(stage, accumulate(lengths, initial=0), lengths)]


def predictor_of(recipe: Recipe, tokens: Tokens, progress: Progress) -> Model:
    if isinstance(recipe, Forest):
        return recipe.predictor(tokens, progress)
    if isinstance(recipe, TreeRecipe) and recipe.tree_count(tokens) > 1:
        return recipe.fit(tokens, progress)
    return recipe.predictor(tokens)


def expected_by(model: Model, tokens: Tokens, progress: Progress) -> Floats:
    if isinstance(model, ForestModel):
        return model.expected(tokens.frame, progress)
    expected = model.expected(tokens.frame)
    progress(1)
    return expected
