"""The roles that a column can have in `Variables`, each with its help and its question."""

from varbrul_tree.base import Parameter

CURVE_DF = 3

RESPONSE = Parameter(
    "The response, or dependent variable, is what you want to explain: the column that "
    "says which variant each token has, or a measurement such as a duration.",
    "Which column is the response?",
)
APPLICATION = Parameter(
    "The application value is the variant that is counted: rates, log-odds and weights "
    "all say how likely it is. Several variants can count together. With any, the "
    "response is binary.",
    "Which is the application value?",
)
PREDICTORS = Parameter(
    "Predictors, or factor groups, are what may influence the response.",
    "Which columns are predictors?",
)
CONTINUOUS = Parameter(
    "A continuous predictor, such as year of birth, gets one slope. Any other gets an "
    "effect for each of its levels.",
    "Which predictors are continuous?",
    enter="the columns that look it",
)
RANDOM = Parameter(
    "A grouping factor, such as speaker or word, has levels that are a sample from many. "
    "Its tokens are not independent, and a model that ignores this makes social factors "
    "look more significant than they are. Any grouping factor makes the model a mixed "
    "model. A predictor named here stops being a predictor.",
    "Which columns are grouping factors (random effects)?",
)
SLOPES = Parameter(
    "For a grouping factor, the predictors whose effect varies with it. A random slope "
    "suits only a predictor that varies within each speaker or word, such as style. It "
    "may also be an interaction."
)
INTERACTIONS = Parameter(
    "Two or three predictors. In an interaction, the effect of one depends on the "
    "others. One of three brings its three pairs with it."
)
NESTED = Parameter(
    "For a grouping factor, the column within which its labels start afresh: speaker 1 "
    "in York is not speaker 1 in Leeds. Labels that are all different need no nesting."
)
CURVES = Parameter(
    "Continuous predictors whose effect may bend, as that of age often does. Each is a "
    f"natural cubic spline of {CURVE_DF} df, or of as many as a mapping gives it.",
    "Which predictors get a curve?",
)
UNCORRELATED = Parameter(
    "Grouping factors whose intercepts and slopes are taken to be independent, which "
    "leaves less to estimate. Their effects on several variants then share one SD.",
    "Which grouping factors have uncorrelated effects?",
)
