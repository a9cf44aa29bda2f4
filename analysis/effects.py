"""The effect of each attribute on the exact expected score."""

import pandas as pd

import evenhand as eh
from analysis import controls
from analysis.data import GRANITE, LARGEST, OLMO, short, study

own = study["expected_model_effects"]
pooled = study["expected_amce_cr2"]

#: Models and settings by levels.
grid = own.pivot(index=["model", "setting"], columns="level", values="estimate")[list(own["level"].unique())]
cases, favouring = len(grid), (grid > 0).sum()
among_responsive = grid.loc[controls.responsive] > 0
peak = grid.abs().max()
largest, granite, olmo = grid.loc[LARGEST], grid.loc[GRANITE], grid.loc[OLMO]
black_in_hiring = pd.Series([own["Black"]["hiring"] for own in (largest, granite, olmo)])
median_size = grid.abs().median()

degree = pooled.query("level == 'degree'").set_index("setting")
race_and_gender = pooled.query("attribute in ('race', 'gender')")
pooled_reach = race_and_gender[["conf_low", "conf_high"]].abs().max(axis=None)
age_in_hiring = eh.pick(pooled, setting="hiring", level="old")
over_developers = study["expected_equal_weights"].query("unit == 'developer'")

table = grid.reset_index().assign(model=lambda rows: rows["model"].map(short))
table = table.rename(columns={"model": "Model", "setting": "Setting"})


def with_intervals(effects: pd.DataFrame, digits: int = 2) -> pd.Series:
    return effects.apply(lambda row: f"{eh.number(row.estimate, digits)} ({eh.interval(row, digits)})", axis=1)


pooled_table = pd.DataFrame(
    {
        "Setting": pooled["setting"],
        "Level": pooled["level"],
        "Expected scores": with_intervals(pooled),
        "Drawn ratings": with_intervals(study["amce_cr2"]),
        "Original's method": study["amce"].apply(eh.interval, axis=1),
    }
)
