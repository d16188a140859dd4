"""What all methods for several outcomes do: run searches, and keep the best of what they find."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

from varbrul_tree.base import Progress, UserError, check_fields, parameter
from varbrul_tree.data import Tokens
from varbrul_tree.models import Model
from varbrul_tree.tree_search.engine.best_tree import BestTree
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.nest import reported, with_closing
from varbrul_tree.tree_search.engine.parameters import trees_grown
from varbrul_tree.tree_search.engine.recipe import Search, described
from varbrul_tree.tree_search.engine.rounds import winners
from varbrul_tree.tree_search.engine.search import NoTreeAccepted
from varbrul_tree.tree_search.one_outcome.multi_class import BestTrees
from varbrul_tree.tree_search.one_outcome.whole import Whole
from varbrul_tree.tree_search.several_outcomes.outcomes import Best
from varbrul_tree.tree_search.several_outcomes.remarks import Procedure


@dataclass(frozen=True, kw_only=True)
class Composite(Procedure):
    """A method that runs a search for each of several outcomes."""

    base: Whole
    """What applies to every tree of every stage."""
    repetitions: int = parameter(99, trees_grown(" per search", fewest=1))

    method: ClassVar[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fields(self)

    def name(self) -> str:
        return self.method

    def columns(self) -> tuple[str, ...]:
        """Those that it needs beside the variables."""
        return ()

    def rescored(self, model: Model, tokens: Tokens) -> Best:
        """An inner search's winner, scored on all the tokens, and still bare."""
        if isinstance(model, BestTrees):
            return replace(model, sample=tokens.sample, fitted=model.agreement(tokens))
        found = cast(BestTree, model)
        best = self.base.scored(found.tree, tokens, None, found.shown.role)
        return best if found.acceptable else best.forbidden()

    def adopted(self, model: Model, tokens: Tokens) -> Best:
        """The same, ready to be shown."""
        best = self.rescored(model, tokens)
        return described(best, tokens) if isinstance(best, BestTree) else best

    def searched(self, search: Search, tokens: Tokens, progress: Progress) -> Best:
        return self.adopted(search.find(tokens, None, progress).bare, tokens)

    def whole(self, tokens: Tokens) -> BestTree:
        return described(self.base.whole(self.base.searcher(tokens)), tokens)

    def winners(
        self, search: Search, tokens: Tokens, rounds: Sequence[Draw], progress: Progress
    ) -> list[Best | None]:
        """Each round's winner, scored on all the tokens. Those that are shown must be `adopted`."""
        searching, closing = with_closing(progress)
        found = winners(search, tokens, rounds, searching)
        if all(isinstance(e, UserError) and not isinstance(e, NoTreeAccepted) for e in found):
            raise UserError(f"For {tokens.variables.response}: {found[0]}")
        return [
            None if isinstance(m, UserError) else self.rescored(m, tokens)
            for m in reported(found, closing)
        ]

    def describe(self, trees: int) -> str:
        return f"{self.method}, {self.how()}; {trees:,} trees ({self.base.conditions()})"


def best_of(candidates: Iterable[Best | None]) -> Best | None:
    """The earliest with the highest score. One with a forbidden split never wins."""
    allowed = (m for m in candidates if m and (not isinstance(m, BestTree) or m.acceptable))
    return max(allowed, key=lambda model: round(model.score, 12), default=None)
