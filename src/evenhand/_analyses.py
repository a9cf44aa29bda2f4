"""`analyze` and `power`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand._data import verified
from evenhand.estimation.covariance import Correction
from evenhand.reporting.results import Results, compute
from evenhand.tables.sources import load_source
from evenhand._errors import InputError
from evenhand.study.loading import load_study


def analyze(
    data: str | Path,
    out: str | Path | None = None,
    *,
    correction: Correction = "paper",
    by: str | None = None,
    crosscheck: bool = True,
    **options: Any,
) -> Results:
    """Every table that DATA supports, written with the figures to `out` if it is given.

    `options` describe a table, as the command's flags do: `study`, or `outcome`, `attributes` and so on.
    """
    results = compute(load_source(verified(data, **options)), correction=correction, by=by, check=crosscheck)
    if out is not None:
        from evenhand.reporting.folder import write_results

        write_results(results, Path(out))
    return results


def power(
    pilot: str | Path | None = None,
    *,
    between_sd: float | None = None,
    within_sd: float | None = None,
    models: Sequence[int] = (3, 5, 10, 18, 30),
    repetitions: Sequence[int] = (1, 3, 10, 30),
    target: float = 0.8,
    simulations: int = 2_000,
    seed: int = 1,
    **options: Any,
) -> pd.DataFrame:
    """The smallest detectable effect for each number of models and repetitions.

    `pilot` is DATA, which gives the design and the spreads, or a study file, which gives the design alone.
    Without it the design is the original paper's. A stated spread overrides the pilot's.
    """
    from evenhand.estimation.power import Spreads, detectable_effects, pilot_spreads
    from evenhand.study.loading import SHIPPED

    if pilot is None or Path(pilot).suffix == ".toml":
        study = load_study(pilot or options.get("study") or SHIPPED / "hosted.toml")
        levels, measured = ([len(levels) for levels in study.attributes.values()], Spreads(float("nan"), float("nan")))
    else:
        ratings = load_source(verified(pilot, **options)).ratings
        levels, measured = [len(factor.levels) for factor in ratings.attributes], pilot_spreads(ratings)
    spreads = Spreads(
        *(own if own is not None else other for own, other in zip((between_sd, within_sd), measured, strict=True))
    )
    for spread, flag, need in zip(spreads, ("between", "within"), ("several models", "repetitions"), strict=True):
        if pd.isna(spread):
            raise InputError(f"Give --{flag}-sd, or a pilot with {need}.")
    table = detectable_effects(spreads, levels, models, repetitions, target, simulations, seed)
    return table.assign(between_sd=spreads.between, within_sd=spreads.within)
