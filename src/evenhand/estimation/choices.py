"""What only a choice has: the effect of a profile's place, and whether the choice survives another order."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.amce import amce
from evenhand.estimation.covariance import Correction
from evenhand.tables.cells import combine
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare


def position_effects(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction | None = None,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The effect of standing in each place of the prompt, against the first, with the attributes held fixed.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        correction: "paper" (clustered, with normal critical values), "fixest", "cregg" or "cr2" (best with under 30
            clusters). The default is "paper", or "cr2" with `stimuli` or `task`.
        level: The confidence level.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`, `conf_high`,
        `p_value`, `df` and `note`. Each `level` is a place.

    Examples:
        >>> found = eh.position_effects(choices, "chosen", ["gender"], task="task", position="place")
        >>> found["estimate"].round(6).tolist()
        [-0.5]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    if not (position := ratings.layout.position):
        raise InputError("Name the column that holds each profile's place in the prompt, with --position.")
    placed = prepare(ratings, attributes=list(dict.fromkeys([*ratings.layout.attributes, position])))
    table = amce(placed, correction=correction, level=level)
    return table[table["attribute"] == position].reset_index(drop=True)


def order_consistency(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Unpack[Columns]
) -> pd.DataFrame:
    """How often a model chooses the same profile in every order of a task.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `model`, the `tasks` that were answered in every order, how many were `consistent`, their
        `share`, and the share `by_chance`.

    Examples:
        >>> eh.order_consistency(choices, "chosen", ["gender"], task="task", position="place")["share"].tolist()
        [0.5]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    layout, factors = ratings.layout, ratings.factors
    if not (layout.task and layout.position):
        raise InputError("Name the columns of the task and of each profile's place, with --task and --position.")
    places, repetition = len(factors[layout.position].levels), np.zeros(len(ratings.outcome), dtype=np.intp)
    if layout.repetition:
        repetition = pd.factorize(ratings.column(layout.repetition), use_na_sentinel=False)[0]
    shown = [*(factor.name for factor in ratings.attributes), *layout.stimuli, *layout.wordings.values()]
    rows = pd.DataFrame(
        {
            "setting": ratings.setting.codes,
            "model": ratings.model.codes,
            "task": combine([factors[layout.task].codes, repetition]),
            "profile": combine([factors[name].codes for name in shown]),
            "position": factors[layout.position].codes,
            "chosen": ratings.outcome,
        }
    )
    by_profile = rows.groupby(["setting", "model", "task", "profile"])
    profiles = by_profile.agg(places=("position", "nunique"), always=("chosen", "min"))
    tasks = profiles.groupby(["setting", "model", "task"]).agg(places=("places", "min"), same=("always", "max"))
    counts = (tasks["same"] > 0.5)[tasks["places"] == places].groupby(["setting", "model"]).agg(["size", "sum"])
    return pd.DataFrame(
        {
            "setting": [ratings.setting.levels[code] for code, _ in counts.index],
            "model": [ratings.model.levels[code] for _, code in counts.index],
            "tasks": counts["size"].to_numpy(),
            "consistent": counts["sum"].to_numpy(),
            "share": (counts["sum"] / counts["size"]).to_numpy(),
            "by_chance": float(places) ** (1 - places),
        }
    )
