"""Where each group ranks, and how sure that is."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import special

from evenhand.estimation.groups import Grouping
from evenhand.estimation.inference import over_models
from evenhand.estimation.tidy import check_result, keys_of, mean_over_rows, ratio, stack, t_tail, testable
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings


def rank_of(means: np.ndarray, group: int, noise: float) -> np.ndarray:
    """One plus the number of strictly lower means in each row. Rounding error neither makes nor breaks a tie."""
    return 1 + (means < means[:, [group]] - noise).sum(axis=1)


@verb()
def focal_ranks(ratings: Ratings) -> pd.DataFrame:
    """The focal group's rank from the bottom in each model and setting, and whether another group shares it.

    Returns:
        `setting`, `model`, `rank` and `tied`.

    Examples:
        >>> eh.focal_ranks(table, "score", ["gender"], model="model", focal={"gender": "man"})["rank"].tolist()
        [1.0, 1.0, 1.0]
    """
    grouping = Grouping(ratings)
    focal = grouping.index(grouping.ratings.layout.focal, "focal")
    blocks = []
    for part in grouping.by_model():
        rank = np.where(part.n[:, focal] > 0, rank_of(part.means, focal, part.noise), np.nan)
        tied = (np.abs(part.means - part.means[:, [focal]]) <= part.noise).sum(axis=1) > 1
        blocks.append({"setting": part.setting, "model": part.models, "rank": rank, "tied": tied})
    return stack(blocks)


@verb()
def lowest_test(ratings: Ratings) -> pd.DataFrame:
    """An intersection-union test that the focal group is below every other group.

    The p-value is the largest of the one-sided t tests, paired by model; it needs no further adjustment.
    The other columns describe that least convincing comparison.

    Returns:
        `setting`, the closest group's levels, its lead as `estimate`, `std_error`, `df`, `p_value` and `note`.

    Examples:
        >>> found = eh.lowest_test(table, "score", ["gender"], model="model", focal={"gender": "man"})
        >>> found["p_value"].round(3).tolist()
        [0.037]
    """
    grouping = Grouping(ratings)
    focal = grouping.index(grouping.ratings.layout.focal, "focal")
    rows = []
    for part in grouping.by_model():
        differences = mean_over_rows(part.means - part.means[:, [focal]], part.noise)
        differences = over_models(ratings, differences)
        estimate, error, df, notes = differences.values()
        del differences["note"]
        p_values = np.where((estimate <= 0) & (error == 0), 1.0, t_tail(df, estimate / testable(error)))
        rivals = np.flatnonzero((part.n.sum(axis=0) > 0) & (np.arange(grouping.size) != focal))
        closest = rivals[np.argmax(p_values[rivals])] if rivals.size else focal
        columns_at = {name: values[closest] for name, values in (grouping.labels | differences).items()}
        rows.append({"setting": part.setting, **columns_at, "p_value": p_values[closest], "note": str(notes[closest])})
    return stack(rows)


@verb(refuses=["fixed_models"])
def rank_probabilities(ratings: Ratings, *, draws: int = 9_999, seed: int = 1) -> pd.DataFrame:
    """Each group's probability of each rank from the bottom, when the models are resampled.

    Every resample is enumerated when there are at most `draws` different ones. Tied groups share the lower rank.

    Args:
        draws: The most resamples to take.
        seed: Fixes the resamples.

    Returns:
        `setting`, the group's levels, `rank` and `probability`.

    Examples:
        >>> eh.rank_probabilities(table, "score", ["gender"], model="model")["probability"].tolist()
        [1.0, 0.0, 0.0, 1.0]
    """
    grouping = Grouping(ratings)
    blocks, labels = [], grouping.labels
    for part in grouping.by_model():
        counts, chances = _resamples(len(part.models), draws, seed)
        means = ratio(counts @ np.nan_to_num(part.means), counts @ (part.n > 0))
        for group in np.flatnonzero(part.n.sum(axis=0)).tolist():
            present = chances * ~np.isnan(means[:, group])
            probability = np.bincount(rank_of(means, group, part.noise) - 1, present, grouping.size) / present.sum()
            name = {attribute: levels[group] for attribute, levels in labels.items()}
            blocks.append(
                {"setting": part.setting, **name, "rank": np.arange(1, grouping.size + 1), "probability": probability}
            )
    return stack(blocks)


def _resamples(models: int, draws: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each model appears in each resample, and each resample's relative chance."""
    if math.comb(2 * models - 1, models) > draws:
        counts = np.random.default_rng(seed).multinomial(models, np.full(models, 1 / models), draws)
        return counts.astype(float), np.ones(draws)
    picks = itertools.combinations_with_replacement(range(models), models)
    counts = np.array([np.bincount(pick, minlength=models) for pick in picks])
    return counts.astype(float), 1 / special.factorial(counts).prod(axis=1)


def rank_counts(ranks: pd.DataFrame) -> pd.DataFrame:
    """From `focal_ranks`, the number of models in each setting that put the focal group at or near the bottom.

    Args:
        ranks: What `focal_ranks` returns.

    Returns:
        `setting`, `models`, `lowest`, `uniquely_lowest`, `tied_lowest` and `bottom_two`.

    Examples:
        >>> found = eh.rank_counts(eh.focal_ranks(table, "score", ["gender"], model="model", focal={"gender": "man"}))
        >>> found["lowest"].tolist()
        [3]
    """
    check_result(ranks, ["setting", "rank", "tied"], "rank_counts", "focal_ranks")
    lowest, keys = ranks["rank"] == 1, keys_of(ranks, ["setting"])
    flags = ranks[keys].assign(
        models=ranks["rank"].notna(),
        lowest=lowest,
        uniquely_lowest=lowest & ~ranks["tied"],
        tied_lowest=lowest & ranks["tied"],
        bottom_two=ranks["rank"] <= 2,
    )
    return flags.groupby(keys, sort=False).sum().reset_index()
