"""The largest input that is read. Anything larger is refused before it can fill the memory."""

from varbrul_tree.base import require

MOST_BYTES = 1_000_000_000
"""Of a file, and of what it unpacks to."""
MOST_TOKENS = 5_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 100_000_000


def require_bytes(size: int, what: str = "The file is") -> None:
    require(size <= MOST_BYTES, f"{what} larger than the limit of {MOST_BYTES / 1e9:g} GB.")


def require_shape(tokens: float, columns: int) -> None:
    require(tokens <= MOST_TOKENS, f"The table has more than the limit of {MOST_TOKENS:,} tokens.")
    require(
        columns <= MOST_COLUMNS, f"The table has more than the limit of {MOST_COLUMNS:,} columns."
    )
    require_cells(tokens * columns)


def require_cells(cells: float) -> None:
    require(cells <= MOST_CELLS, f"The table has more than the limit of {MOST_CELLS:,} cells.")
