"""Labels in a sentence, where names stand among numbers and the program's own words.

We write a name as a proper noun, with no article: 'the effect of word', but 'a word'. So its
neighbours tell it from prose. A level gets its label only where they also tell its column.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import cast

from varbrul_tree.base import loose_number
from varbrul_tree.naming.labels import Labels
from varbrul_tree.naming.own_words import OWN_PHRASES, OWN_WORDS

LONGEST_NAME = 120

_START = re.compile(r"(?<![\w'-])(?<!\w\.)(?<!\d,)\S")
_END = re.compile(r"(?![\w%]|['.-]\w|(?<=\d),\d)")
_BEFORE_A_NAME = re.compile(
    r"(^|^\d+ |[.:;,+>%\]] |[('{]|\b(?i:of|by|for|on|with|without|and|or|in|to|from|add|drop|uses"
    r"|ignores|within|between|that|no|than|then|against|if|mean|minus|per|predictors?|predicted"
    r"|response|outcomes?|grouping|has|target|reference|over|pair is) )$"
)
_AFTER_A_NAME = re.compile(
    r"$|[.,:;)?'}](?!\d)| [(+=<>]| (is|are|was|were|and|or|by|with|without|in|for|has|have|depends"
    r"|favours|differs?|holds|go|to|as|at|on|from|within|against|minus|gains|uses|varies|SD"
    r"|behind|AND|THEN)\b"
)
_BETWEEN = re.compile(r"( \([\d,]+\))?(, | or | and | \+ | > | minus )")
_AFTER_IN_A_CELL = re.compile(r"( (?:[-+<>(\d]|knockout|not )[^,]*?)??(, |; | > |$)")
_OPERATOR = re.compile(r" (=|<=|>) | == \{")
_BEFORE_A_VARIANT = re.compile(r"(share of|predicts|predicted|predicted to be|favours|%) $")
_AFTER_A_VARIANT = re.compile(r" right$| at \d| most\.")
_ABOUT_ONE_COLUMN = [
    re.compile(
        r"(?:In|Of) (?P<of>.+?)(?:'s common levels)?, (.+?) favours .+ most, and (.+) least"
    ),
    re.compile(
        r"(?:In|Of) (?P<of>.+?)(?:'s common levels)?, .+ highest for (.+), and \w+ for (.+)\."
    ),
    re.compile(r"The first split is by (?P<of>.+?): .+? for (.+?), against .+? for (.+)\."),
]
"""Sentences that name a column, and then some of its levels."""


def sentence(text: str, labels: Labels) -> str:
    return _Reading(text, labels).as_sentence()


def levels_text(text: str, term: Sequence[str], labels: Labels) -> str:
    """A cell of a term's levels: 'f', 'f:old', 'f > m' or 'f 0.62, m 0.38'."""
    reading = _Reading(text, labels)
    place = 0
    while end := reading.attempt(
        partial(reading.cell, place, term), partial(_AFTER_IN_A_CELL.match, text)
    ):
        place = cast(re.Match[str], _AFTER_IN_A_CELL.match(text, end)).end()
    return reading.result()


class _Reading:
    """Each method that takes a place returns where what it read ends, or 0."""

    def __init__(self, text: str, labels: Labels) -> None:
        self.text = text
        self.labels = labels
        self.edits: dict[int, tuple[int, str]] = {}

    def result(self) -> str:
        text = self.text
        for start, (end, new) in sorted(self.edits.items(), reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def as_sentence(self) -> str:
        taken = [*self._own_phrases(), *self._about_one_column()]
        done = 0
        for start in (found.start() for found in _START.finditer(self.text)):
            if start >= done and not any(start in span for span in taken):
                done = self._variant(start) or self._columns(start) or self._lone_levels(start)
        return self.result()

    def _own_phrases(self) -> Iterator[range]:
        for found in re.finditer(rf"\b({'|'.join(OWN_PHRASES)})\b", self.text):
            yield range(*found.span())

    def _about_one_column(self) -> Iterator[range]:
        for pattern in _ABOUT_ONE_COLUMN:
            if (found := pattern.match(self.text)) and (term := self.labels.term(found["of"])):
                self._term(found.start("of"))
                for group in (2, 3):
                    sign = re.match("(<=|>) |", found[group])
                    self._levels(found.start(group) + len(sign[0] if sign else ""), term)
                yield from (range(*found.span(group)) for group in (1, 2, 3))

    def _name(self, start: int, *among: Collection[str]) -> str:
        """The longest that starts here."""
        found = ""
        for end in _END.finditer(self.text, start + 1, start + LONGEST_NAME):
            if any(self.text[start : end.start()] in names for names in among):
                found = self.text[start : end.start()]
        return found

    def _show(self, start: int, name: str, shown: str) -> int:
        self.edits[start] = start + len(name), shown
        return start + len(name)

    def attempt(self, read: Callable[[], int], holds: Callable[[int], object]) -> int:
        """A reading, which leaves no trace unless it `holds` where it ends."""
        before = dict(self.edits)
        if (end := read()) and holds(end):
            return end
        self.edits = before
        return 0

    def _opens(self, start: int) -> bool:
        return bool(_BEFORE_A_NAME.search(self.text, max(start - 13, 0), start))

    def _closes(self, end: int) -> bool:
        return bool(_AFTER_A_NAME.match(self.text, end))

    def _closes_a_level(self, end: int) -> bool:
        """Not so the p of 'p = 0.3', nor the 2 of '2 tokens'."""
        return self._closes(end) and not self.text.startswith((" = ", " < ", " <= "), end)

    def cell(self, start: int, term: Sequence[str]) -> int:
        """A level of each of a term's columns."""
        before = dict(self.edits)
        end = start - 1
        for place, column in enumerate(term):
            code = self._name(end + 1, self.labels.codes(column))
            if not code or (place and self.text[end] != ":"):
                self.edits = before
                return 0
            end = self._show(end + 1, code, self.labels.level(code, column))
        return end

    def _levels(self, start: int, term: Sequence[str]) -> int:
        end = self.cell(start, term)
        while end and (between := _BETWEEN.match(self.text, end)):
            further = self.attempt(partial(self.cell, between.end(), term), self._closes_a_level)
            if not further:
                break
            end = further
        return end

    def _variant(self, start: int) -> int:
        """A level of the response, as in 'share of 1 = 0.4' or '1 right'."""
        responses = self.labels.responses
        if not (code := self._name(start, *map(self.labels.codes, responses))):
            return 0
        end = start + len(code)
        is_a_share = bool(re.match(r" = [01]\.\d", self.text[end:]))
        if _BEFORE_A_VARIANT.search(self.text, 0, start):
            fits = is_a_share or (self._closes_a_level(end) and not self._is_a_word(code, end))
            fits = fits or bool(_AFTER_A_VARIANT.match(self.text, end))
        elif self.text.endswith((", ", "; "), 0, start):
            in_a_list = "share of" in self.text[:start] or "it predicts" in self.text[:start]
            is_ours = code == "p" and "split by" in self.text
            fits = in_a_list and not is_ours and (is_a_share or self.text.startswith(" at ", end))
        else:
            fits = start == 0 and self.text[end:] == " right"
        return self._show(start, code, self.labels.level(code, *responses)) if fits else 0

    def _is_a_word(self, code: str, end: int) -> bool:
        """As in '95% low', or in '% long by sex' if long is a column too."""
        is_a_heading = re.match(r"\d+% (low|high)$", self.text)
        return bool(is_a_heading) or (
            code in self.labels.names and self.text.startswith(" by", end)
        )

    def _term(self, start: int) -> tuple[int, list[str]]:
        """A column, or several that interact."""
        term: list[str] = []
        end = start
        while name := self._name(start, self.labels.names):
            term.append(name)
            end = self._show(start, name, self.labels.column(name))
            if not self.text.startswith(":", end):
                break
            start = end + 1
        return end, term

    def _columns(self, start: int) -> int:
        """A term, with any levels that are said to be its own."""
        before = dict(self.edits)
        end, term = self._term(start)
        if term and (further := self._its_levels(start, end, term)):
            return further
        if term and self._is_a_column(start, end, term):
            return end
        self.edits = before
        return 0

    def _its_levels(self, start: int, end: int, term: Sequence[str]) -> int:
        if operator := _OPERATOR.match(self.text, end):
            is_ours = term[0] in OWN_WORDS and len(term[0]) == 1  # 'n = 1'
            return 0 if is_ours else self._levels(operator.end(), term)
        if self.text.startswith(" is ", end) and self.text.endswith(("IF ", "AND "), 0, start):
            return self._levels(end + 4, term)
        if order := re.compile(r" \(([^()]+ < [^()]+)\)").match(self.text, end):
            for place in (0, *(sign.end() for sign in re.finditer(" < ", order[1]))):
                self.cell(order.start(1) + place, term)
            return order.end()
        if not self.text.startswith(": ", end):
            return 0

        def is_a_level(last: int) -> bool:
            """A count may follow a colon too, as in '(speaker: 11 against 9)'."""
            is_a_tick = start == 0 and last == len(self.text)
            is_listed = self.text.startswith("Not drawn") and self._closes_a_level(last)
            return is_a_tick or is_listed

        return self.attempt(lambda: self.cell(end + 2, term), is_a_level)

    def _is_a_column(self, start: int, end: int, term: Sequence[str]) -> bool:
        name = term[0]
        if term[1:] or self.text.endswith("split by ", 0, start):
            return True
        if name in OWN_WORDS or loose_number(name) is not None:
            return False
        if self._is_also_a_level(start, name):
            return bool(_OPERATOR.match(self.text, end)) or self._is_among_columns(start, end)
        is_a_word = re.fullmatch("[A-Z]?[a-z]+", name)
        return not is_a_word or (self._opens(start) and self._closes(end))

    def _is_also_a_level(self, start: int, name: str) -> bool:
        """Or the start of one, as vowel may be."""
        return len(self._name(start, *map(self.labels.codes, self._in_play))) >= len(name)

    def _is_among_columns(self, start: int, end: int) -> bool:
        """Whether its place is one in which we write only columns."""
        before = self.text[:start]
        if before.endswith(("by ", "effect of ", " + ", " on ")) or self.text[end:][:2] == " +":
            return self._closes(end)
        if not before:
            return self.text.startswith(" (p ", end)
        last = re.search(r"(, | and | or )$", before)
        return bool(last and before[: last.start()].endswith(tuple(self.labels.names)))

    @property
    def _in_play(self) -> Collection[str]:
        return self.labels.names if self.labels.in_play is None else self.labels.in_play

    def _lone_levels(self, start: int) -> int:
        """A level whose column is not named, if only one label can be meant."""
        if not (code := self._name(start, *map(self.labels.codes, self._in_play))):
            return 0
        end = start + len(code)
        is_plain = code in OWN_WORDS or code in self.labels.names or loose_number(code) is not None
        if is_plain or not (self._opens(start) and self._closes_a_level(end)):
            return end if " " in code else 0  # no word inside a longer level is a name
        if not all(name in self.labels.known for name in self._in_play):
            return end
        return self._show(start, code, self.labels.level(code, *self._in_play))
