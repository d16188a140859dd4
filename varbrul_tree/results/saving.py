"""Save a result's tables, or a figure."""

import os
from pathlib import Path

from varbrul_tree.base import (
    FilePath,
    Switch,
    listed,
    public,
    require,
    require_free,
    sentences,
    write_file,
)
from varbrul_tree.render import FIGURE_FORMATS, TABLE_FORMATS, Rounded, write_document
from varbrul_tree.results.figure import FIGURE, Figure, require_figure
from varbrul_tree.results.result import STANDARD, Display, Listing, Result, listing


@public(details=Switch("Add the tables that `details` shows."))
def save_tables(
    result: Result,
    path: FilePath,
    *,
    display: Display = STANDARD,
    details: bool = True,
    overwrite: bool = False,
) -> Listing:
    """A result's tables, or a figure's numbers, as xlsx, docx, tex, html, md, csv or tsv.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.save_tables(tree, "tree.docx")
    """
    require(
        Path(path).suffix.lower() in TABLE_FORMATS,
        f"The name must end in one of {', '.join(TABLE_FORMATS)}.",
    )
    tables = result.tables(display) + (result.details(display) if details else [])
    write_document([Rounded(table, display.decimals) for table in tables], path, overwrite)
    return listing(sentences(f"Saved the tables in {path}."))


@public(figure=FIGURE)
def save_figure(figure: Figure, path: FilePath, *, overwrite: bool = False) -> Listing:
    """As PNG, SVG or PDF, by the file's ending. A figure that is too large for a page is parted:
    a PDF gets several pages, and tree.png becomes tree-1.png, tree-2.png and so on.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.save_figure(vt.plot(tree), "tree.png")
    """
    suffix = Path(path).suffix.lower()
    require(
        suffix in FIGURE_FORMATS, f"A figure's name must end in one of {', '.join(FIGURE_FORMATS)}."
    )
    require_figure(figure)
    files = figure_files(figure, path)
    for name in files:
        require_free(name, overwrite)
    for name, part in files.items():
        write_file(name, part.image(suffix), overwrite=overwrite)
    first, *others = files
    said = [f"Saved the figure in {first}."]
    if others:
        said = [f"Saved the figure in {len(files)} parts, from {first} to {others[-1]}."]
    elif suffix == ".pdf" and (pages := len(figure.parts())) > 1:
        said = [f"Saved the figure in {first}, on {pages} pages."]
    return listing(sentences(*said, *_lacking(figure, suffix)))


def figure_files(figure: Figure, path: FilePath) -> dict[str, Figure]:
    """What goes into which file. The parts of a PNG or an SVG are numbered."""
    stem, suffix = os.path.splitext(path)
    parts = [figure] if suffix.lower() == ".pdf" else figure.parts()
    if len(parts) == 1:
        return {os.fspath(path): parts[0]}
    digits = len(str(len(parts)))
    return {f"{stem}-{number:0{digits}}{suffix}": part for number, part in enumerate(parts, 1)}


def _lacking(figure: Figure, suffix: str) -> list[str]:
    from varbrul_tree.render import lacking_glyphs

    if not (characters := lacking_glyphs(figure.words())):
        return []
    named = listed((f"{each} (U+{ord(each):04X})" for each in characters), 4)
    remedy = "" if suffix == ".svg" else ", and save the figure again after restarting"
    return [
        f"Warning: no font on this computer has {named}, so boxes stand there. Install a font for "
        f"that script, such as one of the free Noto fonts{remedy}."
    ]
