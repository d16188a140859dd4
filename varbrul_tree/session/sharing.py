"""Work that is saved after pseudonyms were given.

Its own steps need the real names, and hold the seed. So what is saved is the same work, as if it
had begun with copies of the tables that had the pseudonyms from the start.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from varbrul_tree.base import (
    FilePath,
    Progress,
    UserError,
    require,
    require_free,
    require_usable_name,
)
from varbrul_tree.data import Loaded, columns, save_data
from varbrul_tree.models import Model
from varbrul_tree.results import Result
from varbrul_tree.session.commands import Gives
from varbrul_tree.session.concealing import PSEUDONYMISE, concealed_step
from varbrul_tree.session.renewing import Renewal
from varbrul_tree.session.session import Applied, Session
from varbrul_tree.storage import Step, checksum, files_read, plain

REMEDY = "Save the data, which have the pseudonyms; then reset, and go on from that file."


def shareable(session: Session, path: FilePath, progress: Progress, *, holds_all: bool) -> Session:
    """The work to be saved as `path`. Unless that `holds_all`, as a project does, its steps read
    copies beside it, which `write_copies` writes."""
    if not session.state.pseudonyms:
        return session
    rewriting = _Rewriting(session, Path(path).expanduser().absolute(), progress, holds_all)
    entries = session.since_reset()
    before_reset = session.entries[: len(session.entries) - len(entries)]
    for entry in [*(e for e in before_reset if e.step.action == "settings"), *entries]:
        try:
            rewriting.add(entry)
        except UserError as error:
            step = f"Step {session.entries.index(entry) + 1} ({entry.step.action})"
            raise UserError(
                f"Nothing was saved. {step} cannot be redone without the real names. {REMEDY}"
            ) from error
    if before_reset:
        rewriting.note("What came before a reset is left out.", entries[-1] if entries else entry)
    return rewriting.twin


def write_copies(twin: Session, session: Session, path: FilePath, overwrite: bool) -> list[str]:
    """The tables that the steps of `shareable` read. `path` is the file that they belong to."""
    if twin is session:
        return []
    loading = [
        entry for entry in twin.entries if entry.step.source and entry.command.name == "load"
    ]
    files = [str(entry.step.source) for entry in loading]
    require_usable_name(path)
    read = {os.path.realpath(file) for file in files_read(session.book().steps)}
    for file in (path, *files):
        require_free(file, overwrite)
    for file in files:
        require(os.path.realpath(file) not in read, f"This work reads {file}; choose another name.")
    for entry, file in zip(loading, files, strict=True):
        save_data(entry.state.dataset(entry.step.output).loaded, file, overwrite=overwrite)
        entry.step = replace(entry.step, checksum=checksum(file))
    return files


class _Rewriting:
    def __init__(self, session: Session, path: Path, progress: Progress, holds_all: bool) -> None:
        self.renewal = Renewal(session, progress)
        self.pseudonyms = session.state.pseudonyms
        self.twin = Session()
        self.copies = self._copies(path)
        predicts = any(entry.step.action == "add_predictions" for entry in session.entries)
        self.needs_models = holds_all or predicts

    def _copies(self, path: Path) -> Iterator[str]:
        stem = f"{self.pseudonyms.text(path.stem)}_pseudonymised"
        yield str(path.with_name(f"{stem}.xlsx"))
        for number in range(2, 10_000):
            yield str(path.with_name(f"{stem}_{number}.xlsx"))

    def note(self, text: str, entry: Applied) -> None:
        self.twin.apply(replace(self.twin.step("note", text=text), time=entry.step.time))

    def add(self, entry: Applied) -> None:
        gives = entry.command.gives
        named = concealed_step(entry.step, self.pseudonyms)
        step = replace(self.renewal.step(entry), inputs=named.inputs, output=named.output)
        if step.action == PSEUDONYMISE:
            column = step.arguments["column"]
            self.note(f"These steps start from a copy in which {column} has pseudonyms.", entry)
        elif gives in (Gives.TABLE, Gives.OTHER_TABLE):
            self._load(entry, step)
        elif gives is Gives.MODEL:
            self.twin.apply(step, known=self._model(entry, step))
        elif gives is not Gives.FILE:
            self.twin.redo(0, step, None, lazily=True, progress=self.renewal.progress)
        if gives is Gives.ADJUSTMENT or step.action == "restore":
            for name in entry.state.tables if step.action == PSEUDONYMISE else [_table_of(entry)]:
                self._match(name, entry)

    def _load(self, entry: Applied, step: Step) -> None:
        loaded = self.renewal.result(entry)
        assert isinstance(loaded, Loaded) and isinstance(entry.outcome, Loaded)
        if step.source or loaded.data is not entry.outcome.data:
            action = "load" if entry.command.gives is Gives.TABLE else "load_other"
            arguments = {"path": next(self.copies), "missing": []}
            step = replace(step, action=action, arguments=arguments, checksum=None)
        self.twin.apply(step, known=loaded)

    def _model(self, entry: Applied, step: Step) -> Result:
        model = entry.result()
        if step.action != "load_model":
            return self.renewal.result(entry) if self.needs_models else model
        # It came without its tokens, so it cannot be fitted again.
        stored = json.dumps([plain(model), entry.step.arguments], ensure_ascii=False)
        used = model.sample.variables.columns if isinstance(model, Model) else ()
        has_numbers = self.pseudonyms.unrecognisable and self.pseudonyms.cells.keys() & set(used)
        require(self.pseudonyms.text(stored) == stored and not has_numbers, "It holds names.")
        return model

    def _match(self, table: str, entry: Applied) -> None:
        """The rewritten steps must have made the same table, or they would give other numbers."""
        name = self.pseudonyms.text(table)
        wanted = self.renewal.data(entry.state.dataset(table).data, entry)
        made = self.twin.state.dataset(name).data
        require(made.shape == wanted.shape and [*made] == [*wanted], "It makes other columns.")
        is_after = len(entry.state.pseudonyms.keys) == len(self.pseudonyms.keys)
        for column in map(str, wanted):
            require(_are_equal(made[column], wanted[column]), "It makes other cells.")
            if columns.is_numeric(wanted[column]) or not (is_after or self.renewal.keeps_order):
                continue
            if (order := columns.levels_of(wanted, column)) != columns.levels_of(made, column):
                step = self.twin.step(
                    "reorder", {"data": ("table", name)}, column=column, first=order
                )
                self.twin.apply(replace(step, time=entry.step.time))


def _table_of(entry: Applied) -> str:
    return str(entry.step.output or entry.step.arguments["table"])


def _are_equal(first: pd.Series, second: pd.Series) -> bool:
    """Predictions may differ in their last digits."""
    if columns.is_numeric(first) and columns.is_numeric(second):
        numbers = columns.as_numbers(first), columns.as_numbers(second)
        return bool(np.allclose(*numbers, atol=1e-4, equal_nan=True))
    held = columns.as_codes(second)
    return bool((columns.recoded(first, held.categories.tolist(), -2) == held.codes).all())
