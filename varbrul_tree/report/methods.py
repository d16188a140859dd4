"""The methods section, from what was really run."""

from collections.abc import Iterable

from varbrul_tree import __version__
from varbrul_tree.results import Display, Result


def methods_paragraphs(results: Iterable[tuple[Result, Display]]) -> list[str]:
    """One for each analysis, less what an earlier one has said."""
    said: set[str] = set()
    paragraphs = [f"The data were analysed with varbrul_tree {__version__}."]
    for result, display in results:
        if new := [s for s in dict.fromkeys(result.methods(display)) if s not in said]:
            paragraphs.append(" ".join(new))
            said.update(new)
    return paragraphs
