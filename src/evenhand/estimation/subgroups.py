"""Whether effects differ between subgroups."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import special

from evenhand.estimation.covariance import Correction, covariance, effects
from evenhand.estimation.regression import Fit, invert, regress
from evenhand.estimation.tidy import Block, inferred, stack
from evenhand.tables.cells import combine
from evenhand.tables.factors import find
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import MAX_EFFECTS, Ratings, Table, prepare
from evenhand._errors import InputError


def amce_differences(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction = "paper",
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Each effect in each subgroup of `by`, less the same effect in the reference subgroup."""
    ratings = prepare(data, outcome, attributes, **columns)
    first, *others = ratings.subgroup.levels

    def blocks() -> Iterator[Block]:
        for setting, fit in _interacted_fits(ratings):
            size = len(ratings.terms["level"])
            labels = {"setting": setting, "subgroup": np.repeat(others, size), "reference_subgroup": first}
            terms = {name: np.tile(values, len(others)) for name, values in ratings.terms.items()}
            block = effects(fit, *covariance(fit, correction))
            yield (labels | terms | {name: value[size:] if np.ndim(value) else value for name, value in block.items()})

    return inferred(blocks(), level)


def interaction_test(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction = "paper",
    only: str | None = None,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """A Wald F test that no effect differs between the subgroups of `by`, or none of the attribute `only`."""
    ratings = prepare(data, outcome, attributes, **columns)
    names = ratings.terms["attribute"]
    chosen = names == find(only, list(dict.fromkeys(names)), "no attribute") if only else np.ones(len(names), bool)
    interactions = np.concatenate([np.zeros_like(chosen), np.tile(chosen, len(ratings.subgroup.levels) - 1)])
    rows = []
    for setting, fit in _interacted_fits(ratings):
        tested = fit.identified & interactions
        matrix, count = covariance(fit, correction)[0][np.ix_(tested, tested)], int(tested.sum())
        df = fit.cluster_count - 1 or fit.observations - fit.parameters
        statistic, note = np.nan, "too few clusters or too little variation for this many differences"
        if count and np.isfinite(matrix).all() and matrix.diagonal().min() > fit.cells.noise**2:
            inverse, _, rank = invert(matrix, 0.0)
            if rank == count:
                statistic, note = fit.coefficients[tested] @ inverse @ fit.coefficients[tested] / count, ""
        p_value = special.fdtrc(count, df, statistic)
        rows.append(
            {"setting": setting, "statistic": statistic, "df1": count, "df2": df, "p_value": p_value, "note": note}
        )
    return stack(rows)


def _interacted_fits(ratings: Ratings) -> Iterator[tuple[str, Fit]]:
    count = len(ratings.subgroup.levels)
    if count < 2:
        raise InputError("Give `by` a column with at least two subgroups.")
    if count * len(ratings.terms["level"]) > 4 * MAX_EFFECTS:
        raise InputError(f"{ratings.layout.by} has {count:,} subgroups, which makes over {4 * MAX_EFFECTS:,} effects.")
    for setting, cells in ratings.settings():
        x = ratings.indicators(cells)
        interactions = [x * (cells.subgroup == code)[:, None] for code in range(1, count)]
        yield setting, regress(cells, np.hstack([x, *interactions]), combine([cells.model, cells.subgroup]))
