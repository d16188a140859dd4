"""Stored work of every released format opens whole. The samples are never made again.

formats/1/shown.json has the numbers and trees that 0.1.1 showed for each step of
every_analysis.labbook. every_type.vtproject is the same work, and has every type that it stored.
"""

import json

from pytest import approx

import varbrul_tree as vt
from tests.support import ROOT, needs_pinned_streams, numbers_in

FORMAT_1 = ROOT / "tests" / "formats" / "1"
BRIEF = vt.Display(intermediate=False)


def assert_shows_what_it_showed(session, only_models=False):
    pinned = json.loads((FORMAT_1 / "shown.json").read_bytes())
    for entry, tables in zip(session.entries, pinned, strict=True):
        if only_models and entry.step.output not in entry.state.models:
            continue
        result = entry.result()
        now = [
            (table.title, numbers_in(table), list(table.diagram))
            for table in result.tables(BRIEF) + result.details()
        ]
        for title, numbers, diagram in tables:
            then = approx([*map(float, numbers)], rel=1e-4, abs=1e-6, nan_ok=True)
            assert (title, then, diagram) in now, entry.step


@needs_pinned_streams
def test_a_lab_book_of_format_1_gives_the_numbers_that_it_gave():
    assert_shows_what_it_showed(vt.replay(FORMAT_1 / "every_analysis.labbook"))


def test_every_type_of_format_1_opens_whole_and_can_be_saved_again():
    opened = vt.Session.from_project(FORMAT_1 / "every_type.vtproject")
    opened.save_project("again.vtproject")
    for session in (opened, vt.Session.from_project("again.vtproject")):
        assert_shows_what_it_showed(session, only_models=True)
        for fitted in session.state.models.values():
            assert len(fitted.model.predictions(fitted.source.data)) == len(fitted.source.data)
            assert all(vt.plot(fitted.model, n).text() for n in vt.figure_names(fitted.model)[:2])
