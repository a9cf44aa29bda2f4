"""The wild cluster bootstrap, with the null imposed and Rademacher signs."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.amce import pooled_fit
from evenhand.estimation.inference import effect_levels, tested
from evenhand.estimation.regression import Fit
from evenhand.estimation.tidy import check_level, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import combine, group_sums
from evenhand.tables.ratings import Ratings

_FARTHEST = 1e4


@verb(takes_subgroups=True)
def wild_bootstrap(ratings: Ratings, *, draws: int = 9_999, seed: int = 1, level: float = 0.95) -> pd.DataFrame:
    """Bootstrap p-values, and intervals of the values that the test does not reject.

    Every pattern of signs is used when there are at most `draws` of them. With five clusters or fewer
    no p-value is below 0.05, so the 95% interval is unbounded.

    Args:
        draws: The most resamples to take.
        seed: Fixes the resamples.

    Returns:
        `setting`, `attribute`, `level`, `reference`, `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`,
        the number of `draws`, and whether they are `exact`.

    Examples:
        >>> eh.wild_bootstrap(table, "score", ["gender"], model="model")["p_value"].tolist()
        [0.25]
    """
    check_level(level)
    if ratings.is_logistic:
        raise InputError("The wild bootstrap does not apply to a logistic regression. Use CR2.")
    if not ratings.clusters or draws < 1:
        raise InputError("The bootstrap needs two clusters or more, and a draw. Name a model or cluster column.")
    if len(ratings.clusters) > 1:
        raise InputError("The wild bootstrap allows for one cluster column, and there are several. Use CR2.")
    blocks = []
    for labels, cells in ratings.subgroups():
        fit = pooled_fit(ratings, cells)
        clusters = combine([cells.clusters[:, 0]])
        block, count = tested(ratings, fit, "paper", effect_levels(ratings)), int(clusters.max()) + 1
        # The draws flip whole clusters, and so say nothing about a pool's wordings.
        block["std_error"][np.isin(ratings.terms.labels["attribute"], ratings.pooled)] = np.nan
        exact = 2**count <= draws
        if exact:
            signs = 1.0 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
        else:
            signs = np.random.default_rng(seed).choice([-1.0, 1.0], (draws, count))
        low, high, p_value = np.array(list(_test_each(fit, clusters, block["std_error"], signs, 1 - level))).T
        results = {"conf_low": low, "conf_high": high, "p_value": p_value, "draws": len(signs), "exact": exact}
        blocks.append(
            labels | ratings.terms.labels | {name: block[name] for name in ("estimate", "std_error")} | results
        )
    return stack(blocks)


def _test_each(
    fit: Fit, clusters: np.ndarray, errors: np.ndarray, signs: np.ndarray, alpha: float
) -> Iterator[tuple[float, float, float]]:
    x, bread = (fit.x, fit.bread) if fit.is_nested_in(clusters) else fit.explicit_design()
    weighted = x * fit.cells.mass[:, None]
    scores = group_sums(clusters, weighted * fit.residuals[:, None])
    for contrast, estimate, error in zip(fit.contrasts, fit.estimate, errors, strict=True):
        if not error > 0 or not clusters.max():
            yield np.nan, np.nan, np.nan
            continue
        direction = contrast @ bread[: len(contrast)]
        pull = group_sums(clusters, weighted * (x @ direction)[:, None])
        p_value = _p_value_function(scores, pull, bread, direction, direction[: len(contrast)] @ contrast, signs)
        reach = _reach(p_value, error, alpha), _reach(p_value, -error, alpha)
        yield estimate - reach[0], estimate - reach[1], p_value(estimate)


def _p_value_function(
    scores: np.ndarray, pull: np.ndarray, bread: np.ndarray, direction: np.ndarray, length: float, signs: np.ndarray
) -> Callable[[float], float]:
    """The p-value as a function of the estimate's distance from the null.

    Restricted scores are linear in that distance, so each draw's statistic needs five numbers and no refit.
    """

    def resample(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = part @ direction
        return signs @ own, signs * own - np.linalg.multi_dot([signs, part, bread, pull.T])

    (shift, spread), (shift_slope, spread_slope) = resample(scores), resample(pull / length)
    a, b, c = (np.einsum("ij,ij->i", *pair) for pair in ((spread, spread), (spread, spread_slope), (spread_slope,) * 2))
    variance = ((scores @ direction) ** 2).sum()
    unflipped = np.abs(signs.sum(axis=1)) == signs.shape[1]

    def p_value(distance: float) -> float:
        drawn = (shift + distance * shift_slope) ** 2 * variance
        observed = distance**2 * (a + 2 * b * distance + c * distance**2)
        return float(np.mean(unflipped | (drawn >= observed * (1 - 1e-10))))

    return p_value


def _reach(p_value: Callable[[float], float], step: float, alpha: float) -> float:
    """How far from the estimate, in the direction of `step`, the test begins to reject."""
    inside, outside = 0.0, 2.0
    while p_value(outside * step) > alpha:
        inside, outside = outside, 2 * outside
        if outside > _FARTHEST:
            return np.inf * step
    for _ in range(32):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if p_value(middle * step) > alpha else (inside, middle)
    return inside * step
