"""Power agrees with a loop in R and with the exact power of t-tests, and says no more than that."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.power import TTestIndPower, TTestPower

import varbrul_tree as vt
from tests.results.summaries import meaning, on_screen, warnings
from tests.support import ROOT, example, flat
from varbrul_tree.planning.assumed import Assumed
from varbrul_tree.planning.curve import PowerCurve
from varbrul_tree.planning.findings import Power

IN_R = json.loads((ROOT / "tests" / "from_r" / "power.json").read_bytes())
"""from_r/power.R makes them."""
PILOT = vt.Variables("deletion", ["deleted"], ["style", "sex"], random=["speaker"])
STUDIES = 120


def assert_near(result, expected, studies_behind_it=math.inf):
    """Within three standard errors of the simulations."""
    error = math.sqrt(expected * (1 - expected) * (1 / result.simulations + 1 / studies_behind_it))
    assert result.to_frame()["power"].item() == approx(expected, abs=3 * error)


def assert_as_in_r(result, case):
    assert_near(result, IN_R[case]["significant"] / IN_R[case]["studies"], IN_R[case]["studies"])


def from_pilot(predictor="sex", variables=PILOT, **options):
    options = {"speakers": [8], "simulations": 10} | options
    return vt.power(example("interviews"), variables, predictor, **options)


def test_from_a_pilot_as_in_r():
    result = from_pilot(effect=0.6, speakers=[40], simulations=STUDIES, inference="classic")
    assert_as_in_r(result, "from_pilot")
    (speakers,) = result.scenario.population().random
    assert speakers.covariance.item() ** 0.5 == approx(IN_R["from_pilot"]["speaker_sd"], abs=1e-3)
    assert "false findings" in warnings(result)


def test_within_speakers_as_in_r():
    result = vt.power_without_data(
        rates=[0.3, 0.4],
        speaker_sd=0.8,
        within=True,
        effect_sd=0.5,
        speakers=[12],
        tokens=[40],
        simulations=STUDIES,
        inference="classic",
    )
    assert_as_in_r(result, "within")
    assert "30% against 40%" in on_screen(result)


def measured(**options):
    return vt.power_without_data(
        speaker_sd=30, residual_sd=40, speakers=[12], tokens=[16], simulations=STUDIES, **options
    )


def test_a_measurement_between_speakers_has_the_power_of_a_t_test_on_their_means():
    sd = math.sqrt(30**2 + 40**2 / 16)
    assert_near(measured(effect=45), TTestIndPower().power(45 / sd, 6, 0.05))


def test_a_measurement_within_speakers_has_the_power_of_a_paired_t_test():
    sd = math.sqrt(35**2 + 2 * 40**2 / 8)
    assert_near(
        measured(effect=25, within=True, effect_sd=35), TTestPower().power(25 / sd, 12, 0.05)
    )


def test_with_an_effect_of_0_power_is_5_per_cent():
    result = from_pilot(effect=0, speakers=[12], simulations=250)
    assert_near(result, 0.05)
    assert "every finding is false" in meaning(result)


def test_a_row_depends_on_the_seed_and_not_on_the_other_rows():
    done = []
    both = from_pilot(effect=1, speakers=[12, 6], progress=done.append).to_frame()
    assert list(both.columns) == ["speakers", "tokens", "power", "low", "high"]
    assert both["speakers"].tolist() == [6, 12]
    assert both["tokens"].tolist() == [3000 / 40] * 2
    assert both.iloc[1].equals(from_pilot(effect=1, speakers=[12]).to_frame().iloc[0])
    assert done == sorted(done) and 0.5 in done and done[-1] == 1


def test_the_pilots_estimate_comes_with_a_warning():
    result = from_pilot()
    assert result.scenario.effect == approx(IN_R["from_pilot"]["estimate"], abs=1e-3)
    assert "probably too large" in warnings(result)
    assert "the pilot's estimate" in " ".join(result.methods())


def test_studies_without_a_test_are_counted():
    variables = replace(PILOT, predictors=["sex", "birth_year"])
    result = from_pilot("birth_year", variables, effect=1, speakers=[3])
    assert result.to_frame()["power"].item() == 0
    assert "simulated studies had no test" in warnings(result)


@pytest.mark.parametrize(
    ("predictor", "variables", "advice"),
    [
        ("sex", vt.Variables("variant", [], ["sex"], random=["speaker"]), "application value"),
        ("sex", replace(PILOT, random=[]), "make the speaker a grouping factor"),
        ("sex", replace(PILOT, random=["word"]), "make the speaker a grouping factor"),
        ("following", PILOT, "which are style and sex"),
        ("sex", replace(PILOT, interactions=[("sex", "style")]), "remove the interaction"),
        ("variant", replace(PILOT, predictors=["variant"]), "knockout"),
    ],
)
def test_a_pilot_that_cannot_serve_is_refused(predictor, variables, advice):
    with pytest.raises(vt.UserError, match=advice):
        from_pilot(predictor, variables, effect=1)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "either two rates"),
        ({"rates": [0.3]}, "either two rates"),
        ({"rates": [0.3, 0.5], "effect": 1}, "either two rates"),
        ({"rates": [0.3, 1]}, "100%"),
        ({"rates": [30, 50]}, "at most 1"),
        ({"rates": [0.3, 0.5], "residual_sd": 1}, "no rates"),
        ({"effect": 1, "effect_sd": 1}, "varies within"),
        ({"effect": 1, "speakers": []}, "at least one"),
    ],
)
def test_assumptions_that_do_not_fit_together_are_refused(options, advice):
    with pytest.raises(vt.UserError, match=advice):
        vt.power_without_data(speaker_sd=1, **options)


def found(speakers, *significant):
    """A result with so many significant studies of 1,000, for 50 tokens, then 100, and so on."""
    curves = [
        PowerCurve(50 * i, speakers, np.arange(1000) < np.array(counts)[:, None])
        for i, counts in enumerate(significant, 1)
    ]
    return Power(Assumed(1, 0, 1, True, 0, None), curves, 0, 0.05, "grouped", 1)


@pytest.mark.parametrize(
    ("significant", "said"),
    [
        # The probits are 0 and 1.645, so the root of n is 4 + 2 * 0.8416 / 1.645 = 5.02.
        ([[500, 950]], "80% power needs about 26 speakers ("),
        ([[500, 810]], "to over 36)"),
        ([[790, 950]], "(under 16 to"),
        ([[500, 1000]], "needs between 16 and 36 speakers"),
        ([[900, 990]], "16 speakers give 90% power, and no fewer were tried"),
        ([[300, 600]], "36 speakers give 60% power, short of"),
        ([[300, 790]], "36 speakers give 79% power, near"),
        ([[500, 900], [502, 900]], "More tokens hardly help: with 16 speakers"),
        ([[500, 900], [550, 920]], "More tokens help only a little"),
        (
            [[400, 900], [600, 990]],
            "More tokens help: with 16 speakers, power goes from 40% to 60%",
        ),
        ([[990, 1000], [990, 1000]], "unclear whether more tokens help"),
    ],
)
def test_the_sentence_says_only_what_was_computed(significant, said):
    result = found([16, 36], *significant)
    assert said in meaning(result)
    assert ("ore tokens" in meaning(result)) == (len(significant) > 1)


def test_the_largest_grid_fits_the_screen_and_is_drawn():
    result = found([*range(10, 90, 10)], *[range(200 + i, 1000, 100) for i in (0, 20, 40, 60)])
    assert "200 tokens" in on_screen(result)
    assert len(result.to_frame()) == 32
    assert set(vt.plot(result).to_frame()["power"]) == set(result.to_frame()["power"])


def test_the_menu_plans_without_data_and_the_lab_book_replays_it(typing):
    keys = ["power", "", "30%", "30% 50%", "0.8", "yes", "0.3", "6", "20", "10"]
    printed = typing(*keys, "save the lab book", "plan.labbook")
    assert "Give two rates" in printed
    assert "Power to find an effect within speakers" in printed
    assert flat(vt.replay("plan.labbook").entries[0].result().summary()) in printed


def test_the_menu_offers_the_pilots_estimate(typing):
    chosen = ["3", "deletion", "binary", "deleted", "style sex", "", "0", "speaker", ""]
    example("interviews").to_csv("pilot.csv", index=False)
    printed = typing(*chosen, "5", "24", "", "sex", "", "6", "", "10", file="pilot.csv")
    assert "male is above female, in log-odds. The pilot's estimate is 0.21." in printed
    assert "Power to find an effect of sex" in printed
    assert flat(printed.text).count("estimate is probably too large") == 2


def test_one_level_beside_the_slash_has_no_effect_to_plan_for():
    data = vt.mark_not_applicable_where(example("interviews"), "style", "style = casual").data
    with pytest.raises(vt.UserError, match="only one level that applies"):
        vt.power(data, PILOT, "style", effect=1, speakers=[10], simulations=10)
