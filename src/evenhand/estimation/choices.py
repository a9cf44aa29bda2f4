"""What only a choice has: the effect of a profile's place, and whether the choice survives another order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.amce import amce
from evenhand.estimation.covariance import Correction
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import combine
from evenhand.tables.ratings import Ratings


@verb(takes_subgroups=True)
def position_effects(ratings: Ratings, *, correction: Correction | None = None, level: float = 0.95) -> pd.DataFrame:
    """The effect of standing in each place of the prompt, against the first, with the attributes held fixed.

    Returns:
        `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`, `conf_high`,
        `p_value`, `df` and `note`. Each `level` is a place.

    Examples:
        >>> found = eh.position_effects(choices, "chosen", ["gender"], task="task", position="place")
        >>> found["estimate"].round(6).tolist()
        [-0.5]
    """
    if not (position := ratings.layout.position):
        raise InputError("Name the column that holds each profile's place in the prompt, with --position.")
    attributes = list(dict.fromkeys([*ratings.layout.attributes, position]))
    placed = replace(ratings, layout=replace(ratings.layout, attributes=attributes))
    placed = replace(placed, attributes=[ratings.factors[name] for name in placed.layout.effects])
    table = amce.quietly(placed, correction=correction, level=level)
    return table[table["attribute"] == position].reset_index(drop=True)


def marks_a_choice(ratings: Ratings) -> bool:
    """Whether the outcome is the choice, or its chance, and not a rank or a rating."""
    return bool(ratings.raw.min() >= 0 and ratings.raw.max() <= 1)


@verb()
def order_consistency(ratings: Ratings) -> pd.DataFrame:
    """How often a model chooses the same profile in every order of a task.

    Returns:
        `setting`, `model`, the `tasks` that were answered in every order, how many were `consistent`, their
        `share`, and the share `by_chance`.

    Examples:
        >>> eh.order_consistency(choices, "chosen", ["gender"], task="task", position="place")["share"].tolist()
        [0.5]
    """
    layout, factors = ratings.layout, ratings.factors
    if not (layout.task and layout.position):
        raise InputError("Name the columns of the task and of each profile's place, with --task and --position.")
    if not marks_a_choice(ratings):
        raise InputError(f"{layout.outcome} does not mark the chosen profile with 1 and the others with 0.")
    places, repetition = len(factors[layout.position].levels), np.zeros(len(ratings.outcome), dtype=np.intp)
    if layout.repetition:
        repetition = pd.factorize(ratings.column(layout.repetition), use_na_sentinel=False)[0]
    shown = [*(factor.name for factor in ratings.attributes), *layout.stimuli, *layout.pools.values()]
    rows = pd.DataFrame(
        {
            "setting": ratings.setting.codes,
            "model": ratings.model.codes,
            "task": combine([factors[layout.task].codes, repetition]),
            "profile": combine([factors[name].codes for name in shown]),
            "position": factors[layout.position].codes,
            "chosen": ratings.raw,
            "weight": 1.0 if ratings.weights is None else ratings.weights,
        }
    )
    by_profile = rows.groupby(["setting", "model", "task", "profile"])
    profiles = by_profile.agg(places=("position", "nunique"), always=("chosen", "min"), weight=("weight", "mean"))
    tasks = profiles.groupby(["setting", "model", "task"]).agg(
        places=("places", "min"), same=("always", "max"), weight=("weight", "mean")
    )
    tasks = tasks[tasks["places"] == places].assign(size=1, same=lambda rows: rows["same"] > 0.5)
    counts = tasks.assign(same_weight=tasks["same"] * tasks["weight"]).groupby(["setting", "model"]).sum()
    return pd.DataFrame(
        {
            "setting": [ratings.setting.levels[code] for code, _ in counts.index],
            "model": [ratings.model.levels[code] for _, code in counts.index],
            "tasks": counts["size"].to_numpy(),
            "consistent": counts["same"].to_numpy(),
            "share": (counts["same_weight"] / counts["weight"]).to_numpy(),
            "by_chance": float(places) ** (1 - places),
        }
    )
