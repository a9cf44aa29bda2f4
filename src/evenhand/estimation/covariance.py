"""Standard errors: clustered in any number of ways under each package's small-sample correction, and HC3."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import numpy as np

from evenhand._errors import InputError, suggestion
from evenhand.estimation.cr2 import cr2
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import ratio
from evenhand.tables.cells import combine, group_sums
from evenhand.tables.ratings import Ratings

Correction = Literal["paper", "fixest", "cregg", "cr2"]
CORRECTIONS: tuple[Correction, ...] = get_args(Correction)


def chosen_correction(ratings: Ratings, name: str | None) -> Correction:
    """The one that is named, or else the original's. Stimuli can be few, so with them it is CR2."""
    if name is None:
        return "cr2" if ratings.layout.stimuli or ratings.layout.task or ratings.layout.match else "paper"
    if name not in CORRECTIONS:
        raise InputError(f"No correction {name!r}. {suggestion(name, CORRECTIONS)}")
    return name


def dimensions(columns: Iterable[np.ndarray]) -> list[np.ndarray]:
    """The columns of cluster codes that have several values, each numbered from 0."""
    return [combine([codes]) for codes in columns if codes.min() < codes.max()]


def covariance(
    fit: Fit, correction: Correction, clusters: Sequence[np.ndarray]
) -> tuple[np.ndarray, float | np.ndarray]:
    """The estimates' covariance, and the degrees of freedom of their tests (infinite for the normal)."""
    n, k, size = fit.observations, fit.parameters, len(fit.contrasts)
    if n <= k or not fit.rank:
        return np.full((size, size), np.nan), np.nan
    if not clusters:
        return _unclustered(fit, correction)
    if correction == "cr2":
        return _summed_cr2(fit, clusters)
    fewest = min(int(codes.max()) + 1 for codes in clusters)
    scores, matrix = fit.influence * (fit.cells.mass * fit.residuals)[:, None], np.zeros((size, size))
    # Cameron, Gelbach and Miller: add each dimension, subtract each pair's intersection, and so on.
    for count in range(1, len(clusters) + 1):
        for some in itertools.combinations(clusters, count):
            sums = group_sums(combine(some), scores)
            groups = fewest if correction == "fixest" else len(sums)
            matrix -= (-1) ** count * groups / (groups - 1) * sums.T @ sums
    if correction == "fixest" and any(map(fit.is_nested_in, clusters)):
        k = fit.rank + 1
    factor = 1 if correction == "cregg" else (n - 1) / (n - k)
    return factor * matrix, fewest - 1.0 if correction == "fixest" else np.inf


def _summed_cr2(fit: Fit, clusters: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The sum of each dimension's CR2, which is never negative, with Welch's degrees of freedom for a sum."""
    matrices, dfs = zip(*(cr2(fit, codes) for codes in clusters), strict=True)
    if len(clusters) == 1:
        return matrices[0], dfs[0]
    variances = np.array([matrix.diagonal() for matrix in matrices])
    return np.sum(matrices, axis=0), ratio(variances.sum(axis=0) ** 2, np.nansum(ratio(variances**2, dfs), axis=0))


def _unclustered(fit: Fit, correction: Correction) -> tuple[np.ndarray, float]:
    cells, n, df = fit.cells, fit.observations, float(fit.observations - fit.parameters)
    squares = cells.squares + cells.n * fit.residuals**2
    if correction == "fixest":
        unscaled = fit.contrasts @ fit.bread @ fit.contrasts.T
        return (unscaled, np.inf) if cells.is_logistic else (unscaled * (cells.weight * squares).sum() / df, df)
    leverage = ((fit.x @ fit.bread) * fit.x).sum(axis=1)
    if fit.absorbed is not None:
        leverage += 1 / np.bincount(fit.absorbed, cells.mass)[fit.absorbed]
    room = 1 - cells.weight * leverage
    alone = room < 1e-10
    inflation = n / (n - 1) if correction == "cregg" else 1 / np.where(alone, np.inf, room) ** 2
    matrix = (fit.influence.T * (cells.weight**2 * squares * inflation)) @ fit.influence
    # A row that is fitted exactly shows nothing of its own error, so whatever leans on it has none to give.
    matrix[(np.abs(fit.influence[alone]) * cells.weight[alone, None] > 1e-9).any(axis=0)] = np.nan
    return matrix, np.inf if correction == "cregg" else df
