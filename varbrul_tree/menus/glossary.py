"""The terms that outputs use, for `? word` in the menus and for the manual's glossary.

glossary.toml is the one source. Running this module prints docs/glossary.md.
"""

import re
import sys
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_HEADING = """\
# Glossary

These are the terms that results use. In the menus, type `?` and a word, such as `? weight`.
[Methods](methods.md) has the details.
"""


@dataclass(frozen=True)
class Definition:
    """What a term means. `also` has its other spellings, as outputs print them."""

    term: str
    also: tuple[str, ...]
    text: str

    @property
    def names(self) -> tuple[str, ...]:
        return (self.term, *self.also)


@cache
def definitions() -> tuple[Definition, ...]:
    """Every definition, in alphabetical order."""
    source = files("varbrul_tree.menus").joinpath("glossary.toml").read_text(encoding="utf-8")
    found = [
        Definition(term, tuple(entry.get("also", ())), " ".join(entry["text"].split()))
        for term, entry in tomllib.loads(source).items()
    ]
    return tuple(sorted(found, key=lambda definition: definition.term.casefold()))


def look_up(words: str) -> list[Definition]:
    """The definitions that `words` may be asking for, best first.

    First come those with that name, then those with these words in a name, then those with a name
    that starts so. The texts are searched only if no name matches.
    """
    typed = _plain(words)
    if not typed:
        return []
    forms = "|".join(re.escape(form) for form in _forms(typed))
    whole = re.compile(rf"(?<!\w)(?:{forms})(?!\w)")
    rules = (re.compile(re.escape(typed)).fullmatch, whole.fullmatch, whole.search)
    found = [
        definition
        for matches in (*rules, re.compile(re.escape(typed)).match)
        for definition in definitions()
        if any(matches(_plain(name)) for name in definition.names)
    ]
    if found:
        return list(dict.fromkeys(found))
    return [definition for definition in definitions() if whole.search(_plain(definition.text))]


def as_markdown() -> str:
    """The manual's page."""
    rows = [
        f"| **{definition.term}** | {', '.join(f'`{name}`' for name in definition.also)} "
        f"| {definition.text} |".replace("|  |", "| |")
        for definition in definitions()
    ]
    return "\n".join([_HEADING, "| Term | Also | Meaning |", "|---|---|---|", *rows, ""])


def _plain(text: str) -> str:
    """In lower case without accents, with hyphens and underscores as spaces. A lone dash stays."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.sub(r"[-_]", " ", bare).split()) or text.strip()


def _forms(typed: str) -> list[str]:
    """The words as typed, and what their singular or plural might be."""
    endings = (("", "s"), ("s", ""), ("es", ""), ("ies", "y"), ("y", "ies"))
    stems = [(typed.removesuffix(old), new) for old, new in endings if typed.endswith(old)]
    return [typed, *(stem + new for stem, new in stems if len(stem) > 1)]


if __name__ == "__main__":
    sys.stdout.buffer.write(as_markdown().encode("utf-8"))
