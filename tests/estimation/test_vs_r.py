"""Parity with R on balanced, unbalanced and weighted data. `make parity` runs R; `make test` reads its output."""

import pandas as pd
import pytest

from support.parity import CASES, STORED, differences, run_r

TOLERANCE = 1e-8
ITERATIVE_TOLERANCE = {"heterogeneity": 1e-6}


def assert_parity(case, reference):
    rows = differences(case, reference)
    assert len(rows) > 50
    failed = rows[rows["difference"] > rows["check"].map(ITERATIVE_TOLERANCE).fillna(TOLERANCE)]
    assert failed.empty, failed.to_string()


@pytest.mark.parametrize("case", CASES)
def test_against_stored_output(case):
    assert_parity(case, pd.read_csv(STORED))


@pytest.mark.r
def test_against_live_r(tmp_path):
    run_r(tmp_path / "live.csv")
    live, stored = pd.read_csv(tmp_path / "live.csv"), pd.read_csv(STORED)
    assert sorted(live["key"]) == sorted(stored["key"])
    for case in CASES:
        assert_parity(case, live)
