"""Recorded work that is taken up step by step, so that one step need not bar all the others."""

from collections import deque
from collections.abc import Mapping

from varbrul_tree.base import Progress, numbers_named, silent
from varbrul_tree.results import Result
from varbrul_tree.session.commands import COMMANDS, Gives
from varbrul_tree.session.session import Session
from varbrul_tree.storage import Book, Step


class Reopening:
    def __init__(self, book: Book, kept: Mapping[int, Result]) -> None:
        self.session = Session.for_book(book)
        self.kept = dict(kept)
        self.waiting = deque(enumerate(book.steps))
        self.left_out: list[tuple[int, Step]] = []

    def go_on(self, progress: Progress = silent) -> None:
        """Redo the waiting steps. One that fails raises its error, and is still the first."""
        while self.waiting:
            place, step = self.waiting[0]
            self.session.redo(place, step, self.kept.get(place), lazily=True, progress=progress)
            self.waiting.popleft()

    def skip(self) -> None:
        """Leave out the first waiting step, and those that only show more of its result."""
        self.left_out.append(skipped := self.waiting.popleft())
        command = COMMANDS.get(skipped[1].action)
        if command is None or command.changes_state:
            # A project's later models were fitted with that step, so they must be fitted again.
            self.kept = {
                i: self.kept[i] for i, s in self.waiting if i in self.kept and not s.inputs
            }
        if command is None or command.has_findings:
            for place, step in list(self.waiting):
                if step.takes("last"):
                    self.waiting.remove((place, step))
                    self.left_out.append((place, step))
                elif step.action in COMMANDS and COMMANDS[step.action].has_findings:
                    break

    def stop(self) -> None:
        """Leave out all the waiting steps but the notes."""
        self.left_out.append(self.waiting.popleft())
        self.left_out += [each for each in self.waiting if not _is_note(each[1])]
        self.waiting = deque(each for each in self.waiting if _is_note(each[1]))

    def account(self) -> str:
        """What was left out, if anything."""
        steps = [
            f"{i + 1} ({step.action})" for i, step in sorted(self.left_out, key=lambda e: e[0])
        ]
        if not steps:
            return ""
        return f"Left out when this work was reopened: {numbers_named('step', steps)}."


def _is_note(step: Step) -> bool:
    return step.action in COMMANDS and COMMANDS[step.action].gives is Gives.NOTE
