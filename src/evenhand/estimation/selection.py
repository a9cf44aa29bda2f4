"""What the ratings would mean for decisions taken at a cut-off score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.estimation.groups import Grouping
from evenhand.estimation.rates import compared_rates, samples
from evenhand.estimation.tidy import check_level, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings

_MOST_CUTOFFS = 101


@verb(warns=False)
def selection_rates(
    ratings: Ratings, *, cutoffs: Sequence[float] | None = None, per_model: bool = False, level: float = 0.95
) -> pd.DataFrame:
    """The share of each group's ratings at or above each cut-off, and its ratio to the highest group's share.

    Some ratio is often below four fifths by chance alone, so read `chance_explains` beside the flag.

    Args:
        cutoffs: The least scores that would be selected. The default is the observed scores above the lowest, or
            their percentiles if they are many.

    Returns:
        `setting`, perhaps `model`, `cutoff`, the group's levels, `n`, `selected`, `selection_rate`, `impact_ratio`,
        its `conf_low` and `conf_high`, `below_four_fifths`, `chance_explains` and `note`. The intervals hold for
        all of a setting's groups and cut-offs at once.

    Examples:
        >>> found = eh.selection_rates(table, "score", ["gender"], model="model", cutoffs=[6])
        >>> found["impact_ratio"].round(6).tolist(), found["chance_explains"].tolist()
        ([0.6, 1.0], [True, False])
    """
    check_level(level)
    grouping, blocks = Grouping(ratings), []
    thresholds = {setting: cutoffs_of(ratings, setting, cutoffs) for setting in ratings.setting.levels}
    labels = grouping.labels
    for sample in samples(ratings, grouping.of_rows, per_model):
        own = thresholds[sample.labels["setting"]]
        reached = np.searchsorted(own, sample.outcome, side="right")
        columns = compared_rates(sample, reached, len(own), np.ones(grouping.size, dtype=bool), level)
        cutoff, group = np.nonzero(columns["n"].T)
        block = sample.labels | {"cutoff": own[cutoff]} | {name: levels[group] for name, levels in labels.items()}
        blocks.append(block | {name: values[group, cutoff] for name, values in columns.items()})
    return stack(blocks)


def cutoffs_of(ratings: Ratings, setting: str, stated: Sequence[float] | None = None) -> np.ndarray:
    if stated is not None and np.size(stated):
        return np.unique(np.asarray(stated, dtype=float))
    scores = ratings.raw
    if ratings.scales_differ or ratings.layout.transform:
        scores = scores[ratings.setting.codes == ratings.setting.levels.index(setting)]
    distinct = np.unique(scores)
    if len(distinct) > _MOST_CUTOFFS:
        distinct = np.unique(np.quantile(scores, np.linspace(0, 0.99, 100), method="lower"))
    return distinct[1:] if len(distinct) > 1 else distinct
