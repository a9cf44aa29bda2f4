"""The gap between the comparison and the focal group, and what it is made of."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.groups import Grouping
from evenhand.estimation.inference import over_models
from evenhand.estimation.tidy import inferred, mean_over_rows
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare


def gap(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Comparison minus focal group, paired by model, with t intervals over the models.

    `part` is "gap", then "main effect" for each attribute on which the groups differ, then the
    "interaction" that those leave unexplained.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        level: The confidence level.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `part`, `attribute`, then `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `df` and
        `note`.

    Examples:
        >>> groups = {"focal": {"gender": "man"}, "comparison": {"gender": "woman"}}
        >>> found = eh.gap(table, "score", ["gender"], model="model", **groups)
        >>> found["estimate"].tolist()
        [2.0, 2.0, 0.0]
    """
    grouping = Grouping(prepare(data, outcome, attributes, **columns))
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
