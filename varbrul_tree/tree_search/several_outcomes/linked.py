"""Outcomes in separate tables, linked by speaker: Mix2SPrInDT and SimMixPrInDT."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    MANY,
    REQUIRED,
    Parameter,
    Progress,
    Text,
    listed,
    parameter,
    parameters_of,
    part,
    require,
    silent,
    unique_names,
)
from varbrul_tree.data import Variables, select_tokens
from varbrul_tree.tree_search.engine import plans
from varbrul_tree.tree_search.engine.draws import Draw
from varbrul_tree.tree_search.engine.elements import Elements, category_of
from varbrul_tree.tree_search.engine.forbidden import Rule, check_rules
from varbrul_tree.tree_search.engine.nest import rounds_of, with_closing
from varbrul_tree.tree_search.engine.parameters import CATEGORY, ELEMENT_COUNTS, GROUPS, ROUNDS
from varbrul_tree.tree_search.engine.recipe import Search, require_few_enough
from varbrul_tree.tree_search.one_outcome.prindt import search_for
from varbrul_tree.tree_search.one_outcome.subsampling import Subsampling
from varbrul_tree.tree_search.several_outcomes.composite import Composite, best_of
from varbrul_tree.tree_search.several_outcomes.outcomes import Best, Outcomes, OutcomeStage
from varbrul_tree.tree_search.several_outcomes.remarks import Remark, SharedSpeakers, TablesUsed
from varbrul_tree.tree_search.several_outcomes.summaries import (
    BySpeaker,
    LinkedOutcomes,
    Task,
    linked,
)


def _check_rule(rule: str, tables: Sequence[pd.DataFrame], variables: Sequence[Variables]) -> None:
    """Against all the tables that have its column, since each may have other levels."""
    name = Rule.parse(rule).variable
    having = [i for i, table in enumerate(tables) if name in table] or [0]
    pooled = pd.concat(tables[i].filter([name]) for i in having)
    check_rules([rule], pooled, variables[having[0]].resolved(tables[having[0]]).continuous or ())


@dataclass(frozen=True, kw_only=True)
class Linked(Composite):
    elements: Sequence[str] = parameter(
        REQUIRED,
        Text(
            "For each table, the column that names the speaker. Speakers' labels link the tables.",
            most=MANY,
        ),
    )
    summarised: Sequence[Sequence[str]] = parameter(
        (),
        Parameter(
            "For each table, some variants. The other tables get each speaker's share of these.",
            enter="all but the commonest",
            r="summ",
            most=MANY,
        ),
    )
    shares: Sequence[Mapping[str, Any]] = parameter(
        (),
        Parameter(
            "For each table, its search's large and small, or token_shares and predictor_shares.",
            r="percent",
            most=MANY,
        ),
    )

    def tasks(self, tables: Sequence[pd.DataFrame], variables: Sequence[Variables]) -> list[Task]:
        count = len(tables)
        require(count > 1, "This method needs at least two tables.")
        require(
            len(variables) == len(self.elements) == count
            and {len(self.summarised), len(self.shares)} <= {0, count},
            "Give the variables and the speaker's column of every table.",
        )
        for rule in self.base.forbidden:
            _check_rule(rule, tables, variables)
        return [self._task(i, tables[i], variables[i]) for i in range(count)]

    def _task(self, i: int, data: pd.DataFrame, chosen: Variables) -> Task:
        element = self.elements[i]
        require(
            element not in chosen.nested,
            f"The labels of {element} link the tables, so they must not start afresh. Cross it "
            f"with {chosen.nested.get(element)} in each table, and name that column.",
        )
        chosen = chosen.without([element]) if element in chosen.predictors else chosen
        tokens = select_tokens(data, chosen, for_trees=True, also=(element, *self.columns()))
        sample = tokens.sample
        rest = [c for k, c in enumerate(sample.classes) if k != np.argmax(sample.shares)]
        usual = rest if sample.application is None else [sample.classes[sample.application]]
        summarised = (self.summarised[i] if self.summarised else ()) or usual
        require(
            set(summarised) <= set(sample.classes),
            f"{chosen.response} has the classes {', '.join(sample.classes)}.",
        )
        return Task(tokens, element, summarised, self.shares[i] if self.shares else {})

    def search(self, task: Task, rng: np.random.Generator) -> Search:
        kind = search_for(task.tokens.sample)
        unsuited = listed(name for name in task.shares if name not in parameters_of(kind))
        require(
            not unsuited, f"The search for {task.tokens.variables.response} takes no {unsuited}."
        )
        return self.base.inner(kind, rng, repetitions=self.repetitions, **task.shares)

    def run(
        self,
        tables: Sequence[pd.DataFrame],
        variables: Sequence[Variables],
        progress: Progress = silent,
    ) -> Outcomes:
        tasks = self.tasks(tables, variables)
        require_few_enough(self.tree_count(tasks))
        return self.find(tasks, progress)

    @abstractmethod
    def tree_count(self, tasks: list[Task]) -> int: ...

    @abstractmethod
    def find(self, tasks: list[Task], progress: Progress) -> Outcomes: ...

    def result(
        self,
        tasks: list[Task],
        summaries: list[BySpeaker],
        stages: list[OutcomeStage],
        *more: Remark,
    ) -> Outcomes:
        outcomes = unique_names([task.tokens.variables.response for task in tasks])
        tallies = {
            name: task.tokens.sample.tally for name, task in zip(outcomes, tasks, strict=True)
        }
        unlinked = tuple(
            (a, b)
            for (a, first), (b, second) in combinations(zip(outcomes, summaries, strict=True), 2)
            if set(first.speakers).isdisjoint(second.speakers)
        )
        return LinkedOutcomes(
            self,
            self.tree_count(tasks),
            tuple(outcomes),
            tuple(stages),
            (TablesUsed(tallies, unlinked), *more),
            elements=tuple(self.elements),
            summaries=tuple(summaries),
        )


@dataclass(frozen=True, kw_only=True)
class TwoStageLinked(Linked, tag="mix2s_prindt"):
    method: ClassVar[str] = "Mix2SPrInDT"

    def tree_count(self, tasks: list[Task]) -> int:
        return 2 * sum(self.search(task, self.base.rng()).tree_count(task.tokens) for task in tasks)

    def find(self, tasks: list[Task], progress: Progress) -> Outcomes:
        rng = self.base.rng()
        jobs = 2 * len(tasks)
        first = [
            self.searched(self.search(t, rng), t.tokens, part(progress, i, jobs))
            for i, t in enumerate(tasks)
        ]
        expected = [
            model.expected(task.tokens.frame) for model, task in zip(first, tasks, strict=True)
        ]
        values = [m.decide(e).astype(float) for m, e in zip(first, expected, strict=True)]
        summaries, tables = linked(tasks, values)
        second = [
            self.searched(self.search(task, rng), tokens, part(progress, len(tasks) + i, jobs))
            for i, (task, tokens) in enumerate(zip(tasks, tables, strict=True))
        ]
        stages = [
            OutcomeStage("stage 1", tuple(first)),
            OutcomeStage("stage 2", tuple(second), shown=True),
        ]
        return self.result(tasks, summaries, stages)

    def how(self) -> str:
        return (
            "a search per table, then another with each speaker's predicted rates in the others "
            "(marked p)"
        )


@dataclass(frozen=True, kw_only=True)
class SimultaneousLinked(Linked, tag="simmix_prindt"):
    category: str | None = parameter(None, CATEGORY)
    groups: Sequence[Sequence[str]] = parameter((), GROUPS)
    element_counts: Sequence[int] = parameter((), ELEMENT_COUNTS)
    rounds: int = parameter(12, ROUNDS)

    method: ClassVar[str] = "SimMixPrInDT"

    def columns(self) -> tuple[str, ...]:
        return (self.category,) if self.category else ()

    def _joint_search(self, task: Task, rng: np.random.Generator) -> Search:
        search = self.search(task, rng)
        more = max(1, self.repetitions * self.rounds // 2)
        return replace(search, repetitions=more) if isinstance(search, Subsampling) else search

    def tree_count(self, tasks: list[Task]) -> int:
        rng = self.base.rng()
        rounds = self.rounds * (len(self.element_counts) or 1)
        return sum(
            1
            + rounds * self.search(t, rng).tree_count(t.tokens)
            + self._joint_search(t, rng).tree_count(t.tokens)
            for t in tasks
        )

    def find(self, tasks: list[Task], progress: Progress) -> Outcomes:
        rng = self.base.rng()
        observed = [
            t.tokens.codes * 1.0 if t.tokens.sample.classes else t.tokens.values for t in tasks
        ]
        summaries, tables = linked(tasks, observed)
        categories = [category_of(tokens, self.category, self.groups) for tokens in tables]
        everywhere = set.intersection(*(set(summary.speakers) for summary in summaries))
        speakers = tables[0].factor(tasks[0].element)
        shared = [
            everywhere & set(speakers[categories[0] == i]) for i in range(categories[0].max() + 1)
        ]
        whole = []
        individual = []
        joint = list[Best | None]()
        for i, (task, tokens, category) in enumerate(zip(tasks, tables, categories, strict=True)):
            whole.append(self.whole(tokens))
            elements = Elements.of(tokens, task.element, category, ())
            counts = self.element_counts or [max(1, elements.fewest - 1)]
            rounds = rounds_of(plans.grid(map(elements.sampler, counts), self.rounds), tokens, rng)
            searching, closing = with_closing(part(progress, i, len(tasks)))
            found = self.winners(self.search(task, rng), tokens, rounds, searching)
            best = best_of([whole[-1], *found])
            individual.append(best and self.adopted(best, tokens))
            rows = tokens.factor(task.element).isin(list(set.union(*shared)))
            if rows.any():
                search = self._joint_search(task, rng)
                (best,) = self.winners(search, tokens, [Draw(rows, ())], closing)
                joint.append(best and self.adopted(best, tokens))
            else:
                joint.append(None)
        stages = [
            OutcomeStage("full sample", tuple(whole)),
            OutcomeStage("individual", tuple(individual), shown=True),
            OutcomeStage("joint", tuple(joint)),
        ]
        return self.result(tasks, summaries, stages, SharedSpeakers(tuple(map(len, shared))))

    def how(self) -> str:
        return (
            "rounds on some of the speakers, with each one's observed rates in the other tables "
            "(marked p)"
        )
