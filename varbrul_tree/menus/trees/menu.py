"""The trees menu: every method, under the question that it answers."""

from collections.abc import Callable

from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees import speakers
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
from varbrul_tree.menus.trees.several_outcomes import SEVERAL_OUTCOMES
from varbrul_tree.menus.variables import CHOOSE_VARIABLES


def _in(versions: str) -> Callable[[Answers], bool]:
    return lambda answers: answers["version"] in versions


def _free(answers: Answers) -> bool:
    return not answers.get("repeated")


WHOLE = (
    "One tree on all tokens, with a flag if it has a forbidden split: the baseline that a search "
    "has to beat."
)

ONE_TREE = under(
    "I want one tree",
    Entry(
        1,
        "conditional inference tree (ctree)",
        "The tree of R's party: it splits the tokens again and again on the most significant "
        "predictor.",
        grow_ctree,
    ),
    method_entry(6, "baseline, two classes", "PrInDTAll", TWO, WHOLE, [], [q.classified_speakers]),
    method_entry(7, "baseline, variants", "PrInDTMulevAll", SEVERAL, WHOLE, []),
    method_entry(8, "baseline, number", "PrInDTregAll", NUMERIC, WHOLE, []),
)

RARE_VARIANT = under(
    "My variant is rare",
    method_entry(
        2,
        "best undersampled tree",
        "PrInDT",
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
)

DOMINANT_GROUP = under(
    "One group dominates the data",
    method_entry(
        12,
        "balance the group too",
        "NesPrInDT",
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
)

OTHER_RESPONSES = under(
    "I have several variants, or a measurement",
    method_entry(
        3,
        "best tree per variant",
        "PrInDTMulev",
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
        NUMERIC,
        "Grows many trees, each on some of the tokens and predictors, and keeps the one with "
        "the best R2 on all tokens.",
        [q.repetitions(999, " per pair of shares", 1), *q.numeric_shares()],
        [q.validation],
    ),
)

WHAT_MATTERS = under(
    "I want to know which speakers and predictors matter",
    Entry(
        5,
        "random forest (cforest)",
        "Hundreds of trees vote. There is no one tree to read, but the predictors are ranked "
        "by how much the forest loses without each.",
        grow_forest,
    ),
    method_entry(
        14,
        "draw speakers, two classes",
        "PrInDTCstruc",
        TWO,
        "Draws whole speakers, or predictors, or both. The best tree shows which of them "
        "represent the whole best.",
        [
            speakers.version,
            q.when(
                _in("acd"),
                speakers.column(),
                speakers.repeated,
                q.when(_free, speakers.categories),
                speakers.COUNTS,
                speakers.DRAWS,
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
                speakers.criterion,
                q.switch(
                    "undersample", "Even the classes in each draw?", "In R this is undersamp.", True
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
        NUMERIC,
        "The same for a measurement. In versions c and d, PrInDTreg runs inside each draw.",
        [
            speakers.version,
            q.when(_in("acd"), speakers.column(), speakers.categories, speakers.COUNTS),
            q.when(_in("ad"), speakers.DRAWS),
            q.when(_in("bc"), q.PREDICTOR_COUNTS),
            q.when(
                _in("bcd"), q.repetitions("99 in b, or 19", " for each number or pair of shares", 1)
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
)

GOING_FURTHER = under(
    "Going further",
    Entry(
        24,
        "who is in each leaf? (PostPrInDT)",
        "Shows how any variable is spread over the leaves of the current tree.",
        profile_leaves,
        obstacle=no_tree,
    ),
    Entry(
        25,
        "where does one group depart? (MuPDAR)",
        "Models a reference group, predicts a target group from that, and models where the "
        "target does otherwise.",
        run_mupdar,
    ),
    CHOOSE_VARIABLES.at(26),
)

TREES = Menu(
    "TREES AND PRINDT",
    [
        *ONE_TREE,
        *RARE_VARIANT,
        *DOMINANT_GROUP,
        *OTHER_RESPONSES,
        *WHAT_MATTERS,
        *SEVERAL_OUTCOMES,
        *GOING_FURTHER,
        *LAST_RESULT,
    ],
    "back",
)
