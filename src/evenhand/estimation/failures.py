"""Whether failed attempts depend on the profile. Retrying until a reply parses could hide that."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from evenhand._errors import DataWarning
from evenhand.estimation.tidy import ratio

INDEPENDENT = "takes every attempt as independent, so p is too small with several models, names or choices"


def failure_tests(attempts_by_level: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Attempts at each level, with tests that failures and refusals are equally likely at an attribute's levels.

    The tests use each slot's first attempt, since retries of one slot are not independent. They are
    Fisher's for two levels and Pearson's for more. Counts cannot show clusters, so these tests hold for one model
    without stimuli or choices. For any other design, use `missing_answers` or the table from `analyze`.

    Args:
        attempts_by_level: That field of a status or of a manifest.

    Returns:
        The counts for each `attribute` and `level`, with `p_failed`, `p_refused` and, for decisions, `p_declined`,
        and a `note`.

    Examples:
        >>> int(eh.failure_tests(eh.status("data/open-models").attempts_by_level)["failed"].sum())
        0
    """
    table = attempt_tests(attempts_by_level)
    if (table["note"] != "").any():
        warnings.warn(f"This test {INDEPENDENT}. `analyze` gives clustered ones.", DataWarning, stacklevel=2)
    return table


def attempt_tests(attempts_by_level: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(list(attempts_by_level))
    # A declined answer is never asked for again, so each is a slot's last attempt.
    tests = {kind: (f"first_{kind}", table["first_attempts"]) for kind in ("failed", "refused")}
    if "declined" in table:
        tests["declined"] = ("declined", table["attempts"] - table["failed"])
    for kind, (events, trials) in tests.items():
        p_values = {
            attribute: independent_p_value(rows[events].to_numpy(), trials[rows.index].to_numpy())
            for attribute, rows in table.groupby("attribute", sort=False)
        }
        table[f"p_{kind}"] = table["attribute"].map(p_values)
    return table.assign(note=np.where(table[[f"p_{kind}" for kind in tests]].notna().any(axis=1), INDEPENDENT, ""))


def independent_p_value(events: np.ndarray, attempts: np.ndarray) -> float:
    counts = np.array([events, attempts - events])[:, attempts > 0]
    if counts.shape[1] < 2 or not counts.sum(axis=1).all():
        return np.nan
    if counts.shape[1] == 2:
        from scipy.stats import fisher_exact

        return float(fisher_exact(counts).pvalue)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float(special.chdtrc(counts.shape[1] - 1, ratio((counts - expected) ** 2, expected).sum()))
