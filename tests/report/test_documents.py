import csv
import html
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from pytest import approx
from python_calamine import CalamineWorkbook
from wcwidth import wcswidth

import varbrul_tree as vt
from tests.menus.test_terminal import environment
from tests.regression.answers import interviews
from tests.session.test_session import do
from tests.support import DELETION, STORE, coin, example, flat
from varbrul_tree.base.table import Table
from varbrul_tree.render.guard import unguard
from varbrul_tree.session.script import python_script

LEVELS = ["<b>", "a&b_c%", "$x$", "a|b", "=1+1", 'it\'s "x"', "t͡ʃ", "_u", "[a--b]", "back\\slash"]
AWKWARD = vt.Variables("y", ["yes"], ["a level"])


def awkward():
    rng = np.random.default_rng(1)
    level = rng.integers(len(LEVELS), size=800)
    return pd.DataFrame({"a level": np.array(LEVELS)[level], "y": coin(rng, level / 3 - 1.5)})


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def cells_of(path):
    """Each cell's text, as a reader of the format sees it."""
    match Path(path).suffix:
        case ".xlsx":
            return [
                cell
                for row in CalamineWorkbook.from_path(path)
                .get_sheet_by_index(0, load_merged_cells=False)
                .to_python()
                for cell in row
            ]
        case ".docx":
            return [
                cell.text
                for table in docx.Document(path).tables
                for row in table.rows
                for cell in row.cells
            ]
    text = Path(path).read_text("utf-8-sig")
    match Path(path).suffix:
        case ".html":
            return [html.unescape(cell) for cell in re.findall("<td[^>]*>([^<]*)</td>", text)]
        case ".md":
            cells = (
                cell.strip()
                for line in text.splitlines()
                for cell in re.findall(r"(?:\\.|[^|\\])+", line)
            )
            return [
                re.sub(r"\\(.)", r"\1", cell)
                for cell in cells
                if not re.search(r"[<$_&\[]", re.sub(r"\\.", "", cell))
            ]
    return [
        unguard(cell)
        for row in csv.reader(text.splitlines())
        for cell in row
        if not cell.startswith("=")
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".docx", ".html", ".md", ".csv"])
def test_levels_come_out_as_typed(suffix):
    vt.save_tables(
        vt.journal_table(vt.one_level(awkward(), AWKWARD), log_odds=True), f"out{suffix}"
    )
    assert set(LEVELS) <= set(cells_of(f"out{suffix}"))


def test_latex_is_escaped():
    vt.save_tables(vt.regress(awkward(), AWKWARD), "out.tex")
    for escaped in (
        r"\textless{}b\textgreater{}",
        r"a\&b\_c\%",
        r"\$x\$",
        r"a\textbar{}b",
        r"it\textquotesingle{}s \textquotedbl{}x",
        "t͡ʃ",
    ):
        assert escaped in Path("out.tex").read_text("utf-8")


@needs("xelatex")
@needs("pdftotext")
def test_latex_compiles_with_levels_as_typed():
    vt.save_tables(vt.regress(awkward(), AWKWARD), "out.tex")
    subprocess.run(["xelatex", "-halt-on-error", "out.tex"], check=True, capture_output=True)
    text = subprocess.run(
        ["pdftotext", "-layout", "out.pdf", "-"], capture_output=True, encoding="utf-8"
    ).stdout
    assert [level for level in LEVELS if level.replace(" ", "") not in text.replace(" ", "")] == []


def test_figures_and_the_terminal_keep_levels_as_typed():
    model = vt.ctree(awkward(), AWKWARD)
    for figure in (
        vt.plot(model),
        vt.plot_rates(awkward(), AWKWARD, "a level"),
        vt.plot_rates(awkward().assign(x="x"), AWKWARD, "x", "a level"),
    ):
        drawn = " ".join(ElementTree.fromstring(figure.image(".svg")).itertext())
        assert [level for level in LEVELS if level not in drawn] == []
    lines = vt.crosstab(awkward(), "y", "a level").text().splitlines()[1:]
    assert len(set(map(wcswidth, lines))) == 1


def test_the_python_script_keeps_levels_as_typed():
    session = vt.Session()
    vt.save_data(awkward(), "tokens.xlsx")
    do(session, "load", path=os.path.abspath("tokens.xlsx"))
    do(session, "reorder", column="a level", first=LEVELS)
    Path("a.py").write_text(python_script(session.entries, Path.cwd()), encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "a.py"],
        capture_output=True,
        encoding="utf-8",
        env=environment(PYTHONUTF8="1"),
        check=True,
    )
    assert ", ".join(LEVELS[:-1]) in flat(run.stdout)


def in_r(model, data, *more):
    vt.export_r(model, data, "model.R")
    packages = ["lme4", "party", *more]
    there = "; ".join(f'stopifnot(nzchar(system.file(package = "{p}")))' for p in packages)
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", there], capture_output=True).returncode
    ):
        pytest.skip(f"R with {', '.join(packages)} is not installed")
    return subprocess.run(
        ["Rscript", "model.R"],
        capture_output=True,
        encoding="utf-8",
        env=environment(LC_ALL="C.UTF-8"),
        check=True,
    ).stdout


def with_knockout_and_slash():
    data = vt.mark_not_applicable(example("interviews")[:1500], "morphology", ["semiweak"]).data
    return data[(data["following"] != "pause") | (data["deletion"] == "retained")]


@pytest.mark.parametrize(
    ("data", "variables"),
    [
        (
            with_knockout_and_slash,
            replace(DELETION, predictors=["following", "morphology"], random=["speaker"]),
        ),
        (
            lambda: example("interviews"),
            vt.Variables(
                "duration",
                [],
                ["style", "sex"],
                random=["speaker"],
                slopes={"speaker": ["style"]},
                interactions=[("style", "sex")],
                nested={"speaker": "sex"},
            ),
        ),
    ],
)
def test_the_r_script_gives_our_deviance(data, variables):
    model = vt.regress(data(), variables)
    assert float(re.search(r"^deviance (\S+)", in_r(model, data()), re.MULTILINE)[1]) == approx(
        model.deviance, abs=2e-3
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_r_script_runs_for_generated_models_with_years(seed):
    rng = np.random.default_rng(seed)
    data = example("interviews")[: 600 + 50 * seed].rename(columns={"birth_year": "year of birth"})
    predictors = ["year of birth", *rng.choice(["style", "following", "duration"], 2, False)]
    variables = vt.Variables(
        "deletion",
        ["deleted"],
        predictors,
        ["year of birth", *({"duration"} & set(predictors))],
        ["speaker", "word"][: 1 + seed % 2],
        interactions=[predictors[:2]] * (seed % 3 == 0),
    )
    model = vt.regress(data, variables)
    printed = in_r(model, data)
    assert float(re.search(r"^deviance (\S+)", printed, re.MULTILINE)[1]) == approx(
        model.deviance, abs=5e-3
    )
    slope = float(re.search(r"year_of_birth per unit (\S+)", printed)[1])
    assert variables.interactions or slope == approx(model.coef["year of birth"], abs=2e-4)
    assert '# year_of_birth is the column "year of birth".' in Path("model.R").read_text()


def test_the_r_script_runs_with_a_thousand_accented_words():
    rng = np.random.default_rng(1)
    word = rng.integers(1000, size=3000)
    data = pd.DataFrame({"word": [f"ação{'ç' * (w % 7)}{w}" for w in word]})
    data["y"] = coin(rng, rng.normal(size=1000)[word])
    model = vt.regress(data, vt.Variables("y", ["yes"], random=["word"]))
    vt.export_r(model, data, "words.R")
    assert max(map(len, Path("words.R").read_bytes().splitlines())) < 300
    deviance = re.search(r"^deviance (\S+)", in_r(model, data), re.MULTILINE)[1]
    assert float(deviance) == approx(model.deviance, abs=2e-3)


@pytest.mark.parametrize(
    ("data", "grow"),
    [
        (awkward, lambda data: vt.ctree(data, AWKWARD)),
        (
            lambda: example("interviews"),
            lambda data: vt.optimise(
                data,
                DELETION,
                "NesPrInDT",
                factor="sex",
                rounds=2,
                repetitions=9,
                inference="classic",
            ),
        ),
        (
            lambda: example("interviews"),
            lambda data: vt.prindt(
                data,
                vt.Variables("duration", predictors=["following", "style", "sex"]),
                repetitions=3,
            ),
        ),
    ],
)
def test_the_r_script_gives_our_tree(data, grow):
    model = grow(data())
    printed = in_r(model, data())
    assert re.search("^leaves (.*)", printed, re.MULTILINE)[1].split() == [
        str(n) for n in sorted(leaf.n for leaf in model.tree.leaves)
    ]
    assert all(level in printed for split in model.tree.splits for level in split.left_levels)


def test_the_r_script_checks_the_leaves_of_a_grouped_tree():
    data = example("interviews")
    data = data.assign(following=data["following"].mask(np.arange(len(data)) % 50 == 0))
    model = vt.prindt(data, DELETION, repetitions=19)
    sizes = re.search("^leaves (.*)", in_r(model, data), re.MULTILINE)[1].split()
    assert sizes == [
        str(n) for n in sorted(np.unique(model.tree.leaf_of(data), return_counts=True)[1])
    ]
    assert len(sizes) > 3


@pytest.mark.parametrize(
    ("fit", "variables"),
    [
        (
            vt.one_level,
            vt.Variables("deletion", ["deleted"], ["style", "sex", "duration"], random=["speaker"]),
        ),
        (
            vt.one_level,
            vt.Variables(
                "duration",
                [],
                ["style", "sex"],
                random=["speaker", "word"],
                interactions=[("style", "sex")],
            ),
        ),
        (
            partial(vt.stepwise, direction="up"),
            replace(DELETION, predictors=["following", "style"], random=["speaker"]),
        ),
    ],
)
def test_the_r_script_repeats_the_grouped_tests(fit, variables):
    data = example("interviews")[:1200]
    model = fit(data, variables)
    theirs = re.findall(r"^grouped (\S+) F (\S+) p (\S+)", in_r(model, data), re.MULTILINE)
    assert [name for name, _, _ in theirs] == [term.name for term, _ in model.tests] != []
    for (_, f, p), (_, test) in zip(theirs, model.tests, strict=True):
        assert (float(f), float(p)) == approx((test.statistic, test.p), rel=0.01, abs=0.005)


def test_the_journal_table_has_labovs_figures():
    one = vt.stepwise(
        example("department_store"),
        replace(STORE, predictors=["emphasis", "store"]),
        direction="up",
    )
    text = flat(vt.journal_table(one))
    assert (
        "Input .28 Overall 32 729 store Saks .70 47 177 Macy's .60 37 336 Klein's .21 10 "
        "216 range 49 p < .001 emphasis emphatic [.5" in text
    )
    assert text.count("range") == 1 and "Total N 729 AIC 832.2" in text
    groups = vt.compare_groups(example("interviews"), DELETION, "sex")
    assert "speaker (random) SD" in flat(vt.journal_table(groups).text(width=200))


def side_by_side(count):
    model = vt.regress(example("interviews"), DELETION)
    return vt.journal_table([model] * count, [f"Community{i}" for i in range(count)], log_odds=True)


def test_a_wide_journal_table_is_parted_between_its_models():
    headings = [line for line in side_by_side(3).text().splitlines() if "Community" in line]
    assert [line.split() for line in headings] == [
        [f"Community{i}", "%", "n", "log-odds", "95%"] for i in range(3)
    ]


@pytest.mark.parametrize(
    ("count", "sideways", "parts"), [(1, False, 1), (2, True, 1), (4, True, 2)]
)
def test_word_gives_every_number_room(count, sideways, parts):
    vt.save_tables(side_by_side(count), "table.docx", details=False)
    document = docx.Document("table.docx")
    (page,) = document.sections
    assert (page.page_width > page.page_height, len(document.tables)) == (sideways, parts)
    for table in document.tables:
        room = page.page_width - page.left_margin - page.right_margin
        assert sum(column.width for column in table.columns) <= room
        for row in table.rows:
            rooms = Counter()  # a heading may span several columns
            for cell, column in zip(row.cells, table.columns, strict=True):
                rooms[cell] += column.width.inches
            for cell, room in rooms.items():
                size = cell.paragraphs[0].style.font.size.pt
                font = FontProperties(family="DejaVu Serif", size=size)  # wider than Times
                for piece in [cell.text] if " to " in cell.text else cell.text.split():
                    points = text_to_path.get_text_width_height_descent(piece, font, False)[0]
                    assert points / 72 <= room - 0.1, piece


@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=14), st.integers(0, 2), st.integers(30, 90)
)
def test_parting_a_table_keeps_each_column_once(widths, labels, room):
    labels = min(labels, len(widths))
    blocks = Table(labels=labels).blocks(widths, room)
    assert [i for block in blocks for i in block[labels:]] == list(range(labels, len(widths)))
    for block in blocks:
        assert block[:labels] == list(range(labels))
        assert sum(widths[i] for i in block) <= room or len(block) <= labels + 1


def test_a_report_counts_exclusions_and_quotes_no_token_unless_asked():
    example("department_store").assign(context=[f"secret {i}" for i in range(729)]).to_csv(
        "a.csv", index=False
    )
    session = vt.Session()
    do(session, "load", path=os.path.abspath("a.csv"))
    do(session, "exclude", column="store", levels=["Saks"])
    for action in ("excluded_tokens", "list_tokens", "coding_check", "describe"):
        do(session, action)
    do(session, "distribution", column="context")
    vt.write_report(session, "without.html", log=True)
    vt.write_report(session, "with.html", log=True, with_tokens=True)
    assert [
        "secret" in Path(name).read_text("utf-8") for name in ("without.html", "with.html")
    ] == [False, True]
    assert {"Excluded 177 tokens with store = Saks", "−177", "552"} <= set(cells_of("without.html"))
    assert os.getcwd() not in Path("with.html").read_text("utf-8")


@pytest.mark.parametrize(
    "variables",
    [
        vt.Variables("rank", [], ["style", "sex"], random=["speaker"]),
        vt.Variables("variant", [], ["style", "birth_year"], curves=["birth_year"]),
        vt.Variables(
            "duration",
            [],
            ["following", "birth_year"],
            None,
            ["speaker"],
            {"speaker": ["following"]},
            curves=["birth_year"],
            uncorrelated=["speaker"],
        ),
    ],
    ids=["ordinal", "multinomial", "curve and uncorrelated slopes"],
)
def test_the_r_script_of_a_newer_model(variables):
    data = interviews()[:900]
    model = vt.one_level(data, variables)
    printed = in_r(model, data, "ordinal", "nnet")
    assert float(re.search(r"^deviance (\S+)", printed, re.MULTILINE)[1]) == approx(
        model.deviance, abs=5e-3
    )
    theirs = [float(f) for f in re.findall(r"^grouped \S+ F (\S+)", printed, re.MULTILINE)]
    assert theirs == approx(
        [test.statistic for _, test in model.tests if test.classic], rel=0.02, abs=0.01
    )
