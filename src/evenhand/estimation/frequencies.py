"""How often each level was shown."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.tidy import stack
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare


def frequencies(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Unpack[Columns]
) -> pd.DataFrame:
    """The unweighted count and share of analysed rows at each level.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `attribute`, `level`, `n` and `share`.

    Examples:
        >>> eh.frequencies(table, "score", ["gender"], model="model")["n"].tolist()
        [6, 6]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    blocks = []
    for labels, cells in ratings.subgroups():
        for position, factor in enumerate(ratings.attributes):
            n = np.bincount(cells.levels[:, position], cells.n, len(factor.levels)).astype(int)
            blocks.append({**labels, "attribute": factor.name, "level": factor.levels, "n": n, "share": n / n.sum()})
    return stack(blocks)
