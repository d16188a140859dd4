"""The sources of the methods, and their citing where a method is first named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    method: str
    """A pattern for the words that name the method. None is needed if they cite it themselves."""
    authors: str
    """As they are cited."""
    entry: str

    @property
    def citation(self) -> str:
        return f"{self.authors} {re.findall('[0-9]{4}', self.entry)[0]}"


SOURCES = (
    Source(
        "Laplace approximation to the likelihood|fitted by (maximum likelihood|REML)",
        "Bates et al.",
        "Bates, D., Mächler, M., Bolker, B. and Walker, S. (2015). Fitting linear mixed-effects "
        "models using lme4. Journal of Statistical Software 67(1), 1–48.",
    ),
    Source(
        "multinomial regression",
        "Agresti",
        "Agresti, A. (2013). Categorical Data Analysis. Third edition. Hoboken: Wiley.",
    ),
    Source(
        "ordinal regression",
        "McCullagh",
        "McCullagh, P. (1980). Regression models for ordinal data. Journal of the Royal "
        "Statistical Society B 42, 109–142.",
    ),
    Source(
        "natural cubic spline",
        "Harrell",
        "Harrell, F. E. (2015). Regression Modeling Strategies. Second edition. Cham: Springer.",
    ),
    Source(
        "Factor weights",
        "Johnson",
        "Johnson, D. E. (2009). Getting off the GoldVarb standard: introducing Rbrul for "
        "mixed-effects variable rule analysis. Language and Linguistics Compass 3, 359–383.",
    ),
    Source(
        "its own variance",
        "Barr et al.",
        "Barr, D. J., Levy, R., Scheepers, C. and Tily, H. J. (2013). Random effects structure "
        "for confirmatory hypothesis testing: keep it maximal. Journal of Memory and Language "
        "68, 255–278.",
    ),
    Source(
        "marginal and conditional R²",
        "Nakagawa and Schielzeth",
        "Nakagawa, S. and Schielzeth, H. (2013). A general and simple method for obtaining R² "
        "from generalized linear mixed-effects models. Methods in Ecology and Evolution 4, "
        "133–142.",
    ),
    Source(
        "Marginal means",
        "Searle et al.",
        "Searle, S. R., Speed, F. M. and Milliken, G. A. (1980). Population marginal means in "
        "the linear model: an alternative to least squares means. The American Statistician 34, "
        "216–221.",
    ),
    Source(
        "conditional inference trees?",
        "Hothorn et al.",
        "Hothorn, T., Hornik, K. and Zeileis, A. (2006). Unbiased recursive partitioning: a "
        "conditional inference framework. Journal of Computational and Graphical Statistics 15, "
        "651–674.",
    ),
    Source(
        "PrInDT\\w*|the best of [0-9,]+ trees",
        "Weihs and Buschfeld",
        "Weihs, C. and Buschfeld, S. (2021). Combining prediction and interpretation in decision "
        "trees (PrInDT): a linguistic example. arXiv:2103.02336.",
    ),
    Source(
        "random forests?|forest of [0-9,]+ (conditional inference )?trees",
        "Breiman",
        "Breiman, L. (2001). Random forests. Machine Learning 45, 5–32.",
    ),
    Source(
        "[Cc]onditional (permutation )?importances?",
        "Strobl et al.",
        "Strobl, C., Boulesteix, A.-L., Kneib, T., Augustin, T. and Zeileis, A. (2008). "
        "Conditional variable importance for random forests. BMC Bioinformatics 9, 307.",
    ),
    Source(
        "MuPDAR",
        "Gries and Deshors",
        "Gries, S. Th. and Deshors, S. C. (2014). Using regressions to explore deviations "
        "between corpus data and a standard/target: two suggestions. Corpora 9, 109–136.",
    ),
    Source(
        "paired bootstrap",
        "Efron and Tibshirani",
        "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. New York: "
        "Chapman and Hall.",
    ),
    Source(
        "straight line in log-odds",
        "Kroch",
        "Kroch, A. S. (1989). Reflexes of grammar in patterns of language change. Language "
        "Variation and Change 1, 199–244.",
    ),
    Source(
        "three lines of evidence",
        "Poplack and Tagliamonte",
        "Poplack, S. and Tagliamonte, S. (2001). African American English in the Diaspora. "
        "Oxford: Blackwell.",
    ),
    Source(
        "",
        "Lobanov",
        "Lobanov, B. M. (1971). Classification of Russian vowels spoken by different speakers. "
        "Journal of the Acoustical Society of America 49, 606–608.",
    ),
    Source(
        "",
        "Nearey",
        "Nearey, T. M. (1978). Phonetic Feature Systems for Vowels. Bloomington: Indiana "
        "University Linguistics Club.",
    ),
    Source(
        "",
        "Traunmüller",
        "Traunmüller, H. (1990). Analytical expressions for the tonotopic sensory scale. Journal "
        "of the Acoustical Society of America 88, 97–100.",
    ),
    Source(
        "",
        "Hay et al.",
        "Hay, J., Warren, P. and Drager, K. (2006). Factors influencing speech perception in the "
        "context of a merger-in-progress. Journal of Phonetics 34, 458–484.",
    ),
    Source(
        "",
        "Stanley and Sneller",
        "Stanley, J. A. and Sneller, B. (2023). Sample size matters in calculating Pillai "
        "scores. Journal of the Acoustical Society of America 153, 54–67.",
    ),
    Source(
        "Holm.s (adjustment|method)",
        "Holm",
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
        "Journal of Statistics 6, 65–70.",
    ),
    Source(
        "",
        "Szmrecsanyi et al.",
        "Szmrecsanyi, B., Grafmiller, J. and Rosseel, L. (2019). Variation-based distance and "
        "similarity modeling: a case study in World Englishes. Frontiers in Artificial "
        "Intelligence 2, 23.",
    ),
    Source(
        "",
        "Gelman",
        "Gelman, A. (2008). Scaling regression inputs by dividing by two standard deviations. "
        "Statistics in Medicine 27, 2865–2873.",
    ),
    Source(
        "",
        "Self and Liang",
        "Self, S. G. and Liang, K.-Y. (1987). Asymptotic properties of maximum likelihood "
        "estimators and likelihood ratio tests under nonstandard conditions. Journal of the "
        "American Statistical Association 82, 605–610.",
    ),
    Source(
        "",
        "Westfall and Young",
        "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing. New York: "
        "Wiley.",
    ),
    Source(
        "",
        "Friedman",
        "Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine. "
        "Annals of Statistics 29, 1189–1232.",
    ),
)


def with_citations(paragraphs: Sequence[str]) -> tuple[list[str], list[str]]:
    """The paragraphs, and the entries of what they cite."""
    cited = list(paragraphs)
    entries = []
    for source in SOURCES:
        author, *_, year = source.citation.split()
        if any(re.search(f"{author}[^.]*?{year}", text.replace("al.", "")) for text in paragraphs):
            entries.append(source.entry)
            continue
        for i, text in enumerate(cited if source.method else ()):
            cited[i], count = re.subn(source.method, rf"\g<0> ({source.citation})", text, count=1)
            if count:
                entries.append(source.entry)
                break
    return cited, sorted(entries)
