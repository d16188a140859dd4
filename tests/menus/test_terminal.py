"""The installed program, in a real terminal and in awkward surroundings."""

import re
import stat
import subprocess
from pathlib import Path

from tests.menus.screens import COMMAND, Terminal, environment, needs_a_terminal
from tests.menus.test_rbrul_keys import CROSSTAB, STORES

pytestmark = needs_a_terminal


def test_the_crosstab_keys_with_a_slip_completion_and_ctrl_c():
    terminal = Terminal(STORES)
    assert "Saks 0.634 0.337 0.475" in terminal.keys(CROSSTAB)
    assert "17 is not among the choices. Which variable" in terminal.keys("4|17")
    terminal.child.send("emph\t")
    terminal.until(lambda came: "asis" in came)
    assert "chosen: emphasis" in terminal.keys("")
    terminal.child.sendintr()
    assert "Stopped." in terminal.prompt() and "main>" in terminal
    terminal.child.sendeof()
    terminal.child.read()
    assert terminal.child.wait() == 0


def test_ctrl_c_stops_a_long_search_and_keeps_the_work():
    terminal = Terminal(columns=50)
    terminal.keys("1|2|2|5|1|1||1|2-6|||||2|12|2|900000||||")
    terminal.child.send("\r")
    terminal.until(lambda came: re.search(r"\[#* *\] [1-9]%", came))  # by now it runs on all cores
    terminal.child.sendintr()
    printed = terminal.prompt()
    assert "Stopped." in printed and "| model1" in terminal and "Traceback" not in printed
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
    assert "Warning: the settings are not the defaults (decimals: 5)" in third
    third.keys("13|2")
    assert "department_store, 552 tokens | r = 1 ~ word | model1" in third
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
