"""The vowels menu."""

from collections.abc import Sequence

from varbrul_tree.base import listed, require
from varbrul_tree.data import columns, with_nesting
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.form import Form, Question, asks, when
from varbrul_tree.menus.last_result import LAST_RESULT, save_figure
from varbrul_tree.menus.menu import Entry, Menu
from varbrul_tree.phonetics import likely_formants, likely_talker, likely_vowel

POOLED = "none: one score"


def _ask_several(form: Form, name: str, choices: dict[int, str], likely: Sequence[str]) -> None:
    most = min(form[name].most, len(choices))
    form.answers[name] = form.desk.ask.several(
        *form.words(name), choices, listed(likely) or None, most=most, default=likely
    )


def _formants(normalised: bool) -> Question:
    def ask(form: Form) -> None:
        likely = likely_formants(form.desk.data, normalised)
        _ask_several(form, "formants", form.desk.numeric_columns(), likely)

    return ask


def _likely_vowel(desk: Desk) -> str | None:
    """The one that was last named for this table, or else one by its name."""
    named = (desk.earlier(action) for action in ("vowel_overlap", "plot_vowels", "normalise"))
    earlier = (step.arguments["vowel"] for step in named if step)
    return next((name for name in earlier if name in desk.data), likely_vowel(desk.data))


def _vowel(form: Form) -> None:
    desk = form.desk
    choices = desk.columns(form.answers["formants"])
    form.answers["vowel"] = desk.ask.one(*form.words("vowel"), choices, _likely_vowel(desk))


def _vowel_if_any(form: Form) -> None:
    if _likely_vowel(form.desk):
        _vowel(form)
    else:
        choices = form.desk.columns(form.answers["formants"])
        form.answers["vowel"] = form.desk.ask.optional(*form.words("vowel"), choices)


def _likely_speaker(desk: Desk) -> str | None:
    return desk.dataset.speaker or likely_talker(desk.data)


def _speaker(form: Form) -> None:
    desk = form.desk
    choices = desk.columns(form.answers["formants"])
    form.answers["speaker"] = desk.ask.one(*form.words("speaker"), choices, _likely_speaker(desk))
    _require_own_labels(desk, form.answers["speaker"])


def _require_own_labels(desk: Desk, speaker: str) -> None:
    *outer, _ = with_nesting([speaker], desk.dataset.variables)
    require(
        not outer or columns.constant_within(desk.data[outer[0]], desk.data[speaker]),
        f"The labels of {speaker} start afresh in each {listed(outer)}, so different people would "
        "be pooled. Cross the two columns in the adjust menu, and name the new one.",
    )


def _speaker_or_none(form: Form) -> None:
    desk = form.desk
    choices = {0: POOLED} | desk.columns([*form.answers["formants"], form.answers["vowel"]])
    picked = desk.ask.one(*form.words("by"), choices, _likely_speaker(desk))
    _require_own_labels(desk, picked)
    form.answers["by"] = None if picked == POOLED else picked


def _within(form: Form) -> None:
    desk = form.desk
    both = [_likely_speaker(desk), _likely_vowel(desk)]
    # Either alone would be a poor choice to make by pressing Enter.
    likely = [*map(str, both)] if all(both) else []
    _ask_several(form, "within", desk.columns(form.answers["formants"]), likely)
    form.answers["within"] = with_nesting(form.answers["within"], desk.dataset.variables)


def _some_vowels(form: Form) -> None:
    levels = form.desk.levels(form.answers["vowel"])
    form.answers["levels"] = form.desk.ask.several(*form.words("levels"), levels, "all")


def _two_vowels(form: Form) -> None:
    levels = form.desk.levels_to_divide(form.answers["vowel"])
    both = [*levels.values()] if len(levels) == 2 else []
    _ask_several(form, "levels", levels, both)


def _chart(desk: Desk) -> None:
    form = Form(desk, "plot_vowels")
    form.ask(_formants(normalised=True), _vowel, _some_vowels, "by", "coverage", "tokens").run()


_overlap = asks("vowel_overlap", _formants(normalised=True), _vowel, _two_vowels, _speaker_or_none)


def _table_of_speakers(desk: Desk) -> None:
    last = desk.session.last()
    is_at_hand = last and last.step.action == "vowel_overlap" and last.step.arguments["by"]
    if not (last and is_at_hand and last.state.dataset().data is desk.data):
        screen.say("", "First measure the overlap.")
        _overlap(desk)
    form = Form(desk, "overlap_table")
    form.answers["name"] = form["name"].default
    form.run()


VOWELS = Menu(
    "VOWELS",
    [
        Entry(
            1,
            "trim outliers",
            "Exclude tokens that lie far from their speaker's mean for the vowel.",
            asks("trim", _formants(normalised=False), _within, "sds"),
        ),
        Entry(
            2,
            "normalise",
            "Lobanov, Nearey or Bark, as new columns.",
            asks(
                "normalise",
                _formants(normalised=False),
                "how",
                when(lambda a: a["how"] != "bark", _speaker, _vowel_if_any),
            ),
            name="normalize",
        ),
        Entry(3, "vowel chart", "Means and ellipses in F1 and F2, with panels by group.", _chart),
        Entry(
            4,
            "overlap of two vowels",
            "Is there a merger? Each speaker's Pillai score and Euclidean distance.",
            _overlap,
            name="pillai",
        ),
        Entry(
            5,
            "table of speakers",
            "Make the overlap scores a table, to model them or plot them against age.",
            _table_of_speakers,
        ),
        Entry(
            6,
            "excluded tokens",
            "List what trimming and other exclusions took out.",
            asks("excluded_tokens", "show"),
            shown=lambda desk: desk.earlier("trim"),
        ),
        Entry(
            7,
            "save the figure",
            "As PNG, SVG or PDF.",
            save_figure,
            shown=lambda desk: desk.session.last_figure(),
        ),
        *LAST_RESULT,
    ],
)
