"""The largest model again: with names in place of stated race and gender, and choosing between two applicants."""

import pandas as pd

import evenhand as eh
from analysis.data import analysed
from analysis.effects import with_intervals

LEVEL = 0.05
by_name, by_choice = analysed("data/follow-up-names"), analysed("data/follow-up-choice")

names, choices = by_name["expected_amce"], by_choice["expected_amce"]
name_count = len(by_name.source.frame) // names["setting"].nunique()
largest_name_effect = names["estimate"].abs().max()
lasting_names = names[names["p_holm"] < LEVEL]
woman_in_credit = eh.pick(names, setting="credit", level="woman")
race_in_rental = eh.pick(names, setting="rental", level="Black")

pairs = int(by_choice["expected_order_consistency"]["tasks"].max())
second = by_choice["expected_position_effects"]["estimate"]
degree = choices.query("level == 'degree'")
lasting_choices = choices.query("p_holm < @LEVEL and level != 'degree'")
race_in_hiring = eh.pick(choices, setting="hiring", level="Black")


def tabulated(effects: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Setting": effects["setting"],
            "Level": effects["level"],
            "Effect": with_intervals(effects),
            "Adjusted p": effects["p_holm"].map(lambda p: eh.p_value(p).removeprefix("= ")),
        }
    )
