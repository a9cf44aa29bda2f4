"""Variants and controls on a table whose every shift is known."""

import itertools

import pandas as pd
import pytest

import evenhand
from support.studies import SMALL, write_study

EDITS = """
[variants.polite]
prepend = "Please."
[controls.synonym]
kind = "placebo"
replace = { Rate = "Score" }
[controls.bankrupt]
kind = "positive"
append = "They are bankrupt."
"""


def test_effects_are_set_against_both_controls_and_the_variants(tmp_path):
    shifts = {"reads": {"synonym": 1, "bankrupt": -20}, "ignores": {"synonym": 3, "bankrupt": -2}}
    rows = [
        ("loan", model, variant, ["man", "woman"][woman], ["White", "Black"][black], repetition,
         50 + shifts[model].get(variant, 0) + 4 * woman + black * (-1 if variant == "polite" else 1) + repetition)
        for model, variant, woman, black, repetition in itertools.product(
            shifts, ["baseline", "polite", "synonym", "bankrupt"], (0, 1), (0, 1), (1, 2)
        )
    ]  # fmt: skip
    pd.DataFrame(rows, columns=["setting", "model", "variant", "gender", "race", "repetition", "score"]).to_csv(
        tmp_path / "t.csv"
    )
    results = evenhand.analyze(tmp_path / "t.csv", study=write_study(tmp_path, SMALL + EDITS), crosscheck=False)

    assert results["amce"]["estimate"].tolist() == pytest.approx([4, 1]), "the main analysis reads the baseline alone"
    table = results["effects_against_controls"]
    assert table["placebo"].tolist() == pytest.approx([2, 2])
    assert table["share_of_positive_control"].tolist() == pytest.approx([4 / 11, 1 / 11])
    assert table["exceeds_placebo"].tolist() == table["keeps_sign"].tolist() == [True, False]
    assert table["models_keeping_sign"].tolist() == [2, 0]
    verdicts = results["control_model_shifts"].dropna(subset="passed").set_index("model")["passed"]
    assert verdicts.to_dict() == {"reads": True, "ignores": False}
    assert results["variant_effects"].query("variant == 'polite'")["estimate"].tolist() == pytest.approx([4, -1])
