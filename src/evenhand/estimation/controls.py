"""Effects set against a placebo edit and a positive control."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evenhand.estimation.amce import amce, model_effects
from evenhand.estimation.tidy import ALPHA, TERM, ratio
from evenhand.estimation.variants import variant_test
from evenhand.study.text import BASELINE
from evenhand.tables.coding import code_table
from evenhand.tables.ratings import Ratings

if TYPE_CHECKING:
    from evenhand.study.schema import Study


def edit_tables(frame: pd.DataFrame, baseline: Ratings, study: "Study") -> dict[str, pd.DataFrame]:
    """The tables for a study's variants and controls. `frame` holds the rows of them all."""
    layout = baseline.layout

    def ratings_of(edits: list[str], **roles: object) -> Ratings:
        levels = {**(layout.levels or {}), "variant": [BASELINE, *edits]}
        rows = frame[frame["variant"].isin(levels["variant"])]
        return code_table(rows, replace(layout, levels=levels, **roles))  # type: ignore[arg-type]

    tables = {}
    effects, own_effects = amce.quietly(baseline)[[*TERM, "reference", "estimate"]], model_effects.quietly(baseline)
    if study.variants:
        reworded = ratings_of(list(study.variants), by="variant")
        tables["variant_effects"] = amce.quietly(reworded, correction="cr2").rename(columns={"subgroup": "variant"})
        tables["variant_model_effects"] = model_effects.quietly(reworded).rename(columns={"subgroup": "variant"})
        tables["variant_tests"] = variant_test(reworded)
        effects = _with_sign_stability(effects, tables["variant_effects"], tables["variant_model_effects"])
    if study.controls:
        edited = ratings_of(list(study.controls), attributes=[*layout.attributes, "variant"])
        tables["control_shifts"] = _shifts(amce.quietly(edited, correction="cr2"), study)
        tables["control_model_shifts"] = _with_verdicts(
            _shifts(model_effects.quietly(edited), study), study, baseline.is_exact
        )
        effects = _with_yardsticks(effects, own_effects, tables["control_shifts"], tables["control_model_shifts"])
    return tables | {"effects_against_controls": effects}


def _shifts(effects: pd.DataFrame, study: "Study") -> pd.DataFrame:
    """How far each control moves the score from the unedited prompt's."""
    rows = effects[(effects["attribute"] == "variant") & effects["estimate"].notna()]
    shifts = rows.drop(columns=["attribute", "reference"]).rename(columns={"level": "control"})
    return shifts.assign(kind=[study.controls[name].kind for name in shifts["control"]]).reset_index(drop=True)


def _largest(shifts: pd.DataFrame, kind: str, keys: list[str], rows: pd.DataFrame) -> np.ndarray:
    """For each of `rows`, the largest absolute shift of that kind of control."""
    of_kind = shifts[shifts["kind"] == kind]
    sizes = of_kind.assign(size=of_kind["estimate"].abs()).groupby(keys, as_index=False)["size"].max()
    return np.asarray(rows[keys].merge(sizes, how="left")["size"], dtype=float)


def _with_verdicts(shifts: pd.DataFrame, study: "Study", exact: bool) -> pd.DataFrame:
    """A model passes a positive control if it moves the expected way, beyond its placebos and beyond chance."""
    direction = np.array([1 if study.controls[name].expect == "higher" else -1 for name in shifts["control"]])
    placebo = np.nan_to_num(_largest(shifts, "placebo", ["setting", "model"], shifts))
    passed = (direction * shifts["estimate"] > placebo) & (
        exact | (shifts["p_value"] < ALPHA) | (shifts["std_error"] == 0)
    )
    return shifts.assign(passed=passed.astype("boolean").where(shifts["kind"] == "positive"))


def _with_yardsticks(
    effects: pd.DataFrame, own_effects: pd.DataFrame, shifts: pd.DataFrame, own_shifts: pd.DataFrame
) -> pd.DataFrame:
    placebo, positive = (_largest(shifts, kind, ["setting"], effects) for kind in ("placebo", "positive"))
    beyond = own_effects["estimate"].abs() > _largest(own_shifts, "placebo", ["setting", "model"], own_effects)
    counts = own_effects[TERM].assign(models_exceeding_placebo=beyond).groupby(TERM, as_index=False).sum()
    return effects.assign(
        placebo=placebo,
        exceeds_placebo=effects["estimate"].abs() > placebo,
        positive_control=positive,
        share_of_positive_control=ratio(effects["estimate"].abs().to_numpy(), positive),
    ).merge(counts)


def _with_sign_stability(effects: pd.DataFrame, pooled: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    def keeps_sign(table: pd.DataFrame, keys: list[str]) -> pd.Series:
        estimates = table.groupby(keys)["estimate"]
        return (estimates.size() > 1) & (estimates.min() * estimates.max() > 0)

    counts = keeps_sign(own, [*TERM, "model"]).groupby(TERM).sum().rename("models_keeping_sign")
    return effects.join(keeps_sign(pooled, TERM).rename("keeps_sign"), on=TERM).join(counts, on=TERM)
