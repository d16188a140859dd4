"""The program's own words, which a column, a level or a speaker may happen to share."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OWN_WORDS = _words("""
    a accuracy again all alone and another any as association at auc bag bar base baseline best
    both brackets but by case chance change check codes coefficient column comparison comparisons
    concordance contexts continuous correlation correlations curve curves cut d deviance deviation
    df difference differences down drawn each effect effects error estimate estimated evidence
    failed fall figure first fit fitted fold for forest found full grown half high highest
    importance in input interaction intercept intercepts intervals is it kind knockout larger leaf
    leaves level levels line loss low lowest match mean means median merge mismatch missing mixed
    model models more most n no node noise none not nothing observed of on one only or order other
    others overall p pair pairs panel part points power predicted prediction predictor predictors
    probability proportion q random range rank ranking reason reference regression residual rest
    round rounds row score second series share shares side size slope slopes smaller speakers split
    splits step studies t target term test tests text that the them then there these third those
    threshold to token tokens total tree trees turn unit up value values variable variables
    variants variation weight weighted weights whole with without words x y yes z
    A AIC AUC BR C D DBR F I IF AND THEN KO ML N OR R R2 REML SD SE
    Add Associations Bars Best Change Drop Each Effects Estimates In Input It Knockout Levels Low
    Lower Mean Method Model No Observed Of On Power Range Step Time Tokens Total Tree Variables
    Bark Brier Holm Kenward Nagelkerke Pearson Rao Roger Scott Tukey Wald Welch Wilson Yates
    Agresti Barr Bates Breiman Buschfeld Deshors Efron Gries Harrell Hay Hothorn Johnson Kroch
    Lobanov McCullagh Nearey Pillai Poplack Searle Sneller Stanley Strobl Szmrecsanyi Weihs
    Friedman Gelman Grafmiller Liang Rosseel Westfall
""")
"""One of these is taken for a name only where its place shows it, as in 'weight = heavy'."""

OWN_HEADINGS = OWN_WORDS | _words(
    "category class context group individual outcome response variant"
)

OWN_PHRASES = (
    "no speaker",
    "nothing of time",
    "of position",
    "stratified by response",
    "variant against",
    "weighted by group",
    "weighted by speaker",
)
"""In these, a likely name of a column stands just as a name would."""

EVERYDAY_WORDS = frozenset(word.lower() for word in OWN_HEADINGS) | _words("""
    adult art bill black bob brown can child dawn don drew faith father female frank grace grant
    green guy hill hope informant interviewer jack joy june long male man mark max may min mother
    name new old participant pat ray rich rob rose short speaker subject sue unknown van west white
    will woman wood word young
""")
"""A speaker's name that is one of these is no name in lower case."""
