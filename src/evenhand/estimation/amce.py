"""Average marginal component effects: pooled, and for each model."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from evenhand._errors import DataWarning
from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.inference import EXACT, effect_levels, tested
from evenhand.estimation.regression import Fit, regress
from evenhand.estimation.tidy import UNIDENTIFIED, Block, inferred
from evenhand.tables.cells import Cells, runs
from evenhand.tables.layout import Columns
from evenhand.tables.ratings import Ratings, Table, prepare

EMPTY_PAIR = "never occurs with"

_MOST_NAMED = 20


def amce(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    correction: Correction | None = None,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Each level's effect against its reference, in each setting and, with `by`, each subgroup.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        correction: "paper" (clustered, with normal critical values), "fixest", "cregg" or "cr2" (best with under 30
            clusters). The default is "paper", or "cr2" with `stimuli` or `task`.
        level: The confidence level.
        columns: The other columns. `model` gives fixed effects and the default clusters; `cluster` takes one column
            or a list; `setting` and `by` split the estimates; `weights` are survey weights; `reference={attribute:
            level}` picks a reference; `constraints=["A:B"]` names attributes whose levels cannot all occur
            together. `prepare` lists the rest.

    Returns:
        `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`, `conf_high`,
        `p_value`, `df` and `note`, which says why a number is missing or needs care. With `by`, also `subgroup`.

    Examples:
        >>> found = eh.amce(table, "score", ["gender"], model="model")
        >>> found[["level", "reference", "estimate"]].to_numpy().tolist()
        [['woman', 'man', 2.0]]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    chosen = chosen_correction(ratings, correction)
    table = inferred(
        (
            labels | ratings.terms.labels | _with_empty_pairs(ratings, cells, pooled_effects(ratings, cells, chosen))
            for labels, cells in ratings.subgroups()
        ),
        level,
    )
    for note in () if isinstance(data, Ratings) else effect_notes(table):
        warnings.warn(note, DataWarning, stacklevel=2)
    return table


def model_effects(
    data: Table,
    outcome: str | None = None,
    attributes: Sequence[str] | None = None,
    *,
    level: float = 0.95,
    **columns: Unpack[Columns],
) -> pd.DataFrame:
    """Each model's own effects, with HC3 errors and t tests on N − K degrees of freedom.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        level: The confidence level.
        columns: The other columns, such as `model=`, `setting=`, `cluster=`, `weights=` and `reference={attribute:
            level}`. `prepare` lists them all.

    Returns:
        `model`, `setting`, `attribute`, `level`, `reference`, then `estimate`, `std_error`, `conf_low`,
        `conf_high`, `p_value`, `df` and `note`. With stimuli or tasks the errors are CR2, clustered on those.

    Examples:
        >>> eh.model_effects(table, "score", ["gender"], model="model")["estimate"].tolist()
        [1.0, 2.0, 3.0]
    """
    ratings = prepare(data, outcome, attributes, **columns)
    return inferred(
        (
            labels | {"model": ratings.model.levels[code]} | ratings.terms.labels | _within_model(ratings, fit)
            for labels, cells in ratings.subgroups()
            for code, fit in model_fits(ratings, cells)
        ),
        level,
    )


def pooled_fit(ratings: Ratings, cells: Cells) -> Fit:
    return regress(cells, ratings.terms.regressors(cells.levels), cells.model, ratings.terms.contrasts)


def pooled_effects(ratings: Ratings, cells: Cells, correction: Correction) -> Block:
    return tested(ratings, pooled_fit(ratings, cells), correction, effect_levels(ratings))


def model_fits(ratings: Ratings, cells: Cells) -> Iterator[tuple[int, Fit]]:
    for code, rows in runs(cells.model):
        yield code, pooled_fit(ratings, cells[rows])


def effect_notes(table: pd.DataFrame) -> list[str]:
    """A sentence for each note in a table of effects, with the effects that it concerns."""
    sentences = []
    for note, rows in table[~table["note"].isin(["", EXACT])].groupby("note", sort=False):
        names = list(dict.fromkeys(f"{row.attribute}={row.level} ({row.setting})" for row in rows.itertuples()))
        listed = ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        sentences.append(
            f"The design cannot identify these effects: {listed}." if note == UNIDENTIFIED else f"{listed}: {note}."
        )
    more = len(sentences) - _MOST_NAMED
    return sentences[:_MOST_NAMED] + [f"The note column has {more} more notes."] * (more > 0)


def _within_model(ratings: Ratings, fit: Fit) -> Block:
    return tested(ratings, fit, "cr2", effect_levels(ratings), ratings.samples)


def _with_empty_pairs(ratings: Ratings, cells: Cells, block: Block) -> Block:
    """Note each effect that compares levels across combinations in which one of them never occurs."""
    factors, terms, notes = ratings.attributes, ratings.terms, block["note"].astype(object)
    for pair in itertools.combinations(range(len(factors)), 2):
        if any(set(pair) <= set(tied) for tied in terms.blocks):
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
