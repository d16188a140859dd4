"""Write the bundled example tables.

They ship as files, since numpy's random streams may change from one version to the next.
"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "varbrul_tree" / "data" / "examples"

# Labov (1966): tokens with /r/, out of all tokens.
CONTEXTS = [
    ("normal", "fouRth"),
    ("normal", "flooR"),
    ("emphatic", "fouRth"),
    ("emphatic", "flooR"),
]
STORES = {
    "Saks": [(16, 55), (31, 49), (16, 40), (21, 33)],
    "Macy's": [(33, 114), (48, 110), (13, 61), (31, 51)],
    "Klein's": [(3, 66), (5, 64), (6, 46), (7, 40)],
}

WORDS = {
    "mono": "just first last most next best cold old hand friend find mind world left fact "
    "child land ground west list post soft wind second",
    "past": "called used looked asked seemed lived worked missed walked turned passed moved",
    "semiweak": "kept told felt lost slept sold",
}

# A woman's F1 and F2 in Hz, and the words, of each of Wells's lexical sets.
VOWELS = {
    "FLEECE": (370, 2700, "beat keep seed feet cheese deep"),
    "KIT": (510, 2250, "bit kid ship thick fish sit"),
    "DRESS": (680, 2000, "bet head step neck guess bed"),
    "TRAP": (880, 1800, "bat sad back tap cash bad"),
    "STRUT": (710, 1530, "but cup duck bus bud shut"),
    "LOT": (870, 1380, "cot pot stock odd top box sod shot"),
    "THOUGHT": (720, 1060, "caught bought talk hawk sauce pause taught thought"),
    "GOOSE": (400, 1450, "boot food soup goose shoot tooth"),
}


def department_store() -> pd.DataFrame:
    rows = [
        (int(token < with_r), store, *context)
        for store, counts in STORES.items()
        for context, (with_r, tokens) in zip(CONTEXTS, counts, strict=True)
        for token in range(tokens)
    ]
    return pd.DataFrame(rows, columns=["r", "store", "emphasis", "word"])


def happens(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return rng.logistic(size=len(log_odds)) < log_odds


def interviews() -> pd.DataFrame:
    """Simulated (t,d) deletion. Casual style favours it only before a consonant, and sex has no
    effect at all."""
    rng, speakers, tokens = np.random.default_rng(1), 40, 3000
    words = [(word, kind) for kind, listed in WORDS.items() for word in listed.split()]
    frequency = rng.permutation(1 / np.arange(3, len(words) + 3))
    speaker = np.sort(rng.integers(speakers, size=tokens))
    word = rng.choice(len(words), tokens, p=frequency / frequency.sum())
    born = rng.integers(1940, 2006, speakers)[speaker]
    morphology = np.array([kind for _, kind in words])[word]
    following = rng.choice(["consonant", "pause", "vowel"], tokens, p=[0.4, 0.2, 0.4])
    style = rng.choice(["careful", "casual"], tokens)
    log_odds = (
        -3.3
        + 0.8 * (following == "consonant")
        + 1.7 * (following == "consonant") * (style == "casual")
        + 0.8 * (morphology == "mono")
        - 0.5 * (morphology == "past")
        + 0.02 * (born - 1972)
        + rng.normal(0, 0.6, speakers)[speaker]
        + rng.normal(0, 0.4, len(words))[word]
    )
    deleted = happens(rng, log_odds)
    glottal = happens(rng, -1.2 + 0.04 * (born - 1972) + 1.2 * (following == "pause"))
    duration = 210 + 45 * (following == "pause") - 20 * (style == "casual")
    duration = duration + rng.normal(0, 15, speakers)[speaker] + rng.normal(0, 30, tokens)
    return pd.DataFrame(
        {
            "deletion": np.where(deleted, "deleted", "retained"),
            "following": following,
            "morphology": morphology,
            "style": style,
            "sex": np.array(["female", "male"])[speaker % 2],
            "birth_year": born,
            "speaker": [f"sim{number + 1:02}" for number in speaker],
            "word": [words[number][0] for number in word],
            "variant": np.where(deleted, "zero", np.where(glottal, "glottal", "stop")),
            "duration": duration.round().astype(int),
        }
    )


def letters(seed: int = 35) -> pd.DataFrame:
    """A simulated change that is a straight line in log-odds, with an SD of 0.55 by author.

    The seed is one of the three in ten on which chi-squared wrongly finds a curve.
    """
    rng, authors, tokens = np.random.default_rng(seed), 30, 944
    author = np.sort(rng.choice(authors, tokens, p=rng.dirichlet(np.full(authors, 2.0))))
    year = np.sort(rng.integers(1450, 1600, authors))[author]
    clause = rng.choice(["coordinate", "main"], tokens, p=[0.4, 0.6])
    log_odds = 0.03 * (year - 1525) + 0.6 * (clause == "main") - 0.36
    new = happens(rng, log_odds + rng.normal(0, 0.55, authors)[author])
    return pd.DataFrame(
        {
            "form": np.where(new, "new", "old"),
            "year": year,
            "clause": clause,
            "author": [f"sim{number + 1:02}" for number in author],
        }
    )


def vowels() -> pd.DataFrame:
    """Simulated formants. THOUGHT merges with LOT over the years of birth, alike in both sexes.
    Speakers differ in the length of the vocal tract, and one token in 150 is badly tracked."""
    rng = np.random.default_rng(1)
    speakers = 30
    born = rng.permutation(np.linspace(1935, 2003, speakers).round().astype(int))
    is_male = np.arange(speakers) % 2
    log_tract = -0.16 * is_male + rng.normal(0, 0.05, speakers)
    merged = 1 / (1 + np.exp(-(born - 1968) / 9 - rng.normal(0, 0.6, speakers)))
    targets = {vowel: np.log([f1, f2]) for vowel, (f1, f2, _) in VOWELS.items()}
    words = {vowel: listed.split() for vowel, (*_, listed) in VOWELS.items()}
    by_word = {word: rng.normal(0, 0.008, 2) for each in words.values() for word in each}
    rows = []
    for speaker in range(speakers):
        for vowel, target in targets.items():
            is_merging = vowel in ("LOT", "THOUGHT")
            if vowel == "THOUGHT":
                target = target + merged[speaker] * (targets["LOT"] - target)
            own = target + log_tract[speaker] + rng.normal(0, 0.004 if is_merging else 0.025, 2)
            tokens = rng.integers(15, 21) if is_merging else rng.integers(9, 12)
            for word in rng.choice(words[vowel], tokens):
                formants = np.exp(own + by_word[word] + rng.normal(0, [0.065, 0.06]))
                if rng.random() < 1 / 150:
                    formants[rng.integers(2)] *= 1.6
                sex = ("female", "male")[is_male[speaker]]
                about = f"sim{speaker + 1:02}", sex, born[speaker]
                rows.append((vowel, word, *formants.round().astype(int), *about))
    return pd.DataFrame(rows, columns=["vowel", "word", "F1", "F2", "speaker", "sex", "birth_year"])


if __name__ == "__main__":
    for make in (department_store, interviews, letters, vowels):
        make().to_csv(FOLDER / f"{make.__name__}.csv", index=False, lineterminator="\n")
