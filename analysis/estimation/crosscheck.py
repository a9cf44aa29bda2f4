"""The pooled effects from independent engines, which must agree."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand.analysis.estimation import engines
from evenhand.analysis.estimation.amce import pooled_effects, pooled_fit
from evenhand.analysis.estimation.equation1 import equation_1
from evenhand.analysis.estimation.regression import Fit, invert
from evenhand.analysis.estimation.tidy import Block, stack
from evenhand.analysis.tables.cells import Cells
from evenhand.analysis.tables.layout import Columns
from evenhand.analysis.tables.ratings import Ratings, Table, prepare
from evenhand.study.errors import CheckFailed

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
    libraries = _library_results(ratings, rows, fit)
    blocks = []
    for position, quantity in enumerate(("estimate", "std_error")):
        own = np.broadcast_to(ours[quantity], fit.identified.shape)
        others = {name: results[position] for name, results in libraries.items()} | {
            "equation_1": by_equation[position]
        }
        owed = ["pyfixest", "linearmodels"] if quantity == "estimate" or fit.cluster_count > 1 else ["pyfixest"]
        compared = [others[name] for name in owed]
        if balanced and not np.isnan(by_equation[position]).all():
            compared.append(by_equation[position])
        # The libraries give NaN for a constant outcome. Anywhere else, a missing answer is a disagreement.
        answers = np.array(
            [own, *(np.where(np.isnan(values), np.where(own == 0, 0, np.inf), values) for values in compared)]
        )
        blocks.append(
            {"setting": setting, **ratings.terms, "quantity": quantity, "cell_sums": own}
            | {name: np.where(np.isnan(own), np.nan, values) for name, values in others.items()}
            | {"max_difference": np.ptp(answers, axis=0), "balanced": balanced}
            | {"equation_1_difference": by_equation[position] - own}
        )
    return blocks


def _library_results(ratings: Ratings, rows: np.ndarray, fit: Fit) -> dict[str, np.ndarray]:
    results = {name: np.full((2, len(fit.identified)), np.nan) for name in ("pyfixest", "linearmodels")}
    kept = _independent_columns(fit)
    if not kept:
        return results
    x = np.column_stack([f.codes[rows] == code for f in ratings.attributes for code in range(1, len(f.levels))])
    weights = None if ratings.weights is None else ratings.weights[rows] / ratings.weights[rows].mean()
    inputs = engines.Rows(
        ratings.outcome[rows] - ratings.outcome.min(),
        x[:, kept].astype(float),
        ratings.model.codes[rows].astype(int),
        ratings.cluster.codes[rows].astype(int) if fit.cluster_count > 1 else None,
        weights,
    )
    results["pyfixest"][:, kept] = engines.with_pyfixest(inputs)
    results["linearmodels"][:, kept] = engines.with_linearmodels(inputs)
    return results


def _independent_columns(fit: Fit) -> list[int]:
    """Columns of full rank that span the design. Identified effects do not depend on the choice."""
    kept, mass = np.flatnonzero(fit.identified).tolist(), fit.cells.mass
    gram = (fit.x.T * mass) @ fit.x
    for column in np.flatnonzero(~fit.identified).tolist():
        if invert(gram[np.ix_([*kept, column], [*kept, column])], mass.sum())[2] > len(kept):
            kept.append(column)
    return kept
