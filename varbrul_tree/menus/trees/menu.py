"""The trees menu: every method, under the question that it answers."""

from collections.abc import Callable

from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees.questions import Answers
from varbrul_tree.menus.trees.runs import (
    NUMERIC,
    SEVERAL,
    TWO,
    grow_ctree,
    grow_forest,
    method_entry,
    no_tree,
    profile_leaves,
    run_mupdar,
)
from varbrul_tree.menus.variables import choose_variables


def _in(versions: str) -> Callable[[Answers], bool]:
    return lambda answers: answers["version"] in versions


def _free(answers: Answers) -> bool:
    return not answers.get("repeated")


ONE, RARE, DOMINANT = "I want one tree", "My variant is rare", "One group dominates the data"
OTHER = "I have several variants, or a measurement"
WHO = "I want to know which speakers and predictors matter"
RELATED, AFTER = "I have several outcomes that go together", "Going further"
WHOLE = (
    "One tree on all tokens, with a flag if it has a forbidden split: the baseline that a search "
    "has to beat."
)
SPEAKER_DRAWS = q.count(
    "element_draws",
    "How many draws of speakers for each number?",
    "In R this is N or M.",
    "99, or 19 in c and d",
)
PER_OUTCOME = [q.repetitions(99, " per search"), *q.class_shares(50)]
ADDITIONAL = q.some_columns(
    "additional",
    "Which further predictors may the dependent trees use?",
    "In R this is indaddind.",
    "none",
)

TREES = Menu(
    "TREES AND PRINDT",
    [
        Entry(
            1,
            "conditional inference tree (ctree)",
            "The tree of R's party: it splits the tokens again and again on the most significant "
            "predictor.",
            grow_ctree,
            ONE,
        ),
        method_entry(
            6, "baseline, two classes", "PrInDTAll", ONE, TWO, WHOLE, [], [q.classified_speakers]
        ),
        method_entry(7, "baseline, variants", "PrInDTMulevAll", ONE, SEVERAL, WHOLE, []),
        method_entry(8, "baseline, number", "PrInDTregAll", ONE, NUMERIC, WHOLE, []),
        method_entry(
            2,
            "best undersampled tree",
            "PrInDT",
            RARE,
            TWO,
            "A tree on all tokens often never predicts a rare variant. This grows many trees, "
            "each on the rare variant's tokens and a few of the others, and keeps the one with "
            "the best balanced accuracy on all tokens.",
            [q.repetitions(999), *q.class_shares()],
            [q.stratification, q.validation, q.classified_speakers],
        ),
        method_entry(
            10,
            "compare shares, rank predictors",
            "RePrInDT",
            RARE,
            TWO,
            "Runs PrInDT for several shares of each class, and ranks the predictors by how much "
            "the best trees lose when each is shuffled.",
            [
                q.repetitions(99, " per pair of shares"),
                *q.class_shares(20, "around the evening share", "0.9 1"),
            ],
            [q.stratification, q.validation],
        ),
        method_entry(
            11,
            "find good shares",
            "OptPrInDT",
            RARE,
            TWO,
            "Tries ever finer grids of shares, starting down from those that you give, and then "
            "runs PrInDT at the best pair.",
            [q.repetitions(99, " at the best pair", 24), *q.class_shares(small="0.9")],
            [
                q.share(
                    "large_step",
                    "How far apart are the larger class's shares?",
                    "In R this is distl.",
                    "a ninth of the evening share",
                ),
                q.share("small_step", "And the smaller's?", "In R this is dists.", "0.1"),
                q.value(
                    "steps",
                    "How many grids?",
                    "Each is finer than the last.",
                    "3",
                    low=1,
                    high=3,
                    whole=True,
                ),
                q.validation,
            ],
        ),
        method_entry(
            12,
            "balance the group too",
            "NesPrInDT",
            DOMINANT,
            TWO,
            "Draws as many tokens of the dominant group as the other group has, runs PrInDT on "
            "those, and does so several times. The winners are then scored on all tokens.",
            [q.lopsided_factor, q.rounds(10), q.repetitions(99, " per round"), *q.class_shares()],
            [q.stratification],
        ),
        method_entry(
            13,
            "try each part of it",
            "PrInDTAllparts",
            DOMINANT,
            TWO,
            "Cuts the dominant group into consecutive parts, and grows a tree on each with all "
            "of the other group, to show whether it matters which part is used.",
            [
                q.lopsided_factor,
                q.count(
                    "parts",
                    "How many parts?",
                    "In R this is divt.",
                    "the ratio of the groups' sizes",
                    low=2,
                ),
            ],
        ),
        method_entry(
            3,
            "best tree per variant",
            "PrInDTMulev",
            OTHER,
            SEVERAL,
            "Runs PrInDT for each variant against all the others, and predicts the variant whose "
            "own tree favours it most.",
            [q.repetitions(999, " per variant")],
            [q.validation],
        ),
        method_entry(
            4,
            "best regression tree",
            "PrInDTreg",
            OTHER,
            NUMERIC,
            "Grows many trees, each on some of the tokens and predictors, and keeps the one with "
            "the best R2 on all tokens.",
            [q.repetitions(999, " per pair of shares", 1), *q.numeric_shares()],
            [q.validation],
        ),
        Entry(
            5,
            "random forest (cforest)",
            "Hundreds of trees vote. There is no one tree to read, but the predictors are ranked "
            "by how much the forest loses without each.",
            grow_forest,
            WHO,
        ),
        method_entry(
            14,
            "draw speakers, two classes",
            "PrInDTCstruc",
            WHO,
            TWO,
            "Draws whole speakers, or predictors, or both. The best tree shows which of them "
            "represent the whole best.",
            [
                q.version,
                q.when(
                    _in("acd"),
                    q.element(),
                    q.repeated,
                    q.when(_free, q.categories),
                    q.ELEMENT_COUNTS,
                    SPEAKER_DRAWS,
                ),
                q.when(
                    _in("bcd"),
                    q.PREDICTOR_COUNTS,
                    q.repetitions(
                        "99 in b, or as many as of speakers", " for each number of predictors", 1
                    ),
                ),
            ],
            [
                q.when(
                    _free,
                    q.criterion,
                    q.switch(
                        "undersample",
                        "Even the classes in each draw?",
                        "In R this is undersamp.",
                        True,
                    ),
                    q.switch(
                        "weighted",
                        "Favour speakers with many tokens of the smaller class?",
                        "In R this is weight.",
                        False,
                    ),
                ),
                q.validation,
            ],
        ),
        method_entry(
            15,
            "draw speakers, number",
            "PrInDTRstruc",
            WHO,
            NUMERIC,
            "The same for a measurement. In versions c and d, PrInDTreg runs inside each draw.",
            [
                q.version,
                q.when(_in("acd"), q.element(), q.categories, q.ELEMENT_COUNTS),
                q.when(_in("ad"), SPEAKER_DRAWS),
                q.when(_in("bc"), q.PREDICTOR_COUNTS),
                q.when(
                    _in("bcd"),
                    q.repetitions("99 in b, or 19", " for each number or pair of shares", 1),
                ),
            ],
            [
                q.when(_in("cd"), *q.numeric_shares()),
                q.when(
                    _in("acd"),
                    q.switch(
                        "repeated",
                        "Also average the error over speakers?",
                        "In R this is indrep.",
                        False,
                    ),
                ),
                q.validation,
            ],
        ),
        method_entry(
            16,
            "labels",
            "PrInDTMulab",
            RELATED,
            TWO,
            "For several present-or-absent labels on the same tokens, such as the languages on a "
            "sign: the best tree for each, alone and given the other labels.",
            [q.outcomes, ADDITIONAL, *PER_OUTCOME],
        ),
        method_entry(
            17,
            "labels, baseline",
            "PrInDTMulabAll",
            RELATED,
            TWO,
            "The same with one tree on all tokens for each label.",
            [q.outcomes, ADDITIONAL],
        ),
        method_entry(
            18,
            "in two stages",
            "C2SPrInDT",
            RELATED,
            TWO,
            "Searches for each outcome, then again with the other outcomes' predictions as "
            "predictors. It works on new tokens whose outcomes are all unknown.",
            [q.outcomes, *PER_OUTCOME],
            [
                q.some_columns(
                    "first_predictors",
                    "Which predictors does stage 1 use?",
                    "In R this is indind.",
                    "all",
                )
            ],
        ),
        method_entry(
            19,
            "in two stages",
            "R2SPrInDT",
            RELATED,
            NUMERIC,
            "Searches for each measurement, then again with the others' predictions as predictors.",
            [q.outcomes, q.repetitions(99, " per pair of shares", 1), *q.numeric_shares()],
            q.numeric_shares(prefix="second_", stage=" in stage 2"),
        ),
        method_entry(
            20,
            "at once",
            "SimCPrInDT",
            RELATED,
            TWO,
            "Lets the outcomes explain one another by their observed values. Each round offers "
            "some of the predictors; the best trees are picked singly and as a set.",
            [q.outcomes, q.rounds(12), q.PREDICTOR_COUNTS, *PER_OUTCOME],
        ),
        method_entry(
            21,
            "at once",
            "SimRPrInDT",
            RELATED,
            NUMERIC,
            "Lets measurements explain one another by their observed values. Each round draws "
            "some of the speakers; the best trees are picked singly and as a set.",
            [
                q.outcomes,
                q.element("none: all tokens"),
                q.when(
                    lambda answers: answers["element"], q.categories, q.ELEMENT_COUNTS, q.rounds(1)
                ),
                q.repetitions(99, " per pair of shares", 1),
                *q.numeric_shares("0.9"),
            ],
        ),
        method_entry(
            22,
            "tables, two stages",
            "Mix2SPrInDT",
            RELATED,
            None,
            "For outcomes of any type in separate tables from the same speakers. Each speaker's "
            "predicted rate in one table becomes a predictor in the others. Load each table and "
            "choose its variables first.",
            [q.linked_tables, q.repetitions(99, " per search")],
        ),
        method_entry(
            23,
            "tables, at once",
            "SimMixPrInDT",
            RELATED,
            None,
            "The same with each speaker's observed rates, and with rounds that draw some of the "
            "speakers.",
            [
                q.linked_tables,
                q.categories,
                q.ELEMENT_COUNTS,
                q.rounds(12),
                q.repetitions(99, " per search"),
            ],
        ),
        Entry(
            24,
            "who is in each leaf? (PostPrInDT)",
            "Shows how any variable is spread over the leaves of the current tree.",
            profile_leaves,
            AFTER,
            obstacle=no_tree,
        ),
        Entry(
            25,
            "where does one group depart? (MuPDAR)",
            "Models a reference group, predicts a target group from that, and models where the "
            "target does otherwise.",
            run_mupdar,
            AFTER,
        ),
        Entry(
            26,
            "choose variables",
            "The response, predictors and grouping factors.",
            choose_variables,
            AFTER,
        ),
        *LAST_RESULT,
    ],
    "back",
)
