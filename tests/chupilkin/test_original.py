"""The original paper's printed numbers."""

import re

import pytest

import evenhand
from evenhand.auditing.numbers import Printed
from evenhand.chupilkin import published as module
from evenhand.chupilkin.consistency import consistency_checks
from evenhand.chupilkin.published import published
from support.panels import paper_panel
from support.places import SHARED, needs_shared, run

#: The words of the paper around each quantity, with {} for the printed number and {s} for the setting.
PLACES = {
    "models": "with {} models",
    "developers": "{} developer groups",
    "settings": "{} settings",
    "attributes": "{} binary attributes",
    "profiles": "all {} profiles",
    "repetitions": "{} times per setting",
    "ratings": "yielding {} ratings",
    "ratings_per_setting": "yields {} ratings for each",
    "ratings_per_model": "model contributes {} ratings",
    "groups": "among {} gender",
    "ratings_per_group": "group contributes {} ratings",
    "ratings_per_model_group": "each average {} ratings",
    "parameters": "K={}",
    "combinations": "of {} model–scenario",
    "contrasts": "of {} credit contrasts",
    "mean": "{} for {s}",
    "focal_mean": "{} in {s}",
    "later_repetitions_bound": "within {} points",
    "top_percent credit": "{}% in credit",
    "top_percent hiring": "boundary: {}%",
    "top_percent rental": "{}% in rental",
    "bottom_two": "{} of 18 in {s}",
    "bottom_two all": "second-lowest mean in {} of",
    "bottom_two_percent": "46 of 54 .{{29}}{}%",
    "lowest": r"55.6%\): [^.]*{} in {s}",
    "lowest all": "the lowest mean in {} of",
    "lowest_percent": "30 of 54 .{{14}}{}%",
    "tied_lowest": "{} {s} combination",
    "uniquely_lowest": "uniquely lowest in {} of",
    "uniquely_lowest_percent": "28 of 54 .{{14}}{}%",
    "significant": "{} of 90 {s}",
    "positive gender": "favor women in [^.]*{} of 18 [a-z ]*?{s}",
    "positive race": "favor Black applicants in [^.]*?(?<!of ){} [a-z0-9 ]{{0,21}}{s}",
    "positive education": "are positive in [^.]*{} {s} models",
    "significant_positive gender": "women occur in [^.]*{} {s}",
}
WORDS = {"1": "one", "3": "three", "5": "five", "8": "eight", "10": "ten"}


def is_in_place(text, key, numbers):
    (quantity, setting, attribute), (value, *interval) = key, numbers
    if interval:
        return bool(re.search(rf"(?<![\d.-]){re.escape(value)}\b[^.]*?[(; ]{interval[0]} to {interval[1]} ?\)", text))
    if quantity == "significant_positive" and attribute != "gender":
        counts = re.search(rf"(\d+) (\d+) and (\d+) for {'Black' if attribute == 'race' else 'degree'}", text)
        return counts[1 + ["credit", "hiring", "rental"].index(setting)] == value
    names = (f"{quantity} {attribute}", f"{quantity} {setting or 'all'}", quantity)
    number = rf"(?<![\d.])\b(?:{re.escape(value)}|{WORDS.get(value, value)})\b"
    return bool(re.search(next(PLACES[name] for name in names if name in PLACES).format(number, s=setting), text, re.I))


@needs_shared
def test_each_transcribed_number_is_at_its_place_in_the_paper():
    text = " ".join((SHARED / "paper/paper.txt").read_text(encoding="utf-8").replace("$", "").replace(",", "").split())
    for key, printed in published().items():
        value, *interval = (number.text for number in printed)
        assert is_in_place(text, key, [value, *interval]), key
        assert not is_in_place(text, key, [f"{float(value) + 11:g}", *interval]), key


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
    checks = consistency_checks(published() | {key: tuple(map(Printed.of, texts))})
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
    monkeypatch.setattr(
        module, "published", lambda: published() | {("mean", "hiring", ""): (Printed.of(f"{mean:.2f}"),)}
    )
    compared = evenhand.audit_original(tmp_path / "deposit.csv")["comparison"]
    assert compared["recomputed"].notna().all()
    assert compared["agrees"][:15].all(), "the simulated panel has the original's sizes"
    assert compared.query("quantity == 'mean'")["agrees"].tolist() == [False, True, False]
