"""The trees menu: every method, under the question that it answers."""

from dataclasses import replace

from varbrul_tree.menus.form import Question, asks, when
from varbrul_tree.menus.last_result import LAST_RESULT
from varbrul_tree.menus.menu import Entry, Menu, under
from varbrul_tree.menus.trees import questions as q
from varbrul_tree.menus.trees.runs import grow_ctree, grow_forest, method_entry, no_tree, run_mupdar
from varbrul_tree.menus.trees.several_outcomes import SEVERAL_OUTCOMES
from varbrul_tree.menus.variables import CHOOSE_VARIABLES, speaker_column


def _in(versions: str, *questions: Question) -> Question:
    return when(lambda answers: answers["version"] in versions, *questions)


def _unless_repeated(*questions: Question) -> Question:
    return when(lambda answers: not answers.get("repeated"), *questions)


ONE_TREE = under(
    "I want one tree",
    Entry(
        1,
        "conditional inference tree (ctree)",
        "The tree of R's party: it splits the tokens again and again on the most significant "
        "predictor.",
        grow_ctree,
    ),
    method_entry(6, "baseline, two classes", "PrInDTAll", further=[q.classified_speakers]),
    method_entry(7, "baseline, variants", "PrInDTMulevAll"),
    method_entry(8, "baseline, number", "PrInDTregAll"),
)

UNDERSAMPLING = "repetitions", *q.CLASS_SHARES

RARE_VARIANT = under(
    "My variant is rare",
    method_entry(
        2,
        "best undersampled tree",
        "PrInDT",
        UNDERSAMPLING,
        [q.stratification, q.validation, q.classified_speakers],
    ),
    method_entry(
        10,
        "compare shares, rank predictors",
        "RePrInDT",
        UNDERSAMPLING,
        [q.stratification, q.validation],
    ),
    method_entry(
        11,
        "find good shares",
        "OptPrInDT",
        UNDERSAMPLING,
        ["large_step", "small_step", "steps", q.validation],
    ),
)

DOMINANT_GROUP = under(
    "One group dominates the data",
    method_entry(
        12,
        "balance the group too",
        "NesPrInDT",
        [q.dominant_factor, "rounds", *UNDERSAMPLING],
        [q.stratification],
    ),
    method_entry(13, "try each part of it", "PrInDTAllparts", [q.dominant_factor, "parts"]),
)

OTHER_RESPONSES = under(
    "I have several variants, or a measurement",
    method_entry(3, "best tree for variants", "PrInDTMulev", ["repetitions"], [q.validation]),
    method_entry(
        4, "best regression tree", "PrInDTreg", ["repetitions", *q.NUMERIC_SHARES], [q.validation]
    ),
)

SPEAKER = speaker_column("element")
LONG_RUNS = when(lambda answers: answers["criterion"] == "tal", "longest_run", "run_unit")

WHAT_MATTERS = under(
    "I want to know which speakers and predictors matter",
    Entry(
        5,
        "random forest (cforest)",
        "Hundreds of trees vote. There is no one tree to read, but the predictors are ranked "
        "by how much the forest loses without each.",
        grow_forest,
        name="forest",
    ),
    method_entry(
        14,
        "draw speakers, two classes",
        "PrInDTCstruc",
        [
            "version",
            _in(
                "acd",
                SPEAKER,
                q.repeated,
                _unless_repeated(q.categories),
                "element_counts",
                "element_draws",
            ),
            _in("bcd", "predictor_counts", "repetitions"),
        ],
        [_unless_repeated("criterion", LONG_RUNS, "undersample", "weighted"), q.validation],
    ),
    method_entry(
        15,
        "draw speakers, number",
        "PrInDTRstruc",
        [
            "version",
            _in("acd", SPEAKER, q.categories, "element_counts"),
            _in("ad", "element_draws"),
            _in("bc", "predictor_counts"),
            _in("bcd", "repetitions"),
        ],
        [_in("cd", *q.NUMERIC_SHARES), _in("acd", "repeated"), q.validation],
    ),
)

GOING_FURTHER = under(
    "Going further",
    Entry(
        24,
        "who is in each leaf? (PostPrInDT)",
        "Shows how any variable is spread over the leaves of the current tree.",
        asks("leaf_profile", "names"),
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


EVERY = [
    *ONE_TREE,
    *RARE_VARIANT,
    *DOMINANT_GROUP,
    *OTHER_RESPONSES,
    *WHAT_MATTERS,
    *SEVERAL_OUTCOMES,
    *GOING_FURTHER,
]
COMMON = (1, 2, 3, 4, 5, 24, 25, 26)


def _folded(entry: Entry) -> Entry:
    """Its key works all the same."""
    return replace(
        entry, shown=lambda desk: desk.piped or (entry.key in COMMON and not entry.obstacle(desk))
    )


ALL_METHODS = Entry(
    27,
    "all methods",
    "Every method of the PrInDT package. A dash marks those that do not suit your response.",
    Menu("ALL TREE METHODS", EVERY, "back", once=True, prompt="trees"),
    heading=EVERY[-1].heading,
)

TREES = Menu("TREES AND PRINDT", [*map(_folded, EVERY), ALL_METHODS, *LAST_RESULT], "back")
