"""How much an effect varies between models, and what the next model may show."""

import numpy as np
import pandas as pd

from evenhand.estimation.amce import model_effects
from evenhand.estimation.cautions import MODELS_ALONE
from evenhand.estimation.tidy import TERM, Block, check_level, stack, t_quantile
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings

TOO_NARROW = "the prediction interval can be too narrow, since it takes the estimated variances as known"


@verb(refuses=["fixed_models"])
def heterogeneity(ratings: Ratings, *, level: float = 0.95) -> pd.DataFrame:
    """A random-effects summary of the models' effects.

    `tau2` is the between-model variance by REML. The prediction interval uses t on M − 2 degrees of
    freedom, so it needs three models.

    Returns:
        `setting`, `attribute`, `level`, `reference`, the weighted mean as `estimate`, `std_error`, `tau2`,
        `prediction_low`, `prediction_high`, `models` and `note`.

    Examples:
        >>> eh.heterogeneity(table, "score", ["gender"], model="model")["estimate"].round(6).tolist()
        [2.0]
    """
    check_level(level)
    return summarise_models(ratings, model_effects.quietly(ratings), level)


def summarise_models(ratings: Ratings, effects: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    if ratings.is_exact:
        effects = effects.assign(std_error=effects["estimate"] * 0)
    keys = [*TERM, "reference"]
    table = stack(
        dict(zip(keys, term, strict=True)) | _summarise(rows.dropna(subset=["estimate", "std_error"]), level)
        for term, rows in effects.groupby(keys, sort=False)
    )
    # The models met the same stimuli, so their errors are not independent as this summary takes them to be.
    shared = table["attribute"].isin(ratings.pooled) | ratings.has_stimuli
    table.loc[shared, ["std_error", "prediction_low", "prediction_high"]] = np.nan
    is_rough = table["prediction_low"].notna() & (not ratings.is_exact)
    return table.assign(note=np.select([shared, is_rough], [MODELS_ALONE, TOO_NARROW], ""))


def _summarise(effects: pd.DataFrame, level: float) -> Block:
    y, variances = effects["estimate"].to_numpy(), effects["std_error"].to_numpy() ** 2
    mean = error = tau2 = np.nan
    if len(y) > 1 and (scale := max(y.var(), variances.mean())) > 0:
        # Constant models would get infinite weight and hide all the others, so they count as the most precise other.
        variances = np.maximum(variances, min(variances[variances > 0], default=1e-12 * scale))
        tau2 = scale * _reml(y / np.sqrt(scale), variances / scale)
        weights = 1 / (variances + tau2)
        mean, error = weights @ y / weights.sum(), weights.sum() ** -0.5
    elif len(y) > 1:
        mean, error, tau2 = y[0], 0.0, 0.0
    reach = float(t_quantile(len(y) - 2.0, (1 + level) / 2)) * np.sqrt(tau2 + error**2) if len(y) > 2 else np.nan
    return {
        "estimate": mean,
        "std_error": error,
        "tau2": tau2,
        "prediction_low": mean - reach,
        "prediction_high": mean + reach,
        "models": len(y),
    }


def _reml(y: np.ndarray, variances: np.ndarray) -> float:
    def fit(tau2: float) -> tuple[np.ndarray, np.ndarray]:
        weights = 1 / (variances + tau2)
        return weights, (y - weights @ y / weights.sum()) ** 2

    def likelihood(tau2: float) -> float:
        weights, squares = fit(tau2)
        return float(np.log(weights).sum() - np.log(weights.sum()) - weights @ squares)

    def slope(tau2: float) -> float:
        weights, squares = fit(tau2)
        return float(weights**2 @ squares - weights.sum() + weights @ weights / weights.sum())

    # The likelihood can have several peaks when the models' precisions differ widely.
    grid = np.geomspace(1e-8, 100.0 * len(y), 60)
    rising = np.array([slope(tau2) > 0 for tau2 in grid])
    peaks = []
    for index in np.flatnonzero(rising[:-1] & ~rising[1:]):
        # Bisection, since importing scipy.optimize takes longer than the whole analysis.
        low, high = grid[index : index + 2]
        while high - low > 1e-14 * high:
            low, high = (middle, high) if slope(middle := (low + high) / 2) > 0 else (low, middle)
        peaks.append(low)
    return float(max([0.0, *peaks], key=likelihood))
