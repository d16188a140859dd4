"""A session applies steps and remembers them. Undo, replay and saving all rest on that list."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from varbrul_tree.base import FilePath, Progress, UserError, require, sentences, silent, write_file
from varbrul_tree.naming import Pseudonyms
from varbrul_tree.results import Result, listing
from varbrul_tree.session import changes, concealing
from varbrul_tree.session.checking import check_step
from varbrul_tree.session.commands import Command, Gives, command_of
from varbrul_tree.session.presenting import file_inputs
from varbrul_tree.session.renewing import Renewal
from varbrul_tree.session.state import Fitted, State
from varbrul_tree.storage import Book, Project, Reference, Step, checksum, write_project


@dataclass(eq=False)
class Applied:
    """A step, with what came of it."""

    step: Step
    state: State
    """As the step left it."""
    outcome: Result | Callable[[Progress], Result]
    """The result or, for one that nothing has needed since the work was reopened, its making."""
    renewed: tuple[Pseudonyms, Result] | None = None
    """The result as it is with later pseudonyms, once that has been needed."""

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

    def numbered(self) -> dict[int, Applied]:
        """The same steps, by their numbers in the lab book."""
        entries = self.since_reset()
        return dict(enumerate(entries, len(self.entries) - len(entries) + 1))

    def last(self) -> Applied | None:
        """The latest step with findings."""
        return next((e for e in self.since_reset()[::-1] if e.command.has_findings), None)

    def last_figure(self) -> Applied | None:
        return next((e for e in self.since_reset()[::-1] if e.command.gives is Gives.FIGURE), None)

    def before(self, entry: Applied | None = None) -> "Session":
        """The work as it stood before an entry; by default, as it stands now."""
        earlier = Session()
        earlier.entries = self.entries[: self.entries.index(entry) if entry else None]
        return earlier

    def source(self, reference: Reference) -> Applied | None:
        """The entry whose result, model or model's table an input is."""
        kind, name = reference
        if kind in ("model", "model_table"):
            fits = (e for e in self.entries[::-1] if e.command.gives is Gives.MODEL)
            return next((e for e in fits if e.step.output == (name or self.state.model)), None)
        if kind == "figure":
            return self.last_figure()
        return self.last() if kind == "last" else None

    def supply(self, reference: Reference) -> Any:
        if reference[0] not in ("last", "figure"):
            return self.state.supply(reference)
        if (last := self.source(reference)) is None:
            raise UserError("There is no result yet.")
        return last.result()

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
        elif step.action == concealing.PSEUDONYMISE:
            step, state, result = concealing.pseudonymised(state, step, self.book().steps)
        else:
            result = self._making(step)(progress) if known is None else known
            state = _after(state, step, command.gives, result)
        if known is None and step.source:
            step = replace(step, checksum=checksum(step.source))
        self.entries.append(Applied(step, state, result))
        return result

    def _making(self, step: Step) -> Callable[[Progress], Result]:
        command = command_of(step.action)
        earlier = self.before()

        def make(progress: Progress) -> Result:
            given = {name: earlier.supply(reference) for name, reference in step.inputs.items()}
            if command.gives is Gives.FILE:
                given |= file_inputs(step, earlier, progress)
            elif earlier.state.pseudonyms and step.takes("model") and "data" in given:
                # A model from before the pseudonyms would take every speaker for a new one.
                given = Renewal(earlier, progress).inputs(step.inputs, earlier)
            return command.run({**step.arguments, **given}, progress)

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
        for reference in step.inputs.values():
            if reference[0] in ("last", "figure"):
                require(self.source(reference), "There is no result yet.")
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

    def save_project(
        self, path: FilePath, overwrite: bool = False, progress: Progress = silent
    ) -> None:
        """After pseudonyms, it holds the work as if the tables had had them from the start."""
        from varbrul_tree.session.sharing import shareable  # which needs this class

        require(self.entries, "There is nothing to save yet.")
        work = shareable(self, path, progress, holds_all=True)
        keeping = (Gives.TABLE, Gives.OTHER_TABLE, Gives.MODEL)
        kept = {
            place: e.result() for place, e in enumerate(work.entries) if e.command.gives in keeping
        }
        write_project(path, work.book().steps, kept, overwrite)

    def save_book(
        self, path: FilePath, overwrite: bool = False, progress: Progress = silent
    ) -> list[str]:
        """After pseudonyms, it reads copies of the tables. They are saved too, and returned."""
        from varbrul_tree.session.sharing import shareable, write_copies

        work = shareable(self, path, progress, holds_all=False)
        copies = write_copies(work, self, path, overwrite)
        text = Book(work.book().steps).text(Path(path).expanduser().absolute().parent)
        write_file(path, text.encode(), overwrite=overwrite)
        return copies


def _after(state: State, step: Step, gives: Gives, result: Any) -> State:
    name = str(step.output)
    match gives:
        case Gives.TABLE:
            return replace(concealing.with_table(state, name, result), table=name, model=None)
        case Gives.OTHER_TABLE:
            return concealing.with_table(state, name, result)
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
