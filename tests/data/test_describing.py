import pandas as pd
from pytest import approx

import varbrul_tree as vt
from tests.support import STORE, example, flat, from_r


def test_counts_in_three_dimensions_are_labovs():
    table = vt.crosstab(example("department_store"), "word", "store", "emphasis")
    normal = table.table("Tokens, by store and word, where emphasis = normal")
    assert normal.loc["Saks"].tolist() == [49, 55, 104]
    assert table.table("Tokens, by store and word, over all").loc["total", "total"] == 729


def test_missing_values_are_shown_or_counted():
    data = pd.DataFrame({"y": [1.5, 2.5, 4.0, None], "x": ["a", "a", None, "a"]})
    assert vt.crosstab(data, "x").to_frame().iloc[0].tolist() == ["total", 3, 1, 4]
    means = vt.crosstab(data, "x", variables=vt.Variables("y"))
    assert means.to_frame().iloc[0, 1:].tolist() == approx([2, 4, 8 / 3])
    assert "Left out: 1 token with no y" in flat(means)


def test_all_variants_kept_gives_each_ones_share():
    shares = vt.crosstab(example("department_store"), "word", variables=vt.Variables("store"))
    assert shares.table("Proportion of store = Saks").loc["total", "total"] == approx(177 / 729)


def test_marginals_distribution_and_rates():
    data = example("department_store")
    assert vt.marginals(data, STORE).to_frame().iloc[2, 1:5].tolist() == ["Saks", 177, 84, 84 / 177]
    assert vt.distribution(data, "store").to_frame()["tokens"].tolist() == [336, 216, 177, 729]
    assert vt.speaker_rates(data, STORE, "store").to_frame()["store"].tolist() == [
        "Saks",
        "Macy's",
        "Klein's",
        "total",
    ]


def test_simple_tests_are_rs():
    store, interviews, r = example("department_store"), example("interviews"), from_r()["simple"]
    assert vt.chi_squared(store, "r", "store").to_frame().iloc[0, 1:].tolist() == approx(
        r["chi_squared"]
    )
    assert vt.chi_squared(store, "r", "emphasis").to_frame().iloc[1, 1:].tolist() == approx(
        r["yates"]
    )
    assert vt.t_test(interviews, "duration", "style", inference="classic").to_frame().iloc[
        0, 3:
    ].tolist() == approx(r["welch"])
    assert vt.t_test(interviews, "duration", mean=210, speaker=None).to_frame().iloc[
        0, 3:
    ].tolist() == approx(r["one_sample"])
    matrix = vt.associations(interviews, ["duration", "birth_year", "following"]).to_frame()
    assert matrix.iloc[0, 2:].tolist() == approx([r["correlation"], r["correlation_ratio"]])
    assert vt.associations(store, ["r", "store"]).to_frame().iloc[0, 2] == approx(
        (r["chi_squared"][0] / 729) ** 0.5
    )
