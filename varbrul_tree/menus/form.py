"""A command's arguments, asked for as its parameters declare.

A menu says only which parameters are asked, and in what order. An empty answer leaves the
argument out, so that the command's own default holds.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial, singledispatchmethod
from typing import Any, Self

from varbrul_tree.base import (
    REQUIRED,
    Choice,
    Column,
    Levels,
    NewColumn,
    Number,
    Parameter,
    Switch,
    Text,
    label,
)
from varbrul_tree.menus.console.choices import Choices, numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.session import command_of
from varbrul_tree.storage import Reference

Question = str | Callable[["Form"], object]
"""A parameter's name, or a function that asks in its own way."""


class Form:
    def __init__(self, desk: Desk, action: str, /, **answers: Any) -> None:
        self.desk = desk
        self.action = action
        self.answers = answers
        self.inputs: dict[str, Reference | None] = {}

    def __getitem__(self, name: str) -> Parameter:
        """A parameter, with earlier answers put into its words."""
        declared = command_of(self.action).parameters(self.answers)[name]
        question = declared.question.format_map(self.answers)
        return replace(declared, question=question, enter=declared.enter.format_map(self.answers))

    def words(self, name: str) -> tuple[str, str]:
        """Its question and its help."""
        return self[name].question, self[name].explanation()

    def ask(self, *questions: Question) -> Self:
        for question in questions:
            if isinstance(question, str):
                self._keep(question, self._asked(question, partial(self._answer, self[question])))
            else:
                question(self)
        return self

    def pick(self, name: str, choices: Choices) -> Any:
        """Ask with choices that the menu has drawn up."""
        picked = self._asked(name, partial(self._picked, self[name], choices))
        self._keep(name, picked)
        return picked

    def with_settings(self, *names: str) -> Self:
        self.answers |= {name: getattr(self.desk.settings, name) for name in names}
        return self

    def run(self) -> Any:
        return self.desk.run(self.action, self.inputs, **self.answers)

    def _asked(self, name: str, asking: Callable[[], Any]) -> Any:
        """= takes the answer of the last step of this kind."""
        earlier = self.desk.earlier(self.action)
        if earlier is None or name not in earlier.arguments:
            return asking()
        then = earlier.arguments[name]
        named = then if isinstance(then, list) else [then]
        if isinstance(self[name], Column) and then and not {*named} <= {*self.desk.data}:
            return asking()
        return self.desk.ask.keeping([then], lambda: [asking()])[0]

    def _keep(self, name: str, answer: Any) -> None:
        if answer in (None, "", []):
            self.answers.pop(name, None)
        else:
            self.answers[name] = answer

    def _picked(self, declared: Parameter, choices: Choices) -> str | list[str] | None:
        words = declared.question, declared.explanation()
        ask = self.desk.ask
        if declared.most > 1:
            most = min(declared.most, len(choices))
            return ask.several(*words, choices, _enter(declared, "none"), most=most)
        if enter := _enter(declared, "none"):
            return ask.optional(*words, choices, enter)
        return ask.one(*words, choices)

    @singledispatchmethod
    def _answer(self, declared: Parameter) -> Any:
        raise TypeError(f"No menu knows how to ask '{declared.question}'.")

    @_answer.register
    def _(self, declared: Number) -> Any:
        found = self.desk.ask.numbers(declared, _enter(declared))
        return found if declared.most > 1 else next(iter(found), None)

    @_answer.register
    def _(self, declared: Switch) -> Any:
        return self.desk.ask.yes(declared.question, declared.explanation(), declared.default)

    @_answer.register
    def _(self, declared: Choice) -> Any:
        words = declared.question, declared.explanation()
        values = {text: value for value, text in declared.labels.items()}
        if declared.default not in declared.labels:
            return values[self.desk.ask.one(*words, numbered(values))]
        return self.desk.ask.option(*words, values, [*declared.labels].index(declared.default) + 1)

    @_answer.register
    def _(self, declared: Text) -> Any:
        return self.desk.ask.text(declared.question, declared.explanation(), enter=_enter(declared))

    @_answer.register
    def _(self, declared: NewColumn) -> Any:
        words = declared.question, declared.explanation()
        return self.desk.ask.column_name(*words, enter=_enter(declared))

    @_answer.register
    def _(self, declared: Column) -> Any:
        variables = self.desk.dataset.variables
        known = {"response": variables and variables.response, **self.answers}
        earlier = (known.get(name) for name in declared.other_than)
        taken = [n for each in earlier for n in (each if isinstance(each, list) else [each])]
        offered = self.desk.numeric_columns() if declared.numeric else self.desk.columns()
        return self._picked(declared, {k: n for k, n in offered.items() if n not in taken})

    @_answer.register
    def _(self, declared: Levels) -> Any:
        column = self.answers[declared.of]
        if declared.missing:
            return self.desk.ask_levels(column, declared.question, declared.explanation())
        return self._picked(replace(declared, default=REQUIRED), self.desk.levels(column))


def _enter(declared: Parameter, nothing: str | None = None) -> str | None:
    """What an empty line means; None if an answer is needed."""
    if declared.default is REQUIRED:
        return None
    if declared.enter or declared.default in (None, ()):
        return declared.enter or nothing
    values = declared.default if declared.most > 1 else [declared.default]
    return " ".join(map(label, values))


@dataclass(frozen=True)
class Asks:
    """What an entry does if it only asks these questions, and runs the command."""

    command: str
    questions: tuple[Question, ...]

    def __call__(self, desk: Desk) -> object:
        return Form(desk, self.command).ask(*self.questions).run()


def asks(command: str, *questions: Question) -> Asks:
    return Asks(command, questions)


def when(condition: Callable[[Mapping[str, Any]], object], *questions: Question) -> Question:
    """Questions that depend on the answers so far."""
    return lambda form: form.ask(*questions) if condition(form.answers) else None
