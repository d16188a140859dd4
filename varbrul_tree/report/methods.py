"""The methods section, from what was really run."""

from collections.abc import Iterable, Sequence

from varbrul_tree import __version__


def methods_paragraphs(analyses: Iterable[Sequence[str]]) -> list[str]:
    """One for each analysis, from its sentences, less what an earlier one has said."""
    said: set[str] = set()
    paragraphs = [f"The data were analysed with varbrul_tree {__version__}."]
    for sentences in analyses:
        if new := [each for each in dict.fromkeys(sentences) if each not in said]:
            paragraphs.append(" ".join(new))
            said.update(new)
    return paragraphs
