"""Finding people's names in any text: a context, a file's name, a note."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from varbrul_tree.naming.own_words import EVERYDAY_WORDS, OWN_WORDS

_LETTER = r"[^\W\d_]"
_HUMP = "(?-i:(?<=[a-z])(?=[A-Z]))"


def _is_short(name: str) -> bool:
    """As initials are, which may as well be a vowel or a tag."""
    return _has_case(name) and (len(name) < 3 or (len(name) == 3 and name.isupper()))


def _has_case(text: str) -> bool:
    return text.lower() != text.upper()


def is_recognisable(name: str, other_codes: Collection[str]) -> bool:
    """Whether it is a name wherever it stands. Not so 12, A or other."""
    if len(name) < 2 or not re.search(_LETTER, name) or name in EVERYDAY_WORDS:
        return False
    return not (_is_short(name) and (name in OWN_WORDS or name in other_codes))


def spellings_of(
    codes: Mapping[str, str], other_codes: Collection[str], code_of: Callable[[str], str]
) -> dict[str, str]:
    """What replaces each way of writing the names. A part of one gets a code of its own, since
    'São S42' would tell that S42 is Paulo."""
    owners = defaultdict(set)
    for name in codes:
        for part in _parts(name):
            owners[part].add(name)
    found = {}
    for part, names in owners.items():
        # Several may share a surname; but the York of York_Ann and York_Bob is none.
        is_personal = any(" " in _spaced(name) for name in names)
        if len(names) == 1 or (is_personal and part.lower() not in EVERYDAY_WORDS):
            found[part] = code_of(part)
    for name, code in codes.items():
        if len(words := re.split(r"[ _,.-]+", name)) > 1 and all(map(str.isalpha, words)):
            for order in (words, words[::-1]):
                found |= {between.join(order): code for between in ("", " ", "_", "-", ".")}
    found |= codes
    found = {_without_accents(name): code for name, code in found.items()} | found
    return {name: code for name, code in found.items() if is_recognisable(name, other_codes)}


def _parts(name: str) -> Iterator[str]:
    """Ann and Berg, of Ann van Berg or AnnBerg."""
    for part in re.findall(f"{_LETTER}{{3,}}", _spaced(name)):
        if part != name and (name.islower() or not part.islower()):
            yield part


def _spaced(name: str) -> str:
    pairs = zip(" " + name, name, strict=False)
    return "".join(f" {now}" if last.islower() and now.isupper() else now for last, now in pairs)


def _without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))


class Replacing:
    """Called with a text, it replaces each name that is not just part of a longer word."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.codes = {name.lower(): code for name, code in spellings.items()} | dict(spellings)
        self.done: dict[str, str] = {}
        # Grouped by their first letter, which is many times faster than trying each in turn.
        groups = defaultdict(list)
        for name in sorted(spellings, key=len, reverse=True):
            groups[name[0].lower()[0]].append(name)
        each = (
            f"(?=[{re.escape(names[0][0])}]){_opening(first)}(?:{'|'.join(map(_pattern, names))})"
            for first, names in groups.items()
        )
        self.pattern = re.compile("|".join(each) or "(?!)", re.IGNORECASE)
        self.spellings = spellings

    def __call__(self, text: str) -> str:
        if text not in self.done:
            composed = unicodedata.normalize("NFC", text)
            changed = self.pattern.sub(self._code, composed)
            self.done[text] = text if changed == composed else changed
        return self.done[text]

    def _code(self, found: re.Match[str]) -> str:
        code = self.codes.get(found[0]) or self.codes.get(found[0].lower()) or self._like(found[0])
        return code + "_" if found.string[found.end() :][:1].isdigit() else code

    def _like(self, text: str) -> str:
        """For letters such as Turkish i, whose cases `lower` does not bring together."""
        alike = (name for name in self.spellings if re.fullmatch(re.escape(name), text, re.I))
        return self.spellings[next(alike)]


def _opening(first: str) -> str:
    if first.isdigit():
        return r"(?<!\d)"
    return f"(?:(?<!{_LETTER})|{_HUMP})" if _has_case(first) else ""


def _pattern(name: str) -> str:
    written = re.escape(name)
    if _is_short(name) or name.lower() in EVERYDAY_WORDS:
        # In lower case, only as part of a file's name.
        in_a_path = rf"(?<=[_/\\]){written}|{written}(?=[_/\\\d]|\.\w\w)"
        written = f"(?:(?-i:{written}|{re.escape(name.upper())})|{in_a_path})"
    if name[-1].isdigit():
        return written + r"(?!\d)"
    return written + (f"(?:(?!{_LETTER})|{_HUMP})" if _has_case(name[-1]) else "")
