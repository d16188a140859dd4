"""Open a token file of any kind, and say what was read and how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from varbrul_tree.base import (
    MANY,
    Choice,
    Count,
    FilePath,
    Parameter,
    Table,
    Text,
    UserError,
    counted,
    listed,
    public,
    require,
    sentences,
)
from varbrul_tree.data import columns
from varbrul_tree.data.describe.coding import coding_check
from varbrul_tree.data.describe.overview import column_table
from varbrul_tree.data.files import limits, workbook
from varbrul_tree.data.files.cells import Rules, Sheet
from varbrul_tree.data.files.foreign import refuse_foreign
from varbrul_tree.data.files.text import read_text
from varbrul_tree.data.files.typed import R_SUFFIXES, STATA_SUFFIXES, read_stata
from varbrul_tree.data.missing_codes import missing_codes
from varbrul_tree.results import STANDARD, Display, Result, Summary

if TYPE_CHECKING:
    from varbrul_tree.data.files.r_frames import RFrames

EXAMPLES = {
    "department_store": "Labov's (1966) /r/ in three New York department stores",
    "interviews": "simulated interviews: a rare variant, speakers, words and an interaction",
    "letters": "simulated letters: a change over time, sampled from a few dozen authors",
    "vowels": "simulated formants: 30 speakers, 8 vowels, and a merger in progress",
}


EXAMPLE = Choice(
    " ".join(f"{name}: {about}." for name, about in EXAMPLES.items()),
    "Which example?",
    options=list(EXAMPLES),
)
READING: dict[str, Parameter] = {
    "missing": Parameter(
        "The codes that mean no value, beside the empty cell. As in R, a cell with exactly NA is "
        "missing unless you say so.",
        "Keep NA as a code?",
    ),
    "encoding": Text(
        "Unicode is recognised, and other text is taken for Windows-1252. Further encodings "
        "include mac_roman, cp1250, cp1251 and shift_jis.",
        "Which encoding?",
        enter="recognise it",
    ),
    "separator": Text(
        "What stands between the cells of a text file: one character, or the word tab or space.",
        "Which separator?",
        enter="find it",
    ),
    "sheet": Text(
        "The sheet or the R data frame, if the file has several.", "Which one holds the tokens?"
    ),
    "header": Count(
        "The spreadsheet row that names the columns; 0 if there is none.",
        "Which row is the header?",
        enter="find it",
        low=0,
    ),
    "codes": Text(
        "Columns whose digits are labels, such as speakers 1.1 and 1.10, and are kept as typed.",
        "Keep which column as codes?",
        most=MANY,
    ),
}
MISSING_CODES = ("NA",)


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
    unclear: Sequence[str] = ()
    """The columns whose marks could stand for decimals or for thousands."""
    readings: Mapping[str, str] = field(default_factory=dict)
    """If the encoding is a guess, a few words as each likely one reads them."""

    def stray_words(self) -> dict[str, list[str]]:
        """For each column of numbers, the few words in it, or any code such as -99."""
        found = {
            str(name): columns.stray_words(values) or missing_codes(values)
            for name, values in self.data.items()
        }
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

    def summary(self, display: Display = STANDARD) -> Summary:
        opening, kinds, check = self.tables(display)
        read, *notes = opening.notes
        names = f"Columns: {listed(self.data.columns, 30)}."
        main = [sentences(read), kinds, check]
        return Summary(
            main,
            notes,
            brief=[sentences(read, names), check],
            briefest=[Table(read, notes=[names])],
        )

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


@public(**READING)
def load(
    path: FilePath,
    *,
    missing: Sequence[str] = MISSING_CODES,
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    codes: Sequence[str] = (),
    separator: str | None = None,
) -> Loaded:
    """Read delimited text, a workbook, R or Stata data, Goldvarb tokens or CorpusSearch codes.
    The result prints as a summary of how it was read, and has the table as its `data`.

    Example:
        >>> vt.save_data(vt.example("department_store"), "tokens.csv")
        >>> vt.load("tokens.csv").data
    """
    raw = contents(path)
    file = Path(path)
    require(raw and not raw.isspace(), f"{file.name} is empty.")
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    require(
        not separator
        or (len(separator) == 1 and separator.isascii() and separator not in '"\r\n\v\0'),
        "A separator is one character such as ; or |, or the word tab or space.",
    )
    absent = [level or "" for level in columns.as_levels(missing)]
    found = _sheet(raw, file, sheet, Rules(absent, header, codes, encoding, separator))
    return Loaded(
        found.data, file.name, found.how, tuple(found.notes), found.unclear, found.readings
    )


def _sheet(raw: bytes, file: Path, name: str | None, rules: Rules) -> Sheet:
    suffix = file.suffix.lower()
    refuse_foreign(raw[:1000])
    if suffix in STATA_SUFFIXES:
        return read_stata(raw)
    book: workbook.Workbook | RFrames
    if raw.startswith(workbook.SIGNATURES):
        book = workbook.Workbook(raw)
    elif suffix in R_SUFFIXES:
        from varbrul_tree.data.files import r_frames

        book = r_frames.RFrames(raw, rules.encoding)
    else:
        return read_text(raw, rules, suffix)
    require(names := book.tables(), f"{file.name} holds no table.")
    if name is None and len(names) > 1:
        raise SeveralTables(names)
    require(name in (None, *names), f"{file.name} has no table {name}; it has {listed(names, 20)}.")
    return book.read(name or names[0], rules)


@public(**READING)
def read(
    path: FilePath,
    *,
    missing: Sequence[str] = MISSING_CODES,
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    codes: Sequence[str] = (),
    separator: str | None = None,
) -> pd.DataFrame:
    """A token file's table, indexed by row number. `load` also says how it was read.

    Example:
        >>> vt.save_data(vt.example("department_store"), "tokens.csv")
        >>> vt.read("tokens.csv")
    """
    return load(
        path,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
        header=header,
        codes=codes,
        separator=separator,
    ).data


@public(name=EXAMPLE)
def load_example(name: str) -> Loaded:
    """A bundled table, with its summary.

    Example:
        >>> vt.load_example("letters")
    """
    with resources.as_file(
        resources.files("varbrul_tree.data") / "examples" / f"{name}.csv"
    ) as path:
        return Loaded(read(path), f"the example {name}", EXAMPLES[name])


@public(name=EXAMPLE)
def example(name: str) -> pd.DataFrame:
    """A bundled table.

    Example:
        >>> vt.example("letters")
    """
    return load_example(name).data
