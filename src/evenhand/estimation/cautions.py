"""The notes beside a result, and when a test is known to reject a true null too often."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import ALPHA, UNIDENTIFIED, ratio
from evenhand.tables.cells import group_sums

EXACT = "exact, so not tested"
TOO_FEW = "not tested: a level rests on too few clusters or rows"
NO_ERROR = "no standard error can be estimated"
SEPARATED = "no finite log-odds: the answer is always the same at some level"
BY_WORDING = "CR2, clustered by wording too"
BY_PROMPT = "CR2, clustered by prompt, since a prompt's repetitions are identical"
MODELS_ALONE = "not tested: a test over models alone would ignore the sample of stimuli"
MODELS_FIXED = "not tested: the models are fixed, and this test takes them for a sample"
MODELS_RELATED = "the interval can be too narrow: it is over the models, and does not allow for the clusters"
TOO_NARROW = "with so few clusters this correction's interval is too narrow and its p too small; use cr2"
REJECTS_TOO_OFTEN = "with so few clusters this test's p is too small; see each difference under cr2"

#: Below this many clusters of equal weight, normal critical values reject a true null in over 7% of studies.
_ENOUGH_CLUSTERS = 16
#: Several dimensions, and rows without clusters, need more. benchmarks/null_studies.py measures both.
_ENOUGH_OTHERWISE = 30
_HIGHEST_LEVEL = 0.07
_MOST_NAMED = 20


def effective_clusters(fit: Fit, clusters: np.ndarray) -> np.ndarray:
    """For each estimate, how many clusters of equal weight would be as informative (Carter and others, 2017)."""
    shares = group_sums(clusters, fit.influence**2 * (fit.cells.n * fit.cells.weight**2)[:, None]) ** 2
    return np.asarray(ratio(shares.sum(axis=0) ** 2, (shares**2).sum(axis=0)))


def misses_level(fit: Fit, correction: str, clusters: Sequence[np.ndarray]) -> np.ndarray:
    """For each estimate, whether this correction is known to give too narrow an interval in this design."""
    none = np.zeros(len(fit.contrasts), dtype=bool)
    if correction == "cr2" or not fit.rank:
        return none
    if not clusters:
        return none | (correction == "cregg" and fit.observations - fit.parameters < _ENOUGH_OTHERWISE)
    fewest = np.min([effective_clusters(fit, codes) for codes in clusters], axis=0) + 1e-6
    if len(clusters) > 1:
        return np.asarray(fewest < _ENOUGH_OTHERWISE)
    if not fit.is_nested_in(clusters[0]) and _differs_between(fit, clusters[0]):
        return np.asarray(fewest < _ENOUGH_OTHERWISE)
    # With clusters of equal weight, fixest's t on G − 1 is exact.
    is_even = fewest > 0.9 * (clusters[0].max() + 1)
    return np.asarray((fewest < _ENOUGH_CLUSTERS) & ~(is_even & (correction == "fixest")))


def _differs_between(fit: Fit, clusters: np.ndarray) -> bool:
    """Whether some regressor mostly compares one cluster with another, as a level that names carry does."""
    mass = fit.cells.mass
    between = (group_sums(clusters, fit.x * mass[:, None]) ** 2 / np.bincount(clusters, mass)[:, None]).sum(axis=0)
    return fit.absorbed is not None and bool((between > 0.5 * (mass @ fit.x**2)).any())


def wald_misses_level(count: int, df: float, effective: float) -> bool:
    """Whether a Wald F test of `count` differences rejects too often. It follows Hotelling's law more nearly."""
    eta = effective - 1
    if not eta - count + 1 > 0:
        return True
    critical = special.fdtri(count, df, 1 - ALPHA)
    return bool(special.fdtrc(count, eta - count + 1, critical * (eta - count + 1) / eta) > _HIGHEST_LEVEL)


def joined(notes: np.ndarray | str, further: np.ndarray | str) -> np.ndarray:
    pairs = np.broadcast(np.asarray(notes, dtype=object), np.asarray(further, dtype=object))
    return np.array(["; ".join(filter(None, pair)) for pair in pairs], dtype=object)


def table_warnings(table: pd.DataFrame) -> list[str]:
    """A sentence for each note in a result, with the rows that it concerns."""
    if "note" not in table:
        return []
    sentences = []
    for note, rows in table[~table["note"].isin(["", EXACT])].groupby("note", sort=False):
        if len(rows) == len(table) > 1 or not {"attribute", "level", "setting"} <= set(table.columns):
            subject = "Every row" if len(rows) == len(table) else f"{len(rows):,} of {len(table):,} rows"
        else:
            names = list(dict.fromkeys(f"{row.attribute}={row.level} ({row.setting})" for row in rows.itertuples()))
            subject = ", ".join(names[:_MOST_NAMED])
            if len(names) > _MOST_NAMED:
                subject += f" and {len(names) - _MOST_NAMED} more"
        is_lost = note == UNIDENTIFIED
        sentences.append(f"The design cannot identify these effects: {subject}." if is_lost else f"{subject}: {note}.")
    if len(sentences) > _MOST_NAMED:
        return [*sentences[:_MOST_NAMED], f"The note column has {len(sentences) - _MOST_NAMED} more notes."]
    return sentences
