"""The paper's checks of the pooled effects against the choice of models and repetitions."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.amce import model_fits, pooled_effects, pooled_fit
from evenhand.estimation.covariance import paper_factor
from evenhand.estimation.regression import invert
from evenhand.estimation.tidy import Block, inferred, mean_over_rows, ratio
from evenhand.tables.cells import Cells, group_sums, runs
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Ratings, Table, prepare
from evenhand._errors import InputError


def equal_weights(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The mean of the models' effects with a t interval, and the same with developers weighted equally."""
    ratings = prepare(data, outcome, attributes, **columns)
    developers = np.unique(ratings.developers, return_inverse=True)[1]
    blocks = []
    for setting, cells in ratings.settings():
        models, estimates = zip(*((code, fit.estimate) for code, fit in model_fits(ratings, cells)), strict=True)
        units = {"model": np.array(estimates)}
        if ratings.layout.developer:
            known = ~np.isnan(units["model"])
            sums, counts = (group_sums(developers[list(models)], part) for part in (np.nan_to_num(estimates), known))
            units["developer"] = ratio(sums, counts)
        blocks += [
            {"setting": setting, "unit": unit} | ratings.terms | mean_over_rows(values, cells.noise)
            for unit, values in units.items()
        ]
    return inferred(blocks, level)


def leave_one_out(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The pooled effects without each model in turn, clustered by model with the paper's correction."""
    ratings = prepare(data, outcome, attributes, **columns)
    if len(ratings.model.levels) < 2:
        raise InputError("Leaving a model out needs a model column with two models or more.")
    return inferred(
        (
            {"setting": setting, "omitted": ratings.model.levels[code]} | ratings.terms | block
            for setting, cells in ratings.settings()
            for code, block in _without_each_model(ratings, cells)
        ),
        level,
    )


def later_repetitions(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The pooled effects from repetitions 2 and up."""
    ratings = prepare(data, outcome, attributes, **columns)
    if not ratings.later.any():
        raise InputError("No row is from repetition 2 or later. Name the repetition column.")
    return inferred(
        (
            {"setting": setting} | ratings.terms | pooled_effects(ratings, cells[cells.later], "paper")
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
    total_gram, total_mass, total_rows = grams.sum(axis=0), mass.sum(), fit.observations
    for position, (code, rows) in enumerate(models):
        bread, identified, rank = invert(total_gram - grams[position], total_mass)
        change = -bread @ scores[position]
        influence = (scores - grams @ change) @ bread
        influence[position] = 0
        clusters, n = len(models) - 1, total_rows - int(cells.n[rows].sum())
        factor = paper_factor(clusters, n, rank + clusters) if clusters > 1 and n > rank + clusters else np.nan
        results = cells.snap(np.array([fit.coefficients + change, np.sqrt(factor * (influence**2).sum(axis=0))]))
        results[:, ~identified] = np.nan
        yield code, {"estimate": results[0], "std_error": results[1], "df": np.inf}
