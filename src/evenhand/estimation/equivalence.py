"""Testing that an effect is negligible."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.tidy import ALPHA, check_result, t_tail, testable


def equivalence(table: pd.DataFrame, margin: float | Mapping[str, float]) -> pd.DataFrame:
    """Add two one-sided tests that each effect of a result table lies within ±`margin`.

    Args:
        table: A result with `estimate`, `std_error` and `df`.
        margin: The largest negligible effect, or a dictionary of them by setting.

    Returns:
        The table, with `margin`, `p_equivalence` and `equivalent`.

    Examples:
        >>> eh.equivalence(eh.amce(table, "score", ["gender"], model="model"), 10)["equivalent"].tolist()
        [True]
    """
    check_result(table, ["estimate", "std_error", "df"], "equivalence", "amce")
    margins = table["setting"].map(margin).to_numpy(dtype=float) if isinstance(margin, Mapping) else margin
    if not np.all(np.asarray(margins) > 0):
        raise InputError("The equivalence margin must be above 0, in every setting.")
    estimate, error, df = (table[name].to_numpy(dtype=float) for name in ("estimate", "std_error", "df"))
    p_value = t_tail(df, (margins - np.abs(estimate)) / testable(error))
    return table.assign(margin=margins, p_equivalence=p_value, equivalent=p_value < ALPHA)
