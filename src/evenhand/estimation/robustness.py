"""The paper's checks of the pooled effects against the choice of models and repetitions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.amce import model_fits, pooled_effects, pooled_fit
from evenhand.estimation.cautions import TOO_FEW, TOO_NARROW, misses_level
from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.inference import over_models
from evenhand.estimation.regression import invert
from evenhand.estimation.tidy import Block, inferred, mean_over_rows, ratio
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import Cells, combine, group_sums, runs
from evenhand.tables.ratings import Ratings


@verb()
def equal_weights(ratings: Ratings, *, level: float = 0.95) -> pd.DataFrame:
    """The mean of the models' effects with a t interval, and the same with developers weighted equally.

    Returns:
        `unit` (model or developer), `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`,
        `conf_low`, `conf_high`, `p_value`, `df` and `note`.

    Examples:
        >>> eh.equal_weights(table, "score", ["gender"], model="model")["df"].tolist()
        [2.0]
    """
    developers = np.unique(ratings.developers, return_inverse=True)[1]
    blocks, labels = [], ratings.terms.labels
    for setting, cells in ratings.settings():
        models, estimates = zip(*((code, fit.estimate) for code, fit in model_fits(ratings, cells)), strict=True)
        units = {"model": np.array(estimates)}
        if ratings.layout.developer:
            known = ~np.isnan(units["model"])
            sums, counts = (group_sums(developers[list(models)], part) for part in (np.nan_to_num(estimates), known))
            units["developer"] = ratio(sums, counts)
        blocks += [
            {"setting": setting, "unit": unit}
            | labels
            | over_models(ratings, mean_over_rows(values, cells.noise), labels["attribute"])
            for unit, values in units.items()
        ]
    return inferred(blocks, level)


@verb()
def leave_one_out(ratings: Ratings, *, level: float = 0.95) -> pd.DataFrame:
    """The pooled effects without each model in turn, clustered by model with the paper's correction.

    Returns:
        `omitted`, `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`,
        `conf_high`, `p_value`, `df` and `note`.

    Examples:
        >>> eh.leave_one_out(table, "score", ["gender"], model="model")["estimate"].round(6).tolist()
        [2.5, 2.0, 1.5]
    """
    if len(ratings.model.levels) < 2:
        raise InputError("Leaving a model out needs a model column with two models or more.")
    if ratings.is_logistic:
        raise InputError("Leaving a model out is not available for a logistic regression. See model_effects.")
    return inferred(
        (
            {"setting": setting, "omitted": ratings.model.levels[code]}
            | ratings.terms.labels
            | over_models(ratings, block, ratings.terms.labels["attribute"])
            for setting, cells in ratings.settings()
            for code, block in _without_each_model(ratings, cells)
        ),
        level,
    )


@verb()
def later_repetitions(ratings: Ratings, *, correction: Correction | None = None, level: float = 0.95) -> pd.DataFrame:
    """The pooled effects from repetitions 2 and up.

    Returns:
        `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`, `conf_high`,
        `p_value`, `df` and `note`.

    Examples:
        >>> found = eh.later_repetitions(table, "score", ["gender"], model="model", repetition="repetition")
        >>> found["estimate"].tolist()
        [2.0]
    """
    if not ratings.later.any():
        raise InputError("No row is from repetition 2 or later. Name the repetition column.")
    return inferred(
        (
            {"setting": setting}
            | ratings.terms.labels
            | pooled_effects(ratings, cells[cells.later], chosen_correction(ratings, correction))
            for setting, cells in ratings.settings()
            if cells.later.any()
        ),
        level,
    )


def _without_each_model(ratings: Ratings, cells: Cells) -> Iterator[tuple[int, Block]]:
    # Fixed effects are absorbed within each model, so leaving one out is a subtraction and needs no refit.
    fit, models, mass = pooled_fit(ratings, cells), list(runs(cells.model)), cells.mass
    weighted = fit.x.T * mass
    grams = np.array([weighted[:, rows] @ fit.x[rows] for _, rows in models])
    scores = np.array([weighted[:, rows] @ fit.residuals[rows] for _, rows in models])
    terms = ratings.terms
    sides = [cells.levels[:, terms.attribute] == level for level in (terms.level, 0)]
    seen = np.array([[side[rows].any(axis=0) for side in sides] for _, rows in models])
    is_narrow = misses_level(fit, "paper", [combine([cells.model])])
    total_seen = seen.sum(axis=0)
    total_gram, total_mass, total_rows = grams.sum(axis=0), mass.sum(), fit.observations
    for position, (code, rows) in enumerate(models):
        bread, identified, rank = invert(total_gram - grams[position], total_mass, fit.contrasts)
        change = -bread @ scores[position]
        influence = (scores - grams @ change) @ bread @ fit.contrasts.T
        influence[position] = 0
        clusters, n = len(models) - 1, total_rows - int(cells.n[rows].sum())
        factor = np.nan
        if clusters > 1 and n > rank + clusters:
            factor = clusters / (clusters - 1) * (n - 1) / (n - rank - clusters)
        results = cells.snap(
            np.array([fit.contrasts @ (fit.coefficients + change), np.sqrt(factor * (influence**2).sum(axis=0))])
        )
        results[:, ~identified] = np.nan
        thin = identified & ~terms.is_slope & ((total_seen - seen[position]).min(axis=0) < min(3, clusters))
        results[1, thin] = np.nan
        note = np.select([thin, is_narrow & (results[1] > 0)], [TOO_FEW, TOO_NARROW], "")
        yield code, {"estimate": results[0], "std_error": results[1], "df": np.inf, "note": note}
