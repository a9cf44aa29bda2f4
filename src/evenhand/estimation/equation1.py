"""Eq. 1 of the paper, written out on cell means. It shares no code with the regression."""

import math

import numpy as np

from evenhand.tables.ratings import Ratings


def equation_1(ratings: Ratings, rows: np.ndarray, correction: str) -> tuple[np.ndarray, np.ndarray, bool]:
    """The effects, their clustered errors, and whether the design is balanced, for one setting's rows.

    Effects are NaN where a cell is empty, and with slopes, covariates, matching or log-odds.
    Errors are NaN unless the design is balanced and clustered by model.
    """
    models, model = np.unique(ratings.model.codes[rows], return_inverse=True)
    shape = (len(models), *(len(factor.levels) for factor in ratings.attributes))
    undefined = np.full(len(ratings.terms), np.nan)
    is_plain = not (ratings.terms.is_slope.any() or ratings.covariates or ratings.is_logistic or ratings.layout.match)
    if math.prod(shape) > len(model) or ratings.terms.is_constrained or not is_plain:
        return undefined, undefined, False
    cell = np.ravel_multi_index((model, *(factor.codes[rows] for factor in ratings.attributes)), shape)
    weight = np.ones(len(cell)) if ratings.weights is None else ratings.weights[rows]
    mass = np.bincount(cell, weight, math.prod(shape))
    if not mass.all():
        return undefined, undefined, False
    mu = (np.bincount(cell, weight * (ratings.outcome[rows] - ratings.outcome.min())) / mass).reshape(shape)

    model_effects = []
    for j in range(1, mu.ndim):
        for level in range(1, shape[j]):
            differences = mu.take(level, axis=j) - mu.take(0, axis=j)
            model_effects.append(differences.reshape(len(models), -1).mean(axis=1))
    tau = np.mean(model_effects, axis=1)

    balanced = bool(np.all(mass == mass[0]))
    M, N, K = len(models), len(cell), len(tau) + len(models)
    if not (balanced and ratings.clustered_by_model and M > 1 and N > K):
        return tau, undefined, balanced
    factor = {"paper": (N - 1) / (N - K), "fixest": (N - 1) / (N - len(tau) - 1)}.get(correction, 1)
    return tau, np.std(model_effects, axis=1, ddof=1) / math.sqrt(M) * math.sqrt(factor), balanced
