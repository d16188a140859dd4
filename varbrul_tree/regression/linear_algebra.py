"""The engines work in orthonormal columns, whatever the units and the overlap of the design."""

import numpy as np

from varbrul_tree.base import Floats

ROWS_AT_ONCE = 8_000
"""Few enough to stay in the processor's cache."""
WELL_APART = 1e-6
"""Cross-products are far quicker than QR, but square the condition. If their least eigenvalue is
above this, nine digits are left."""


def orthonormal(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Orthonormal columns that span x, without those that depend on earlier ones.

    Returns them; the matrix that turns their coefficients into x's; and the null space of x,
    as columns.
    """
    width = x.shape[1]
    gram = x.T @ x
    norms = np.sqrt(np.diag(gram))
    norms[norms == 0] = 1
    gram /= np.outer(norms, norms)
    if width and np.linalg.eigvalsh(gram)[0] > WELL_APART:
        triangle = np.linalg.cholesky(gram).T
    else:
        triangle = _by_qr(x, norms)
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
    return (back.T @ x.T).T, back, null / norms[:, None]


def _by_qr(x: Floats, norms: Floats) -> Floats:
    triangle: Floats = np.zeros((0, x.shape[1]))
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = np.vstack([triangle, x[start : start + ROWS_AT_ONCE] / norms])
        triangle = np.asarray(np.linalg.qr(rows, mode="r"))
    return triangle
