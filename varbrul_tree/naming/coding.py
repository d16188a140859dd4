"""Give a column's levels pseudonyms, and save their key."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Self

import pandas as pd

from varbrul_tree.base import (
    MANY,
    Column,
    Count,
    FilePath,
    Supplied,
    Text,
    counted,
    listed,
    public,
    require,
    sentences,
    write_file,
)
from varbrul_tree.data import Adjusted, columns
from varbrul_tree.naming.pseudonyms import Key, Pseudonyms, fingerprint
from varbrul_tree.render import delimited_bytes
from varbrul_tree.results import STANDARD, Display, Listing, Summary, listing


@dataclass(frozen=True, eq=False)
class Pseudonymised(Adjusted):
    """Its `pseudonyms` are for `save_key`."""

    pseudonyms: Pseudonyms = field(default_factory=Pseudonyms)

    @classmethod
    def of(cls, data: pd.DataFrame, pseudonyms: Pseudonyms) -> Self:
        key = pseudonyms.keys[-1]
        codes = f"{min(key.codes.values())} to {max(key.codes.values())}"
        what = f"Gave {counted(len(key.codes), 'level')} of {key.column} the pseudonyms {codes}"
        renamed = pseudonyms.renaming(data)
        recoded = {renamed.get(k, k): levels for k, levels in pseudonyms.recoding(data).items()}
        others = [
            name for name in {**recoded, **dict.fromkeys(renamed.values())} if name != key.column
        ]
        notes = [f"Names were also replaced in {listed(others, 20)}."] if others else []
        changed = pseudonyms.data(data)
        return cls(data, changed, what, notes, None, renamed, recoded, pseudonyms=pseudonyms)

    def summary(self, display: Display = STANDARD) -> Summary:
        warnings = []
        if hidden := len(self.pseudonyms.unrecognisable):
            warnings.append(
                f"Of the names, {hidden:,} could as well be a number, a code or a word. They are "
                "replaced in columns of names, but not in free text, so read your notes, contexts "
                "and file names yourself."
            )
        meaning = "Nicknames, other people's names and the order of the tokens stay as they are."
        return Summary(self.tables(display), warnings, [meaning])

    def methods(self, display: Display = STANDARD) -> list[str]:
        column = self.pseudonyms.keys[-1].column
        return [f"The levels of {column} were given pseudonyms, which are numbered at random."]


def free_prefix(earlier: Pseudonyms, tables: Sequence[pd.DataFrame], column: str) -> str | None:
    """A letter with which no new code could be taken for a name, or for an earlier code."""
    letters = f"SP{ascii_uppercase}"
    return next((each for each in letters if _is_free(each, earlier, tables, column)), None)


def _is_free(prefix: str, earlier: Pseudonyms, tables: Sequence[pd.DataFrame], column: str) -> bool:
    levels = {v for table in tables if column in table for v in columns.levels_of(table, column)}
    taken = re.compile(rf"{prefix}\d+", re.IGNORECASE)
    return not any(map(taken.fullmatch, levels)) and all(prefix != k.prefix for k in earlier.keys)


def new_key(
    earlier: Pseudonyms,
    tables: Sequence[pd.DataFrame],
    column: str,
    prefix: str,
    seed: int | None,
    issued: Sequence[str],
    aliases: Sequence[str] = (),
) -> Pseudonyms:
    """The earlier pseudonyms, with those of one more column, wherever these tables have it."""
    require(prefix.isalpha(), "Pseudonyms must start with one or more letters, such as S.")
    require(all(column != key.column for key in earlier.keys), f"{column} has pseudonyms already.")
    require(
        _is_free(prefix, earlier, tables, column),
        f"Some names or codes start with {prefix} and a number already; choose other letters.",
    )
    seed = secrets.randbits(64) if seed is None else seed
    key = Key(column, prefix, seed, tuple(issued), tuple(aliases))
    if not issued:
        names = replace(earlier, keys=(*earlier.keys, key)).meeting(tables).keys[-1].names
        key = replace(key, issued=tuple(sorted(fingerprint(name, seed) for name in names)))
    pseudonyms = replace(earlier, keys=(*earlier.keys, key)).meeting(tables)
    require(pseudonyms.keys[-1].names, f"{column} has no names in it.")
    return pseudonyms


@public(
    column=Column(
        "Each of its levels gets a code, in random order. The names are also replaced wherever "
        "else they stand.",
        "Which column names the speaker?",
    ),
    prefix=Text("With S, the codes are S01, S02 and so on.", "What do the codes start with?"),
    seed=Count(
        "Whoever has the seed and the names can work out the codes, so choose a long one and "
        "keep it secret.",
        enter="one that nobody can guess",
        low=0,
    ),
    issued=Text(
        "A lab book's record of the codes, by which each stays with its speaker on a corrected "
        "file.",
        most=MANY,
    ),
)
def pseudonymise(
    data: pd.DataFrame,
    column: str,
    prefix: str = "S",
    *,
    seed: int | None = None,
    issued: Sequence[str] = (),
) -> Pseudonymised:
    """Give each level of a column a neutral code, also where other columns have it in their text.

    Example:
        >>> vt.pseudonymise(vt.example("interviews"), "speaker").data
    """
    columns.column(data, column)
    return Pseudonymised.of(data, new_key(Pseudonyms(), [data], column, prefix, seed, issued))


@public(pseudonyms=Supplied("The `pseudonyms` of what `pseudonymise` returned."))
def save_key(pseudonyms: Pseudonyms, path: FilePath, *, overwrite: bool = False) -> Listing:
    """Save each pseudonym with the real name, as a CSV file that only you can read.

    Example:
        >>> coded = vt.pseudonymise(vt.example("interviews"), "speaker")
        >>> vt.save_key(coded.pseudonyms, "secret_key.csv")
    """
    require(isinstance(pseudonyms, Pseudonyms) and pseudonyms, "There are no pseudonyms yet.")
    require(Path(path).suffix.lower() == ".csv", "The key's name must end in .csv.")
    rows = sorted([k.column, code, name] for k in pseudonyms.keys for name, code in k.codes.items())
    content = delimited_bytes([["column", "pseudonym", "name"], *rows], ",")
    write_file(path, content, overwrite=overwrite, private=True)
    said = f"Saved the key in {path}. It has the real names, so keep it apart from what you share."
    return listing(sentences(said))
