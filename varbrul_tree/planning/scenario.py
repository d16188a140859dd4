"""What a plan takes to be true, whether it comes from a pilot or is simply assumed."""

from abc import ABC, abstractmethod

from varbrul_tree.planning.population import Population


class Scenario(ABC):
    effect: float

    @abstractmethod
    def population(self) -> Population: ...

    @abstractmethod
    def subject(self) -> str:
        """What is to be found, as the end of a title."""

    @abstractmethod
    def effect_in_words(self) -> str:
        """What the size of the effect means here, as a clause."""

    @abstractmethod
    def spread(self) -> list[str]:
        """Each SD, with its name."""

    @abstractmethod
    def design(self) -> str:
        """A sentence on how the studies are made."""

    def warnings(self) -> list[str]:
        return []


def number_text(value: float) -> str:
    """Three digits, without an exponent for a formant or a year."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}"
