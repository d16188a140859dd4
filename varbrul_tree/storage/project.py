"""A project file: a zip of the lab book, the data as loaded and the models. Nothing in it runs."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from varbrul_tree.base import FilePath, Text, UserError, listed, public, require, write_file
from varbrul_tree.data import (
    CODED,
    Loaded,
    columns,
    contents,
    require_bytes,
    require_shape,
    stored_kind,
    typed,
)
from varbrul_tree.models import Predicting
from varbrul_tree.results import Result
from varbrul_tree.storage.book import Book
from varbrul_tree.storage.step import Step
from varbrul_tree.storage.values import built, plain

PROJECT_SUFFIX = ".vtproject"
VERSION = 2
MANIFEST = "manifest.json"
BOOK = "steps.labbook"


_BAD_ARCHIVE = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError
_BAD_CONTENT = LookupError, ValueError, TypeError, AttributeError, StopIteration


def write_project(
    path: FilePath, steps: Sequence[Step], kept: Mapping[int, Result], overwrite: bool
) -> None:
    """`kept` holds the tables and models, by the place of the step that gave them."""
    parts = {BOOK: Book(tuple(steps)).text(Path(path).absolute().parent).encode()}
    for place, result in kept.items():
        if isinstance(result, Loaded):
            parts |= _table_parts(f"tables/{place}", result)
        elif isinstance(result, Predicting):
            parts[f"models/{place}.json"] = json.dumps(plain(result), ensure_ascii=False).encode()
    require_bytes(sum(map(len, parts.values())), "The project would be")
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in parts.items()}
    manifest = {"format": "varbrul_tree project", "version": VERSION, "sha256": checksums}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, content in {MANIFEST: json.dumps(manifest, indent=1).encode(), **parts}.items():
            archive.writestr(name, content)
    write_file(path, out.getvalue(), overwrite=overwrite)


def _table_parts(stem: str, loaded: Loaded) -> dict[str, bytes]:
    data = loaded.data
    described = []
    parts = {f"{stem}/rows": data.index.to_numpy().astype("<i8").tobytes()}
    for i, name in enumerate(data.columns):
        kind = stored_kind(data[name])
        levels = []
        if kind in CODED:
            held = columns.as_codes(data[name])
            levels = held.categories.tolist()
            parts[f"{stem}/{i}"] = held.codes.astype("<i4").tobytes()
        else:
            parts[f"{stem}/{i}"] = columns.as_numbers(data[name]).astype("<f8").tobytes()
        described.append({"name": name, "kind": kind, "levels": levels})
    about = {
        "source": loaded.source,
        "how": loaded.how,
        "notes": loaded.notes,
        "columns": described,
    }
    return {f"{stem}.json": json.dumps(about).encode(), **parts}


@contextmanager
def _damage_explained(path: FilePath) -> Iterator[None]:
    try:
        yield
    except _BAD_ARCHIVE + _BAD_CONTENT as error:
        raise UserError(f"{path} is not a project file, or it is cut short or damaged.") from error


@dataclass(frozen=True)
class Project:
    book: Book
    kept: dict[int, Result]

    @classmethod
    def read(cls, path: FilePath) -> "Project":
        raw = contents(path)
        with _damage_explained(path):
            archive = zipfile.ZipFile(io.BytesIO(raw))
            require_bytes(
                sum(part.file_size for part in archive.infolist()), "Unpacked, the project is"
            )
            manifest = json.loads(archive.read(MANIFEST))
            require(
                manifest["version"] in (1, VERSION),
                f"{path} has format {manifest['version']}; upgrade to open it.",
            )
            parts = {name: archive.read(name) for name in manifest["sha256"]}
            for name, content in parts.items():
                require(
                    hashlib.sha256(content).hexdigest() == manifest["sha256"][name],
                    f"{path} has been edited since it was saved ({name}), so it cannot be trusted.",
                )
            file = os.path.abspath(os.path.expanduser(path))
            book = Book.parse(parts[BOOK].decode(), Path(file).parent)
            kept: dict[int, Result] = {}
            for place in range(len(book.steps)):
                if f"tables/{place}.json" in parts:
                    kept[place] = _table(f"tables/{place}", parts)
                elif f"models/{place}.json" in parts:
                    kept[place] = _model(parts[f"models/{place}.json"], manifest["version"])
        for place, step in enumerate(book.steps):
            require(
                place in kept or not step.source,
                f"{path} cannot be trusted: a project holds all its data, but step {place + 1} "
                f"would read {step.source}.",
            )
        return cls(replace(book, project=file, path=file), kept)

    def kept_for(self, book: Book) -> dict[int, Result]:
        """What it holds for a lab book that went on from it, by the places of that book's steps."""
        own = [step.placeless() for step in self.book.steps]
        loaded = [(own[place], held) for place, held in self.kept.items() if not own[place].inputs]
        kept: dict[int, Result] = {}
        is_alike = True
        for place, step in enumerate(step.placeless() for step in book.steps):
            # A model is good only while all that came before it is the same; a table, anywhere.
            is_alike = is_alike and own[place : place + 1] == [step]
            if is_alike and place in self.kept:
                kept[place] = self.kept[place]
            elif same := [held for loading, held in loaded if loading == step]:
                kept[place] = same[0]
        return kept

    @classmethod
    def beside(cls, book: Book) -> "Project | None":
        """The project that a lab book's work was opened from, if it is still there."""
        return cls.read(book.project) if book.project and os.path.isfile(book.project) else None

    def models(self) -> dict[str, Predicting]:
        found = ((self.book.steps[place].output, result) for place, result in self.kept.items())
        return {str(name): result for name, result in found if isinstance(result, Predicting)}


def _table(stem: str, parts: Mapping[str, bytes]) -> Loaded:
    about = json.loads(parts[f"{stem}.json"])
    rows = np.frombuffer(parts[f"{stem}/rows"], "<i8")
    require_shape(len(rows), len(about["columns"]))
    held: dict[str, Any] = {}
    for i, each in enumerate(about["columns"]):
        if each["kind"] in CODED:
            codes = np.frombuffer(parts[f"{stem}/{i}"], "<i4").astype(np.intp)
            held[each["name"]] = columns.coded(codes, each["levels"], each["kind"] == "ordered")
        else:
            held[each["name"]] = typed(
                each["kind"], np.frombuffer(parts[f"{stem}/{i}"], "<f8").copy()
            )
    data = pd.DataFrame(held, index=pd.Index(rows.copy(), name="row"))
    return Loaded(data, about["source"], about["how"], tuple(about["notes"]))


def _model(content: bytes, version: int) -> Predicting:
    from varbrul_tree.storage.format_1.models import migrated_model

    stored = json.loads(content)
    model = built(migrated_model(stored) if version == 1 else stored)
    if not isinstance(model, Predicting):
        raise TypeError(model)
    return model


@public(
    name=Text(
        "The name that it had there, such as model1. It can then predict any tokens.",
        "Which model?",
    )
)
def load_model(path: FilePath, name: str) -> Predicting:
    """One of the models of a project file.

    Example:
        >>> vt.load_model("study.vtproject", "model1")  # doctest: +SKIP
    """
    models = Project.read(path).models()
    require(name in models, f"{path} has no model {name}; it has {listed(models) or 'none'}.")
    return models[name]
