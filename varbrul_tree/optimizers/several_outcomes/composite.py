"""What all methods for several outcomes do: run searches, and keep the best of what they find."""

from abc import ABC
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

from varbrul_tree.data.tokens import Tokens
from varbrul_tree.errors import UserError
from varbrul_tree.model import Model
from varbrul_tree.optimizers.engine.best_tree import BestTree, Search
from varbrul_tree.optimizers.engine.nest import nest, winner
from varbrul_tree.optimizers.engine.plans import Draw
from varbrul_tree.optimizers.engine.search import NoTreeAccepted
from varbrul_tree.optimizers.one_outcome.multi_class import BestTrees
from varbrul_tree.optimizers.one_outcome.whole import Whole
from varbrul_tree.optimizers.several_outcomes.outcomes import Best
from varbrul_tree.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Composite(ABC):
    """A method that runs a search for each of several outcomes."""

    base: Whole
    """What applies to every tree of every stage."""
    repetitions: int = 99

    method: ClassVar[str]

    def columns(self) -> tuple[str, ...]:
        """Those that it needs beside the variables."""
        return ()

    def adopted(self, model: Model, tokens: Tokens) -> Best:
        """An inner search's winner, scored on all the tokens."""
        if isinstance(model, BestTrees):
            return replace(model, sample=tokens.sample, fitted=model.agreement(tokens))
        found = cast(BestTree, model)
        title = "Tree on all tokens" if isinstance(found.recipe, Whole) else "Best tree"
        best = self.base.best_tree(found.tree, tokens, None, title)
        return best if found.acceptable else best.forbidden()

    def searched(self, search: Search, tokens: Tokens, progress: Progress) -> Best:
        return self.adopted(search.find(tokens, None, progress), tokens)

    def winners(
        self, search: Search, tokens: Tokens, rounds: Sequence[Draw], progress: Progress
    ) -> list[Best | None]:
        """Each round's winner, scored on all the tokens."""
        found = nest(winner, search, tokens, rounds, progress)
        if all(isinstance(e, UserError) and not isinstance(e, NoTreeAccepted) for e in found):
            raise UserError(f"For {tokens.variables.response}: {found[0]}")
        return [None if isinstance(m, UserError) else self.adopted(m, tokens) for m in found]

    def description(self, how: str, trees: int) -> str:
        return f"{self.method}, {how}; {trees:,} trees ({self.base.conditions()})"


def best_of(candidates: Iterable[Best | None]) -> Best | None:
    """The earliest with the highest score. One with a forbidden split never wins."""
    allowed = (m for m in candidates if m and (not isinstance(m, BestTree) or m.acceptable))
    return max(allowed, key=lambda model: round(model.score, 12), default=None)
