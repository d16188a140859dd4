"""Simulated studies whose truth is known. The quick tests draw on them too."""

from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

import varbrul_tree as vt

WORDS = 150
SOCIAL = ["sex", "class", "age"]


@dataclass(frozen=True)
class Design:
    speakers: int
    speaker_sd: float = 0.8
    slope_sd: float = 0.3
    """Of each speaker's own effect for each level of a factor, or per SD of a number."""
    word_sd: float = 0.0
    intercept: float = -1.0
    response: str = "binary"
    """Or 'continuous', 'variants' for three of them, or 'ratings' for five in order."""
    social: str = "sex"
    within: str = "style"
    """The two predictors that a regression tests."""
    oddity: str = ""
    tokens: tuple[int, int] = (20, 300)
    effects: dict[str, float] = field(default_factory=dict)
    """In log-odds, between a predictor's two levels. 'stress' has no slopes."""

    def __str__(self):
        sds = f"SDs {self.speaker_sd:g}/{self.slope_sd:g}/{self.word_sd:g}"
        said = [f"{self.speakers} speakers", sds]
        usual = Design(self.speakers)
        for each in fields(self)[4:-1]:
            if (value := getattr(self, each.name)) != getattr(usual, each.name):
                said.append(value if isinstance(value, str) else f"{each.name} {value}")
        return ", ".join(said + [f"{name} {size:g}" for name, size in self.effects.items()])

    def variables(self, predictors):
        random = ["speaker", *(["word"] if self.word_sd else [])]
        nested = {}
        if self.oddity == "nested speakers":
            random = ["town", *random]
            nested = {"speaker": "town"}
        continuous = [name for name in predictors if name in ("age", "rate")]
        if self.response == "continuous":
            continuous.append("y")
        application = ["yes"] if self.response == "binary" else []
        return vt.Variables("y", application, predictors, continuous, random, nested=nested)

    def mean(self):
        """Of the response in the population, if no predictor has an effect and no slope varies."""
        if self.response == "continuous":
            return self.intercept
        z, weights = np.polynomial.hermite_e.hermegauss(30)
        sd = np.hypot(self.speaker_sd, self.word_sd)
        return np.average(1 / (1 + np.exp(-self.intercept - sd * z)), weights=weights)

    def study(self, seed, speakers=None):
        """With other `speakers`, they are new ones who use the same words."""
        lexicon = np.random.default_rng([seed, 0])
        word_effects = lexicon.normal(0, self.word_sd, WORDS)
        word_class = lexicon.permutation(WORDS) % 2
        rng = np.random.default_rng([seed, 2 if speakers else 1])
        n = speakers or self.speakers
        sizes = np.exp(rng.uniform(*np.log(self.tokens), n)).round().astype(int)
        who = np.repeat(np.arange(n), sizes)
        zipf = 1 / np.arange(1, WORDS + 1)
        word = rng.choice(WORDS, len(who), p=zipf / zipf.sum())
        x = {
            "sex": (np.arange(n) % 2)[who],
            "class": (rng.permutation(n) % 3)[who],
            "age": rng.integers(18, 80, n)[who],
            "style": rng.integers(2, size=len(who)),
            "following": rng.choice(4, len(who), p=[0.4, 0.3, 0.2, 0.1]),
            "rate": rng.normal(size=len(who)).round(1),
            "stress": rng.integers(2, size=len(who)),
            "lexical": word_class[word],
        }
        if self.oddity == "style varies in a third":
            x["style"] = np.where(who % 3 == 0, x["style"], (who // 3) % 2)
        elif self.oddity == "style varies in one":
            x["style"] = np.where(who == 0, x["style"], (who // 2) % 2)
        elif self.oddity == "a knockout":
            x["stress"] = np.where(rng.random(len(who)) < 0.02, 2, x["stress"])
        applies = rng.random(len(who)) < (0.6 if self.oddity == "/ codes" else 1)

        def noise():
            total = rng.normal(0, self.speaker_sd, n)[who] + word_effects[word]
            if self.within == "rate":
                total += rng.normal(0, self.slope_sd, n)[who] * x["rate"]
            else:
                total += rng.normal(0, self.slope_sd, (n, 4))[who, x[self.within]] * applies
            if self.oddity == "nested speakers":
                total += rng.normal(0, 0.5, n)[who // 4]
            return total

        eta = self.intercept + noise()
        eta += sum(size * (x[name] - 0.5) for name, size in self.effects.items())
        if self.response == "continuous":
            y = eta + rng.normal(0, 1.8, len(who))
        elif self.response == "variants":
            liking = np.array([np.zeros(len(who)), eta, self.intercept + noise()])
            y = np.array(["a", "b", "c"])[(liking + rng.gumbel(size=liking.shape)).argmax(0)]
        elif self.response == "ratings":  # some speakers keep to the middle of the scale
            spread = np.exp(rng.normal(0, self.slope_sd / 2, n))[who]
            felt = (eta - self.intercept + rng.logistic(size=len(who))) / spread
            y = _coded(np.digitize(felt, [-2, -0.7, 0.5, 1.8])).as_ordered()
        else:
            y = np.where((rng.logistic(size=len(who)) < eta) & (x["stress"] < 2), "yes", "no")

        if self.oddity == "nested speakers":
            x["class"] = who // 4 % 3
        data = {name: v if name in ("age", "rate") else _coded(v) for name, v in x.items()}
        if not applies.all():
            data[self.within] = np.where(applies, data[self.within], "/")
        speaker = who % 4 if self.oddity == "nested speakers" else who
        if self.oddity == "blank speakers":
            speaker = np.where(rng.random(len(who)) < 0.1, -1, who)
        names = {"speaker": _coded(speaker), "town": _coded(who // 4), "word": _coded(word)}
        return pd.DataFrame({"y": y, **data, **names})


def _coded(codes):
    return pd.Categorical.from_codes(codes, [f"k{i:03}" for i in range(codes.max() + 1)])
