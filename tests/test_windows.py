"""What Windows does differently. Elsewhere its ways are switched on, or acted out."""

import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import varbrul_tree as vt
from tests.support import ROOT, example, flat
from varbrul_tree.base import atomic
from varbrul_tree.menus.console import connect, devices, paths, screen, streams
from varbrul_tree.menus.console.keyboard import Piped, Prompt, Typed

on_windows = pytest.mark.skipif(os.name != "nt", reason="it needs Windows")
AS_ON_WINDOWS = """
import sys
from varbrul_tree.cli import main
from varbrul_tree.menus.console import streams
streams.WINDOWS = True
sys.exit(main())
"""


@pytest.fixture
def windows(monkeypatch):
    for module in (atomic, paths):
        monkeypatch.setattr(module, "WINDOWS", True)


def started(*arguments, **streams):
    """The program, in a locale that has no IPA."""
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    return subprocess.Popen(
        [sys.executable, "-c", AS_ON_WINDOWS, *arguments],
        env={**os.environ, **plain, "PYTHONPATH": str(ROOT)},
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams,
    )


def test_redirected_output_keeps_its_ipa():
    Path("ipa.csv").write_text("y,x\nʃ,a\nʔ,a\n", encoding="utf-8")
    out, err = started("ipa.csv").communicate("3\n1\n\nʃ\n\n\n\n0\n".encode())
    assert ("counting y = ʃ" in out.decode(), err) == (True, b"")


def test_a_closed_pipe_ends_the_program_quietly():
    with started() as run:
        run.stdout.close()
        run.stdin.write(b"?\n" * 50)  # enough to fill the buffer while a menu is open
        run.stdin.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)
    assert not list(Path("state").glob("*.error.txt"))


@pytest.mark.skipif(not hasattr(os, "eventfd"), reason="it needs a file that Linux has")
def test_an_invalid_argument_on_output_is_a_closed_pipe():
    with streams._Redirected(os.eventfd(0), "w") as picky, pytest.raises(BrokenPipeError):
        picky.write(b"short")  # it takes eight bytes or none


class Console(io.StringIO):
    def isatty(self):
        return True


def test_typing_with_the_output_redirected(monkeypatch, capsys):
    monkeypatch.setattr(devices, "_has_modes", lambda stream: True)
    monkeypatch.setattr(sys, "stdin", Console("4\n"))
    keyboard = connect.connected_keyboard()
    assert (type(keyboard), keyboard.read(Prompt())) == (Typed, "4")
    assert "Type your answers here" in capsys.readouterr().err


def test_nul_is_no_terminal_though_it_says_so(monkeypatch):
    monkeypatch.setattr(devices, "_has_modes", lambda stream: False)
    monkeypatch.setattr(sys, "stdin", Console())
    assert isinstance(connect.connected_keyboard(), Piped)


def test_a_slip_in_git_bash_is_asked_again(program, monkeypatch):
    name = r"\msys-1888ae32e00d56aa-pty0-from-master"
    monkeypatch.setattr(devices, "_pipe_name", lambda stream: name)
    monkeypatch.setenv("COLUMNS", "60")
    assert "77 is not among the choices" in program("77|0")
    assert screen.width() == 60
    name = r"\msys-1888ae32e00d56aa-1234-pipe-0x1"  # as in cat keys | varbrul-tree
    program("77|0", status=1)


@on_windows
@pytest.mark.parametrize(("kind", "typed"), [("pty7-from-master", True), ("1-pipe-0x1", False)])
def test_git_bash_is_known_by_the_name_of_a_real_pipe(kind, typed):
    import _winapi

    name = rf"\\.\pipe\msys-{os.getpid():016x}-{kind}"
    server = _winapi.CreateNamedPipe(name, _winapi.PIPE_ACCESS_DUPLEX, 0, 1, 512, 512, 0, 0)
    with open(name) as stream:
        assert (devices.is_terminal(stream), devices.is_console(stream)) == (typed, False)
    _winapi.CloseHandle(server)


def test_the_null_device_is_no_terminal():
    with open(os.devnull) as stream:
        assert not devices.is_terminal(stream)


@pytest.mark.parametrize(
    ("line", "path"),
    [
        (r"& 'C:\Macy''s data\t.csv'", r"C:\Macy's data\t.csv"),
        (r"& 'C:\Macy’’s data\t.csv'", r"C:\Macy’s data\t.csv"),
        (r'"C:\my data\t.csv"', r"C:\my data\t.csv"),
        (r"\\server\data\t.csv", r"\\server\data\t.csv"),
        ("file:///C:/Jos%C3%A9/my%20t.csv", "C:/José/my t.csv"),
        ('"file://localhost/C:/t.csv"', "C:/t.csv"),
        ("file://server/data/t.csv", "//server/data/t.csv"),
        (r"'/c/f'\'''\''.csv'", "c:/f''.csv"),
        (r"'/c/Macy'\''s data/t.csv'", "c:/Macy's data/t.csv"),
    ],
)
def test_dragged_paths(windows, monkeypatch, line, path):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", lambda path: False)  # ask no network for the server
        assert paths.typed_path(line) == path


def test_an_address_cannot_bring_in_a_null():
    with pytest.raises(vt.UserError, match="not a file's name"):
        paths.typed_path("file:///a%00.csv")


def test_only_real_files_are_offered():
    for name in ("stores.xlsx", "~$stores.xlsx", "._stores.csv", "Vowels.CSV"):
        Path(name).touch()
    Path("folder.csv").mkdir()
    assert paths.files_here([".csv", ".xlsx"]) == ["stores.xlsx", "Vowels.CSV"]


@pytest.mark.parametrize("name", ["con.csv", "AUX.xlsx", "./nul.old.csv", "com1.csv", "a:b:c.csv"])
def test_a_name_that_windows_forbids(windows, name):
    with pytest.raises(vt.UserError, match=r"Windows (keeps the name|allows no :)"):
        vt.save_data(example("letters"), name)
    assert not os.listdir()


def test_names_that_only_begin_like_a_device(windows):
    for name in ("consonants.csv", "aux verbs.csv", "com10.csv"):
        vt.save_data(example("letters"), name)


@pytest.mark.parametrize(("keys", "name"), [("11|1|aux.docx", "aux"), ("1|4|con.csv", "con")])
def test_a_forbidden_name_in_the_menus(windows, program, keys, name):
    vt.save_data(example("letters"), "letters.csv")
    assert f"Windows keeps the name '{name}'" in program(keys, "letters.csv", status=1)


def held_open(monkeypatch, attempts):
    refusals = [PermissionError(errno.EACCES, "Access is denied")] * attempts
    replace = Path.replace

    def refuse(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse)


def test_saving_over_a_file_that_is_open(windows, monkeypatch):
    Path("old.csv").write_text("old")
    if os.name != "nt":
        held_open(monkeypatch, 99)
    with open("old.csv"), pytest.raises(vt.UserError, match=r"open in Excel.*close it"):
        vt.save_data(example("letters"), "old.csv", overwrite=True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old.csv", "old")]


def test_a_file_that_is_open_for_a_moment_is_waited_for(windows, monkeypatch):
    held_open(monkeypatch, 2)
    atomic.write_file("new.txt", b"new")
    assert Path("new.txt").read_bytes() == b"new"


def test_a_figure_without_plotext(monkeypatch):
    from varbrul_tree.results.figure import bar_chart

    monkeypatch.setitem(sys.modules, "plotext", None)
    figure = bar_chart("Importance", {"store": 1.0})
    assert "Save the figure to see it" in flat(figure.text())
    assert figure.image(dpi=30).startswith(b"\x89PNG")


BACKEND = """
import os, zipfile

def build_editable(folder, *arguments, **options):
    name, info = "stub-1-py3-none-any.whl", "stub-1.dist-info"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("stub.pth", f"import sys; sys.path.append({os.getcwd()!a})")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: stub\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""


@pytest.fixture
def project():
    """run.py beside a program that says where it is, and that installs without a network."""
    files = {
        "run.py": (ROOT / "run.py").read_text("utf-8"),
        "setup.cfg": "",
        "backend.py": BACKEND,
        "pyproject.toml": 'build-system={requires=[], build-backend="backend", backend-path=["."]}',
        "varbrul_tree/__init__.py": "",
        "varbrul_tree/__main__.py": "import os; print(ascii(__file__.split(os.sep)[-3]))",
    }
    Path("first/varbrul_tree").mkdir(parents=True)
    for name, text in files.items():
        Path("first", name).write_text(text, "utf-8")
    return Path("first")


def launched(folder):
    run = subprocess.run(
        [sys.executable, folder / "run.py"],
        env={**os.environ, "PYTHONPATH": "", "PIP_NO_INDEX": "1"},
        input="",
        capture_output=True,
        errors="replace",
    )
    return run.stdout.strip(), run.stderr


def test_run_py_sets_up_once_and_again_in_a_copy(project):
    ran, said = launched(project)
    assert ran == "'first'" and "Installing" in said and "moved" not in said, said
    assert launched(project) == ("'first'", "")
    ran, said = launched(shutil.copytree(project, Path("José"), symlinks=True))
    assert ran == ascii("José") and "has moved" in said, said


def test_run_py_replaces_another_systems_environment_and_says_why_pip_fails(project):
    (project / ".venv").mkdir()
    (project / ".venv" / "installed").touch()
    (project / "backend.py").write_text("raise SystemExit('no room')")
    ran, said = launched(project)
    assert not ran and "Setting up failed" in said and "no room" in said, said
    assert not (project / ".venv" / "installed").exists()
