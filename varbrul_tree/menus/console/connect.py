"""The keyboard that suits the way in which the program was started."""

import io
import sys

from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.devices import is_console, is_terminal
from varbrul_tree.menus.console.keyboard import Keyboard, Piped, Typed


def connected_keyboard() -> Keyboard:
    if not is_terminal(sys.stdin):
        return Piped(sys.stdin or io.StringIO())
    if not is_terminal(sys.stdout):
        print("The menus go to a file or a pipe. Type your answers here; 0 exits.", file=sys.stderr)
    if not (is_console(sys.stdin) and screen.is_smart()):
        return Typed()
    from varbrul_tree.menus.console.terminal import Terminal  # slow to load

    return Terminal()
