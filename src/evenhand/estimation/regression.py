"""Weighted least squares on cells, with fixed effects absorbed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.tables.cells import Cells, combine, group_sums

_SINGULAR = 1e-10


@dataclass(frozen=True)
class Fit:
    cells: Cells
    #: The regressors, less their means within each fixed effect.
    x: np.ndarray
    #: Each cell's fixed effect, or None in a model without an intercept.
    absorbed: np.ndarray | None
    coefficients: np.ndarray
    bread: np.ndarray
    #: The estimates are these combinations of the coefficients.
    contrasts: np.ndarray
    identified: np.ndarray
    rank: int
    #: The mean residual of each cell.
    residuals: np.ndarray

    @property
    def estimate(self) -> np.ndarray:
        return np.where(self.identified, self.cells.snap(self.contrasts @ self.coefficients), np.nan)

    @cached_property
    def influence(self) -> np.ndarray:
        """What a unit of weighted outcome in each cell adds to each estimate."""
        return self.x @ (self.bread @ self.contrasts.T)

    @property
    def observations(self) -> int:
        return int(self.cells.n.sum())

    @property
    def parameters(self) -> int:
        return self.rank + (0 if self.absorbed is None else int(self.absorbed.max()) + 1)

    def is_nested_in(self, clusters: np.ndarray) -> bool:
        """Whether each fixed effect lies within one cluster."""
        return self.absorbed is not None and combine([self.absorbed, clusters]).max() == self.absorbed.max()

    def explicit_design(self) -> tuple[np.ndarray, np.ndarray]:
        """The regressors followed by the fixed effects' indicators, and their bread."""
        if self.absorbed is None:
            return self.x, self.bread
        size, masses = self.x.shape[1], np.bincount(self.absorbed, self.cells.mass)
        bread = np.diag(np.concatenate([np.zeros(size), 1 / masses]))
        bread[:size, :size] = self.bread
        return np.hstack([self.x, np.eye(len(masses))[self.absorbed]]), bread


def invert(gram: np.ndarray, total_mass: float, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """A generalised inverse, which contrasts are identified, and the rank."""
    diagonal = gram.diagonal()
    varies = diagonal > 1e-13 * total_mass
    scale = 1 / np.sqrt(np.where(varies, diagonal, total_mass or 1.0))
    values, vectors = np.linalg.eigh(gram * (scale * varies) * (scale * varies)[:, None])
    kept, scaled = values > _SINGULAR, contrasts * scale
    basis = vectors[:, kept] * (scale * varies)[:, None]
    # A contrast is identified when no direction of the null space moves it.
    identified = ((scaled @ vectors[:, ~kept]) ** 2).sum(axis=1) < _SINGULAR * (scaled**2).sum(axis=1)
    return (basis / values[kept]) @ basis.T, identified, int(kept.sum())


def regress(cells: Cells, x: np.ndarray, fixed_effects: np.ndarray | None, contrasts: np.ndarray | None = None) -> Fit:
    """`x` is overwritten. Without `contrasts`, the estimates are the coefficients."""
    mass, y, absorbed = cells.mass, cells.mean.copy(), None
    if fixed_effects is not None and fixed_effects.min() == fixed_effects.max():
        absorbed = np.zeros(len(cells), dtype=np.intp)
        x -= mass @ x / mass.sum()
        y -= mass @ y / mass.sum()
    elif fixed_effects is not None:
        absorbed = combine([fixed_effects])
        masses = np.bincount(absorbed, mass)
        x -= (group_sums(absorbed, x * mass[:, None]) / masses[:, None])[absorbed]
        y -= (np.bincount(absorbed, y * mass) / masses)[absorbed]
    contrasts = np.eye(x.shape[1]) if contrasts is None else contrasts
    weighted = x.T * mass
    bread, identified, rank = invert(weighted @ x, mass.sum(), contrasts)
    coefficients = bread @ (weighted @ y)
    return Fit(cells, x, absorbed, coefficients, bread, contrasts, identified, rank, y - x @ coefficients)
