"""A long text, to scroll through and to search."""

from collections.abc import Callable, Sequence

from prompt_toolkit import Application
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.bindings.scroll import scroll_one_line_down, scroll_one_line_up
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.search import start_search
from prompt_toolkit.styles import BaseStyle
from prompt_toolkit.widgets import SearchToolbar, TextArea

from varbrul_tree.render import Line

KEYS = "q closes   space, b and arrows move   / searches   n finds the next"


class _Styled(Lexer):
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda number: [(f"class:{self.lines[number].style}", self.lines[number].text)]


def page(lines: Sequence[Line], style: BaseStyle) -> None:
    search = SearchToolbar(vi_mode=True, ignore_case=True)
    text = TextArea(
        "\n".join(line.text for line in lines),
        read_only=True,
        lexer=_Styled(lines),
        search_field=search,
    )

    def foot() -> str:
        last = min(text.window.vertical_scroll + _height(text), len(lines))
        return f" {KEYS}   {last / len(lines):.0%}"

    bar = Window(FormattedTextControl(foot), height=1, style="reverse")
    text.control.key_bindings = _keys(text)
    layout = Layout(HSplit([text, search, bar]))
    Application[None](layout, style=style, full_screen=True).run()


def _height(text: TextArea) -> int:
    info = text.window.render_info
    return info.window_height if info else 1


def _keys(text: TextArea) -> KeyBindings:
    """As in less."""

    def turn(pages: int) -> None:
        document = text.buffer.document
        last = max(document.line_count - _height(text), 0)
        top = min(max(text.window.vertical_scroll + pages * (_height(text) - 1), 0), last)
        text.buffer.cursor_position = document.translate_row_col_to_index(top, 0)
        text.window.vertical_scroll = top

    def find_next(event: KeyPressEvent) -> None:
        text.buffer.apply_search(text.control.search_state, include_current_position=False)

    actions: dict[str, Callable[[KeyPressEvent], None]] = {
        "q c-c c-d escape": lambda event: event.app.exit(),
        "space pagedown f": lambda event: turn(1),
        "b pageup": lambda event: turn(-1),
        "down enter j": scroll_one_line_down,
        "up k": scroll_one_line_up,
        "end G": lambda event: turn(len(text.text)),
        "home g": lambda event: turn(-len(text.text)),
        "/": lambda event: start_search(text.control),
        "n": find_next,
    }
    bindings = KeyBindings()
    for keys, action in actions.items():
        for key in keys.split():
            bindings.add(key)(action)
    return bindings
