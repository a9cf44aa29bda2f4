"""Effects under each wording of the prompt, and a test of their difference."""

import numpy as np
import pandas as pd
from scipy import special

from evenhand.estimation.amce import model_effects
from evenhand.estimation.cautions import EXACT
from evenhand.estimation.subgroups import interaction_test
from evenhand.estimation.tidy import TERM, Block, ratio, stack, testable
from evenhand.tables.ratings import Ratings


def variant_test(ratings: Ratings) -> pd.DataFrame:
    """For each effect, a test that it is the same in every subgroup of `ratings`.

    With several models this is a repeated-measures F test on their effects, with the Greenhouse-Geisser
    correction, because a cluster-robust Wald test is unreliable with few. With one model, or with stimuli, it is the
    Wald test of the attribute's interactions.
    """
    effects = model_effects.quietly(ratings)
    rows = []
    for term, part in effects.groupby(TERM, sort=False):
        wide = part.pivot(index="model", columns="subgroup", values="estimate").dropna().to_numpy()
        if wide.shape[1] > 1:
            over_models = len(wide) > 1 and not ratings.has_stimuli and term[1] not in ratings.pooled
            over_models &= not ratings.layout.fixed_models
            test = _repeated_measures(wide, ratings.cells.noise) if over_models else _wald(ratings, *term[:2])
            rows.append(dict(zip(TERM, term, strict=True)) | test)
    return stack(rows)


def _repeated_measures(effects: np.ndarray, noise: float) -> Block:
    models, variants = effects.shape
    within = effects - effects.mean(axis=1, keepdims=True)
    within[np.abs(within) <= noise] = 0
    residuals = within - within.mean(axis=0)
    statistic = ratio(
        models * (models - 1) * (within.mean(axis=0) ** 2).sum(),
        testable(np.where(np.abs(residuals) <= noise, 0, residuals**2).sum()),
    )
    products = residuals.T @ residuals
    df1 = np.nan_to_num(ratio(np.trace(products) ** 2, (products**2).sum()), nan=variants - 1)
    df2 = df1 * (models - 1)
    return {"statistic": statistic, "df1": df1, "df2": df2, "p_value": special.fdtrc(df1, df2, statistic), "note": ""}


def _wald(ratings: Ratings, setting: str, attribute: str) -> Block:
    columns = ("statistic", "df1", "df2", "p_value")
    if ratings.is_exact and not ratings.clusters:
        return {**dict.fromkeys(columns, np.nan), "note": EXACT}
    test = interaction_test.quietly(ratings, only=attribute).set_index("setting").loc[setting]
    return {name: float(test[name]) for name in columns} | {"note": test["note"]}
