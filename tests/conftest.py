import io
import os
from dataclasses import dataclass
from pathlib import Path

from varbrul_tree.menus.desk import Desk
from varbrul_tree.menus.main import run_menus

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side

import pytest
from hypothesis import HealthCheck, settings

from tests.menus.screens import Scripted
from tests.support import flat
from varbrul_tree.cli import main
from varbrul_tree.render.text import Window

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test touches the user's settings, or writes into the checkout."""
    monkeypatch.setenv("VARBRUL_TREE_STATE", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@dataclass
class Transcript:
    status: int
    text: str

    def __contains__(self, words):
        return flat(words) in flat(self.text)


@pytest.fixture
def program(monkeypatch, capsys):
    """Run the program with keys piped in. A bar ends each line of them."""

    def run(keys="", *arguments, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys.replace("|", "\n") + "\n" * bool(keys)))
        try:
            ended = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert status is None or ended == status, out[-3000:] + err
        assert "Something went wrong" not in out
        return Transcript(ended, out + err)

    return run


@pytest.fixture
def typing(monkeypatch, capsys):
    """Type lines at an 80 by 24 window, and get all that was printed."""
    monkeypatch.setattr("varbrul_tree.menus.console.screen.window", lambda: Window(80, 24, True))
    monkeypatch.setattr("varbrul_tree.menus.last_result.shutil.which", lambda name: None)

    def run(*lines, file=None):
        with pytest.raises(SystemExit):
            run_menus(Desk(Scripted(lines), Path("state")), file and str(file))
        printed = capsys.readouterr().out
        assert "Something went wrong" not in printed, printed
        return Transcript(0, printed)

    return run
