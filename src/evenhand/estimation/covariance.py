"""Standard errors: clustered under each package's small-sample correction, and HC3."""

from typing import Literal, get_args

import numpy as np

from evenhand.estimation.cr2 import cr2
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import UNIDENTIFIED, Block
from evenhand.tables.cells import group_sums
from evenhand._errors import InputError, suggestion

Correction = Literal["paper", "fixest", "cregg", "cr2"]


def check_correction(correction: str) -> None:
    if correction not in get_args(Correction):
        raise InputError(f"No correction {correction!r}. {suggestion(correction, get_args(Correction))}")


def covariance(fit: Fit, correction: Correction) -> tuple[np.ndarray, float | np.ndarray]:
    """The coefficients' covariance, and the degrees of freedom of their tests (infinite for the normal)."""
    check_correction(correction)
    n, k, clusters = fit.observations, fit.parameters, fit.cluster_count
    if n <= k:
        return np.full_like(fit.bread, np.nan), np.nan
    if clusters == 1:
        return _unclustered(fit, correction)
    if correction == "cr2":
        return cr2(fit)
    scores = cluster_scores(fit) @ fit.bread
    if correction == "fixest" and fit.effects_are_nested:
        k = fit.rank + 1
    factor = clusters / (clusters - 1) if correction == "cregg" else paper_factor(clusters, n, k)
    return factor * scores.T @ scores, clusters - 1.0 if correction == "fixest" else np.inf


def paper_factor(clusters: int, observations: int, parameters: int) -> float:
    return clusters / (clusters - 1) * (observations - 1) / (observations - parameters)


def cluster_scores(fit: Fit) -> np.ndarray:
    return group_sums(fit.clusters, fit.x * (fit.cells.mass * fit.residuals)[:, None])


def hc3(fit: Fit) -> tuple[np.ndarray, float]:
    cells = fit.cells
    leverage = ((fit.x @ fit.bread) * fit.x).sum(axis=1)
    if fit.absorbed is not None:
        leverage += 1 / np.bincount(fit.absorbed, cells.mass)[fit.absorbed]
    room = 1 - cells.weight * leverage
    if room.min() < 1e-10:
        return np.full_like(fit.bread, np.nan), np.nan
    return _row_sandwich(fit, 1 / room**2), float(fit.observations - fit.parameters)


def effects(fit: Fit, matrix: np.ndarray, df: float | np.ndarray) -> Block:
    """The columns of a result that a fit and its covariance supply."""
    error = np.where(fit.identified, fit.cells.snap(np.sqrt(np.abs(matrix.diagonal()))), np.nan)
    note = np.where(fit.identified, np.where(np.isnan(error), "no standard error can be estimated", ""), UNIDENTIFIED)
    return {"estimate": fit.estimate, "std_error": error, "df": df, "note": note}


def _unclustered(fit: Fit, correction: Correction) -> tuple[np.ndarray, float]:
    n, df = fit.observations, float(fit.observations - fit.parameters)
    if correction == "fixest":
        return fit.bread * (fit.cells.weight * _squared_residuals(fit)).sum() / df, df
    if correction == "cregg":
        return _row_sandwich(fit, n / (n - 1)), np.inf
    return hc3(fit)


def _squared_residuals(fit: Fit) -> np.ndarray:
    return fit.cells.squares + fit.cells.n * fit.residuals**2


def _row_sandwich(fit: Fit, inflation: float | np.ndarray) -> np.ndarray:
    influence = fit.x @ fit.bread
    return (influence.T * (fit.cells.weight**2 * _squared_residuals(fit) * inflation)) @ influence
