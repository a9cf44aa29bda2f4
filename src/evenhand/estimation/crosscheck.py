"""The pooled effects from independent engines, which must agree."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from evenhand.estimation import engines
from evenhand.estimation.amce import pooled_effects, pooled_fit
from evenhand.estimation.equation1 import equation_1
from evenhand.estimation.regression import Fit, invert
from evenhand.estimation.tidy import Block, stack
from evenhand.tables.cells import Cells
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Ratings, Table, prepare
from evenhand._errors import CheckFailed

TOLERANCE = 1e-8


def crosscheck(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Unpack[Columns]
) -> pd.DataFrame:
    """Each pooled estimate and standard error from cell sums, pyfixest, linearmodels and Eq. 1.

    Raises CheckFailed if they differ by more than 1e-8, relative for values above 1. Eq. 1 equals the
    regression only in a balanced design; otherwise its difference is reported and not held against it.
    """
    ratings = prepare(data, outcome, attributes, **columns)
    table = stack(block for setting, cells in ratings.settings() for block in _compare(ratings, setting, cells))
    failed = table[table["max_difference"] > TOLERANCE * np.maximum(1, table["cell_sums"].abs())]
    if len(failed):
        row = failed.iloc[0]
        values = ", ".join(
            f"{name} {row[name]:.12g}" for name in ("cell_sums", "pyfixest", "linearmodels", "equation_1")
        )
        raise CheckFailed(
            f"The engines disagree on the {row.quantity} of {row.attribute}={row.level} in {row.setting}: {values}."
        )
    return table


def _compare(ratings: Ratings, setting: str, cells: Cells) -> list[Block]:
    rows = np.flatnonzero(ratings.setting.codes == cells.setting[0])
    fit, ours = pooled_fit(ratings, cells), pooled_effects(ratings, cells, "paper")
    *by_equation, balanced = equation_1(ratings, rows)
    libraries = _library_results(ratings, rows, fit, with_errors=not np.isnan(ours["std_error"]).all())
    blocks = []
    for position, quantity in enumerate(("estimate", "std_error")):
        own, equation = np.broadcast_to(ours[quantity], fit.identified.shape), by_equation[position]
        others = {name: answers[position] for name, answers in libraries.items() if answers[position] is not None}
        compared = [*others.values(), *([equation] if balanced and not np.isnan(equation).all() else [])]
        spread = np.ptp([own, *(_comparable(own, values, position) for values in compared)], axis=0)
        shown = {"pyfixest": np.nan, "linearmodels": np.nan, **others, "equation_1": equation}
        blocks.append(
            {"setting": setting, **ratings.terms, "quantity": quantity, "cell_sums": own}
            | {name: np.where(np.isnan(own), np.nan, values) for name, values in shown.items()}
            | {"max_difference": spread if compared else np.nan, "balanced": balanced}
            | {"equation_1_difference": equation - own}
        )
    return blocks


def _comparable(own: np.ndarray, theirs: np.ndarray, is_error: int) -> np.ndarray:
    """A missing answer is a disagreement, except where ours is zero.

    A variance of zero reaches the libraries as rounding error, whose root is NaN or far larger than itself.
    """
    at_zero = np.nan_to_num(theirs**2 if is_error else theirs)
    return np.where(own == 0, at_zero, np.where(np.isnan(theirs), np.inf, theirs))


def _library_results(ratings: Ratings, rows: np.ndarray, fit: Fit, with_errors: bool) -> dict[str, list[Any]]:
    """Each library's estimates and errors, with None for what it cannot be asked."""
    kept, y = _independent_columns(fit), ratings.outcome[rows]
    if not kept or fit.observations <= fit.parameters or not np.ptp(y):
        return {}
    x = np.column_stack([f.codes[rows] == code for f in ratings.attributes for code in range(1, len(f.levels))])
    inputs = engines.Rows(
        y - y.min(),
        x[:, kept].astype(float),
        ratings.model.codes[rows].astype(int),
        ratings.cluster.codes[rows].astype(int) if fit.cluster_count > 1 else None,
        None if ratings.weights is None else ratings.weights[rows] / ratings.weights[rows].mean(),
        with_errors,
    )

    def in_place(values: np.ndarray | None) -> np.ndarray | None:
        return None if values is None else pd.Series(values, kept).reindex(range(x.shape[1])).to_numpy()

    answers = {"pyfixest": engines.with_pyfixest(inputs), "linearmodels": engines.with_linearmodels(inputs)}
    return {name: [in_place(values) for values in answer] for name, answer in answers.items()}


def _independent_columns(fit: Fit) -> list[int]:
    """Columns of full rank that span the design. Identified effects do not depend on the choice."""
    kept, mass = np.flatnonzero(fit.identified).tolist(), fit.cells.mass
    gram = (fit.x.T * mass) @ fit.x
    for column in np.flatnonzero(~fit.identified).tolist():
        if invert(gram[np.ix_([*kept, column], [*kept, column])], mass.sum())[2] > len(kept):
            kept.append(column)
    return kept
