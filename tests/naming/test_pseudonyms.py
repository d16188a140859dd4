"""After pseudonyms, no file has a name in it. All the people here are made up."""

import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import varbrul_tree as vt
from tests.support import ROOT, coin, numbers_in
from varbrul_tree.data import columns
from varbrul_tree.naming.spellings import Replacing
from varbrul_tree.results import Figure
from varbrul_tree.session import presented, presented_step, python_script, save_script
from varbrul_tree.storage import step_text

NAMES = ["Abigail Quist", "Bartek", "Csilla", "Dagný", "Ezequiel", "Fionnuala", "Gudrun", "Hyunwoo"]
TRACES = "abigail|quist|bartek|csilla|dagn[yý]|ezequiel|fionnuala|gudrun|hyunwoo|ignatius"
NUMBERS = [str(number) for number in range(70401, 70409)]


class Work(vt.Session):
    def do(self, action, inputs=None, **arguments):
        return self.apply(self.step(action, inputs, **arguments))


def tokens(names):
    rng = np.random.default_rng(1)
    speaker = np.repeat(names, 20)
    style = rng.choice(["a", "b"], len(speaker))
    return pd.DataFrame(
        {
            "variant": coin(rng, np.repeat(np.linspace(-2, 2, len(names)), 20) + (style == "a")),
            "style": style,
            "who": speaker,
            "file": [f"{name.lower().replace(' ', '_')}_1.wav" for name in speaker],
        }
    )


def study(names, sheet_only, stem):
    """Many steps that use the names, and then the pseudonyms."""
    data = tokens(names)
    is_named = names is NAMES
    data["context"] = [f"and then {names[i % 7]} said {i}" if is_named else "-" for i in data.index]
    data.to_csv(f"{stem}.csv", index=False)
    sheet = pd.DataFrame({"id": [*names, sheet_only], "sex": [*"fmfmfmfmf"]})
    sheet.to_csv("sheet.csv", index=False)
    work = Work()
    work.do("load", path=os.path.abspath(f"{stem}.csv"), codes=["who"])
    work.do("load_other", path=os.path.abspath("sheet.csv"), codes=["id"])
    work.do("join", {"other": ("table", "sheet")}, column="who", other_column="id")
    work.do("rename_column", column="who", name="speaker")
    work.do("note", text="DAGNY and bartek had a cold; see Quist.wav" if is_named else "Colds.")
    work.do("exclude", column="speaker", levels=[names[7]])
    work.do("excluded_tokens", show=["speaker", "file", "context"])
    work.do("list_tokens", where={"speaker": [names[1]]})
    work.do("cross", first="speaker", second="style")
    work.do("distribution", column="speaker_style")
    choice = {"table": stem, "response": "variant", "application": ["yes"]}
    work.do("choose_variables", **choice, predictors=["style", "speaker"])
    work.do("ctree", inference="classic")
    work.do("plot")
    work.do("save_figure", path=f"early_{stem}.png")
    work.do("choose_variables", **choice, predictors=["style", "sex"], random=["speaker"])
    work.do("toss_coin", column="speaker")
    work.do("speaker_rates", speaker="speaker")
    work.do("one_level")
    work.do("plot", name="random effects of speaker")
    work.do("settings", blups=True)
    work.do("pseudonymise", column="speaker")
    return work


def text_of(path):
    raw = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            raw = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    text = re.sub(
        r"base64[,\"][^A-Z]{0,4}[\w+/=]+|\d*\.\d+|\b[0-9a-f]{64}\b", "", raw.decode(errors="ignore")
    )
    return path.name + text.replace(r"\u00fd", "ý")


@pytest.mark.parametrize(
    ("names", "sheet_only", "stem", "traces"),
    [(NAMES, "Ignatius", "Csilla_and_others", TRACES), (NUMBERS, "70409", "tokens", "7040[1-9]")],
    ids=["names", "numbers"],
)
def test_no_file_has_a_name_and_the_numbers_stay(names, sheet_only, stem, traces, monkeypatch):
    # Pictures go into the report as SVG, so that their text can be searched.
    seen = []
    image = vt.plot(vt.ctree(tokens(names), vt.Variables("variant", ["yes"], ["style"])))
    figure = Figure
    real = figure.image
    png = real(image, ".png", 10)

    def as_svg(self, suffix=".png", *arguments, **options):
        seen.append(real(self, ".svg"))
        return png if suffix == ".png" else seen[-1]

    monkeypatch.setattr(figure, "image", as_svg)
    work = study(names, sheet_only, stem)
    seen.clear()
    model = work.state.fitted().model
    seed = str(work.entries[-1].step.arguments["seed"])
    assert not work.state.is_stale("model2")
    out = Path("out").absolute()
    out.mkdir()
    for suffix in ("xlsx", "docx", "tex", "html", "md", "csv"):
        work.do("save_tables", path=f"{out}/tables.{suffix}")
    work.do("save_figure", path=f"{out}/figure.svg")
    work.do("export_r", path=f"{out}/model.R")
    predicted = work.do("add_predictions").data
    wanted = model.predictions(work.state.fitted().source.data).select_dtypes(float)
    assert predicted[wanted.columns].to_numpy() == approx(wanted.to_numpy())
    work.do("save_data", path=f"{out}/predictions.xlsx")
    work.do("save_data", {"data": ("table", "sheet")}, path=f"{out}/sheet.csv")
    work.do("restore", table=stem)
    work.do("save_data", path=f"{out}/restored.xlsx")
    vt.write_report(work, out / "report.docx", with_tokens=True)
    work.save_project(out / "work.vtproject")
    assert len(work.save_book(out / "work.labbook")) == 2
    save_script(work, out / "script.py")
    (out / "log.txt").write_text(str([step_text(presented_step(e, work)) for e in work.entries]))
    (out / "pictures.txt").write_bytes(b"".join(seen))
    assert len(seen) >= 3
    for path in out.iterdir():
        assert re.findall(f"{traces}|{seed}", text_of(path), re.IGNORECASE) == [], path.name
    for file in ("tables.md", "figure.svg", "model.R", "report.docx", "work.labbook"):
        assert re.search(r"S0\d", text_of(out / file)), file

    os.remove(f"{stem}.csv")
    for again in (vt.replay(out / "work.labbook"), vt.Session.from_project(out / "work.vtproject")):
        assert again.state.fitted("model2").model.deviance == approx(model.deviance)
        assert [*again.state.fitted("model2").source.data["coin"]] == [*predicted["coin"]]


def small(names=NAMES):
    tokens(names).to_csv("tokens.csv", index=False)
    work = Work()
    work.do("load", path=os.path.abspath("tokens.csv"))
    return work


def codes(work):
    return work.state.pseudonyms.keys[0].codes


def test_the_script_runs_on_the_copy():
    work = small()
    work.do("exclude", column="who", levels=["Bartek"])
    work.do("pseudonymise", column="who")
    with pytest.raises(vt.UserError, match="real names"):
        python_script(work.entries, Path())
    save_script(work, "script.py")
    os.remove("tokens.csv")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    ran = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, env=environment, check=True
    )
    assert f"Excluded 20 tokens with who = {codes(work)['Bartek']}" in ran.stdout.decode()


def test_the_codes_tell_nothing_of_the_names():
    data = tokens(NAMES)
    firsts = [vt.pseudonymise(data[::20], "who", seed=i).data["who"].iloc[0] for i in range(80)]
    assert len(set(firsts)) == 8
    unseeded = [vt.pseudonymise(data, "who") for _ in range(3)]
    assert len({tuple(each.data["who"]) for each in unseeded}) > 1
    assert [*unseeded[0].data["who"].cat.categories] == [f"S0{i}" for i in range(1, 9)]
    assert not re.search(TRACES, repr(unseeded[0]) + repr(unseeded[0].pseudonyms), re.IGNORECASE)
    work = small()
    work.do("pseudonymise", column="who")
    work.save_project("work.vtproject")
    loaded = vt.Session.from_project("work.vtproject").state.dataset().loaded
    for name in ("who", "file"):
        assert loaded[name].cat.categories.is_monotonic_increasing


def test_a_code_stays_with_its_speaker_on_a_corrected_file():
    work = small()
    work.do("pseudonymise", column="who")
    Path("own.labbook").write_text(work.book().text(), "utf-8")  # as it is kept while working
    tokens(["Aaron", *NAMES[2:]]).to_csv("corrected.csv", index=False)
    again = codes(vt.replay("own.labbook", "corrected.csv"))
    assert re.fullmatch(r"S\d{8}", again.pop("Aaron"))
    assert again == {name: codes(work)[name] for name in NAMES[2:]}


def test_a_later_table_gets_the_same_codes_even_after_a_reset():
    work = small()
    work.do("pseudonymise", column="who")
    tokens(["Bartek", "Ignatius"]).to_csv("Ignatius.csv", index=False)
    work.do("reset")
    loaded = work.do("load", path=os.path.abspath("Ignatius.csv"))
    assert set(work.state.dataset().data["who"]) == {codes(work)[n] for n in ("Bartek", "Ignatius")}
    work.save_project("work.vtproject")
    said = presented(loaded, work).text() + text_of(Path("work.vtproject"))
    assert not re.search(TRACES, said, re.IGNORECASE)


def test_work_that_needs_the_names_is_refused_with_a_remedy():
    work = small()
    work.do("split_column", column="who", separator=" ", names=["first", "last"])
    work.do("pseudonymise", column="who")
    assert not re.search(TRACES, work.state.dataset().data.to_csv(), re.IGNORECASE)
    for save in (work.save_project, work.save_book, lambda path: save_script(work, path)):
        with pytest.raises(vt.UserError, match=r"Step 2 \(split_column\) .* Save the data"):
            save("work")
    assert os.listdir() == ["tokens.csv"]
    work.do("save_data", path="coded.xlsx")
    work.do("reset")
    work.do("load", path=os.path.abspath("coded.xlsx"))
    work.save_project("work.vtproject")


def test_merged_spellings_can_be_saved():
    work = small([*NAMES, "BARTEK"])
    work.do("merge_case", column="who")
    work.do("pseudonymise", column="who")
    work.save_book("work.labbook")
    assert vt.replay("work.labbook").state.dataset().data["who"].nunique() == 8


def test_names_that_are_our_words_or_numbers_garble_nothing():
    work = small(["Best", "May", "SD", "1", "2", "a"])
    choice = {"response": "variant", "application": ["yes"], "predictors": ["style"]}
    work.do("choose_variables", table="tokens", **choice, random=["who"])
    results = [work.do("one_level"), work.do("optimise", method="PrInDT", repetitions=3)]
    rates = work.do("speaker_rates", speaker="who")
    assert "could as well be a number" in str(work.do("pseudonymise", column="who").summary())
    assert set(work.state.dataset().data["style"]) == {"a", "b"}
    for result in results:
        assert presented(result, work).text() == result.text()
    (before,), (after,) = rates.tables(), presented(rates, work).tables()
    assert numbers_in(after) == numbers_in(before)
    assert [row[0] for row in after.rows] == [codes(work).get(r[0], r[0]) for r in before.rows]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ann's and ANN met Anna at the annex", "S1's and S1 met Anna at the annex"),
        ("/home/ann/ann2.wav interviewAnnPart", "/home/S1/S1_2.wav interviewS1Part"),
        ("I will ask Will for will_1.wav", "I will ask S2 for S2_1.wav"),
        ("sim1, sim10 and sim1b", "S3, sim10 and S3b"),
        ("我和李明说", "我和S4说"),
        ("IŞIK", "S5"),
    ],
)
def test_names_in_text(text, wanted):
    names = {"Ann": "S1", "Will": "S2", "sim1": "S3", "李明": "S4", "Işık": "S5"}
    assert Replacing(names)(text) == wanted


def test_a_first_name_alone_is_replaced():
    data = pd.DataFrame({"who": ["InêsB", "RuiA", "RuiC"], "said": ["a Ines", "o Rui", "ruim"]})
    coded = vt.pseudonymise(data, "who").data
    assert re.fullmatch(r"a name\d{8} o name\d{8} ruim", " ".join(coded["said"]))


@given(st.lists(st.text("abAB1 _.(", min_size=1, max_size=4), min_size=1, max_size=12))
def test_no_levels_merge_whatever_the_names(names):
    data = pd.DataFrame({"who": ["Zoe", *names], "other": [*names, "ZOE"]})
    coded = vt.pseudonymise(data, "who", seed=1).data
    for name in data:
        before, after = (pd.factorize(columns.as_codes(t[name]))[0] for t in (data, coded))
        assert [*after] == [*before]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"column": "nobody"}, "no column nobody"),
        ({"column": "who", "prefix": "1"}, "must start with"),
        ({"column": "who", "prefix": "P"}, "choose other letters"),
        ({"column": "who", "seed": -1}, "too small"),
    ],
)
def test_bad_input(arguments, message):
    work = small(["P01", "P02"])
    with pytest.raises(vt.UserError, match=message):
        work.do("pseudonymise", **arguments)
    assert not work.state.pseudonyms


def test_from_the_menus_only_the_key_has_the_names(program):
    tokens(NAMES).to_csv("Gudrun.csv", index=False)
    shown = program("2|30|who||9|1|4||1|6||1|10||save the lab book||undo", "Gudrun.csv")
    assert "Gave 8 levels of who the pseudonyms S01 to S08" in shown
    assert "Names were also replaced in file." in shown
    saved = [path for path in Path().glob("*.*") if path.name != "Gudrun.csv"]
    assert len(saved) == 5
    assert [p.name for p in saved if re.search(TRACES, text_of(p), re.IGNORECASE)] == [
        "secret_key.csv"
    ]
    assert sorted(pd.read_csv("secret_key.csv")["name"]) == NAMES


def test_a_search_stratified_by_its_grouping_factor_is_not_made_stale():
    work = small()
    choice = {"response": "variant", "application": ["yes"], "predictors": ["style"]}
    work.do("choose_variables", table="tokens", **choice, random=["who"])
    work.do("optimise", method="PrInDT", stratify="who", repetitions=9)
    work.do("pseudonymise", column="who")
    assert not work.state.is_stale("model1")
