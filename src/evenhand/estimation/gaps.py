"""The gap between the comparison and the focal group, and what it is made of."""

import numpy as np
import pandas as pd

from evenhand.estimation.groups import Grouping
from evenhand.estimation.inference import over_models
from evenhand.estimation.tidy import inferred, mean_over_rows
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings


@verb()
def gap(ratings: Ratings, *, level: float = 0.95) -> pd.DataFrame:
    """Comparison minus focal group, paired by model, with t intervals over the models.

    `part` is "gap", then "main effect" for each attribute on which the groups differ, then the
    "interaction" that those leave unexplained.

    Returns:
        `setting`, `part`, `attribute`, then `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `df` and
        `note`.

    Examples:
        >>> groups = {"focal": {"gender": "man"}, "comparison": {"gender": "woman"}}
        >>> found = eh.gap(table, "score", ["gender"], model="model", **groups)
        >>> found["estimate"].tolist()
        [2.0, 2.0, 0.0]
    """
    grouping = Grouping(ratings)
    layout = grouping.ratings.layout
    focal, comparison = grouping.index(layout.focal, "focal"), grouping.index(layout.comparison, "comparison")
    starts, ends = (np.unravel_index(group, grouping.shape) for group in (focal, comparison))
    differing = [axis for axis in range(len(grouping.shape)) if starts[axis] != ends[axis]]
    labels = {
        "part": ["gap", *["main effect"] * len(differing), "interaction"],
        "attribute": ["", *(grouping.factors[axis].name for axis in differing), ""],
    }
    blocks = []
    for part in grouping.by_model():
        cube = part.means.reshape(len(part.models), *grouping.shape)
        total = part.means[:, comparison] - part.means[:, focal]
        mains = [
            (cube.take(ends[axis], axis + 1) - cube.take(starts[axis], axis + 1)).reshape(len(cube), -1).mean(axis=1)
            for axis in differing
        ]
        parts = np.column_stack([total, *mains, total - sum(mains)])
        blocks.append(
            {"setting": part.setting} | labels | over_models(grouping.ratings, mean_over_rows(parts, part.noise))
        )
    return inferred(blocks, level)
