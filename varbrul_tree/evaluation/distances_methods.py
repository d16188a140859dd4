"""The distances between grammars, as sentences for a paper."""

from collections.abc import Mapping

import numpy as np

from varbrul_tree.base import counted, listed
from varbrul_tree.data import Nominal, Sample
from varbrul_tree.evaluation.grammar import Grammar
from varbrul_tree.evaluation.shuffles import Shuffles
from varbrul_tree.regression import FAMILIES
from varbrul_tree.trees import Forest, tokens_offered


def distance_methods(
    by: str, sample: Sample, grammars: Mapping[str, Grammar], forest: Forest, threshold: float
) -> list[str]:
    variables = sample.variables
    random = f", with random effects for {listed(variables.random)}" if variables.random else ""
    response = "" if sample.classes else ", the response among them,"
    said = [
        f"The grammars of {len(grammars)} levels of {by} were compared by variation-based distance "
        "and similarity modelling (VADIS; Szmrecsanyi, Grafmiller and Rosseel 2019).",
        f"In each, {variables.counting()} was modelled by {FAMILIES[type(sample.outcome)].name} "
        f"regression on {listed(map(':'.join, variables.terms), 99)}{random}.",
        f"Within each group, numbers{response} were standardised by two SDs (Gelman 2008), "
        "two-level factors were centred, and larger ones had treatment contrasts.",
    ]
    if type(sample.outcome) is Nominal:
        said.append("Each variant was set against the commonest.")
    if any(each.knockouts for each in grammars.values()):
        said.append(
            "A level that lacked a variant in some group was given half a token of it there, "
            "shared evenly among its tokens, so that its coefficient was finite."
        )
    if any(np.isnan(each.coefficients).any() for each in grammars.values()):
        said.append("Two groups were compared on the coefficients that both could estimate.")
    if any(each.has_untested for each in grammars.values()):
        said.append("In significance, two groups were compared only where both had a test.")
    errors = ""
    if variables.random and forest.allows_for_groups(sample):
        errors = ", with errors and df that allow for differences between speakers in each effect"
    return [
        *said,
        "Of the k coefficients beside the intercept, the distance in significance is the share on "
        f"which two groups differ in p < {threshold:g} (Wald tests{errors}), and the distance in "
        "strength is the Euclidean distance between them divided by 2 sqrt(k).",
        "The distance in ranking is 1 less Spearman's rho between the predictors' conditional "
        f"importances (Strobl and others 2008), each group having {forest.describe()}.",
        "A group's similarity is 1 less its mean distance to the others, and the core grammar "
        "score is the mean of the similarities.",
    ]


def thinning_methods(forest: Forest, most_tokens: int) -> list[str]:
    offered = tokens_offered(most_tokens, forest.trees)
    if offered == most_tokens:
        return []
    return [
        f"In a group of over {offered:,} tokens, each tree was grown and scored within its own "
        f"random sample of about {offered:,}."
    ]


def shuffle_methods(test: Shuffles) -> list[str]:
    return [
        f"To see what distances chance gives, {test.dealing.describe()}, "
        f"{counted(test.done, 'time')}.",
        "For this test, the real and the shuffled groups alike had no random slopes, plain Wald "
        "tests, and predictors ranked by Wald's chi-squared less its df.",
        "Each distance was standardised by its mean and SD over all the dealings (the SD being at "
        "least half of its smallest step), and its p-value is the share of those in which the "
        "largest such value, of any pair and line of evidence, was at least as large (Westfall and "
        "Young 1993).",
    ]
