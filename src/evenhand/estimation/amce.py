"""Average marginal component effects: pooled, and for each model."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.inference import effect_levels, tested
from evenhand.estimation.regression import Fit, regress
from evenhand.estimation.tidy import Block, inferred
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import Cells, runs
from evenhand.tables.ratings import Ratings

EMPTY_PAIR = "never occurs with"


@verb(takes_subgroups=True)
def amce(ratings: Ratings, *, correction: Correction | None = None, level: float = 0.95) -> pd.DataFrame:
    """Each level's effect against its reference, in each setting and, with `by`, each subgroup.

    Returns:
        `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`, `conf_high`,
        `p_value`, `df` and `note`, which says why a number is missing or needs care. With `by`, also `subgroup`.
        A slope has the level "per unit" and no reference.

    Examples:
        >>> found = eh.amce(table, "score", ["gender"], model="model")
        >>> found[["level", "reference", "estimate"]].to_numpy().tolist()
        [['woman', 'man', 2.0]]
    """
    chosen = chosen_correction(ratings, correction)
    blocks = (
        labels | ratings.terms.labels | _with_empty_pairs(ratings, cells, pooled_effects(ratings, cells, chosen))
        for labels, cells in ratings.subgroups()
    )
    return inferred(blocks, level)


@verb(takes_subgroups=True)
def model_effects(ratings: Ratings, *, level: float = 0.95) -> pd.DataFrame:
    """Each model's own effects, with HC3 errors and t tests on N − K degrees of freedom.

    Returns:
        `model`, `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`,
        `conf_high`, `p_value`, `df` and `note`. With stimuli or tasks the errors are CR2, clustered on those.

    Examples:
        >>> eh.model_effects(table, "score", ["gender"], model="model")["estimate"].tolist()
        [1.0, 2.0, 3.0]
    """
    return inferred(
        (
            labels | {"model": ratings.model.levels[code]} | ratings.terms.labels | _within_model(ratings, fit)
            for labels, cells in ratings.subgroups()
            for code, fit in model_fits(ratings, cells)
        ),
        level,
    )


def pooled_fit(ratings: Ratings, cells: Cells) -> Fit:
    return regress(cells, ratings.terms.regressors(cells), cells.fixed, ratings.terms.contrasts)


def pooled_effects(ratings: Ratings, cells: Cells, correction: Correction) -> Block:
    return tested(ratings, pooled_fit(ratings, cells), correction, effect_levels(ratings))


def model_fits(ratings: Ratings, cells: Cells) -> Iterator[tuple[int, Fit]]:
    for code, rows in runs(cells.model):
        yield code, pooled_fit(ratings, cells[rows])


def _within_model(ratings: Ratings, fit: Fit) -> Block:
    return tested(ratings, fit, "cr2", effect_levels(ratings), ratings.samples)


def _with_empty_pairs(ratings: Ratings, cells: Cells, block: Block) -> Block:
    """Note each effect that compares levels across combinations in which one of them never occurs."""
    factors, terms, notes = ratings.attributes, ratings.terms, block["note"].astype(object)
    for pair in itertools.combinations(range(len(factors)), 2):
        has_slope = any(factors[position].values is not None for position in pair)
        if has_slope or any(set(pair) <= set(tied) for tied in terms.blocks):
            continue
        seen = np.zeros([len(factors[position].levels) for position in pair], dtype=bool)
        seen[cells.levels[:, pair[0]], cells.levels[:, pair[1]]] = True
        for (own, other), table in () if seen.all() else ((pair, seen), (pair[::-1], seen.T)):
            for row in np.flatnonzero((terms.attribute == own) & ~np.isnan(block["estimate"])):
                level = terms.level[row]
                if (uneven := np.flatnonzero(table[level] != table[0])).size and EMPTY_PAIR not in notes[row]:
                    first, second = factors[own], factors[other]
                    lacking = first.levels[0 if table[level, uneven[0]] else level]
                    note = (
                        f"{first.name}={lacking} {EMPTY_PAIR} {second.name}={second.levels[uneven[0]]}; "
                        f"if it cannot, give --constraint {first.name}:{second.name}"
                    )
                    notes[row] = "; ".join(filter(None, (notes[row], note)))
    return block | {"note": notes}
