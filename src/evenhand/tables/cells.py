"""Rows that share their regressors, reduced to a count, a mean and a sum of squares.

These give the exact coefficients and robust errors, in balanced and unbalanced data alike.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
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
    #: The cell's fixed effect: its model, or its matched set within the model.
    fixed: np.ndarray
    #: The cell's prompt, where some model's repetitions are copies of each other.
    prompt: np.ndarray
    #: One column of level codes for each attribute, and for each covariate.
    levels: np.ndarray
    covariates: np.ndarray
    n: np.ndarray
    #: The weight of each of the cell's rows.
    weight: np.ndarray
    #: The mean less `centre`.
    mean: np.ndarray
    squares: np.ndarray
    centre: float
    #: Differences up to this size are rounding error.
    noise: float
    #: Whether the means are shares, to be fitted on the scale of log-odds.
    is_logistic: bool = False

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


def cell_codes(
    weights: np.ndarray | None, keys: Mapping[str, np.ndarray], blocks: Mapping[str, Sequence[np.ndarray]]
) -> np.ndarray:
    """Each row's cell. `keys` are the fields of `Cells` with one column of codes, and `blocks` those with several."""
    columns = [keys["setting"], keys["model"], *blocks["clusters"], keys["subgroup"], keys["later"], keys["prompt"]]
    columns += [keys["fixed"], *blocks["levels"], *blocks["wordings"], *blocks["covariates"]]
    if weights is not None:
        # A row's leverage depends on its weight, so rows of different weight cannot share a cell.
        columns.append(np.unique(weights, return_inverse=True)[1])
    return combine(columns)


def reduce_rows(
    outcome: np.ndarray,
    weights: np.ndarray | None,
    keys: Mapping[str, np.ndarray],
    blocks: Mapping[str, Sequence[np.ndarray]],
    *,
    is_logistic: bool = False,
) -> Cells:
    cell = cell_codes(weights, keys, blocks)
    first, n = representatives(cell), np.bincount(cell)
    centre = 0.0 if is_logistic else float(outcome.min())
    centred = outcome - centre
    mean = np.bincount(cell, centred) / n
    spread = float(centred.max())
    centred -= mean[cell]

    def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([codes[first] for codes in columns], dtype=np.intp).reshape(len(columns), len(first)).T

    return Cells(
        **{name: codes[first] for name, codes in keys.items()},
        **{name: side_by_side(columns) for name, columns in blocks.items()},
        n=n,
        weight=np.ones(len(n)) if weights is None else weights[first],
        mean=mean,
        squares=np.bincount(cell, centred * centred),
        centre=centre,
        noise=_RELATIVE_NOISE * spread + 4 * float(np.spacing(abs(centre))),
        is_logistic=is_logistic,
    )
