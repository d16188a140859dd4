"""The parameters that several methods share."""

from varbrul_tree.base import Column, Count, Number, Parameter, Share, Supplied

MOST_TREES = 5_000_000
MOST_TRIED = 50
"""Values of a parameter that are tried in turn."""


def trees_grown(per: str = "", fewest: int = 3, enter: str = "") -> Count:
    return Count(
        f"The number of trees{per}. More find a better best one, and take longer.",
        f"How many trees{per}?",
        enter=enter,
        r="N",
        low=fewest,
        high=MOST_TREES,
    )


PER_PAIR = trees_grown(" per pair of shares", fewest=1)
ROUNDS = Count("Each round is a whole search on its own draw.", "How many rounds?", r="repin or M")
LARGE = Share(
    "The share of the larger class in each draw. Drawing few makes a rare variant visible.",
    "Which share of the larger class is drawn?",
    enter="enough to even the classes",
    r="percl",
)
SMALL = Share(
    "The share of the smaller class. Below 1, some of its tokens are held out.",
    "Which share of the smaller class?",
    r="percs",
)
TOKEN_SHARES = Share(
    "Shares of the tokens, each of which is tried in turn.",
    "Which shares of the tokens are drawn?",
    r="pobs",
    most=MOST_TRIED,
)
PREDICTOR_SHARES = Share(
    "Shares of the predictors, each of which is tried in turn.",
    "Which shares of the predictors?",
    r="ppre",
    most=MOST_TRIED,
)
PREDICTOR_COUNTS = Count(
    "Numbers of predictors, each of which is tried in turn.",
    "How many predictors are drawn?",
    r="Pit or psize",
    most=MOST_TRIED,
)
DOMINANT_FACTOR = Column(
    "A factor with two levels, one of which has most of the tokens.",
    "Which factor has the dominant group?",
    r="nesvar",
)
CLASSIFIED = Column(
    "If each speaker has one value of the response, such as their group, speakers can be "
    "classified too.",
    "Also classify the levels of which column?",
    r="repvar",
    other_than=["response"],
)
ELEMENT_THRESHOLD = Number(
    "A speaker is classified rightly if this share of their tokens is.",
    "Which share of a speaker's tokens must be right?",
    r="thr",
    low=0,
    high=1,
)
ELEMENT = Column(
    "Speakers are drawn whole, with all their tokens.",
    "Which column names the speaker?",
    r="part of Struc",
)
CATEGORY = Column(
    "Equally many speakers are drawn from each of two categories, such as two countries.",
    "Which column sorts the speakers into two categories?",
    enter="one pool",
    r="part of Struc",
    other_than=["response"],
)
GROUPS = Parameter(
    "Two lists of levels, which make up the two categories.", r="part of Struc", most=2
)
ELEMENT_COUNTS = Count(
    "Numbers of speakers from each category, each of which is tried in turn.",
    "How many speakers from each category?",
    enter="nearly all",
    r="Eit, Mit or nsub",
    most=MOST_TRIED,
)
VALIDATION = Supplied(
    "Trees are ranked on another table with the same columns, if one is given.",
    "Score the trees on a validation table?",
    r="valdat",
)
