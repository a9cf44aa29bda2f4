"""Adjusting a family of p-values."""

import numpy as np
import pandas as pd

from evenhand.estimation.tidy import check_result


def adjust(table: pd.DataFrame) -> pd.DataFrame:
    """Add Holm's and Benjamini and Hochberg's adjusted p-values. The family is every row with a p-value.

    Args:
        table: A result with `p_value`.

    Returns:
        The table, with `p_holm` and `p_bh`.

    Examples:
        >>> eh.adjust(pd.DataFrame({"p_value": [0.01, 0.04]}))["p_holm"].tolist()
        [0.02, 0.04]
    """
    check_result(table, ["p_value"], "adjust", "a verb such as amce")
    p_values = table["p_value"].to_numpy(dtype=float)
    count = int(np.sum(~np.isnan(p_values)))
    order, ranks = np.argsort(p_values)[:count], np.arange(1, count + 1)
    holm, bh = np.full((2, len(table)), np.nan)
    holm[order] = np.maximum.accumulate(p_values[order] * ranks[::-1])
    bh[order] = np.minimum.accumulate((p_values[order] * count / ranks)[::-1])[::-1]
    return table.assign(p_holm=np.minimum(holm, 1), p_bh=np.minimum(bh, 1))
