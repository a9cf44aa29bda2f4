"""The ratings before any contrast."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.tidy import ALPHA, TERM, stack
from evenhand.tables.cells import combine, representatives
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare


def describe(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    per_model: bool = False,
    example: float | None = None,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Count, mean, standard deviation and share at the top of the scale, for each setting or each model.

    Without `scale`, the top is the highest score seen. `example` adds the share of ratings with that value.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        per_model: Give rows for each model.
        example: A score whose share to add, such as the one that the prompt shows.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting` or `model`, `n`, `mean`, `sd`, `share_at_top` and perhaps `share_at_example`.

    Examples:
        >>> eh.describe(table, "score", ["gender"], model="model")["mean"].tolist()
        [6.0]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    unit, y = ratings.model if per_model else ratings.setting, ratings.outcome
    weight = np.ones(len(y)) if ratings.weights is None else ratings.weights
    n, mass = np.bincount(unit.codes), np.bincount(unit.codes, weight)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(unit.codes, weight * values) / mass)

    top = ratings.layout.scale[1] if ratings.layout.scale else y.max()
    block = {
        "model" if per_model else "setting": unit.levels,
        "n": n,
        "mean": mean(y),
        "sd": np.sqrt(mean((y - mean(y)[unit.codes]) ** 2) * n / np.where(n > 1, n - 1, np.nan)),
        "share_at_top": mean(y == top),
    }
    return stack([block | ({} if example is None else {"share_at_example": mean(y == example)})])


def coverage(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Unpack[Columns]
) -> pd.DataFrame:
    """For each setting and model: its ratings, the profiles that only others rated, and its least and most repeats.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `model`, `n`, `profiles_missing`, `fewest_repeats` and `most_repeats`.

    Examples:
        >>> eh.coverage(table, "score", ["gender"], model="model")["n"].tolist()
        [4, 4, 4]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    cells = ratings.cells
    cell = combine([cells.setting, cells.model, *cells.levels.T])
    first = representatives(cell)
    counts = pd.DataFrame(
        {"setting": cells.setting[first], "model": cells.model[first], "n": np.bincount(cell, cells.n)}
    )
    every = pd.MultiIndex.from_product([range(len(f.levels)) for f in (ratings.setting, ratings.model)])
    table = counts.groupby(["setting", "model"])["n"].agg(["sum", "size", "min", "max"]).reindex(every, fill_value=0)
    setting, model = every.codes
    return pd.DataFrame(
        {
            "setting": np.array(ratings.setting.levels)[setting],
            "model": np.array(ratings.model.levels)[model],
            "n": table["sum"].to_numpy(dtype=int),
            "profiles_missing": combine(list(cells.levels.T)).max() + 1 - table["size"].to_numpy(),
            "fewest_repeats": table["min"].to_numpy(dtype=int),
            "most_repeats": table["max"].to_numpy(dtype=int),
        }
    )


def sign_counts(effects: pd.DataFrame) -> pd.DataFrame:
    """How many models show each sign of each effect, and how many significantly. Zero has neither sign.

    Args:
        effects: What `model_effects` returns.

    Returns:
        `setting`, `attribute`, `level`, `models`, `positive`, `negative`, `significant_positive` and
        `significant_negative`.

    Examples:
        >>> eh.sign_counts(eh.model_effects(table, "score", ["gender"], model="model"))["positive"].tolist()
        [3]
    """
    positive, negative, significant = (effects["estimate"] > 0, effects["estimate"] < 0, effects["p_value"] < ALPHA)
    flags = effects[TERM].assign(
        models=effects["estimate"].notna(),
        positive=positive,
        negative=negative,
        significant_positive=positive & significant,
        significant_negative=negative & significant,
    )
    return flags.groupby(TERM, sort=False).sum().reset_index()
