"""The language of conditions, such as `following = pause and not (style = casual or age < 30)`.

    condition := all ("or" all)*
    all       := one ("and" one)*
    one       := "not" one | "(" condition ")" | name test
    test      := "is" ["not"] "missing" | sign "column" name | sign names | sign "(" names ")"
    names     := name ("," name)*

A word is special only where the grammar expects it, so `word = and` needs no quotes.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from varbrul_tree.base import UserError, require
from varbrul_tree.data.columns import clean

DEEPEST = 30
SIGNS = {
    **dict.fromkeys(["=", "==", "is", "in"], "="),
    **dict.fromkeys(["!=", "<>", "≠"], "!="),
    **dict.fromkeys(["<=", "≤"], "<="),
    **dict.fromkeys([">=", "≥"], ">="),
    "<": "<",
    ">": ">",
}
_BARE = r'(?:(?!!=)[^\s(),=<>≠≤≥"“”])+'
_PIECE = re.compile(
    rf"""
      "(?P<double>(?:[^"]|"")*)"
    | “(?P<curly>[^”]*)”
    | '(?P<single>[^']*)'(?![^\s(),=<>!])
    | (?P<mark>[=!<>]=|<>|[(),=<>≠≤≥])
    | (?P<word>{_BARE})
    | (?P<stray>\S)
    """,
    re.VERBOSE,
)


def quoted(name: str) -> str:
    """Nothing is escaped, since a report looks for the very text of a cell to withhold it."""
    return name if re.fullmatch(_BARE, name) else f'"{name}"'


@dataclass(frozen=True)
class Comparison:
    column: str
    sign: str
    values: tuple[str, ...]
    with_column: bool = False
    """Whether the one value is the name of another column."""

    def __str__(self) -> str:
        values = ", ".join(map(quoted, self.values))
        if self.with_column:
            values = f"column {values}"
        return f"{quoted(self.column)} {self.sign} {values}"


@dataclass(frozen=True)
class Missing:
    column: str

    def __str__(self) -> str:
        return f"{quoted(self.column)} is missing"


@dataclass(frozen=True)
class Not:
    part: "Condition"

    def __str__(self) -> str:
        return f"not ({self.part})"


@dataclass(frozen=True)
class Joined:
    word: str
    parts: tuple["Condition", ...]

    def __str__(self) -> str:
        """With brackets wherever and meets or, to show how it was read."""
        each = (f"({part})" if isinstance(part, Joined) else str(part) for part in self.parts)
        return f" {self.word} ".join(each)


Condition = Comparison | Missing | Not | Joined


@dataclass(frozen=True)
class _Piece:
    text: str
    kind: str
    """ "word", "quoted", "mark" or "end"."""

    @property
    def key(self) -> str:
        """What it is to the grammar."""
        return "" if self.kind == "quoted" else self.text.casefold()

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    def __str__(self) -> str:
        return "the end" if self.kind == "end" else f"'{self.text[:40]}'"


def _pieces(text: str) -> Iterator[_Piece]:
    for found in _PIECE.finditer(text):
        kind = str(found.lastgroup)
        if kind == "stray":
            raise UserError(f"A quote mark has no partner, at {text[found.start() :][:30]}")
        content = found[kind].replace('""', '"') if kind == "double" else found[kind]
        yield _Piece(clean(content), kind if kind in ("word", "mark") else "quoted")


def parse(text: str) -> Condition:
    require(text.strip(), "The condition is empty; write one such as style = casual.")
    return _Parser(text).whole()


class _Parser:
    """Recursive descent, with a method for each rule."""

    def __init__(self, text: str) -> None:
        self.pieces = list(_pieces(text))
        self.place = 0
        self.depth = 0

    def at(self, offset: int = 0) -> _Piece:
        place = self.place + offset
        return self.pieces[place] if 0 <= place < len(self.pieces) else _Piece("", "end")

    def takes(self, *keys: str) -> bool:
        """Whether these come next; if so, they are used up."""
        found = all(self.at(i).key == key for i, key in enumerate(keys))
        if found:
            self.place += len(keys)
        return found

    def whole(self) -> Condition:
        condition = self.condition()
        require(self.at().key != ")", "A bracket is closed that was never opened.")
        if self.at().kind != "end":
            raise self.unjoined()
        return condition

    def condition(self) -> Condition:
        return self.joined("or", lambda: self.joined("and", self.one))

    def joined(self, word: str, part: Callable[[], Condition]) -> Condition:
        parts = [part()]
        while self.takes(word):
            parts.append(part())
        return Joined(word, tuple(parts)) if parts[1:] else parts[0]

    def one(self) -> Condition:
        self.depth += 1
        require(self.depth <= DEEPEST, f"The condition is over {DEEPEST} brackets deep.")
        found: Condition
        if self.takes("not"):
            found = Not(self.one())
        elif self.takes("("):
            found = self.condition()
            self.close()
        else:
            found = self.test(self.name("a column's name"))
        self.depth -= 1
        return found

    def close(self) -> None:
        require(self.at().kind != "end", "A bracket is opened and never closed.")
        if not self.takes(")"):
            raise self.unjoined()

    def test(self, column: str) -> Condition:
        if self.takes("is", "missing"):
            return Missing(column)
        if self.takes("is", "not", "missing"):
            return Not(Missing(column))
        sign = self.sign(column)
        is_named = self.at(1).is_name and self.at(1).key not in ("and", "or")
        if is_named and self.takes("column"):
            return Comparison(column, sign, (self.name("a column's name"),), with_column=True)
        in_brackets = self.takes("(")
        values = [self.name("a level or a number")]
        while self.takes(","):
            values.append(self.name("a further level"))
        if in_brackets:
            self.close()
        require(
            sign in ("=", "!=") or len(values) == 1,
            f"{sign} takes one value, and a comma makes a list. Write decimals with a point.",
        )
        return Comparison(column, sign, tuple(values))

    def sign(self, column: str) -> str:
        if self.takes("is", "not") or self.takes("not", "in"):
            return "!="
        for written, sign in SIGNS.items():
            if self.takes(written):
                return sign
        if self.at(-2).key in ("and", "or") and self.at().key in ("", "and", "or", ")"):
            hint = "Several levels of one column are parted by commas: following = pause, vowel."
        elif self.at().is_name:
            hint = "A name with spaces needs double quotes."
        else:
            hint = "A condition looks like style = casual."
        raise UserError(
            f"After '{column[:40]}' comes {self.at()}, where =, !=, <, <=, >, >= or 'is missing' "
            f"should be. {hint}"
        )

    def name(self, wanted: str) -> str:
        piece = self.at()
        if not piece.is_name:
            where = f"After {self.at(-1)}" if self.place else "First"
            raise UserError(f"{where} comes {piece}, where {wanted} should be.")
        require(piece.text, "The quotes are empty. For empty cells, write 'is missing'.")
        self.place += 1
        return piece.text

    def unjoined(self) -> UserError:
        piece = self.at()
        is_sign = piece.kind == "mark" and piece.key in SIGNS
        if is_sign and self.at(-2).key == ",":
            hint = "A comma lists the levels of one column, and cannot join two conditions."
        elif is_sign:
            hint = "Compare one thing at a time, as in age >= 20 and age < 30."
        elif piece.key in ("&", "&&", "|", "||") or self.at(1).key in SIGNS:
            hint = "Join two conditions with one of those words."
        else:
            hint = "Levels are parted by commas, and a name with spaces needs double quotes."
        return UserError(
            f"After {self.at(-1)} comes {piece}, where 'and' or 'or' should be. {hint}"
        )
