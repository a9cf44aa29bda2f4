"""What the ratings would mean for decisions taken at a cut-off score."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.groups import Grouping
from evenhand.estimation.tidy import ratio, stack
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare

FOUR_FIFTHS = 0.8

_MOST_CUTOFFS = 101


def selection_rates(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    cutoffs: Sequence[float] | None = None,
    per_model: bool = False,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The share of each group's ratings at or above each cut-off, and its ratio to the highest group's share.

    The default cut-offs are the observed scores above the lowest, or their percentiles if they are many.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        cutoffs: The least scores that would be selected.
        per_model: Give rows for each model.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, perhaps `model`, `cutoff`, the group's levels, `selection_rate`, `impact_ratio` and
        `below_four_fifths`.

    Examples:
        >>> found = eh.selection_rates(table, "score", ["gender"], model="model", cutoffs=[6])
        >>> found["impact_ratio"].round(6).tolist()
        [0.6, 1.0]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    grouping = Grouping(ratings)
    thresholds = np.unique(np.asarray(cutoffs, dtype=float)) if cutoffs else default_cutoffs(ratings.outcome)
    models = ratings.model.levels if per_model else ["all"]
    shape = (len(ratings.setting.levels), len(models), len(thresholds) + 1, grouping.size)
    place = (
        ratings.setting.codes,
        ratings.model.codes if per_model else 0,
        np.searchsorted(thresholds, ratings.outcome, side="right"),
        grouping.of(np.column_stack([factor.codes for factor in ratings.attributes])),
    )
    mass = np.bincount(np.ravel_multi_index(place, shape), ratings.weights, int(np.prod(shape))).reshape(shape)
    at_least = mass[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    rates = ratio(at_least[:, :, 1:], at_least[:, :, :1])
    impact = ratio(rates, np.nan_to_num(rates).max(axis=3, keepdims=True))
    setting, model, cutoff, group = np.nonzero(~np.isnan(rates))
    kept = (setting, model, cutoff, group)
    return stack(
        [
            {"setting": np.array(ratings.setting.levels, dtype=object)[setting]}
            | ({"model": np.array(models, dtype=object)[model]} if per_model else {})
            | {"cutoff": thresholds[cutoff]}
            | {name: levels[group] for name, levels in grouping.labels.items()}
            | {"selection_rate": rates[kept], "impact_ratio": impact[kept]}
            | {"below_four_fifths": impact[kept] < FOUR_FIFTHS - 1e-12}
        ]
    )


def default_cutoffs(scores: np.ndarray) -> np.ndarray:
    distinct = np.unique(scores)
    if len(distinct) > _MOST_CUTOFFS:
        distinct = np.unique(np.quantile(scores, np.linspace(0, 0.99, 100), method="lower"))
    return distinct[1:] if len(distinct) > 1 else distinct
