"""What a search finds beside its best tree. Each finding holds numbers, and makes its own table."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varbrul_tree.base import Cell, Floats, Stored, Table, UserError, cell_text, sentences
from varbrul_tree.data import Sample, Tally
from varbrul_tree.trees import Tree

LEADING_TREES = 20
OPTIMISM = (
    "The best of many scores is optimistic: the side-by-side comparison tells how a search does "
    "on new speakers."
)
OPTIMISTIC = "The best of many scores is optimistic: new speakers may score lower."


@dataclass(frozen=True)
class ScoredOn(Stored, tag="scored_on"):
    validation: Tally | None = None

    def __str__(self) -> str:
        if self.validation is None:
            return "on the full sample"
        return f"on the validation table ({self.validation})"


@dataclass(frozen=True)
class Context:
    """What a finding needs of its search, to word itself."""

    sample: Sample
    scored_on: ScoredOn
    decimals: int

    def number(self, value: float) -> str:
        return cell_text(value, self.decimals)

    def accuracy_columns(self) -> list[str]:
        return [*(f"{name} right" for name in self.sample.classes), "balanced accuracy"]


def balanced(accuracies: Floats) -> float:
    """Their mean over the classes that have tokens, if there are two to balance."""
    known = accuracies[~np.isnan(accuracies)]
    return float(known.mean()) if len(known) > 1 else np.nan


def accuracy_cells(accuracies: Floats) -> list[Cell]:
    return [*accuracies.tolist(), balanced(accuracies)]


@dataclass(frozen=True)
class Gist:
    """What a finding gives to a summary."""

    sentence: str
    table: Table | None = None
    """It stands above the tree, being what the method is run for."""


class Finding(Stored, ABC):
    @abstractmethod
    def table(self, context: Context) -> Table: ...

    def gist(self, context: Context) -> Gist | None:
        return None

    def warnings(self) -> list[str]:
        return []


def against_whole(opening: str, best: float, whole: float, context: Context) -> str:
    """The winner beside the tree that it has to beat."""
    return (
        f"{opening} {context.number(best)}, against {context.number(whole)} for one tree grown "
        "on all tokens."
    )


@dataclass(frozen=True)
class CarriedTable(Finding, tag="carried_table"):
    """From a project of format 1, which kept finished tables."""

    finished: Table

    def table(self, context: Context) -> Table:
        return self.finished


@dataclass(frozen=True)
class Skipped(Stored, tag="skipped_rounds"):
    failed: int
    rounds: int
    error: str
    """The message of the first that failed."""

    @classmethod
    def among(cls, found: Sequence[object]) -> "Skipped | None":
        errors = [each for each in found if isinstance(each, UserError)]
        return cls(len(errors), len(found), str(errors[0])) if errors else None

    def __str__(self) -> str:
        return f"{self.failed} of {self.rounds} rounds found no tree. {self.error}"


@dataclass(frozen=True)
class Acceptance(Finding, tag="acceptance"):
    accepted: int
    grown: int
    skipped: Skipped | None = None

    def table(self, context: Context) -> Table:
        said = f"{self.accepted:,} of {self.grown:,} trees accepted. {OPTIMISM}"
        return sentences(said, str(self.skipped)) if self.skipped else sentences(said)

    def warnings(self) -> list[str]:
        return [str(self.skipped)] if self.skipped else []


@dataclass(frozen=True)
class Stability(Finding, tag="stability"):
    """Whether the best tree is luck: what the other leaders share with it."""

    trees: int
    used: dict[str, int]
    at_root: dict[str, int]
    same_root: int

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Stability":
        """The best comes first."""

        def root(tree: Tree) -> object:
            split = tree.nodes[0].split
            return split and (
                split.variable,
                split.cutpoint,
                {split.left_levels, split.right_levels},
            )

        used = Counter(
            name for tree in trees for name in dict.fromkeys(s.variable for s in tree.splits)
        )
        at_root = Counter(split.variable for tree in trees for split in tree.splits[:1])
        same_root = sum(root(tree) == root(trees[0]) for tree in trees)
        return cls(len(trees), dict(used.most_common()), dict(at_root), same_root)

    def table(self, context: Context) -> Table:
        return Table(
            f"Stability across the {self.trees} leading trees",
            ["predictor", "trees using it", "at the root"],
            [[name, count, self.at_root.get(name, 0)] for name, count in self.used.items()],
            [f"{self.same_root} of {self.trees} have the same root split as the best tree."],
        )

    def warnings(self) -> list[str]:
        if 2 * self.same_root > self.trees:
            return []
        return [f"Only {self.same_root} of the {self.trees} leading trees start as this one does."]
