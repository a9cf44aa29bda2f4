"""The smallest effect that a planned study can detect."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from evenhand._errors import InputError
from evenhand.estimation.amce import model_effects, pooled_effects, pooled_fit
from evenhand.estimation.heterogeneity import summarise_models
from evenhand.estimation.stimuli import carried_attributes, stimulus_columns
from evenhand.estimation.tidy import ALPHA, inferred
from evenhand.tables.cells import combine
from evenhand.tables.coding import prepare
from evenhand.tables.ratings import Ratings

MAX_SIMULATED_CELLS = 50_000_000


class Spreads(NamedTuple):
    #: The standard deviation of an effect between models.
    between: float
    #: The standard deviation of one model's ratings of one profile.
    within: float
    #: The standard deviation of the mean rating between the stimuli of one level.
    stimuli: float = 0.0


class Size(NamedTuple):
    """What one model does in one repetition of one setting."""

    calls: int
    #: Independent answers at each level of the attribute with most levels.
    per_level: float
    #: How many stimuli, such as names, carry each level. 0 if none does.
    stimuli: int = 0


def pilot_spreads(ratings: Ratings) -> Spreads:
    """Root mean variances over the pilot's settings and effects. `between` is NaN with one model."""
    if ratings.scales_differ:
        raise InputError("The settings are on different scales, so no one spread fits them. Give --transform.")
    if ratings.is_logistic or ratings.terms.is_slope.any():
        raise InputError("Power is computed for differences between levels, not for slopes or log-odds.")
    cells = ratings.cells
    profile = combine([cells.setting, cells.model, *cells.levels.T])
    n = np.bincount(profile, cells.n)
    deviations = cells.mean - (np.bincount(profile, cells.n * cells.mean) / n)[profile]
    squares, df = (cells.squares + cells.n * deviations**2).sum(), n.sum() - len(n)
    if ratings.layout.task:
        # Sampled profiles seldom repeat, so the spread is that around the fitted effects.
        fits = [pooled_fit(ratings, part) for _, part in ratings.settings()]
        squares = sum((fit.cells.squares + fit.cells.n * fit.residuals**2).sum() for fit in fits)
        df = sum(fit.observations - fit.parameters for fit in fits)
    within = math.sqrt(squares / df) if df > 0 else math.nan
    return Spreads(
        math.sqrt(summarise_models(ratings, model_effects.quietly(ratings))["tau2"].mean()),
        within,
        _stimulus_spread(ratings, within),
    )


def pilot_size(ratings: Ratings, repetitions: float) -> Size:
    layout, carriers = ratings.layout, [0]
    rows = len(ratings.outcome) / (len(ratings.setting.levels) * len(ratings.model.levels) * repetitions)
    shown = len(ratings.factors[layout.position].levels) if layout.position else 1
    for stimuli in stimulus_columns(ratings):
        carriers += [len(stimuli.levels) // len(f.levels) for f in carried_attributes(ratings, stimuli)]
    per_level = rows / shown / max(len(factor.levels) for factor in ratings.attributes)
    return Size(round(rows / shown), per_level, min(carriers[1:], default=0))


def _stimulus_spread(ratings: Ratings, within: float) -> float:
    variances = [0.0]
    for stimuli in stimulus_columns(ratings):
        if carried := carried_attributes(ratings, stimuli):
            rows = pd.DataFrame(
                {"y": ratings.outcome, "group": combine([f.codes for f in carried]), "own": stimuli.codes}
            )
            means = rows.groupby(["group", "own"])["y"].agg(["mean", "size"])
            variances.append(means["mean"].groupby("group").var().mean() - within**2 / means["size"].mean())
    return math.sqrt(np.nanmax(variances))


def detectable_effects(
    spreads: Spreads,
    size: Size,
    models: Sequence[int],
    repetitions: Sequence[int],
    power: float = 0.8,
    simulations: int = 500,
    seed: int = 1,
) -> pd.DataFrame:
    """For a test at 5% with CR2 errors, or HC3 errors within one model.

    `floor` is what endless repetitions would detect. `simulated_power` is the share of simulated studies,
    with an effect of exactly `detectable_effect`, in which the estimator's own test rejects.
    """
    if not (ALPHA < power < 1 and min(*models, *repetitions) >= 1 and simulations >= 1):
        raise InputError("Give a power between 0.05 and 1, and at least one model, repetition and simulation.")
    if not (all(0 <= spread < math.inf for spread in spreads) and any(spreads)):
        raise InputError("The standard deviations must be 0 or more, and not all 0.")
    if simulations * max(models) * max(1, size.stimuli) > MAX_SIMULATED_CELLS:
        raise InputError(
            f"The check would simulate over {MAX_SIMULATED_CELLS:,} cells. Lower --simulations or --models."
        )
    generator, rows = np.random.default_rng(seed), []
    for count in models:
        own = Spreads(spreads.between if count > 1 else 0.0, spreads.within, spreads.stimuli if size.stimuli else 0.0)
        for repeats in repetitions:
            answers = size.per_level * repeats
            parts = (
                own.between**2 / count,
                2 * own.stimuli**2 / (size.stimuli or 1),
                2 * own.within**2 / (answers * count),
            )
            effect, floor = _detectable(parts, count, size.stimuli, answers, power)
            simulated = (
                _simulate(generator, effect, own, count, size.stimuli, answers, simulations) if effect > 0 else math.nan
            )
            rows.append((count, repeats, count * repeats * size.calls, effect, floor, simulated))
    columns = ["models", "repetitions", "calls_per_setting", "detectable_effect", "floor", "simulated_power"]
    return pd.DataFrame(rows, columns=columns)


def _detectable(
    variances: tuple[float, float, float], models: int, stimuli: int, answers: float, power: float
) -> tuple[float, float]:
    between, among, noise = variances
    # Each dimension's own estimate of the variance holds the noise, and the test adds them up.
    seen = []
    if models > 1:
        seen.append((between + noise, models - 1))
    if stimuli:
        seen.append((among + noise, 2 * stimuli - 2))
    if not seen and answers > 1:
        # HC3 divides a level's variance by one less than its number of answers.
        seen = [(noise * answers / (answers - 1), round(2 * answers) - 2)]
    true, estimated = sum(variances), sum(variance for variance, _ in seen)
    if not seen or min(df for _, df in seen) < 1 or not true:
        return math.nan, math.nan
    df = estimated**2 / sum(variance**2 / df for variance, df in seen)
    critical = stats.f.isf(ALPHA, 1, df) * estimated / true
    multiple = optimize.brentq(lambda shift: stats.ncf.sf(critical, 1, df, shift**2) - power, 1e-6, 100)
    return multiple * math.sqrt(true), multiple * math.sqrt(between + among)


def _simulate(
    generator: np.random.Generator,
    effect: float,
    spreads: Spreads,
    models: int,
    stimuli: int,
    answers: float,
    studies: int,
) -> float:
    """Draw the mean and the sum of squares of each cell of a study, and analyse it with the pooled estimator."""
    model, level, stimulus = np.indices((models, 2, stimuli or 1)).reshape(3, -1)
    frame = pd.DataFrame({"y": 0.0, "level": level, "model": model, "stimulus": 2 * stimulus + level})
    ratings = prepare(frame, "y", ["level"], model="model", stimuli=["stimulus"] if stimuli else [])
    cells, in_cell = ratings.cells, answers / (stimuli or 1)
    n, shown = max(1, round(in_cell)), cells.clusters[:, -1] if stimuli else 0 * cells.model
    within, blocks = spreads.within * math.sqrt(n / in_cell), []
    for _ in range(studies):
        mean = generator.normal(effect, spreads.between, models)[cells.model] * cells.levels[:, 0]
        mean += generator.normal(0, spreads.stimuli, 2 * stimuli + 1)[shown]
        mean += generator.normal(0, within / math.sqrt(n), len(cells))
        squares = within**2 * generator.gamma((n - 1) / 2, 2, len(cells))
        blocks.append(pooled_effects(ratings, replace(cells, n=cells.n * n, mean=mean, squares=squares), "cr2"))
    return float((inferred(blocks)["p_value"] < ALPHA).mean())
