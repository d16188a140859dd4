"""Save a result's tables, or a figure."""

from pathlib import Path

from varbrul_tree.base import FilePath, Supplied, Switch, public, require, sentences, write_file
from varbrul_tree.render import FIGURE_FORMATS, TABLE_FORMATS, Rounded, write_document
from varbrul_tree.results.figure import Figure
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


@public(figure=Supplied("What `plot` or another drawing function returned."))
def save_figure(figure: Figure, path: FilePath, *, overwrite: bool = False) -> Listing:
    """As PNG, SVG or PDF, by the file's ending.

    Example:
        >>> variables = vt.Variables("r", ["1"], ["store", "word"])
        >>> tree = vt.ctree(vt.example("department_store"), variables)
        >>> vt.save_figure(vt.plot(tree), "tree.png")
    """
    suffix = Path(path).suffix.lower()
    require(
        suffix in FIGURE_FORMATS, f"A figure's name must end in one of {', '.join(FIGURE_FORMATS)}."
    )
    write_file(path, figure.image(suffix), overwrite=overwrite)
    return listing(sentences(f"Saved the figure in {path}."))
