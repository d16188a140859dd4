"""Stored work of every released format opens whole. The samples are never made again.

formats/1/shown.json has the numbers and trees that 0.1.1 showed for each step of
every_analysis.labbook. every_type.vtproject is the same work, and has every type that it stored.
formats/2 has the same work as format 2 keeps it, and the fields of every type in schema.json.
"""

import json
import re
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import varbrul_tree as vt
from tests.support import ROOT, needs_pinned_streams, numbers_in
from varbrul_tree.base.interface import interface_of
from varbrul_tree.base.stored import Stored
from varbrul_tree.session.commands import COMMANDS
from varbrul_tree.storage.format_1.steps import migrated_step
from varbrul_tree.storage.step import Step
from varbrul_tree.storage.values import plain, stored_types
from varbrul_tree.tree_search.methods import METHODS

FORMAT_1 = ROOT / "tests" / "formats" / "1"
FORMAT_2 = FORMAT_1.with_name("2")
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
            marked = [line.replace(" *(", " !(") for line in diagram]  # 0.1.1 used a star
            named = re.sub("^(Br|Dbrt?):", lambda stage: stage[0].upper(), title)  # and lower case
            assert (named, then, marked) in now, entry.step


@needs_pinned_streams
@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_a_lab_book_gives_the_numbers_that_it_gave(folder):
    assert_shows_what_it_showed(vt.replay(folder / "every_analysis.labbook"))


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_every_type_opens_whole_and_can_be_saved_again(folder):
    opened = vt.Session.from_project(folder / "every_type.vtproject")
    opened.save_project("again.vtproject")
    for session in (opened, vt.Session.from_project("again.vtproject")):
        assert_shows_what_it_showed(session, only_models=True)
        for fitted in session.state.models.values():
            assert len(fitted.model.predictions(fitted.source.data)) == len(fitted.source.data)
            assert all(vt.plot(fitted.model, n).text() for n in vt.figure_names(fitted.model)[:2])


def test_stored_types_have_the_fields_of_format_2():
    """If this fails, released projects would not open: write a migration, and raise the format."""
    now = {tag: sorted(f.name for f in fields(kind)) for tag, kind in stored_types().items()}
    assert now == json.loads((FORMAT_2 / "schema.json").read_bytes())


def test_the_samples_of_format_2_hold_every_type_that_a_command_stores():
    seen = set()
    for path in FORMAT_2.glob("*.vtproject"):
        with zipfile.ZipFile(path) as project:
            for name in project.namelist():
                seen.update(re.findall(rb'"tag": "(\w+)"', project.read(name)))
        assert all(f.model.text() for f in vt.Session.from_project(path).state.models.values())
    unused = set(stored_types()) - {tag.decode() for tag in seen}
    assert unused == {"shown_number"}


def test_a_new_model_is_stored_without_sentences():
    session = vt.replay(FORMAT_2 / "every_analysis.labbook")
    for fitted in session.state.models.values():
        texts = re.findall(r'"([^"]*)"', json.dumps(plain(fitted.model)))
        assert [text for text in texts if len(text.split()) > 4] == []


def test_two_types_cannot_share_a_tag():
    stored_types()
    with pytest.raises(TypeError, match="both have the tag knockout"):

        class Other(Stored, tag="knockout"):
            pass


SINCE_FORMAT_1 = {
    "toss_coin",
    "pseudonymise",
    "save_key",
    "set_labels",
    "grammar_distances",
    "rate_table",
    "plan_report",
    "exclude_where",
    "retain_where",
    "recode_where",
    "mark_not_applicable_where",
    "exclude_rare",
    "exclude_invariant",
    "within_groups",
    "group_summary",
    "previous_token",
    "to_long",
    "marginal_means",
    "contrasts",
    "slope_tests",
    "random_intervals",
    "normalise",
    "trim",
    "vowel_overlap",
    "overlap_table",
    "plot_vowels",
    "plot_histogram",
    "plot_boxes",
    "plot_qq",
    "plot_variants",
    "plot_mosaic",
    "plot_qq_residuals",
    "plot_qq_random",
    "plot_partial_dependence",
    "style_figure",
    "power",
    "power_without_data",
    "speaker_influence",
}


def test_a_migrated_step_lacks_no_argument():
    """So that no later default can reach an old book. Add any new parameter to the migration."""
    for action, command in COMMANDS.items():
        if action in SINCE_FORMAT_1:
            continue
        for given in [{"method": name} for name in METHODS] if action == "optimise" else [{}]:
            arguments = migrated_step(Step(action, given)).arguments
            assert command.completed(arguments) == arguments


def test_a_step_records_all_its_arguments_and_a_book_its_versions():
    session = vt.Session()
    session.apply(session.step("load_example", name="department_store"))
    session.apply(
        session.step(
            "choose_variables", table="department_store", response="r", predictors=["word"]
        )
    )
    session.apply(session.step("optimise", method="PrInDT", repetitions=9))
    text = session.book().text()
    for line in ("small = 1.0", "alpha = 0.05", "seed = 1", "random = []", "repetitions = 9"):
        assert f"    {line}\n" in text
    assert f'version varbrul_tree "{vt.__version__}"\nversion numpy "{np.__version__}"' in text
    Path("same.labbook").write_text(text)
    Path("other.labbook").write_text(text.replace(np.__version__, "1.26.4"))
    assert vt.replay("same.labbook").caveats == []
    assert "done with numpy 1.26.4" in vt.replay("other.labbook").caveats[0]


def test_an_old_book_keeps_its_defaults_when_ours_change(monkeypatch):
    monkeypatch.setitem(vt.stepwise.__wrapped__.__kwdefaults__, "threshold", 0.5)
    own = interface_of(vt.stepwise).own
    monkeypatch.setitem(own, "threshold", replace(own["threshold"], default=0.5))
    text = (FORMAT_1 / "stores.labbook").read_text("utf-8")
    Path("old.labbook").write_text(re.sub("    threshold = .*\n", "", text), "utf-8")
    assert vt.replay("old.labbook").state.fitted("model1").model.deviance == approx(
        793.002, abs=5e-4
    )
