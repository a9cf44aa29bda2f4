"""A fit's estimates with their errors, withheld where the data cannot support a test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenhand.estimation.covariance import Correction, covariance, dimensions
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import UNIDENTIFIED, Block
from evenhand.tables.cells import Cells, combine, representatives
from evenhand.tables.ratings import Ratings

EXACT = "exact, so not tested"
TOO_FEW = "not tested: a level rests on too few clusters or rows"
NO_ERROR = "no standard error can be estimated"
BY_WORDING = "CR2, clustered by wording too"
MODELS_ALONE = "not tested: a test over models alone would ignore the sample of stimuli"


class Compared(NamedTuple):
    """For each estimate, its attribute's position, and the level codes and subgroups that it rests on."""

    attribute: np.ndarray
    levels: Sequence[np.ndarray]
    subgroups: Sequence[np.ndarray] = ()


def effect_levels(ratings: Ratings) -> Compared:
    return Compared(ratings.terms.attribute, (ratings.terms.level, 0 * ratings.terms.level))


def tested(
    ratings: Ratings, fit: Fit, correction: Correction, compared: Compared, columns: Sequence[int] | None = None
) -> Block:
    """The columns of a result that a fit supplies. `columns` picks among the dimensions of clustering."""
    cells = fit.cells
    clusters = dimensions((cells.clusters if columns is None else cells.clusters[:, columns]).T)
    block = _tested(fit, correction, compared, clusters, ratings.is_exact)
    names = [factor.name for factor in ratings.attributes]
    for name, wordings in zip(ratings.pooled, cells.wordings.T, strict=True):
        # A pool holds few wordings, where only CR2 keeps its level.
        if (own := compared.attribute == names.index(name)).any():
            wider = _tested(fit, "cr2", compared, [*clusters, *dimensions([wordings])], ratings.is_exact)
            wider["note"] = np.where(wider["note"] == "", BY_WORDING, wider["note"])
            block = {column: np.where(own, wider[column], values) for column, values in block.items()}
    return block


def over_models(ratings: Ratings, block: Block, attributes: np.ndarray | None = None) -> Block:
    """A block whose errors come from the models alone, without those that stimuli or wordings would widen."""
    pooled = np.isin(attributes, ratings.pooled) if attributes is not None else bool(ratings.pooled)
    withheld = np.broadcast_to(pooled | bool(ratings.samples), np.shape(block["estimate"]))
    note = np.where(withheld, MODELS_ALONE, block.get("note", ""))
    return block | {"std_error": np.where(withheld, np.nan, block["std_error"]), "note": note}


def is_supported(cells: Cells, compared: Compared, clusters: Sequence[np.ndarray], least: int) -> np.ndarray:
    """Whether each estimate's levels are seen in `least` clusters, or in all there are, in every dimension."""
    supported = np.ones(len(compared.attribute), dtype=bool)
    subgroup = cells.subgroup.astype(np.intp) if compared.subgroups else np.zeros(len(cells), dtype=np.intp)
    for position in np.unique(compared.attribute) if clusters else ():
        own, level = compared.attribute == position, cells.levels[:, position]
        shape = [
            max([int(seen.max()), *(int(c.max()) for c in asked)]) + 1
            for seen, asked in ((subgroup, compared.subgroups), (level, compared.levels))
        ]
        for codes in clusters:
            first = representatives(combine([subgroup, level, codes]))
            counts = np.bincount(subgroup[first] * shape[1] + level[first], minlength=shape[0] * shape[1]).reshape(
                shape
            )
            for levels in compared.levels:
                for subgroups in compared.subgroups or [0 * levels]:
                    supported[own] &= counts[subgroups[own], levels[own]] >= min(least, codes.max() + 1)
    return supported


def _tested(fit: Fit, correction: Correction, compared: Compared, clusters: list[np.ndarray], exact: bool) -> Block:
    error, note = np.full(len(fit.identified), np.nan), np.array(EXACT)
    df: float | np.ndarray = np.nan
    if clusters or not exact:
        matrix, df = covariance(fit, correction, clusters)
        variance = matrix.diagonal()
        # Subtracting the intersections of several dimensions can leave a variance below zero.
        error = fit.cells.snap(np.sqrt(np.abs(variance)))
        error = np.where((variance < 0) & (error > 0), np.nan, error)
        supported = is_supported(fit.cells, compared, clusters, 2 if correction == "cr2" else 3)
        has_one_row = np.isnan(error) & (not clusters) & (fit.observations > fit.parameters)
        note = np.where(~supported | has_one_row, TOO_FEW, np.where(np.isnan(error), NO_ERROR, ""))
    note = np.where(fit.identified, note, UNIDENTIFIED)
    return {"estimate": fit.estimate, "std_error": np.where(note == "", error, np.nan), "df": df, "note": note}
