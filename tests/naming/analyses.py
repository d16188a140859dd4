"""Every main analysis, for data whose columns and levels may be called anything."""

import re
from itertools import chain

import varbrul_tree as vt
from varbrul_tree.base import Chart


def main_analyses(data, name=str):
    """`name` says what the example's columns are called in these data."""
    following, style, sex, speaker, word = map(
        name, ["following", "style", "sex", "speaker", "word"]
    )
    response = name("deletion")
    counted = [data[response].cat.categories[0]]
    predictors = [following, style, sex, name("morphology"), name("birth_year")]
    binary = vt.Variables(response, counted, predictors, random=[speaker])
    fixed = vt.Variables(response, counted, predictors, interactions=[(following, style)])
    variants = vt.Variables(name("sound"), predictors=[following, sex])
    duration = vt.Variables(name("duration"), predictors=[following, style])
    classic = {"inference": "classic"}
    model = vt.one_level(data, binary, **classic)
    plain = vt.one_level(data, fixed)
    tree = vt.ctree(data, binary, alpha=0.3, **classic)
    return {
        "describe": lambda: vt.describe(data),
        "distribution": lambda: vt.distribution(data, word),
        "counts": lambda: vt.crosstab(data, sex, following, style),
        "counts of one": lambda: vt.crosstab(data, sex),
        "crosstab": lambda: vt.crosstab(data, sex, following, variables=binary),
        "grid": lambda: vt.rate_table(data, [sex, following], binary),
        "list": lambda: vt.rate_table(data, [sex], variants),
        "marginals": lambda: vt.marginals(data, binary),
        "speakers": lambda: vt.speaker_rates(data, binary, speaker),
        "chi-squared": lambda: vt.chi_squared(data, response, sex, **classic),
        "t-test": lambda: vt.t_test(data, name("duration"), sex, **classic),
        "mixed": lambda: model,
        "interaction": lambda: plain,
        "multinomial": lambda: vt.one_level(data, variants),
        "ordinal": lambda: vt.one_level(vt.set_kind(data, name("sound"), "ordered").data, variants),
        "linear": lambda: vt.one_level(data, duration),
        "stepwise": lambda: vt.stepwise(data, fixed, direction="up"),
        "journal": lambda: vt.journal_table([model, plain], ["one", "two"]),
        "means": lambda: vt.marginal_means(plain, data, following, by=style),
        "contrasts": lambda: vt.contrasts(plain, data, following, by=style),
        "interactions": lambda: vt.interaction_tests(plain, data),
        "groups": lambda: vt.compare_groups(data, fixed, sex),
        "tree": lambda: tree,
        "tree of variants": lambda: vt.ctree(data, variants, alpha=0.9, max_depth=2),
        "leaves": lambda: vt.leaf_profile(tree, data, [sex]),
        "prindt": lambda: vt.prindt(data, fixed, repetitions=9),
        "forest": lambda: vt.forest(data, fixed, trees=4),
        "rates": lambda: vt.plot_rates(data, fixed, following, sex),
        "predicted": lambda: vt.plot_predicted(plain, data, following, style),
        "scatter": lambda: vt.scatterplot(
            data, name("duration"), sex, colour=style, across=following
        ),
    }


def parts_of(result):
    """Its cells, headings, ticks and legends; and apart from those, its sentences."""
    summary = result.summary()
    figures = [make() for make in result.figures().values()] or [result]
    tables = [*result.tables(), *result.details(), *summary.main]
    tables += [table for figure in figures if figure is not result for table in figure.tables()]
    parts = [cell for t in tables for row in (t.columns, *t.texts(3)) for cell in row]
    parts += [line for table in tables for line in table.diagram]
    said = [text for table in tables for text in (table.title, *table.notes)]
    said += [*result.methods(), *summary.warnings, *summary.meaning]
    for chart in (figure for figure in figures if isinstance(figure, Chart)):
        axes = chain(*([axis.label, *axis.levels] for axis in (chart.x, chart.y)))
        parts += [*axes, chart.legend, *chart.keys(), *chart.panels]
    return parts, said


def is_partly_labelled(text, wanted, originals):
    """Whether it is the wanted text, but for labels that have stayed what they stand for."""
    pieces = re.split(f"({'|'.join(sorted(originals, key=len, reverse=True))})", wanted)
    each = (
        f"(?:{piece}|{re.escape(originals[piece])})" if piece in originals else re.escape(piece)
        for piece in pieces
    )
    return bool(re.fullmatch("".join(each), text))
