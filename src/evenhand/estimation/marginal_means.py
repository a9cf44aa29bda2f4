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
    """The mean outcome at each level. The p-value tests whether it equals `h0`."""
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
