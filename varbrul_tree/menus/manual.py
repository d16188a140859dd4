"""The manual, which is installed with the program."""

import re
from importlib import metadata
from pathlib import Path

from varbrul_tree.base import require
from varbrul_tree.menus.console import screen
from varbrul_tree.menus.console.choices import numbered
from varbrul_tree.menus.desk import Desk
from varbrul_tree.render import HEADING, Line, styled


def manual_pages() -> dict[str, Path]:
    """By their titles. A checkout has them beside the package, and an installation under share."""
    pages = sorted((Path(__file__).parents[2] / "docs").glob("first-lab.md"))
    if not pages:
        files = metadata.files("varbrul_tree") or []
        pages = [
            Path(str(file.locate())).resolve() for file in files if file.name == "first-lab.md"
        ]
    require(pages, "The manual was not installed; install the program again.")
    every = sorted(pages[0].parent.glob("*.md"), key=lambda page: (page != pages[0], page.name))
    return {page.read_text("utf-8").partition("\n")[0].lstrip("# "): page for page in every}


def page_lines(page: Path) -> list[Line]:
    """Prose is wrapped to the window. Boxes keep their lines, and a table has a line per row."""
    window = screen.window()
    lines: list[Line] = []
    text = re.sub(r"!?\[([^]]*)\]\([^)]*\)", r"\1", page.read_text("utf-8"))
    for number, piece in enumerate(re.split(r"^```.*\n", text, flags=re.MULTILINE)):
        if number % 2:
            lines += [Line(f"  {line}") for line in piece.splitlines()]
            continue
        joined = re.sub(r"(?<=[^\n|])\n *(?![\n|#]|- |[0-9]+\. |$)", " ", piece.replace("`", ""))
        for line in joined.splitlines():
            if not re.fullmatch(r"\|[-:| ]+", line):
                style = HEADING if line.startswith("#") else ""
                indent = "  " if line.startswith(("|", "- ")) else ""
                lines += styled(line.strip("#| "), style, window, indent) or [Line("")]
    return lines


def read_manual(desk: Desk) -> None:
    pages = manual_pages()
    titles = numbered(pages)
    help = f"The pages are text files in {pages[titles[1]].parent}"
    desk.read(page_lines(pages[desk.ask.one("Which page?", help, titles, titles[1])]))
