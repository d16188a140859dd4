"""The methods, from what was really run."""

from collections.abc import Iterable

from varbrul_tree import __version__
from varbrul_tree.change.findings import Change
from varbrul_tree.data.tokens import Sample
from varbrul_tree.evaluation.comparison import Comparison
from varbrul_tree.evaluation.groups import GroupComparison
from varbrul_tree.evaluation.mupdar import Mupdar
from varbrul_tree.model import Model
from varbrul_tree.optimizers.several_outcomes.outcomes import Outcomes
from varbrul_tree.regression.display import formula
from varbrul_tree.regression.interactions import InteractionTests
from varbrul_tree.regression.model import RegressionModel
from varbrul_tree.result import Display, Result
from varbrul_tree.words import counted, listed


def methods_paragraphs(results: Iterable[tuple[Result, Display]]) -> list[str]:
    """One for each analysis, less what an earlier one has said."""
    said: set[str] = set()
    paragraphs = [f"The data were analysed with varbrul_tree {__version__}."]
    for result, display in results:
        if new := [s for s in dict.fromkeys(_sentences(result, display)) if s not in said]:
            paragraphs.append(" ".join(new))
            said.update(new)
    return paragraphs


def _sentences(result: Result, display: Display) -> list[str]:
    match result:
        case RegressionModel():
            return _regression(result, display)
        case Model(recipe=recipe, sample=sample):
            chosen = (
                f"{sample.variables.counting()} was modelled on "
                f"{listed(sample.variables.predictors, 50)}"
            )
            return [f"In {_tokens(sample)}, {chosen} by {recipe.describe()}."]
        case Outcomes():
            return [
                f"The outcomes {listed(result.outcomes)} were modelled by {result.description}."
            ]
        case InteractionTests():
            return [
                "Each two-way interaction was tested by adding it alone, at the level "
                f"{result.threshold:.3g}."
            ]
        case Comparison():
            return [
                f"The models {listed((row.name for row in result.rows), 50)} were compared by "
                f"{result.sample.score_name} on held-out data ({result.method()}), each being "
                "refitted in every fold; intervals are from a paired bootstrap over the held-out "
                "units."
            ]
        case GroupComparison():
            each = [
                sentence
                for model in result.models.values()
                for sentence in _regression(model, display)[1:]
            ]
            return [
                f"One regression was fitted per level of {result.by}, and differences were tested "
                "as interactions with it.",
                *each,
            ]
        case Change():
            return [f"For {result.study.tokens.variables.counting()}, {result.method()}."]
        case Mupdar(deviations=deviations) if deviations is not None:
            return [
                f"By MuPDAR, a model of {result.reference_name} "
                f"({result.reference.recipe.describe()}) "
                f"predicted {result.target_name}, whose deviations were modelled in the same way."
            ]
    return []


def _tokens(sample: Sample) -> str:
    lost = sample.reasons()
    return counted(sample.used, "token") + f" (leaving out {lost})" * bool(lost)


def _regression(model: RegressionModel, display: Display) -> list[str]:
    fit, variables = model.fit, model.sample.variables
    kind = f"{'mixed-effects ' if variables.random else ''}{model.layout().kind}"
    slopes = [f"slopes for {listed(names)} by {group}" for group, names in variables.slopes.items()]
    effects = listed([f"intercepts for {listed(variables.random)}", *slopes])
    random = f", with random {effects}" if variables.random else ""
    said = [
        f"In {_tokens(model.sample)}, {variables.counting()} was modelled by {kind} "
        f"{model.recipe.describe()}{random}; the model reported has {formula(fit.terms)}.",
        f"Effects are given as {'treatment' if display.treatment else 'sum'} contrasts.",
    ]
    if fit.binary and display.weights:
        said.append(
            f"Factor weights are {'centred' if display.centred else 'uncentred, as in Goldvarb'}."
        )
    if fit.random:
        linear = "maximum likelihood" if fit.reml_criterion is None else "REML"
        how = "the Laplace approximation to the likelihood" if fit.binary else linear
        said.append(f"{kind.capitalize()} models were fitted by {how}.")
    if model.tests:
        usual = "likelihood-ratio" if fit.binary or fit.random else "F"
        test = "parametric bootstrap" if any(t.replicates for _, t in model.tests) else usual
        said.append(f"The p-values of {kind} models are from {test} tests.")
    return said
