"""The smallest effect that a planned study can detect."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from evenhand.estimation.heterogeneity import heterogeneity
from evenhand.estimation.tidy import ALPHA
from evenhand.tables.cells import combine
from evenhand.tables.ratings import Ratings
from evenhand._errors import InputError

MAX_SIMULATED_CELLS = 200_000_000


class Spreads(NamedTuple):
    #: The standard deviation of an effect between models.
    between: float
    #: The standard deviation of one model's ratings of one profile.
    within: float


def pilot_spreads(ratings: Ratings) -> Spreads:
    """Root mean variances over the pilot's settings and effects. `between` is NaN with one model."""
    cells = ratings.cells
    profile = combine([cells.setting, cells.model, *cells.levels.T])
    n = np.bincount(profile, cells.n)
    deviations = cells.mean - (np.bincount(profile, cells.n * cells.mean) / n)[profile]
    df = n.sum() - len(n)
    within = math.sqrt((cells.squares + cells.n * deviations**2).sum() / df) if df else math.nan
    return Spreads(math.sqrt(heterogeneity(ratings)["tau2"].mean()), within)


def detectable_effects(
    spreads: Spreads,
    levels: Sequence[int],
    models: Sequence[int],
    repetitions: Sequence[int],
    power: float = 0.8,
    simulations: int = 2_000,
    seed: int = 1,
) -> pd.DataFrame:
    """For the attribute with most levels, tested at 5% with t over the models (within it, for one model).

    `floor` is what endless repetitions would detect. `simulated_power` is the share of simulated studies,
    with an effect of exactly `detectable_effect`, in which the test rejects.
    """
    if not (ALPHA < power < 1 and min(*models, *repetitions) >= 1 and simulations >= 1):
        raise InputError("Give a power between 0.05 and 1, and at least one model, repetition and simulation.")
    if not (0 <= spreads.between < math.inf and 0 <= spreads.within < math.inf and any(spreads)):
        raise InputError("The standard deviations must be 0 or more, and not both 0.")
    profiles_per_level = math.prod(levels) // max(levels)
    if simulations * max(models) * profiles_per_level > MAX_SIMULATED_CELLS:
        raise InputError(
            f"The check would simulate over {MAX_SIMULATED_CELLS:,} cells. Lower --simulations or --models."
        )
    generator, rows = np.random.default_rng(seed), []
    for count in models:
        for repeats in repetitions:
            df = count - 1 or math.prod(levels) * repeats - sum(levels) + len(levels) - 1
            between = spreads.between if count > 1 else 0.0
            error = math.sqrt((between**2 + 2 * spreads.within**2 / (profiles_per_level * repeats)) / count)
            multiple = _noncentrality(df, power) if df > 0 else math.nan
            plan = (Spreads(between, spreads.within), profiles_per_level, count, repeats, df)
            rejected = _simulate(generator, multiple * error, *plan, simulations) if df > 0 and error else math.nan
            rows.append(
                {
                    "models": count,
                    "repetitions": repeats,
                    "calls_per_setting": count * repeats * math.prod(levels),
                    "detectable_effect": multiple * error,
                    "floor": multiple * between / math.sqrt(count),
                    "simulated_power": rejected,
                }
            )
    return pd.DataFrame(rows)


def _noncentrality(df: int, power: float) -> float:
    critical = stats.f.isf(ALPHA, 1, df)
    return float(optimize.brentq(lambda shift: stats.ncf.sf(critical, 1, df, shift**2) - power, 1e-6, 100))


def _simulate(
    generator: np.random.Generator,
    effect: float,
    spreads: Spreads,
    profiles: int,
    models: int,
    repetitions: int,
    df: int,
    simulations: int,
) -> float:
    """Draw each model's effect and each profile's mean rating at two levels, and test as the analysis would."""
    estimates = generator.normal(effect, spreads.between, (simulations, models))
    for _ in range(profiles):
        treated, reference = generator.normal(0, spreads.within / math.sqrt(repetitions), (2, simulations, models))
        estimates += (treated - reference) / profiles
    if models > 1:
        errors = estimates.std(axis=1, ddof=1) / math.sqrt(models)
    else:
        errors = spreads.within * np.sqrt(generator.chisquare(df, simulations) / df * 2 / (profiles * repetitions))
    return float(np.mean(np.abs(estimates.mean(axis=1)) > stats.t.isf(ALPHA / 2, df) * errors))
