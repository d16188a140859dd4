"""Open a token file of any kind, and say what was read and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from varbrul_tree.atomic import FilePath
from varbrul_tree.data import columns
from varbrul_tree.data.describe.coding import coding_check
from varbrul_tree.data.describe.overview import column_table
from varbrul_tree.data.files import limits, rdata, workbook
from varbrul_tree.data.files.cells import Rules, Sheet
from varbrul_tree.data.files.text import read_text
from varbrul_tree.errors import UserError, require
from varbrul_tree.result import STANDARD, Display, Result
from varbrul_tree.table import Table, sentences
from varbrul_tree.words import counted, listed

EXAMPLES = {
    "department_store": "Labov's (1966) /r/ in three New York department stores",
    "interviews": "simulated interviews: a rare variant, speakers, words and an interaction",
    "letters": "simulated letters: a change over time, sampled from a few dozen authors",
}


class SeveralTables(UserError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(f"The file holds several tables; name one of {listed(names, 20)}.")
        self.names = names


@dataclass(frozen=True, eq=False)
class Loaded(Result):
    data: pd.DataFrame
    source: str
    how: str
    notes: tuple[str, ...] = ()

    def stray_words(self) -> dict[str, list[str]]:
        """For each column of numbers that has a few words in it, those words."""
        found = {str(name): columns.stray_words(self.data[name]) for name in self.data}
        return {name: words for name, words in found.items() if words}

    def tables(self, display: Display = STANDARD) -> list[Table]:
        data = self.data
        size = f"{counted(len(data), 'token')} and {counted(data.shape[1], 'column')}"
        missing = counted(int(data.isna().sum().sum()), "missing cell")
        return [
            sentences(f"Read {size} from {self.source} ({self.how}); {missing}.", *self.notes),
            column_table(data, most=40),
            coding_check(data).in_brief(),
        ]

    def details(self, display: Display = STANDARD) -> list[Table]:
        return coding_check(self.data).tables()


def contents(path: FilePath) -> bytes:
    file = Path(path).expanduser()
    try:
        require(file.exists(), f"There is no file {path}.")
        require(file.is_file(), f"{path} is not a file.")
        limits.require_bytes(file.stat().st_size)
        return file.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def load(
    path: FilePath,
    *,
    missing: Sequence[str] = ("NA",),
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    codes: Sequence[str] = (),
) -> Loaded:
    """A token file's table, with the summary of how it was read.

    `missing` lists the codes that mean no value, beside the empty cell. `sheet` names a sheet or
    an R data frame. `header` is the header's row number, or 0 if there is none. `codes` lists
    columns to keep as typed although they hold numbers.
    """
    raw, file = contents(path), Path(path)
    require(raw.strip(), f"{file.name} is empty.")
    rules = Rules([level or "" for level in columns.as_levels(missing)], header, codes)
    found: Sheet
    if raw.startswith(workbook.SIGNATURES) or file.suffix.lower() in rdata.SUFFIXES:
        book = workbook.Workbook(raw) if raw.startswith(workbook.SIGNATURES) else rdata.RData(raw)
        require(names := book.tables(), f"{file.name} holds no table.")
        if sheet is None and len(names) > 1:
            raise SeveralTables(names)
        require(
            sheet in (None, *names),
            f"{file.name} has no table {sheet}; it has {listed(names, 20)}.",
        )
        found = book.read(sheet or names[0], rules)
    else:
        found = read_text(raw, rules, encoding, file.suffix.lower())
    return Loaded(found.data, file.name, found.how, tuple(found.notes))


def read(path: FilePath, **options: Any) -> pd.DataFrame:
    """A token file's table, indexed by row number. The options are those of `load`."""
    return load(path, **options).data


def load_example(name: str) -> Loaded:
    require(name in EXAMPLES, f"There is no example {name}; there are {listed(EXAMPLES)}.")
    with resources.as_file(
        resources.files("varbrul_tree.data") / "examples" / f"{name}.csv"
    ) as path:
        return Loaded(read(path), f"the example {name}", EXAMPLES[name])


def example(name: str) -> pd.DataFrame:
    """A bundled table: department_store, interviews or letters."""
    return load_example(name).data
