"""The engines work in orthonormal columns, whatever the units and the overlap of the design."""

import numpy as np

from varbrul_tree.base import Floats

ROWS_AT_ONCE = 8_000
"""Few enough to stay in the processor's cache."""


def orthonormal(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Orthonormal columns that span x, without those that depend on earlier ones.

    Returns them; the matrix that turns their coefficients into x's; and the null space of x,
    as columns.
    """
    width = x.shape[1]
    norms = np.sqrt(np.einsum("np,np->p", x, x))
    norms[norms == 0] = 1
    triangle: Floats = np.zeros((0, width))
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = np.vstack([triangle, x[start : start + ROWS_AT_ONCE] / norms])
        triangle = np.asarray(np.linalg.qr(rows, mode="r"))
    kept = []
    basis = np.zeros((len(triangle), 0))
    for j, column in enumerate(triangle.T):
        for _ in range(2):  # a second pass removes what rounding left of the first
            column = column - basis @ (basis.T @ column)
        if (length := np.linalg.norm(column)) > 1e-10:
            kept.append(j)
            basis = np.column_stack([basis, column / length])
    back = np.zeros((width, len(kept)))
    back[kept] = np.linalg.inv(basis.T @ triangle[:, kept])
    dropped = np.setdiff1d(np.arange(width), kept)
    null = np.eye(width)[:, dropped] - back @ (basis.T @ triangle[:, dropped])
    null[np.abs(null) < 1e-7] = 0
    back /= norms[:, None]
    return x @ back, back, null / norms[:, None]
