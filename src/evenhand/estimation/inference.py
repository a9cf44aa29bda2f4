"""A fit's estimates with their errors, withheld where the data cannot support a test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenhand.estimation import cautions
from evenhand.estimation.covariance import Correction, covariance, dimensions
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import UNIDENTIFIED, Block
from evenhand.tables.cells import Cells, combine, representatives
from evenhand.tables.ratings import Ratings


class Compared(NamedTuple):
    """For each estimate, its attribute's position, and the level codes and subgroups that it rests on."""

    attribute: np.ndarray
    levels: Sequence[np.ndarray]
    subgroups: Sequence[np.ndarray] = ()
    #: Slopes rest on no level in particular.
    is_slope: np.ndarray | bool = False


def effect_levels(ratings: Ratings) -> Compared:
    return Compared(ratings.terms.attribute, (ratings.terms.level, 0 * ratings.terms.level), (), ratings.terms.is_slope)


def tested(
    ratings: Ratings, fit: Fit, correction: Correction, compared: Compared, columns: Sequence[int] | None = None
) -> Block:
    """The columns of a result that a fit supplies. `columns` picks among the dimensions of clustering."""
    cells = fit.cells
    clusters = dimensions((cells.clusters if columns is None else cells.clusters[:, columns]).T)
    block = _tested(fit, correction, compared, clusters, ratings.is_exact)
    if not clusters and has_copies(ratings, cells):
        by_prompt = _tested(fit, "cr2", compared, dimensions([cells.prompt]), ratings.is_exact)
        by_prompt["note"] = np.where(by_prompt["note"] == "", cautions.BY_PROMPT, by_prompt["note"])
        block = _mixed(block["std_error"] > 0, by_prompt, block)
    names = [factor.name for factor in ratings.attributes]
    for name, wordings in zip(ratings.pooled, cells.wordings.T, strict=True):
        # A pool holds few wordings, where only CR2 keeps its level.
        if (own := compared.attribute == names.index(name)).any():
            wider = _tested(fit, "cr2", compared, [*clusters, *dimensions([wordings])], ratings.is_exact)
            wider["note"] = np.where(wider["note"] == "", cautions.BY_WORDING, wider["note"])
            block = _mixed(own, wider, block)
    return block


def has_copies(ratings: Ratings, cells: Cells) -> bool:
    """Whether a model among these cells gave every repetition of a prompt the same answer."""
    return bool(ratings.copying[cells.setting, cells.model].any())


def _mixed(chosen: np.ndarray, first: Block, second: Block) -> Block:
    return {column: np.where(chosen, first[column], values) for column, values in second.items()}


def over_models(ratings: Ratings, block: Block, attributes: np.ndarray | None = None) -> Block:
    """A block whose errors come from the models alone, without those that stimuli or wordings would widen."""
    pooled = np.isin(attributes, ratings.pooled) if attributes is not None else bool(ratings.pooled)
    is_fixed = ratings.layout.fixed_models
    withheld = np.broadcast_to(pooled | ratings.has_stimuli | is_fixed, np.shape(block["estimate"]))
    note = block.get("note", "")
    if any(factor is not ratings.model for factor in ratings.clusters):
        note = cautions.joined(np.broadcast_to(note, withheld.shape), cautions.MODELS_RELATED)
    note = np.where(withheld, cautions.MODELS_FIXED if is_fixed else cautions.MODELS_ALONE, note)
    return block | {"std_error": np.where(withheld, np.nan, block["std_error"]), "note": note}


def is_supported(cells: Cells, compared: Compared, clusters: Sequence[np.ndarray], least: int) -> np.ndarray:
    """Whether each estimate's levels are seen in `least` clusters, or in all there are, in every dimension."""
    supported = np.ones(len(compared.attribute), dtype=bool)
    subgroup = cells.subgroup.astype(np.intp) if compared.subgroups else np.zeros(len(cells), dtype=np.intp)
    for position in np.unique(compared.attribute[supported & ~np.asarray(compared.is_slope)]) if clusters else ():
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
    error, note = np.full(len(fit.identified), np.nan), np.array(cautions.EXACT)
    df: float | np.ndarray = np.nan
    if clusters or not exact:
        matrix, df = covariance(fit, correction, clusters)
        variance = matrix.diagonal()
        # Subtracting the intersections of several dimensions can leave a variance below zero.
        error = fit.cells.snap(np.sqrt(np.abs(variance)))
        error = np.where((variance < 0) & (error > 0), np.nan, error)
        supported = is_supported(fit.cells, compared, clusters, 2 if correction == "cr2" else 3)
        has_one_row = np.isnan(error) & (not clusters) & (fit.observations > fit.parameters)
        note = np.where(np.isnan(error), cautions.NO_ERROR, "")
        note = np.where(~supported | has_one_row, cautions.TOO_FEW, note)
    note = np.where(fit.identified, note, cautions.SEPARATED if fit.is_separated else UNIDENTIFIED)
    error = np.where(note == "", error, np.nan)
    note = np.where((error > 0) & cautions.misses_level(fit, correction, clusters), cautions.TOO_NARROW, note)
    return {"estimate": fit.estimate, "std_error": error, "df": df, "note": note}
