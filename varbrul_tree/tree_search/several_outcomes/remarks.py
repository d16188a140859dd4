"""What opens the output of a method for several outcomes: how it went, and on which tokens."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from varbrul_tree.base import Stored, listed
from varbrul_tree.data import Sample, Tally


class Procedure(Stored, ABC):
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def describe(self, trees: int) -> str: ...

    @abstractmethod
    def how(self) -> str:
        """What it does, as a phrase."""


class Remark(Stored, ABC):
    @abstractmethod
    def notes(self) -> list[str]: ...

    def warnings(self) -> list[str]:
        return []


@dataclass(frozen=True)
class CarriedProcedure(Procedure, tag="carried_procedure"):
    """From a project of format 1, which kept finished words; so too the next."""

    method: str
    description: str

    def name(self) -> str:
        return self.method

    def describe(self, trees: int) -> str:
        return self.description

    def how(self) -> str:
        return self.description


@dataclass(frozen=True)
class CarriedNotes(Remark, tag="carried_notes"):
    finished: tuple[str, ...]

    def notes(self) -> list[str]:
        return list(self.finished)


@dataclass(frozen=True)
class TokensUsed(Remark, tag="tokens_used"):
    sample: Sample

    def notes(self) -> list[str]:
        return self.sample.account()

    def warnings(self) -> list[str]:
        return self.sample.warnings()


@dataclass(frozen=True)
class TablesUsed(Remark, tag="tables_used"):
    by_outcome: dict[str, Tally]
    unlinked: tuple[tuple[str, str], ...]
    """Pairs of outcomes whose tables have no speaker in common."""

    def notes(self) -> list[str]:
        used = [f"{name}: {tally}." for name, tally in self.by_outcome.items()]
        return used + [f"Warning: the {said}" for said in self._apart()]

    def warnings(self) -> list[str]:
        lost = [f"{name}: {tally}." for name, tally in self.by_outcome.items() if tally.left_out]
        return lost + [f"The {said}" for said in self._apart()]

    def _apart(self) -> list[str]:
        return [
            f"tables of {a} and {b} share no speaker, so neither can inform the other."
            for a, b in self.unlinked
        ]


@dataclass(frozen=True)
class SharedSpeakers(Remark, tag="shared_speakers"):
    by_category: tuple[int, ...]

    def notes(self) -> list[str]:
        return [f"Speakers in every table, for the joint stage: {listed(self.by_category)}."]


@dataclass(frozen=True)
class WinningCounts(Remark, tag="winning_counts"):
    individually: int
    jointly: int | None

    def notes(self) -> list[str]:
        jointly = self.jointly or "none"
        return [f"Winning number of speakers: {self.individually} individually, {jointly} jointly."]
