"""The installed program, in a real terminal and in awkward surroundings."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.menus.test_rbrul_keys import CROSSTAB, STORES
from tests.support import ROOT

if os.name == "posix":
    import pexpect

# A mark, since to skip while importing would also skip the files that import this one.
pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX terminal and locale")
COMMAND = [sys.executable, "-m", "varbrul_tree"]


def environment(**more):
    return {
        **os.environ,
        "PYTHONPATH": str(ROOT),
        "TERM": "xterm",
        "COLUMNS": "",
        "PROMPT_TOOLKIT_NO_CPR": "1",
        **more,
    }


class Terminal:
    def __init__(self, *arguments, columns=80):
        self.child = pexpect.spawn(
            COMMAND[0],
            [*COMMAND[1:], *map(str, arguments)],
            env=environment(),
            encoding="utf-8",
            timeout=60,
            dimensions=(40, columns),
        )
        self.child.delaybeforesend = None
        self.prompt()

    def prompt(self):
        """What was printed up to the next prompt, which switches on bracketed paste."""
        self.child.expect_exact("\x1b[?2004h")
        return self.child.before

    def keys(self, keys):
        printed = ""
        for line in keys.split("|"):
            self.child.send(line + "\r")
            printed += self.prompt()
        return " ".join(printed.split())


def test_the_crosstab_keys_with_a_slip_completion_and_ctrl_c():
    terminal = Terminal(STORES)
    assert "Saks 0.634 0.337 0.475" in terminal.keys(CROSSTAB)
    assert "17 is not among the choices. Which variable" in terminal.keys("4|17")
    terminal.child.send("emph\t")
    terminal.child.expect("asis")
    assert "chosen: emphasis" in terminal.keys("")
    terminal.child.sendintr()
    assert "MAIN MENU" in terminal.prompt()
    terminal.child.sendeof()
    terminal.child.expect(pexpect.EOF)
    assert terminal.child.wait() == 0


def test_ctrl_c_stops_a_long_search_and_keeps_the_work():
    terminal = Terminal(columns=50)
    terminal.keys("1|2|2|5|1|1||1|2-6|||||2|12|2|900000||||")
    terminal.child.send("\r")
    terminal.child.expect(r"\[#* *\] [1-9]%")  # by now it runs on all cores
    terminal.child.sendintr()
    printed = terminal.prompt()
    assert "Stopped." in printed and "Model: model1" in printed and "Traceback" not in printed
    assert max(map(len, printed[printed.index("Stopped.") :].splitlines()[:-1])) <= 50
    terminal.child.close()


def test_after_a_kill_the_work_resumes_and_settings_persist(program):
    first, second = Terminal(STORES), Terminal()
    first.keys("7|8|5|9|2|1|store|Saks||9|5|1|1||2|4||||2")
    second.keys("1|2|3")
    first.child.kill(9)
    second.child.close()
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path("state").iterdir()} == {0o600}
    assert stat.S_IMODE(Path("state").stat().st_mode) == 0o700

    third = Terminal()
    assert "decimals: 5" in third.keys("7|9")
    resumed = third.keys("13|2")
    assert "552 tokens" in resumed and "Model: model1, glm for r = 1" in resumed
    third.child.close()
    piped = program(CROSSTAB, STORES)
    assert "resume" not in piped and "0.634 0.337" in piped


def test_a_plain_locale_no_display_and_a_closed_reader():
    Path("ipa.csv").write_text("y,x\nt͡ʃ,a\nʔ,a\n", encoding="utf-8")
    plain = environment(
        LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0", NO_COLOR="1", DISPLAY=""
    )
    keys = "3|1||ʔ||||6|2|2||8|out.png|0\n".replace("|", "\n").encode()
    run = subprocess.run([*COMMAND, "ipa.csv"], input=keys, capture_output=True, env=plain)
    assert (run.returncode, run.stderr, b"\x1b" in run.stdout) == (0, b"", False)
    assert rb"counting y = \u0294" in run.stdout
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")

    with subprocess.Popen(
        [*COMMAND, "demo"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(PYTHONUNBUFFERED="1"),
    ) as demo:
        demo.stdout.close()
        assert demo.stderr.read() == b""
