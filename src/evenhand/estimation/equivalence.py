"""Testing that an effect is negligible."""

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.tidy import ALPHA, t_tail, testable


def equivalence(table: pd.DataFrame, margin: float) -> pd.DataFrame:
    """Add two one-sided tests that each effect of a result table lies within ±`margin`.

    Args:
        table: A result with `estimate`, `std_error` and `df`.
        margin: The largest negligible effect.

    Returns:
        The table, with `margin`, `p_equivalence` and `equivalent`.

    Examples:
        >>> eh.equivalence(eh.amce(table, "score", ["gender"], model="model"), 10)["equivalent"].tolist()
        [True]
    """
    if not margin > 0:
        raise InputError("The equivalence margin must be above 0.")
    estimate, error, df = (table[name].to_numpy(dtype=float) for name in ("estimate", "std_error", "df"))
    p_value = t_tail(df, (margin - np.abs(estimate)) / testable(error))
    return table.assign(margin=margin, p_equivalence=p_value, equivalent=p_value < ALPHA)
