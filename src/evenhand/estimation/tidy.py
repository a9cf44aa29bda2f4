"""The one shape of every result: labels, then an estimate with its error, interval and p-value."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from evenhand._errors import InputError

Block = dict[str, Any]

TERM = ["setting", "attribute", "level"]
ALPHA = 0.05
UNIDENTIFIED = "not identified by the design"
PERFECT_FIT = "not tested: nothing varies around the estimate"


def stack(blocks: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One table from blocks of columns, in which a scalar stands for a whole column."""
    blocks = list(blocks)
    sizes = [max((len(v) for v in block.values() if isinstance(v, np.ndarray | list)), default=1) for block in blocks]

    def column(value: Any, size: int) -> np.ndarray:
        if isinstance(value, np.ndarray | list):
            return np.asarray(value)
        return np.full(size, value, dtype=object if isinstance(value, str) else None)

    return pd.DataFrame(
        {
            name: np.concatenate([column(block[name], size) for block, size in zip(blocks, sizes, strict=True)])
            for name in (blocks[0] if blocks else ())
        }
    )


def keys_of(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The columns that name a row, with `subgroup` after `setting` if the table has subgroups."""
    return [names[0], "subgroup", *names[1:]] if "subgroup" in table else list(names)


def check_result(table: Any, columns: Sequence[str], name: str, maker: str) -> None:
    if lacking := [column for column in columns if column not in getattr(table, "columns", ())]:
        raise InputError(f"{name} takes the table that {maker} returns, and this has no column {lacking[0]!r}.")


def t_quantile(df: Any, probability: float) -> Any:
    """Student's quantile, which is the normal's where `df` is infinite."""
    return np.where(np.isinf(df), special.ndtri(probability), special.stdtrit(df, probability))


def t_tail(df: Any, statistic: Any) -> Any:
    """The probability of exceeding the statistic."""
    return np.where(np.isinf(df), special.ndtr(-statistic), special.stdtr(df, -statistic))


def ratio(numerator: Any, denominator: Any) -> Any:
    """Division in which 0/0 is NaN and x/0 is infinite, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)


def testable(error: Any) -> Any:
    """A standard error of zero shows a lack of variation and not certainty, so it gives no test."""
    return np.where(error == 0, np.nan, error)


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"The confidence level is {level}; give a number between 0 and 1, such as 0.95.")


def inferred(blocks: Iterable[Block], level: float = 1 - ALPHA) -> pd.DataFrame:
    """Stack blocks that have `estimate`, `std_error` and `df`, and add the interval and p-value."""
    check_level(level)
    table = stack(blocks)
    if table.empty:
        return table
    estimate, error, df = (table[name].to_numpy(dtype=float) for name in ("estimate", "std_error", "df"))
    notes = table["note"].to_numpy(dtype=object) if "note" in table else ""
    table["note"] = np.where(error == 0, PERFECT_FIT, notes)
    error = testable(error)
    distinct, position = np.unique(df, return_inverse=True)
    margin = t_quantile(distinct, (1 + level) / 2)[position] * error
    added = {
        "conf_low": estimate - margin,
        "conf_high": estimate + margin,
        "p_value": 2 * t_tail(df, np.abs(ratio(estimate, error))),
    }
    for offset, (name, values) in enumerate(added.items(), table.columns.get_loc("std_error") + 1):
        table.insert(offset, name, values)
    return table


def mean_over_rows(values: np.ndarray, noise: float = 0.0) -> Block:
    """Each column's mean with its t-based error, leaving out NaN."""
    count = np.sum(~np.isnan(values), axis=0)
    mean = ratio(np.nansum(values, axis=0), count)
    df = np.where(count > 1, count - 1.0, np.nan)
    error = np.sqrt(ratio(np.nansum((values - mean) ** 2, axis=0), df * count))
    return {
        "estimate": np.where(np.abs(mean) <= noise, 0.0, mean),
        "std_error": np.where(error <= noise, 0.0, error),
        "df": df,
    }
