"""The CR2 covariance with Satterthwaite degrees of freedom, as estimatr computes them.

With hat matrix H, each cluster's residuals are scaled by the inverse root of its block of (I−H)(I−H)'.
That matrix is I + D·diag(signs)·D' for a narrow D, so nothing as large as a cluster squared is formed.
"""

import numpy as np

from evenhand._errors import InputError
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import ratio

#: Fixed effects that cross the clusters, or go with weights, each need a column of D.
MAX_DESIGN_CELLS = 40_000_000
MAX_FIXED_EFFECTS = 1_000

_BATCH_CELLS = 1_000_000


class TooLarge(InputError):
    """CR2 would take too much memory."""


def cr2(fit: Fit, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    root_n = np.sqrt(fit.cells.n)
    narrow, signs = _low_rank_part(fit, clusters)
    residuals, scale = fit.residuals * root_n, root_n * fit.cells.weight
    batches, scores = [], []
    for rows in _batches(clusters, narrow.shape[1]):
        design = narrow[rows]
        influence = _adjusted(fit.influence[rows] * scale[rows][..., None], design, signs)
        scores.append((residuals[rows][:, None] @ influence)[:, 0])
        batches.append((design, np.ascontiguousarray(influence.mT)))
    del narrow
    stacked, df = np.concatenate(scores), list[float]()
    lengths = np.concatenate([(influence**2).sum(axis=2) for _, influence in batches])
    # Several effects share each pass over the design.
    step = max(1, 4 * _BATCH_CELLS // (len(stacked) * max(1, len(signs))))
    for first in range(0, stacked.shape[1], step):
        some = slice(first, first + step)
        projections = np.concatenate([influence[:, some] @ design for design, influence in batches])
        df += [_satterthwaite(own, projections[:, j], signs) for j, own in enumerate(lengths[:, some].T)]
    return stacked.T @ stacked, np.array(df)


def _low_rank_part(fit: Fit, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = fit.cells
    is_weighted = bool(np.ptp(cells.weight))
    # Without weights, a fixed effect within one cluster is orthogonal to all that is adjusted.
    if fit.absorbed is None or (not is_weighted and fit.is_nested_in(clusters)):
        design, bread = fit.x, fit.bread
    elif (effects := int(fit.absorbed.max()) + 1) > MAX_FIXED_EFFECTS or effects * len(cells) > MAX_DESIGN_CELLS:
        raise TooLarge(
            f"CR2 takes at most {MAX_FIXED_EFFECTS:,} models or matched sets, and {MAX_DESIGN_CELLS:,} cells times "
            "their number, if it has weights, a logistic regression or clusters that cross them. With so many, use "
            "--correction fixest."
        )
    else:
        design, bread = fit.explicit_design()
    values, vectors = np.linalg.eigh(bread)
    whitening = (vectors * np.sqrt(np.maximum(values, 0)))[:, values > 1e-14 * values.max(initial=0)]
    design = design @ whitening
    design *= np.sqrt(cells.n)[:, None]
    if not is_weighted:
        design *= np.sqrt(cells.weight[0])
        return design, -np.ones(design.shape[1])
    # −XW′ − WX′ + X(W′W)X′, with the square completed.
    weighted = design * cells.weight[:, None]
    root = np.linalg.cholesky(weighted.T @ weighted)
    other = np.linalg.solve(root, weighted.T).T
    return np.hstack([design @ root - other, other]), np.repeat([1.0, -1.0], design.shape[1])


def _batches(clusters: np.ndarray, width: int) -> list[np.ndarray]:
    """The rows of clusters of one size, as clusters by rows."""
    order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters)
    starts = np.cumsum(sizes) - sizes
    alike = [order[starts[sizes == size][:, None] + np.arange(size)] for size in np.unique(sizes)]
    steps = [max(1, _BATCH_CELLS // (rows.shape[1] * max(1, width))) for rows in alike]
    return [rows[i : i + step] for rows, step in zip(alike, steps, strict=True) for i in range(0, len(rows), step)]


def _adjusted(vectors: np.ndarray, design: np.ndarray, signs: np.ndarray) -> np.ndarray:
    basis, coordinates = np.linalg.qr(design)
    values, directions = np.linalg.eigh(np.eye(basis.shape[2]) + (coordinates * signs) @ coordinates.mT)
    inverse_root = np.where(values > 1e-10, 1 / np.sqrt(np.maximum(values, 1e-10)), 0.0)
    directions = basis @ directions
    return vectors + (directions * (inverse_root[:, None] - 1)) @ (directions.mT @ vectors)


def _satterthwaite(lengths: np.ndarray, projections: np.ndarray, signs: np.ndarray) -> float:
    """tr(Ω)² / tr(Ω²) for Ω = diag(lengths) + projections · diag(signs) · projections'."""
    diagonal = projections**2 @ signs
    # Either product has the same non-zero eigenvalues; take the smaller.
    core = (projections * signs) @ projections.T if len(lengths) < len(signs) else projections.T @ projections * signs
    return float(ratio((lengths + diagonal).sum() ** 2, lengths @ (lengths + 2 * diagonal) + (core * core.T).sum()))
