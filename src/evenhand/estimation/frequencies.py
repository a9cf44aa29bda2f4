"""How often each level was shown."""

import numpy as np
import pandas as pd

from evenhand.estimation.tidy import Block, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings


@verb(takes_subgroups=True)
def frequencies(ratings: Ratings) -> pd.DataFrame:
    """The count and share of analysed rows at each level.

    Returns:
        `setting`, `attribute`, `level`, `n` and `share`. With weights, also `weighted_share`.

    Examples:
        >>> eh.frequencies(table, "score", ["gender"], model="model")["n"].tolist()
        [6, 6]
    """
    blocks = []
    for labels, cells in ratings.subgroups():
        for position in ratings.by_level:
            factor, codes = ratings.attributes[position], cells.levels[:, position]
            n = np.bincount(codes, cells.n, len(factor.levels)).astype(int)
            block: Block = {**labels, "attribute": factor.name, "level": factor.levels, "n": n, "share": n / n.sum()}
            if ratings.weights is not None:
                block["weighted_share"] = np.bincount(codes, cells.mass, len(factor.levels)) / cells.mass.sum()
            blocks.append(block)
    return stack(blocks)
