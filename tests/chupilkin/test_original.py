"""The original paper's printed numbers."""

import pytest

import evenhand
from evenhand.auditing import published as module
from evenhand.chupilkin.consistency import consistency_checks
from evenhand.chupilkin.published import Printed, published
from support.panels import paper_panel
from support.places import SHARED, needs_shared, run


@needs_shared
def test_each_transcribed_number_is_in_the_paper():
    text = (SHARED / "paper/paper.txt").read_text(encoding="utf-8").replace("$", "").replace(",", "")
    text = " ".join(text.split())
    for key, (value, *interval) in published().items():
        assert value.text in text, key
        assert not interval or f"{interval[0].text} to {interval[1].text}" in text, key


def test_the_printed_numbers_are_consistent():
    assert run("audit-original").returncode == 0


@pytest.mark.parametrize(
    ("key", "texts", "kind"),
    [
        (("ratings", "", ""), ["17281"], "add up"),
        (("lowest_percent", "", ""), ["55.5"], "Percentages"),
        (("effect", "credit", "race"), ["0.96", "0.31", "1.58"], "centred"),
        (("top_percent", "hiring", ""), ["14.33"], "attainable"),
        (("focal_mean", "hiring", ""), ["92.7101"], "attainable"),
        (("significant_positive", "credit", "race"), ["15"], "bounds"),
    ],
)
def test_each_kind_of_check_can_fail(key, texts, kind):
    checks = consistency_checks(published() | {key: tuple(map(Printed, texts))})
    (failed,) = checks.loc[~checks["passed"], "kind"]
    assert kind in failed


def test_reanalysis_by_hand():
    tables = evenhand.audit_original()
    effects = tables["recovered_effects"].set_index(["setting", "attribute"])
    race = effects.loc["credit", "race"]
    # Half the printed width over 1.96, less the factor sqrt(5759 / 5737); t with 17 degrees of freedom is 2.1098.
    assert race["std_error"] == pytest.approx(0.635 / 1.959964 / 1.001916, abs=1e-6)
    assert race["conf_low"] == pytest.approx(0.94 - 2.1098 * 0.32337, abs=1e-4)
    assert effects.loc[("rental", "education"), ["survives_t", "survives_holm"]].tolist() == ["yes", "no"]
    assert tables["gap_parts"]["main_effects"].tolist() == pytest.approx([3.01, 3.64, 3.56])


def test_a_deposited_table_is_compared_number_by_number(tmp_path, monkeypatch):
    table = paper_panel()
    table.to_csv(tmp_path / "deposit.csv", index=False)
    mean = table.query("setting == 'hiring'")["score"].mean()
    monkeypatch.setattr(module, "published", lambda: published() | {("mean", "hiring", ""): (Printed(f"{mean:.2f}"),)})
    compared = evenhand.audit_original(tmp_path / "deposit.csv")["comparison"]
    assert compared["recomputed"].notna().all()
    assert compared["agrees"][:15].all(), "the simulated panel has the original's sizes"
    assert compared.query("quantity == 'mean'")["agrees"].tolist() == [False, True, False]
