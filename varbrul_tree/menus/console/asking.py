"""The one loop that asks: every question can explain itself, and asks again after a slip."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from varbrul_tree.base import UserError, require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import Choices, can_pick
from varbrul_tree.menus.console.keyboard import Keyboard, Prompt
from varbrul_tree.menus.console.typed_ahead import TypedAhead

Answer = TypeVar("Answer")

MOST_SHOWN = 150
SAME = "="
NOTHING = ("none", "no more", "skip", "done")
"""The meanings of an empty line for which the word none may stand."""


class Cancelled(Exception):
    """The user chose to do nothing."""


class _Kept(Exception):
    pass


class Asking:
    def __init__(self, keyboard: Keyboard) -> None:
        self.keyboard = keyboard
        self.ahead = TypedAhead()
        self.status: Callable[[], list[str]] = list
        self.look_up: Callable[[str], object] = screen.say
        """What answers `? word`."""
        self._can_keep = False

    def read(self, prompt: Prompt) -> str:
        return self.keyboard.read(replace(prompt, status=self.status())).strip()

    def keeping(self, present: Answer | None, asking: Callable[[], Answer]) -> Answer:
        """What the user answers; or the present choice, if there is one and the answer is =."""
        self._can_keep = present is not None
        try:
            return asking()
        except _Kept:
            assert present is not None
            screen.say("  kept as it is")
            return present
        finally:
            self._can_keep = False

    def ask(
        self,
        question: str,
        help: str,
        parse: Callable[[str], Answer],
        *,
        choices: Choices | None = None,
        enter: str | None = None,
        paths: bool = False,
        again: bool = False,
        take: Callable[[TypedAhead], str] | None = None,
        is_text: bool = False,
    ) -> Answer:
        """`enter` says what an empty line means; without it, an answer is needed. `again` takes a
        further answer to a question that is on the screen. `take` picks this question's share of
        what was typed ahead, if that is not one name. In a text, no word is special."""
        choices = choices or {}
        slips = 0
        while True:
            if self.ahead:
                line = take(self.ahead) if take else self.ahead.word(lambda w: can_pick(w, choices))
            else:
                if not again:
                    self._put(question, choices, enter)
                in_list = again and not self.keyboard.piped
                line = self.read(Prompt(names=[*choices.values()], paths=paths, in_list=in_list))
                if not take and choices and ", " in line and not can_pick(line, choices):
                    self.ahead.fill(line)  # it answers the next questions too
                    continue
            again = False
            try:
                if line == "?":
                    screen.say(f"{help} = keeps the present choice." if self._can_keep else help)
                elif is_text or line in choices.values():
                    return parse(self._required(line, enter))
                elif line.startswith("?"):
                    self.look_up(line[1:].strip())
                else:
                    return parse(self._required(self._meant(line, choices, enter), enter))
            except UserError as error:
                self.refuse(error)
                slips += 1
                if slips > 1:  # the user may think that this is a menu
                    screen.say("This question is still open: ? explains it, and Ctrl-C leaves it.")

    def refuse(self, error: UserError) -> None:
        """Before a question is asked again. Piped keys cannot answer twice."""
        self.ahead.clear()
        if self.keyboard.piped:
            raise error
        screen.complain(str(error))

    def _required(self, line: str, enter: str | None) -> str:
        require(
            line or enter, "This question needs an answer; ? explains it, and Ctrl-C leaves it."
        )
        return line

    def _meant(self, line: str, choices: Choices, enter: str | None) -> str:
        """An empty line, for the words that stand for one."""
        if line == SAME:
            require(self._can_keep, "There is no present choice to keep.")
            raise _Kept
        word = line.casefold()
        if word in map(str.casefold, choices.values()) or (choices and word.isdecimal()):
            return line
        is_default = word in ("enter", (enter or "").casefold())
        return "" if is_default or (word == "none" and enter in NOTHING) else line

    def _put(self, question: str, choices: Choices, enter: str | None) -> None:
        screen.say("", question + (f" (Enter: {enter})" if enter else ""))
        shown = list(choices.items())[:MOST_SHOWN]
        digits = max((len(str(number)) for number, _ in shown), default=0)
        screen.write(screen.columns([f"{number:>{digits}} {name}" for number, name in shown]))
        if len(choices) > MOST_SHOWN:
            screen.say(f"  ... and {len(choices) - MOST_SHOWN:,} more, which can be named.")
