"""Rows that share their regressors, reduced to a count, a mean and a sum of squares.

These give the exact coefficients and robust errors, in balanced and unbalanced data alike.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

# Above the rounding error of a mean, and far below the least difference between means of whole scores.
_RELATIVE_NOISE = 1e-13


@dataclass(frozen=True)
class Cells:
    """One entry for each cell, sorted by setting and then by model."""

    setting: np.ndarray
    model: np.ndarray
    #: One column for each dimension of clustering, and for each pooled attribute.
    clusters: np.ndarray
    wordings: np.ndarray
    subgroup: np.ndarray
    #: Whether the cell's rows are from repetition 2 and up.
    later: np.ndarray
    #: One column of level codes for each attribute.
    levels: np.ndarray
    n: np.ndarray
    #: The weight of each of the cell's rows.
    weight: np.ndarray
    #: The mean less `centre`.
    mean: np.ndarray
    squares: np.ndarray
    centre: float
    #: Differences up to this size are rounding error.
    noise: float

    def __getitem__(self, rows: np.ndarray | slice) -> "Cells":
        return Cells(**{k: v[rows] if isinstance(v, np.ndarray) else v for k, v in vars(self).items()})  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.n)

    @property
    def mass(self) -> np.ndarray:
        return self.n * self.weight

    def snap(self, values: np.ndarray) -> np.ndarray:
        """Set rounding error to zero, so that it has no sign."""
        return np.where(np.abs(values) <= self.noise, 0.0, values)


def runs(codes: np.ndarray) -> Iterator[tuple[int, slice]]:
    """Each stretch of equal codes."""
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    for start, stop in itertools.pairwise(edges):
        yield int(codes[start]), slice(start, stop)


def combine(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Codes 0, 1, … for the combinations that occur, in sorted order."""
    key, size = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        count = int(column.max()) + 1
        if size * count >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
            size = int(key.max()) + 1
        if count > 1:
            key *= count
            key += column
            size *= count
    if size > 8 * len(key):
        return np.unique(key, return_inverse=True)[1]
    return (np.cumsum(np.bincount(key) > 0) - 1)[key]


def representatives(codes: np.ndarray) -> np.ndarray:
    """The position of one row for each code."""
    rows = np.empty(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def group_sums(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of a matrix's rows for each code."""
    return np.array([np.bincount(codes, column) for column in np.asfortranarray(values).T]).T


def reduce_rows(
    outcome: np.ndarray,
    weights: np.ndarray | None,
    keys: Sequence[np.ndarray],
    attributes: Sequence[np.ndarray],
    clusters: Sequence[np.ndarray] = (),
    wordings: Sequence[np.ndarray] = (),
) -> Cells:
    """`keys` are the rows' setting, model, subgroup and later-repetition codes."""
    # A row's leverage depends on its weight, so rows of different weight cannot share a cell.
    weight_codes = [] if weights is None else [np.unique(weights, return_inverse=True)[1]]
    cell = combine([*keys[:2], *clusters, *keys[2:], *attributes, *wordings, *weight_codes])
    first, n = representatives(cell), np.bincount(cell)
    centre = float(outcome.min())
    centred = outcome - centre
    mean = np.bincount(cell, centred) / n
    spread = float(centred.max())
    centred -= mean[cell]
    setting, model, subgroup, later = (key[first] for key in keys)

    def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([codes[first] for codes in columns], dtype=np.intp).reshape(len(columns), len(first)).T

    return Cells(
        setting=setting,
        model=model,
        clusters=side_by_side(clusters),
        wordings=side_by_side(wordings),
        subgroup=subgroup,
        later=later.astype(bool),
        levels=side_by_side(attributes),
        n=n,
        weight=np.ones(len(n)) if weights is None else weights[first],
        mean=mean,
        squares=np.bincount(cell, centred * centred),
        centre=centre,
        noise=_RELATIVE_NOISE * spread + 4 * float(np.spacing(abs(centre))),
    )
