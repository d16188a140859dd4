"""The guided analysis, and the checking of a folder of hand-ins."""

import re
import shutil
from pathlib import Path

import varbrul_tree as vt
from tests.menus.screens import Scripted
from tests.support import ROOT, SHARED, example, flat, needs_shared
from varbrul_tree.data.proposals import likely_predictors
from varbrul_tree.menus import directory
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import MAIN
from varbrul_tree.storage.book import Book


def steps():
    (book,) = Path("state").glob("*.labbook")
    return {step.action: step.arguments for step in Book.read(book).steps}


def test_enter_alone_leads_from_a_file_to_a_report(typing):
    example("interviews").drop(columns="variant").to_csv("tokens.csv", index=False)
    run = typing("14", *[""] * 13, file="tokens.csv")
    chosen = steps()["choose_variables"]
    assert (chosen["application"], chosen["random"]) == (["deleted"], ["speaker", "word"])
    assert {"marginals", "check_model", "one_level", "ctree", "compare"} <= set(steps())
    assert "The guide is done" in run
    assert "mixed-effects logistic regression" in Path("tokens_report.html").read_text("utf-8")


def test_the_keys_that_it_names_do_the_same_step(typing):
    run = typing("1, 2, 1", "14", "", "", "1", "", "", *["2"] * 6)
    keys = re.findall(r"\(keys ([0-9, ]+)\)", flat(run.text))
    desk = Desk(Scripted([]), Path("elsewhere"))
    names = {", ".join(map(str, p.keys)): p.entry.names[0] for p in directory.places(MAIN, desk)}
    assert [names[each] for each in keys] == [
        "marginals",
        "check",
        "one-level",
        "ctree",
        "compare",
        "report",
    ]


def test_the_response_in_another_form_is_not_proposed():
    variables = vt.Variables("deletion", ["deleted"], random=["speaker", "word"])
    proposal = likely_predictors(example("interviews"), variables)
    assert proposal.passed_over == {"variant": "restates the response"}


@needs_shared
def test_the_proposal_for_sao_paulo():
    data = vt.read(SHARED / "data" / "field" / "sao_paulo_r.csv")
    variables = vt.Variables("VD", ["retroflexo"], random=["INFORMANTE", "ITEM.LEXICAL"])
    proposal = likely_predictors(data, variables)
    assert {"SEXO.GENERO", "REGIAO", "CONT.FON.PREC", "ESTILO"} <= set(proposal.predictors)
    assert proposal.passed_over["FAIXA.ETARIA"] == "overlaps with IDADE"


def test_a_folder_of_hand_ins(program):
    Path("in").mkdir()
    shutil.copy(ROOT / "examples" / "department_store.labbook", "in/ana.labbook")
    Path("in/bo.labbook").write_text("my notes")
    run = program("", "replay", "in", status=1)
    assert "ana.labbook: replays" in run and "bo.labbook: does not replay" in run
    assert "1 of 2 replay." in run
