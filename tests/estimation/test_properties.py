"""Changes to a table that must change the results only as they should."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenhand as eh
from support.panels import untidy_panel

COLUMNS = {"outcome": "score", "attributes": ["a1", "a2", "a3"], "model": "model"}
tables = st.integers(0, 10_000).map(lambda seed: untidy_panel(400, 4, seed).dropna())
options = st.fixed_dictionaries(
    {"correction": st.sampled_from(["paper", "fixest", "cregg", "cr2"]), "weights": st.sampled_from([None, "weight"])}
)


def numbers(table, **changes):
    return eh.amce(table, **COLUMNS | changes)[["estimate", "std_error", "p_value"]].to_numpy()


@given(tables, options)
def test_row_order_does_not_matter(table, chosen):
    assert numbers(table.sample(frac=1, random_state=0), **chosen) == pytest.approx(numbers(table, **chosen), abs=1e-9)


@given(
    tables,
    options,
    st.lists(st.sampled_from(["None", "NA", "01", "1", "=x", "é", "a + b"]), min_size=3, max_size=3, unique=True),
)
def test_level_names_do_not_matter(table, chosen, names):
    renamed = table.assign(a1=table["a1"].map(dict(zip(["L0", "L1", "L2"], names, strict=True))))
    assert numbers(renamed, levels={"a1": names}, **chosen) == pytest.approx(numbers(table, **chosen), abs=1e-9)


@given(tables, options)
def test_swapping_a_reference_flips_that_sign_alone(table, chosen):
    expected = numbers(table, **chosen)
    expected[2, 0] *= -1
    assert numbers(table, reference={"a2": "L1"}, **chosen) == pytest.approx(expected, abs=1e-9)


@given(tables, options, st.sampled_from([-3, 1e-3, 1e4]), st.sampled_from([0, -50, 1e6]))
def test_a_shifted_or_rescaled_outcome(table, chosen, factor, shift):
    moved = numbers(table.assign(score=(table["score"] + shift) * factor), **chosen)
    assert moved / np.array([factor, abs(factor), 1]) == pytest.approx(numbers(table, **chosen), abs=1e-7)


@given(tables)
def test_group_results_follow_a_shift_and_ignore_row_order(table):
    columns = COLUMNS | {"focal": {"a1": "L0", "a2": "L0"}, "comparison": {"a1": "L1", "a2": "L1"}}
    moved = table.assign(score=table["score"] * 2 + 7).sample(frac=1, random_state=1)
    assert eh.group_means(moved, **columns)["mean"].to_numpy() == pytest.approx(
        eh.group_means(table, **columns)["mean"] * 2 + 7
    )
    assert eh.focal_ranks(moved, **columns).equals(eh.focal_ranks(table, **columns))
    assert eh.gap(moved, **columns)["p_value"].to_numpy() == pytest.approx(
        eh.gap(table, **columns)["p_value"], nan_ok=True
    )
