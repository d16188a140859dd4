"""The manual's keys and code are run, and must give what it shows."""

import inspect
import re
from pathlib import Path

import pytest

import varbrul_tree as vt
from tests.support import ROOT, flat

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("text")
def test_transcripts(page, program):
    keys, shown = [], []
    for line in "".join(blocks(page, "text")).splitlines():
        if line.startswith("keys: "):
            keys += [
                "" if key == "Enter" else key for key in line.removeprefix("keys: ").split(", ")
            ]
        elif typed := re.match("[a-z]*> (.*)", line):
            keys.append(typed[1])
        elif line != "...":
            shown.append(flat(line))
    printed = flat(program("|".join(keys)).text)
    for line in shown:
        assert line in printed
        printed = printed[printed.index(line) + len(line) :]


@pages_with("python")
def test_code(page):
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert names["before"].deviance == pytest.approx(789.624, abs=5e-4)
    assert Path("tree.png").exists()


@pages_with("labbook")
def test_lab_books(page):
    Path("a.labbook").write_text(*blocks(page, "labbook"))
    assert len(vt.replay("a.labbook").state.dataset().data) == 552


def test_every_public_function_is_in_the_manual_and_every_link_leads_somewhere():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [
        name for name, _ in inspect.getmembers(vt, inspect.isfunction) if f"`{name}`" not in manual
    ] == []
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists()
