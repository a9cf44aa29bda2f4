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
    identified: np.ndarray
    rank: int
    #: The mean residual of each cell.
    residuals: np.ndarray

    @property
    def estimate(self) -> np.ndarray:
        return np.where(self.identified, self.cells.snap(self.coefficients), np.nan)

    @property
    def observations(self) -> int:
        return int(self.cells.n.sum())

    @property
    def parameters(self) -> int:
        return self.rank + (0 if self.absorbed is None else int(self.absorbed.max()) + 1)

    @cached_property
    def clusters(self) -> np.ndarray:
        return combine([self.cells.cluster])

    @property
    def cluster_count(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def effects_are_nested(self) -> bool:
        """Whether each fixed effect lies within one cluster."""
        return self.absorbed is not None and combine([self.absorbed, self.clusters]).max() == self.absorbed.max()

    def explicit_design(self) -> tuple[np.ndarray, np.ndarray]:
        """The regressors followed by the fixed effects' indicators, and their bread."""
        if self.absorbed is None:
            return self.x, self.bread
        size, masses = self.x.shape[1], np.bincount(self.absorbed, self.cells.mass)
        bread = np.diag(np.concatenate([np.zeros(size), 1 / masses]))
        bread[:size, :size] = self.bread
        return np.hstack([self.x, np.eye(len(masses))[self.absorbed]]), bread


def invert(gram: np.ndarray, total_mass: float) -> tuple[np.ndarray, np.ndarray, int]:
    """A generalised inverse, which coefficients are identified, and the rank."""
    diagonal = gram.diagonal()
    varies = diagonal > 1e-13 * total_mass
    scale = varies / np.sqrt(np.where(varies, diagonal, 1.0))
    values, vectors = np.linalg.eigh(gram * scale * scale[:, None])
    kept = values > _SINGULAR
    basis = vectors[:, kept] * scale[:, None]
    # A coefficient is identified when no direction of the null space moves it.
    return (basis / values[kept]) @ basis.T, (vectors[:, ~kept] ** 2).sum(axis=1) < _SINGULAR, int(kept.sum())


def regress(cells: Cells, x: np.ndarray, fixed_effects: np.ndarray | None) -> Fit:
    mass, both, absorbed = cells.mass, np.column_stack([x, cells.mean]), None
    if fixed_effects is not None and fixed_effects.min() == fixed_effects.max():
        absorbed = np.zeros(len(cells), dtype=np.intp)
        both -= mass @ both / mass.sum()
    elif fixed_effects is not None:
        absorbed = combine([fixed_effects])
        both -= (group_sums(absorbed, both * mass[:, None]) / np.bincount(absorbed, mass)[:, None])[absorbed]
    x, y = both[:, :-1], both[:, -1]
    weighted = x.T * mass
    bread, identified, rank = invert(weighted @ x, mass.sum())
    coefficients = bread @ (weighted @ y)
    return Fit(cells, x, absorbed, coefficients, bread, identified, rank, y - x @ coefficients)
