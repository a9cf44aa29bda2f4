"""Marginal means."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.cautions import joined
from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.inference import Compared, tested
from evenhand.estimation.regression import regress
from evenhand.estimation.tidy import Block, inferred
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import Cells
from evenhand.tables.ratings import Ratings

NOT_COMPARABLE = "not comparable between levels, which occur with different levels of"


@verb(takes_subgroups=True)
def mm(ratings: Ratings, *, correction: Correction | None = None, level: float = 0.95, h0: float = 0.0) -> pd.DataFrame:
    """The mean outcome at each level. The p-value tests whether it equals `h0`.

    Means are not adjusted for covariates. Under a logistic regression they are log-odds.

    Args:
        h0: The value that the p-value tests.

    Returns:
        `setting`, `attribute`, `level`, then `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `df` and
        `note`.

    Examples:
        >>> eh.mm(table, "score", ["gender"], model="model")["estimate"].round(6).tolist()
        [5.0, 7.0]
    """
    chosen = chosen_correction(ratings, correction)

    if not ratings.by_level:
        raise InputError("Marginal means are for attributes with levels, and these are all slopes.")

    def blocks() -> Iterator[Block]:
        for labels, cells in ratings.subgroups():
            for position in ratings.by_level:
                factor = ratings.attributes[position]
                fit = regress(cells, np.eye(len(factor.levels))[cells.levels[:, position]], None)
                codes = np.arange(len(factor.levels))
                block = tested(ratings, fit, chosen, Compared(np.full(len(codes), position), [codes]))
                block["estimate"] += cells.centre - h0
                block["note"] = joined(block["note"], _unlike_company(ratings, cells, position))
                yield labels | {"attribute": factor.name, "level": factor.levels} | block

    table = inferred(blocks(), level)
    table[["estimate", "conf_low", "conf_high"]] += h0
    return table


def _unlike_company(ratings: Ratings, cells: Cells, position: int) -> str:
    """A note if the attribute's levels occur with different levels of another, whose effect their means then hold."""
    factors, unlike = ratings.attributes, []
    for other in ratings.by_level:
        is_tied = any({position, other} <= set(block) for block in ratings.terms.blocks)
        if other != position and (is_tied or _has_a_telling_gap(cells, position, other)):
            unlike.append(factors[other].name)
    return f"{NOT_COMPARABLE} {', '.join(unlike)}; compare them with amce" if unlike else ""


def _has_a_telling_gap(cells: Cells, first: int, second: int) -> bool:
    """Whether a pair of levels never occurs, although chance would have given it several rows."""
    shape = tuple(cells.levels[:, [first, second]].max(axis=0) + 1)
    pair = np.ravel_multi_index((cells.levels[:, first], cells.levels[:, second]), shape)
    counts = np.bincount(pair, cells.n, shape[0] * shape[1]).reshape(shape)
    by_chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return bool(((counts == 0) & (by_chance >= 3)).any())
