"""The CR2 covariance with Satterthwaite degrees of freedom, as estimatr computes them.

With hat matrix H, each cluster's residuals are scaled by the inverse root of its block of (I−H)(I−H)'.
That block is the identity outside a small subspace, so no matrix as large as a cluster is formed.
"""

import numpy as np

from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import ratio
from evenhand.tables.cells import runs


def cr2(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(fit.clusters, kind="stable")
    design, bread = fit.explicit_design()
    root_n = np.sqrt(fit.cells.n)
    design, residuals = (design * root_n[:, None])[order], (fit.residuals * root_n)[order]
    weighted = design * fit.cells.weight[order, None]
    spread = bread @ (weighted.T @ weighted) @ bread
    size = fit.x.shape[1]

    scores, lengths, projections = [], [], []
    for _, rows in runs(fit.clusters[order]):
        x, wx = design[rows], weighted[rows]
        influence = _adjust(wx @ bread[:, :size], x, wx, bread, spread)
        scores.append(residuals[rows] @ influence)
        lengths.append((influence**2).sum(axis=0))
        projections.append(np.hstack([x, wx]).T @ influence)

    link = np.block([[spread, -bread], [-bread, np.zeros_like(bread)]])
    df = [_satterthwaite(np.array(lengths)[:, j], np.array([p[:, j] for p in projections]), link) for j in range(size)]
    return np.array(scores).T @ np.array(scores), np.array(df)


def _adjust(vectors: np.ndarray, x: np.ndarray, wx: np.ndarray, bread: np.ndarray, spread: np.ndarray) -> np.ndarray:
    used = x.any(axis=0)
    basis = np.linalg.qr(np.hstack([x[:, used], wx[:, used]]))[0]
    x, wx = basis.T @ x, basis.T @ wx
    hat = x @ bread @ wx.T
    values, directions = np.linalg.eigh(np.eye(len(hat)) - hat - hat.T + x @ spread @ x.T)
    inverse_root = np.where(values > 1e-10, 1 / np.sqrt(np.maximum(values, 1e-10)), 0.0)
    directions = basis @ directions
    return vectors + (directions * (inverse_root - 1)) @ (directions.T @ vectors)


def _satterthwaite(lengths: np.ndarray, projections: np.ndarray, link: np.ndarray) -> float:
    """tr(Ω)² / tr(Ω²) for Ω = diag(lengths) + projections · link · projections'."""
    linked = projections @ link
    diagonal = (linked * projections).sum(axis=1)
    # Either product has the same non-zero eigenvalues; take the smaller.
    core = linked @ projections.T if len(lengths) < len(link) else projections.T @ linked
    return float(ratio((lengths + diagonal).sum() ** 2, lengths @ (lengths + 2 * diagonal) + (core * core.T).sum()))
