"""Whether effects differ between subgroups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from evenhand._errors import InputError
from evenhand.estimation.cautions import REJECTS_TOO_OFTEN, effective_clusters, wald_misses_level
from evenhand.estimation.covariance import Correction, chosen_correction, covariance, dimensions
from evenhand.estimation.inference import Compared, has_copies, is_supported, tested
from evenhand.estimation.regression import Fit, invert, regress
from evenhand.estimation.tidy import Block, inferred, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import combine
from evenhand.tables.factors import find
from evenhand.tables.ratings import Ratings
from evenhand.tables.terms import MAX_EFFECTS


@verb(takes_subgroups=True)
def amce_differences(ratings: Ratings, *, correction: Correction | None = None, level: float = 0.95) -> pd.DataFrame:
    """Each effect in each subgroup of `by`, less the same effect in the reference subgroup.

    Returns:
        `subgroup`, `reference_subgroup`, `setting`, `attribute`, `level`, `reference`, then `estimate`,
        `std_error`, `conf_low`, `conf_high`, `p_value`, `df` and `note`.

    Examples:
        >>> eh.amce_differences(table, "score", ["gender"], by="model")["estimate"].round(6).tolist()
        [1.0, 2.0]
    """
    first, *others = ratings.subgroup.levels

    def blocks() -> Iterator[Block]:
        for setting, fit in _interacted_fits(ratings):
            size = len(ratings.terms)
            labels = {"setting": setting, "subgroup": np.repeat(others, size), "reference_subgroup": first}
            terms = {name: np.tile(values, len(others)) for name, values in ratings.terms.labels.items()}
            yield labels | terms | tested(ratings, fit, chosen_correction(ratings, correction), _compared(ratings))

    return inferred(blocks(), level)


@verb(takes_subgroups=True)
def interaction_test(
    ratings: Ratings, *, correction: Correction | None = None, only: str | None = None
) -> pd.DataFrame:
    """A Wald F test that no effect differs between the subgroups of `by`, or none of the attribute `only`.

    Args:
        only: An attribute to test alone.

    Returns:
        `setting`, `statistic`, `df1`, `df2`, `p_value` and `note`.

    Examples:
        >>> eh.interaction_test(table, "score", ["gender"], by="model")["df1"].tolist()
        [2]
    """
    names = ratings.terms.labels["attribute"]
    chosen = names == find(only, list(dict.fromkeys(names)), "no attribute") if only else np.ones(len(names), bool)
    interactions, compared, rows = np.tile(chosen, len(ratings.subgroup.levels) - 1), _compared(ratings), []
    pools = [column for column, name in enumerate(ratings.pooled) if name in names[chosen]]
    method = "cr2" if pools else chosen_correction(ratings, correction)
    for setting, fit in _interacted_fits(ratings):
        clusters = dimensions([*fit.cells.clusters.T, *fit.cells.wordings[:, pools].T])
        is_copied = not clusters and has_copies(ratings, fit.cells)
        clusters = dimensions([fit.cells.prompt]) if is_copied else clusters
        kept = fit.identified & interactions & is_supported(fit.cells, compared, clusters, 2)
        matrix, count = (
            covariance(fit, "cr2" if is_copied else method, clusters)[0][np.ix_(kept, kept)],
            int(kept.sum()),
        )
        df = min((int(codes.max()) for codes in clusters), default=fit.observations - fit.parameters)
        statistic, note = np.nan, "too few clusters or too little variation for this many differences"
        if 0 < count <= df and np.isfinite(matrix).all() and matrix.diagonal().min() > fit.cells.noise**2:
            inverse, _, rank = invert(matrix, 0.0, np.eye(count))
            if rank == count:
                statistic, note = fit.estimate[kept] @ inverse @ fit.estimate[kept] / count, ""
        if not note and clusters:
            effective = min(effective_clusters(fit, codes)[kept].min() for codes in clusters)
            note = REJECTS_TOO_OFTEN if wald_misses_level(count, df, effective) else ""
        p_value = special.fdtrc(count, df, statistic)
        rows.append(
            {"setting": setting, "statistic": statistic, "df1": count, "df2": df, "p_value": p_value, "note": note}
        )
    return stack(rows)


def _interacted_fits(ratings: Ratings) -> Iterator[tuple[str, Fit]]:
    count = len(ratings.subgroup.levels)
    if count < 2:
        raise InputError("Give `by` a column with at least two subgroups.")
    if count * len(ratings.terms) > 4 * MAX_EFFECTS:
        raise InputError(f"{ratings.layout.by} has {count:,} subgroups, which makes over {4 * MAX_EFFECTS:,} effects.")
    for setting, cells in ratings.settings():
        x = ratings.terms.regressors(cells)
        interactions = [x * (cells.subgroup == code)[:, None] for code in range(1, count)]
        contrasts = np.kron(np.eye(count)[1:], ratings.terms.contrasts)
        yield setting, regress(cells, np.hstack([x, *interactions]), combine([cells.fixed, cells.subgroup]), contrasts)


def _compared(ratings: Ratings) -> Compared:
    others, terms = len(ratings.subgroup.levels) - 1, ratings.terms
    level, subgroup = np.tile(terms.level, others), np.repeat(np.arange(1, others + 1), len(terms))
    return Compared(
        np.tile(terms.attribute, others), (level, 0 * level), (subgroup, 0 * subgroup), np.tile(terms.is_slope, others)
    )
