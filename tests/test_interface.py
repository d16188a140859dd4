"""What a user of Python meets: help, checked arguments, and results that show themselves."""

import doctest
import inspect
import re
from functools import cache

import pytest

import varbrul_tree as vt
from tests.support import ROOT, STORE, example
from varbrul_tree.tree_search.methods import METHODS

PUBLIC = {name: getattr(vt, name) for name in vt.__all__ if name != "UserError"}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}
BY_METHOD = {"optimise", "prindt_method", "tree_count"}


@pytest.mark.parametrize("name", PUBLIC)
def test_help_has_an_example_that_runs(name):
    examples = doctest.DocTestParser().get_examples(PUBLIC[name].__doc__)
    assert any(f"vt.{name}" in each.source for each in examples)
    exec("".join(e.source for e in examples if not e.options.get(doctest.SKIP)), {"vt": vt})


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_explains_every_keyword(name):
    for keyword, argument in inspect.signature(FUNCTIONS[name]).parameters.items():
        if argument.kind is argument.VAR_KEYWORD:
            assert name in BY_METHOD
        else:
            assert re.search(rf"^    {keyword}: \S", FUNCTIONS[name].__doc__, re.MULTILINE)


def test_help_lists_the_keywords_of_every_prindt_method():
    for name, method in METHODS.items():
        assert f"{name}, for" in vt.optimise.__doc__
        assert all(
            re.search(rf"    {keyword}[=:]", vt.optimise.__doc__) for keyword in method.parameters
        )


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (
            vt.stepwise,
            {"errors": False},
            "stepwise: .*'errors'. It takes data, variables, direction",
        ),
        (vt.prindt, {"report": False}, "'report'"),
        (vt.prindt, {"token_shares": [0.5]}, "takes no token_shares"),
        (vt.ctree, {"alpha": 5}, "For alpha, 5 is too large: it must be at least 0 and at most 1"),
        (vt.forest, {"trees": 2.5}, "not a whole number"),
        (vt.forest, {"conditional": "no"}, "neither true nor false"),
        (vt.compare, {"seed": "1"}, "is not a number"),
        (vt.stepwise, {"direction": "sideways"}, "one of 'up', 'down' and 'both'"),
        (
            vt.optimise,
            {"method": "PrInDTregAll"},
            "PrInDTregAll needs a number, and r is two classes",
        ),
        (vt.optimise, {"method": "PrInDTMulevAll"}, "needs 3\\+ variants"),
        (vt.optimise, {"method": "PrInDT", "percl": 0.1}, "takes no percl"),
        (vt.optimise, {"method": "PrInDT", "large": 0}, "must be above 0"),
        (vt.optimise, {"method": "NesPrInDT"}, "needs factor"),
    ],
)
def test_a_wrong_argument_is_refused(function, arguments, message):
    with pytest.raises(vt.UserError, match=message):
        function(example("department_store"), STORE, **arguments)


@cache
def every_result():
    session = vt.Session.from_project(ROOT / "tests" / "formats" / "1" / "every_type.vtproject")
    return {type(entry.result()): entry.result() for entry in session.entries}


def test_every_result_shows_itself_at_a_prompt_and_in_a_notebook():
    assert len(every_result()) > 20
    for result in every_result().values():
        assert repr(result) == str(result) == result.text()
        assert re.search("<(table|p|img)[ >]", result._repr_html_())


def test_a_notebook_keeps_users_text_as_text():
    data = example("department_store").assign(store=lambda d: "<script>" + d["store"].astype(str))
    assert "<script>" not in vt.one_level(data, STORE)._repr_html_()


def test_every_analysis_says_what_it_did():
    silent = {kind.__name__ for kind, result in every_result().items() if not result.methods()}
    listings = {"Listing", "Associations", "LeafProfile"}
    assert silent == {"Loaded", "Adjusted", "CodingCheck", "ModelCheck", "Plot", *listings}


def test_packages_import_from_each_other_through_their_init():
    for path in (ROOT / "varbrul_tree").glob("*/**/*.py"):
        own = path.relative_to(ROOT).parts[1]
        for package in re.findall(
            r"(?:from|import) varbrul_tree\.(\w+)\.", path.read_text("utf-8")
        ):
            assert package == own, path


def test_no_exported_name_is_hidden_by_a_module():
    for stub in (ROOT / "varbrul_tree").rglob("__init__.pyi"):
        exported = re.findall(r"from \.\S+ import (\w+)", stub.read_text("utf-8"))
        assert not {path.stem for path in stub.parent.iterdir()} & set(exported), stub
