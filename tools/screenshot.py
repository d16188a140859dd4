"""Make the README's picture of the screen: python -m tools.screenshot"""

import os
import tempfile

import matplotlib.pyplot as plt

from tests.menus.screens import Terminal
from tests.support import ROOT

KEYS = "example interviews|3, deletion, Enter, deleted, 2-5, Enter, Enter, Enter, 5|2"
INK = "#e8e8e8"
PAPER = "#1c1f26"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(VARBRUL_TREE_STATE=os.path.join(folder, "state"))
        terminal.keys(KEYS)
        terminal.child.close()
    screen = terminal.screen
    figure = plt.figure(figsize=(8.2, 4.6), facecolor=PAPER)
    axes = figure.add_axes(
        (0.01, 0.02, 0.98, 0.96), xlim=(0, screen.columns), ylim=(screen.lines, 0)
    )
    axes.axis("off")
    for y in range(screen.lines):
        for x, cell in screen.buffer[y].items():
            if cell.reverse:
                axes.add_patch(plt.Rectangle((x, y), 1, 1, color=INK))
            colour = PAPER if cell.reverse else INK if cell.fg == "default" else cell.fg
            weight = "bold" if cell.bold else "normal"
            axes.text(
                x, y + 0.78, cell.data, family="monospace", size=11.5, c=colour, weight=weight
            )
    figure.savefig(ROOT / "docs" / "images" / "screen.png", dpi=110)


if __name__ == "__main__":
    main()
