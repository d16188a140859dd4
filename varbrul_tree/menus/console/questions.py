"""The kinds of question: choices, text, numbers and files."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from varbrul_tree.base import Number, UserError, decimal_mark, label, listed, loose_number, require
from varbrul_tree.data import clean
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.asking import Answer, Asking, Cancelled
from varbrul_tree.menus.console.choices import Choices, numbered, pick_one, pick_several
from varbrul_tree.menus.console.paths import files_here, path_to_write, typed_path
from varbrul_tree.menus.console.typed_ahead import TypedAhead

_KEY_AND_NAMES = re.compile(r"[0-9]+ +[^\s0-9,]")
"""As in 4 sex style, which is meant for a menu."""


class Questions(Asking):
    """`enter` says what an empty line means. Without it, an answer is needed."""

    def _number_of(
        self, question: str, help: str, choices: Choices, enter: str | None
    ) -> int | None:
        def parse(line: str) -> int | None:
            return pick_one(line, choices) if line else None

        return self.ask(question, help, parse, choices=choices, enter=enter)

    def number_of(
        self, question: str, help: str, choices: Choices, enter: str | None = None
    ) -> int | None:
        require(choices, "There is nothing to choose from.")
        if (picked := self._number_of(question, help, choices, enter)) is not None:
            screen.say(f"  chosen: {choices[picked]}")
        return picked

    def one(self, question: str, help: str, choices: Choices, default: str | None = None) -> str:
        picked = self.number_of(question, help, choices, default)
        return str(default) if picked is None else choices[picked]

    def optional(
        self, question: str, help: str, choices: Choices, enter: str = "none"
    ) -> str | None:
        picked = self._number_of(question, help, choices, enter)
        name = None if picked is None else choices[picked]
        screen.say(f"  chosen: {name or enter}")
        return name

    def option(
        self, question: str, help: str, options: Mapping[str, Answer], default: int = 1
    ) -> Answer:
        """What one of a few labelled options stands for. Enter takes the number `default`."""
        labels = numbered(options)
        return options[labels[self.number_of(question, help, labels, labels[default]) or default]]

    def yes(self, question: str, help: str, default: bool = False) -> bool:
        picked = self.number_of(question, help, {1: "yes", 0: "no"}, "yes" if default else "no")
        return default if picked is None else bool(picked)

    def several(
        self,
        question: str,
        help: str,
        choices: Choices,
        enter: str | None = None,
        *,
        most: int | None = None,
        default: Sequence[str] = (),
    ) -> list[str]:
        """Answers until an empty line, or until no more can be chosen. Choice 0 means none."""
        require(choices or enter, "There is nothing to choose from.")
        chosen: list[int] = []
        limit = len(choices.keys() - {0}) if most is None else most

        def parse(line: str) -> list[int]:
            if chosen and _KEY_AND_NAMES.match(line) and line not in choices.values():
                raise UserError(
                    f"The list is still open, with {listed(choices[k] for k in chosen)}. An empty "
                    "line closes it. To add to it, give numbers or names, but not both at once."
                )
            picked = pick_several(line, choices)
            together = list(dict.fromkeys(chosen + picked))
            require(together == [0] or 0 not in together, "0 means none, so it must stand alone.")
            require(together == [0] or len(together) <= limit, f"Choose at most {limit}.")
            require(picked or not line, "That names no choice.")
            return picked

        how = question
        if limit > 1:
            how += " One or more, then an empty line."
            help += " Give numbers or names: one to a line, or several as in 2 3 4, 2-4 or all."
        is_one_line = bool(self.ahead)
        while picked := self.ask(
            how,
            help,
            parse,
            choices=choices,
            enter="done" if chosen else enter,
            again=bool(chosen),
            take=TypedAhead.part if limit > 1 else None,
        ):
            chosen = list(dict.fromkeys(chosen + picked))
            if len(chosen) >= limit or chosen == [0]:
                break
            # On one line, a whole list needs no Enter: the key after it is not a further choice.
            if is_one_line and (not self.ahead or (picked[1:] and not self.ahead.is_at_enter)):
                break
        names = [choices[k] for k in chosen if k] if chosen else list(default)
        screen.say(f"  chosen: {listed(names, 30) or ('none' if chosen else enter)}")
        return names

    def two_sets(self, first: str, second: str, help: str, levels: Choices) -> list[list[str]]:
        """Some levels, and then some of the others: by default, all of them."""
        chosen = self.several(first, help, levels, most=len(levels) - 1)
        rest = {k: level for k, level in levels.items() if level not in chosen}
        return [chosen, self.several(second, help, rest, "all the rest", default=[*rest.values()])]

    def text(
        self, question: str, help: str, default: str | None = None, enter: str | None = None
    ) -> str:
        def parse(line: str) -> str:
            quoted = re.fullmatch('"([^"]*)"', line)
            return (quoted[1] if quoted else clean(line)) or default or ""

        return self.ask(
            question, help, parse, enter=enter or default, take=TypedAhead.part, is_text=True
        )

    def column_name(
        self, question: str, help: str, default: str | None = None, enter: str | None = None
    ) -> str:
        def parse(line: str) -> str:
            require(
                not line.isdecimal(),
                "Bare digits would be taken for a column's number; use letters too.",
            )
            return clean(line.strip('"')) or default or ""

        return self.ask(
            question, help, parse, enter=enter or default, take=TypedAhead.part, is_text=True
        )

    def numbers(self, declared: Number, enter: str | None) -> list[float]:
        """Within the parameter's range. An empty line gives none."""
        is_share = declared.high == 1

        def number(word: str) -> float:
            is_percent = is_share and word.endswith("%")
            text = word.removesuffix("%") if is_percent else word
            mark = "." if declared.whole else decimal_mark([text])
            require(
                mark, f"'{word}' could be a fraction or thousands; use a decimal point, or no mark."
            )
            value = loose_number(text, mark)
            if value is None:
                raise UserError(f"'{word[:30]}' is not a number.")
            value /= 100 if is_percent else 1
            require(not (fault := declared.fault(value)), f"{word} {fault}.")
            return int(value) if declared.whole else value

        def parse(line: str) -> list[float]:
            found = [number(word) for word in re.split(r",?\s+|;", line) if word]
            most = declared.most
            require(len(found) <= most, f"Give at most {most}." if most > 1 else "Give one number.")
            require(found or not line, "Give a number.")
            return found

        help = declared.explanation()
        if is_share:
            help += " Give it as 0.25 or as 25%."
        if declared.most > 1:
            help += " Several may stand on one line."
        take = TypedAhead.part if declared.most > 1 else None
        return self.ask(declared.question, help, parse, enter=enter, take=take)

    def number(self, declared: Number, default: float | None = None) -> float:
        """One number, which is needed unless there is a default."""
        found = self.numbers(declared, None if default is None else label(default))
        return found[0] if found else default or 0

    def path(
        self,
        question: str,
        help: str,
        parse: Callable[[str], Answer],
        enter: str,
        here: Choices | None = None,
    ) -> Answer:
        """`here` are the files that are offered by number."""
        return self.ask(
            question,
            help,
            parse,
            choices=here,
            enter=enter,
            paths=True,
            take=TypedAhead.part,
            is_text=True,
        )

    def file_to_open(self, question: str, help: str, suffixes: Sequence[str]) -> str:
        """A path that is typed or dragged in, or the number of a file in this folder."""
        here = numbered(files_here(suffixes))

        def parse(line: str) -> str:
            if not line:
                raise Cancelled
            path = here[pick_one(line, here)] if re.fullmatch("[0-9]+", line) else typed_path(line)
            require(os.path.isfile(path), f"There is no file {path}.")
            return os.path.abspath(path)

        return self.path(question, help, parse, "go back", here)

    def file_to_write(
        self, question: str, help: str, default: str, suffixes: Sequence[str]
    ) -> tuple[str, bool]:
        """A path, and whether the user agreed to replace what is there."""

        def parse(line: str) -> str:
            path = typed_path(line) if line else default
            ending = os.path.splitext(path)[1].lower()
            known = ending in map(str.lower, suffixes)
            require(not os.path.isdir(path), f"{path} is a folder; give a file name.")
            require(
                known or not ending.lstrip(".").isalpha(),
                f"The name must end in one of {', '.join(suffixes)}.",
            )
            return path_to_write(path if known else path + suffixes[0])

        path = self.path(question, help, parse, default)
        return path, self.may_replace(path)

    def may_replace(self, path: str) -> bool:
        exists = os.path.lexists(path)
        if exists and not self.yes(
            f"{os.path.basename(path)} exists. Replace it?", "Its present content would be lost."
        ):
            raise Cancelled
        return exists
