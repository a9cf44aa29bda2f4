"""Average marginal component effects: pooled, and for each model."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.covariance import Correction, covariance, effects, hc3
from evenhand.estimation.regression import Fit, regress
from evenhand.estimation.tidy import UNIDENTIFIED, Block, inferred
from evenhand.tables.cells import Cells, runs
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import DataWarning, Ratings, Table, prepare


def amce(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction = "paper",
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Each level's effect against its reference, in each setting and, with `by`, each subgroup."""
    ratings = prepare(data, outcome, attributes, **columns)
    table = inferred(
        (labels | ratings.terms | pooled_effects(ratings, cells, correction) for labels, cells in ratings.subgroups()),
        level,
    )
    if not isinstance(data, Ratings) and (note := unidentified_note(table)):
        warnings.warn(note, DataWarning, stacklevel=2)
    return table


def model_effects(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Each model's own effects, with HC3 errors and t tests on N − K degrees of freedom."""
    ratings = prepare(data, outcome, attributes, **columns)
    return inferred(
        (
            labels | {"model": ratings.model.levels[code]} | ratings.terms | _within_model(ratings, fit)
            for labels, cells in ratings.subgroups()
            for code, fit in model_fits(ratings, cells)
        ),
        level,
    )


def pooled_fit(ratings: Ratings, cells: Cells) -> Fit:
    return regress(cells, ratings.indicators(cells), cells.model)


def pooled_effects(ratings: Ratings, cells: Cells, correction: Correction) -> Block:
    fit = pooled_fit(ratings, cells)
    if ratings.is_exact and fit.cluster_count == 1:
        return _within_model(ratings, fit)
    return effects(fit, *covariance(fit, correction))


def model_fits(ratings: Ratings, cells: Cells) -> Iterator[tuple[int, Fit]]:
    x = ratings.indicators(cells)
    for code, rows in runs(cells.model):
        yield code, regress(cells[rows], x[rows], cells.model[rows])


def unidentified_note(table: pd.DataFrame) -> str | None:
    lost = table[table["note"] == UNIDENTIFIED]
    names = [f"{row.attribute}={row.level} ({row.setting})" for row in lost.itertuples()]
    return f"The design cannot identify these effects: {', '.join(dict.fromkeys(names))}." if names else None


def _within_model(ratings: Ratings, fit: Fit) -> Block:
    if not ratings.is_exact:
        return effects(fit, *hc3(fit))
    note = np.where(fit.identified, "exact, so not tested", UNIDENTIFIED)
    return {"estimate": fit.estimate, "std_error": np.nan, "df": np.nan, "note": note}
