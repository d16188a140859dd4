"""The mark of a value that a project can hold."""

from typing import Any, ClassVar

TAGGED: dict[str, type] = {}


class Stored:
    """A frozen dataclass of numbers, names and other stored values; never of finished prose.

    A class that can be stored names its tag: `class Knockout(Stored, tag="knockout")`. The tag
    and the fields are part of the project format. The class's own name and place are not.
    """

    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if tag in TAGGED:
            raise TypeError(f"{cls.__name__} and {TAGGED[tag].__name__} both have the tag {tag}.")
        if tag:
            TAGGED[tag] = cls
            cls.tag = tag

    def __post_init__(self) -> None:
        """Hold lists as tuples, so that a value equals itself when it is read back."""
        for name, value in vars(self).items():
            if isinstance(value, list):
                object.__setattr__(self, name, _frozen(value))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
