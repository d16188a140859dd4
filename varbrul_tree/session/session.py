"""A session applies steps and remembers them. Undo, replay and saving all rest on that list."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from varbrul_tree.base import FilePath, Progress, UserError, require, sentences, silent, write_file
from varbrul_tree.results import Result, listing
from varbrul_tree.session import changes
from varbrul_tree.session.checking import check_step
from varbrul_tree.session.commands import Command, Gives, command_of
from varbrul_tree.session.state import Dataset, Fitted, State
from varbrul_tree.storage import Book, Project, Reference, Step, checksum, write_project


@dataclass(eq=False)
class Applied:
    """A step, with what came of it."""

    step: Step
    state: State
    """As the step left it."""
    outcome: Result | Callable[[Progress], Result]
    """The result or, for one that nothing has needed since the work was reopened, its making."""

    @property
    def command(self) -> Command:
        return command_of(self.step.action)

    def result(self, progress: Progress = silent) -> Result:
        if not isinstance(self.outcome, Result):
            self.outcome = self.outcome(progress)
        return self.outcome


class Session:
    """A piece of work, as the steps that made it.

    Example:
        >>> session = vt.Session()
        >>> session.apply(session.step("load_example", name="letters"))
        >>> session.save_project("study.vtproject")
        >>> vt.write_report(vt.Session.from_project("study.vtproject"), "report.html")
    """

    def __init__(self) -> None:
        self.entries: list[Applied] = []
        self.project: str | None = None
        """The project file that holds its data, if it was opened from one."""
        self.caveats: list[str] = []
        """Those of the lab book that it was opened from."""
        self.opened_from: str | None = None
        """That lab book's or project's file."""

    @property
    def state(self) -> State:
        return self.entries[-1].state if self.entries else State()

    def book(self) -> Book:
        return Book(tuple(entry.step for entry in self.entries), self.project)

    def since_reset(self) -> list[Applied]:
        """What came before a reset is no part of the analysis."""
        resets = (i + 1 for i, entry in enumerate(self.entries) if entry.step.action == "reset")
        return self.entries[max(resets, default=0) :]

    def last(self) -> Applied | None:
        """The latest step with findings."""
        return next((e for e in self.since_reset()[::-1] if e.command.has_findings), None)

    def last_figure(self) -> Applied | None:
        return next((e for e in self.since_reset()[::-1] if e.command.gives is Gives.FIGURE), None)

    def step(
        self, action: str, inputs: Mapping[str, Reference | None] | None = None, /, **arguments: Any
    ) -> Step:
        """A step on the current table and model, unless `inputs` say otherwise."""
        state = self.state
        command = command_of(action)
        arguments = command.completed(arguments)
        wired: dict[str, Reference | None] = dict(inputs or {})
        for parameter, kind in command.takes.items():
            if parameter not in wired:
                name = state.model if kind.startswith("model") else state.table
                wired[parameter] = kind, None if kind in ("last", "figure", "display") else name
        given = {parameter: reference for parameter, reference in wired.items() if reference}
        output = None
        if command.gives is Gives.ADJUSTMENT:
            output = given["data"][1]
        elif command.gives is Gives.MODEL:
            taken = {entry.step.output for entry in self.entries}
            output = next(name for i in count(1) if (name := f"model{i}") not in taken)
        elif command.gives in (Gives.TABLE, Gives.OTHER_TABLE):
            stem = arguments.get("name") or Path(arguments["path"]).stem
            names = (stem if i == 1 else f"{stem}_{i}" for i in count(1))
            output = next(name for name in names if name not in state.tables)

        return Step(action, arguments, given, output)

    def apply(self, step: Step, progress: Progress = silent, known: Result | None = None) -> Result:
        """Run a step, unless its result is `known`. If it fails, nothing has changed."""
        command = command_of(step.action)
        state = self.state
        step = replace(step, arguments=command.completed(step.arguments))
        if command.gives is Gives.STATE:
            state, said = command.function(state, **step.arguments)
            result: Result = listing(sentences(said))
        else:
            result = self._making(step)(progress) if known is None else known
            state = _after(state, step, command.gives, result)
        if known is None and step.source:
            step = replace(step, checksum=checksum(step.source))
        self.entries.append(Applied(step, state, result))
        return result

    def _making(self, step: Step) -> Callable[[Progress], Result]:
        function = command_of(step.action).function
        state = self.state
        latest = {"last": self.last(), "figure": self.last_figure()}

        def supplied(reference: Reference) -> Any:
            if reference[0] not in latest:
                return state.supply(reference)
            if (last := latest[reference[0]]) is None:
                raise UserError("There is no result yet.")
            return last.result()

        def make(progress: Progress) -> Result:
            given = {parameter: supplied(reference) for parameter, reference in step.inputs.items()}
            if "progress" in inspect.signature(function).parameters:
                given["progress"] = progress
            result: Result = function(**step.arguments, **given)
            return result

        return make

    def undo(self) -> Step:
        """Take back the last change, and what was shown after it. Notes stay."""
        changing = [
            place for place, entry in enumerate(self.entries) if entry.command.changes_state
        ]
        require(changing, "There is nothing to undo.")
        undone, *later = self.entries[changing[-1] :]
        earlier = self.entries[: changing[-1]]
        state = earlier[-1].state if earlier else State()
        notes = [replace(e, state=state) for e in later if e.command.gives is Gives.NOTE]
        self.entries = earlier + notes  # at one stroke, which Ctrl-C cannot part
        return undone.step

    def follow(
        self,
        steps: Sequence[Step],
        kept: Mapping[int, Result] | None = None,
        *,
        lazily: bool = False,
        progress: Progress = silent,
    ) -> Iterator[Applied]:
        """Apply recorded steps in turn. `lazily`, only those that change something are run."""
        for place, step in enumerate(steps):
            yield self.redo(place, step, (kept or {}).get(place), lazily=lazily, progress=progress)

    def redo(
        self, place: int, step: Step, known: Result | None, *, lazily: bool, progress: Progress
    ) -> Applied:
        """One recorded step. Only a `UserError` is put down to the book."""
        named = f"Step {place + 1} ({step.action})"
        try:
            check_step(step)
        except UserError as error:
            raise UserError(f"{named} is not written as it must be. {error}") from error
        command = command_of(step.action)
        try:
            if command.gives is Gives.FILE:
                said = f"Not repeated: saving {Path(step.arguments['path']).name}."
                self.entries.append(Applied(step, self.state, listing(sentences(said))))
            elif lazily and not command.changes_state:
                self._require_inputs(step)
                self.entries.append(Applied(step, self.state, self._making(step)))
            else:
                self.apply(step, progress, known)
        except UserError as error:
            raise UserError(f"{named} does not fit. {error}") from error
        return self.entries[-1]

    def _require_inputs(self, step: Step) -> None:
        latest = {"last": self.last(), "figure": self.last_figure()}
        for reference in step.inputs.values():
            if reference[0] in latest:
                require(latest[reference[0]], "There is no result yet.")
            else:
                self.state.supply(reference)

    @classmethod
    def for_book(cls, book: Book) -> "Session":
        """One that has done none of the book's steps yet."""
        session = cls()
        session.project = book.project
        session.caveats = book.caveats()
        session.opened_from = book.path
        return session

    @classmethod
    def reopened(
        cls, book: Book, project: Project | None = None, progress: Progress = silent
    ) -> "Session":
        """The work as a lab book left it. What its project holds is not read or fitted again."""
        project = project or Project.beside(book)
        kept = project.kept_for(book) if project else {}
        session = cls.for_book(book)
        list(session.follow(book.steps, kept, lazily=True, progress=progress))
        return session

    @classmethod
    def from_project(cls, path: FilePath, progress: Progress = silent) -> "Session":
        """Open a project file. Its models are not fitted again, and no other file is read."""
        project = Project.read(path)
        return cls.reopened(project.book, project, progress)

    def save_project(self, path: FilePath, overwrite: bool = False) -> None:
        require(self.entries, "There is nothing to save yet.")
        keeping = (Gives.TABLE, Gives.OTHER_TABLE, Gives.MODEL)
        kept = {
            place: e.result() for place, e in enumerate(self.entries) if e.command.gives in keeping
        }
        write_project(path, self.book().steps, kept, overwrite)

    def save_book(self, path: FilePath, overwrite: bool = False) -> None:
        text = Book(self.book().steps).text(Path(path).expanduser().absolute().parent)
        write_file(path, text.encode(), overwrite=overwrite)


def _after(state: State, step: Step, gives: Gives, result: Any) -> State:
    name = str(step.output)
    match gives:
        case Gives.TABLE:
            return replace(state.with_table(name, Dataset(result.data)), table=name, model=None)
        case Gives.OTHER_TABLE:
            return state.with_table(name, Dataset(result.data))
        case Gives.ADJUSTMENT:
            return state.with_table(
                name, changes.adjusted(state.dataset(step.inputs["data"][1]), result)
            )
        case Gives.MODEL:
            table = step.inputs["data"][1] if "data" in step.inputs else None
            table = table[0] if isinstance(table, list) else table
            fitted = Fitted(result, table, state.dataset(table) if table else None)
            return replace(state, models={**state.models, name: fitted}, model=name)
    return state
