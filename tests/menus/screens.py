"""Two ways to sit at the program: a real terminal whose screen can be read, and a quick
stand-in."""

import os
import re
import signal
import sys
import time

import pytest

from tests.support import ROOT, flat
from varbrul_tree.menus.console.keyboard import Keyboard

COMMAND = [sys.executable, "-m", "varbrul_tree"]
needs_a_terminal = pytest.mark.skipif(
    os.name != "posix", reason="it needs a POSIX terminal and locale"
)
PROMPTED = "\x1b[?2004h"
"""Every prompt switches on bracketed paste."""


def environment(**more):
    usual = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    return (
        usual
        | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", "TERM": "xterm", "COLUMNS": "", "LINES": ""}
        | more
    )


class Terminal:
    """The program in a pseudo-terminal, with an emulator that keeps the screen."""

    def __init__(self, *arguments, command=COMMAND, columns=80, lines=24, **variables):
        import pexpect
        import pyte

        self.child = pexpect.spawn(
            command[0],
            [*command[1:], *map(str, arguments)],
            env=environment(**variables),
            encoding="utf-8",
            timeout=120,
            dimensions=(lines, columns),
            # A shell starts its background jobs deaf to Ctrl-C, and their children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, lines)
        self.screen.write_process_input = self.child.send
        self.stream = pyte.Stream(self.screen)
        self.raw = ""
        self.prompt()

    def until(self, is_there):
        """Read until the test passes, and return what came."""
        start = len(self.raw)
        deadline = time.monotonic() + 120
        while not is_there(self.raw[start:]):
            assert time.monotonic() < deadline, self.text
            came = self.child.read_nonblocking(100_000, 120)
            self.raw += came
            self.stream.feed(came)
        return self.raw[start:]

    def prompt(self):
        """What was printed up to the next prompt, once its status bar is drawn."""

        def is_drawn(came):
            after = came.partition(PROMPTED)[2]
            return "\x1b[0;7m" in after and after.endswith("\x1b[?25h")

        return self.until(is_drawn).partition(PROMPTED)[0]

    def keys(self, keys):
        """A bar ends each line."""
        printed = ""
        for line in keys.split("|"):
            self.child.send(line + "\r")
            printed += self.prompt()
        return flat(re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", printed))

    @property
    def lines(self):
        return [line.rstrip() for line in self.screen.display]

    @property
    def text(self):
        return "\n".join(self.lines)

    def __contains__(self, words):
        return flat(words) in flat(self.text)

    def cells(self):
        return [cell for row in self.screen.buffer.values() for cell in row.values()]


class Scripted(Keyboard):
    has_status_bar = True

    def __init__(self, lines):
        self.lines = iter(lines)
        self.prompts = []

    def read(self, prompt):
        self.prompts.append(str(prompt))
        line = next(self.lines, None)
        if line is None:
            raise SystemExit
        print(f"{prompt}{line}")
        return line
