"""Marginal means."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.inference import Compared, tested
from evenhand.estimation.regression import regress
from evenhand.estimation.tidy import Block, inferred
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Table, prepare


def mm(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction | None = None,
    level: float = 0.95,
    h0: float = 0.0,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """The mean outcome at each level. The p-value tests whether it equals `h0`.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        correction: "paper" (clustered, with normal critical values), "fixest", "cregg" or "cr2" (best with under 30
            clusters). The default is "paper", or "cr2" with `stimuli` or `task`.
        level: The confidence level.
        h0: The value that the p-value tests.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `setting`, `attribute`, `level`, then `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `df` and
        `note`.

    Examples:
        >>> eh.mm(table, "score", ["gender"], model="model")["estimate"].round(6).tolist()
        [5.0, 7.0]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    chosen = chosen_correction(ratings, correction)

    def blocks() -> Iterator[Block]:
        for labels, cells in ratings.subgroups():
            for position, factor in enumerate(ratings.attributes):
                fit = regress(cells, np.eye(len(factor.levels))[cells.levels[:, position]], None)
                codes = np.arange(len(factor.levels))
                block = tested(ratings, fit, chosen, Compared(np.full(len(codes), position), [codes]))
                block["estimate"] += cells.centre - h0
                yield labels | {"attribute": factor.name, "level": factor.levels} | block

    table = inferred(blocks(), level)
    table[["estimate", "conf_low", "conf_high"]] += h0
    return table
