"""A summary as a student sees it."""

from tests.support import flat
from varbrul_tree.render.text import Window


def on_screen(result):
    """It must fit uncut, with every warning and the meaning."""
    summary = result.summary()
    lines = [line.text for line in summary.lines(3, Window(80, 19))]
    text = flat(" ".join(lines))
    assert len(lines) <= 19
    assert max(map(len, lines)) <= 80
    assert "more line" not in text
    assert "*" not in text
    assert summary.meaning
    assert all(flat(said) in text for said in (*summary.warnings, *summary.meaning))
    return text


def meaning(result):
    on_screen(result)
    return " ".join(result.summary().meaning)


def warnings(result):
    on_screen(result)
    return " ".join(result.summary().warnings)
