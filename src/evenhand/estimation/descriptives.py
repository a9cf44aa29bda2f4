"""The ratings before any contrast."""

import numpy as np
import pandas as pd

from evenhand.estimation.tidy import ALPHA, TERM, Block, check_result, keys_of, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import combine, representatives
from evenhand.tables.ratings import Ratings


@verb()
def describe(ratings: Ratings, *, per_model: bool = False, example: float | None = None) -> pd.DataFrame:
    """Count, mean, standard deviation and share at the top of the scale, for each setting or each model.

    Without `scale`, the top is the highest score seen. `example` adds the share of ratings with that value.

    Args:
        example: A score whose share to add, such as the one that the prompt shows.

    Returns:
        `setting` or `model` (both, where the settings have different scales), `n`, `mean`, `sd`, `share_at_top`
        and perhaps `share_at_example`.

    Examples:
        >>> eh.describe(table, "score", ["gender"], model="model")["mean"].tolist()
        [6.0]
    """
    y, weight = ratings.outcome, np.ones(len(ratings.outcome)) if ratings.weights is None else ratings.weights
    units = {"setting": ratings.setting}
    if per_model:
        units = (
            {"setting": ratings.setting, "model": ratings.model} if ratings.scales_differ else {"model": ratings.model}
        )
    unit = combine([factor.codes for factor in units.values()])
    first, n, mass = representatives(unit), np.bincount(unit), np.bincount(unit, weight)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(unit, weight * values) / mass)

    block: Block = {name: [factor.levels[code] for code in factor.codes[first]] for name, factor in units.items()}
    block |= {
        "n": n,
        "mean": mean(y),
        "sd": np.sqrt(mean((y - mean(y)[unit]) ** 2) * n / np.where(n > 1, n - 1, np.nan)),
        "share_at_top": mean(y == _tops(ratings)[ratings.setting.codes]),
    }
    if example is not None:
        block["share_at_example"] = mean(ratings.raw == example)
    return stack([block])


def _tops(ratings: Ratings) -> np.ndarray:
    tops = []
    for code, setting in enumerate(ratings.setting.levels):
        seen = ratings.outcome[ratings.setting.codes == code] if ratings.scales_differ else ratings.outcome
        tops.append(scale[1] if (scale := ratings.stated_scale(setting)) else seen.max())
    return np.array(tops)


@verb()
def coverage(ratings: Ratings) -> pd.DataFrame:
    """For each setting and model: its ratings, the profiles that only others rated, and its least and most repeats.

    Returns:
        `setting`, `model`, `n`, `profiles_missing`, `fewest_repeats` and `most_repeats`.

    Examples:
        >>> eh.coverage(table, "score", ["gender"], model="model")["n"].tolist()
        [4, 4, 4]
    """
    cells = ratings.cells
    # A measured number is no part of the design, so nothing is missing for lack of one of its values.
    profiles = [cells.levels[:, position] for position in ratings.by_level] or [cells.setting * 0]
    cell = combine([cells.setting, cells.model, *profiles])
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
            "profiles_missing": combine(profiles).max() + 1 - table["size"].to_numpy(),
            "fewest_repeats": table["min"].to_numpy(dtype=int),
            "most_repeats": table["max"].to_numpy(dtype=int),
        }
    )


def sign_counts(effects: pd.DataFrame) -> pd.DataFrame:
    """How many models show each sign of each effect, and how many significantly. Zero has neither sign.

    Args:
        effects: What `model_effects` returns.

    Returns:
        `setting`, any `subgroup`, `attribute`, `level`, `models`, `positive`, `negative`, `significant_positive` and
        `significant_negative`.

    Examples:
        >>> eh.sign_counts(eh.model_effects(table, "score", ["gender"], model="model"))["positive"].tolist()
        [3]
    """
    check_result(effects, [*TERM, "model", "estimate", "p_value"], "sign_counts", "model_effects")
    keys = keys_of(effects, TERM)
    positive, negative, significant = (effects["estimate"] > 0, effects["estimate"] < 0, effects["p_value"] < ALPHA)
    flags = effects[keys].assign(
        models=effects["estimate"].notna(),
        positive=positive,
        negative=negative,
        significant_positive=positive & significant,
        significant_negative=negative & significant,
    )
    return flags.groupby(keys, sort=False).sum().reset_index()
