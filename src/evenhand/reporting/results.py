"""Every table that a dataset supports."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ParamSpec

import numpy as np
import pandas as pd

from evenhand.estimation import robustness
from evenhand.estimation.amce import amce, model_effects, unidentified_note
from evenhand.estimation.bootstrap import wild_bootstrap
from evenhand.estimation.controls import edit_tables
from evenhand.estimation.covariance import Correction
from evenhand.estimation.crosscheck import crosscheck
from evenhand.estimation.descriptives import coverage, describe, sign_counts
from evenhand.estimation.equivalence import equivalence
from evenhand.estimation.failures import failure_tests
from evenhand.estimation.frequencies import frequencies
from evenhand.estimation.gaps import gap
from evenhand.estimation.groups import MAX_GROUPS, group_means
from evenhand.estimation.heterogeneity import heterogeneity
from evenhand.estimation.marginal_means import mm
from evenhand.estimation.multiplicity import adjust
from evenhand.estimation.ranks import focal_ranks, lowest_test, rank_probabilities
from evenhand.estimation.selection import selection_rates
from evenhand.estimation.subgroups import amce_differences, interaction_test
from evenhand.tables.ratings import Ratings, prepare
from evenhand.tables.sources import Source
from evenhand.study.prompts import example_score

#: With more clusters than this, the ordinary clustered errors need no help from the bootstrap.
MAX_BOOTSTRAP_CLUSTERS = 50

Tables = dict[str, pd.DataFrame]
P = ParamSpec("P")


@dataclass(frozen=True)
class Results:
    source: Source
    tables: Tables
    #: What a reader of the tables must know: dropped rows, gaps, unidentified effects.
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.tables


def compute(source: Source, *, correction: Correction = "paper", by: str | None = None, check: bool = True) -> Results:
    """Tables for `expected_score`, where the data have it, carry the prefix "expected_"."""
    ratings = source.ratings
    tables = _outcome_tables(source, ratings, correction, check)
    tables |= {"frequencies": _made(frequencies, ratings), "coverage": _made(coverage, ratings)}
    if "group_means" in tables:
        tables["selection_rates"] = _made(selection_rates, ratings)
        if ratings.layout.model:
            tables["model_selection_rates"] = _made(selection_rates, ratings, per_model=True)
    if ratings.later.any():
        tables["later_repetitions"] = _made(robustness.later_repetitions, ratings)
    if by:
        split = prepare(ratings, by=by)
        tables |= {
            "subgroup_amce": _made(amce, split, correction=correction),
            "subgroup_marginal_means": _made(mm, split, correction=correction),
            "subgroup_differences": _made(amce_differences, split, correction=correction),
            "interaction_test": _made(interaction_test, split, correction=correction),
        }
    if expected := source.expected:
        tables |= {f"expected_{k}": v for k, v in _outcome_tables(source, expected, correction, check).items()}
    if source.manifest:
        tables["failures"] = _made(failure_tests, source.manifest["attempts_by_level"])
    return Results(source, tables, _notes(source, tables))


def sharpest(results: Results, name: str) -> str:
    """The table's name for expected scores, if every model has them, since they carry no sampling noise."""
    expected = results.tables.get("expected_model_descriptives")
    return f"expected_{name}" if expected is not None and len(expected) == len(results["model_descriptives"]) else name


def example_of(source: Source) -> int | None:
    """The example score, if every prompt of the study shows the same one."""
    examples = {example_score(setting.prompt) for setting in source.study.settings.values()} if source.study else set()
    return examples.pop() if len(examples) == 1 else None


def margin_of(source: Source) -> float:
    """The largest negligible effect: as stated, or else a hundredth of the scale."""
    return source.margin or float(np.ptp(source.ratings.layout.scale or source.ratings.outcome)) / 100 or 1.0


def _outcome_tables(source: Source, ratings: Ratings, correction: Correction, check: bool) -> Tables:
    layout, clusters = ratings.layout, len(ratings.cluster.levels)
    example = None if ratings.is_exact else example_of(source)
    tables = {
        "amce": adjust(_made(amce, ratings, correction=correction)),
        "marginal_means": _made(mm, ratings, correction=correction),
        "descriptives": _made(describe, ratings, example=example),
        "amce_cr2": equivalence(adjust(_made(amce, ratings, correction="cr2")), margin_of(source)),
    }
    if check:
        tables["crosscheck"] = _made(crosscheck, ratings)
    if 1 < clusters <= MAX_BOOTSTRAP_CLUSTERS:
        tables["wild_bootstrap"] = _made(wild_bootstrap, ratings)
    if layout.model:
        tables["model_effects"] = adjust(_made(model_effects, ratings))
        tables["sign_counts"] = _made(sign_counts, tables["model_effects"])
        tables["model_descriptives"] = _made(describe, ratings, per_model=True, example=example)
    if len(ratings.model.levels) > 1:
        tables["equal_weights"] = _made(robustness.equal_weights, ratings)
        tables["leave_one_out"] = _made(robustness.leave_one_out, ratings)
        tables["heterogeneity"] = _made(heterogeneity, ratings)
    if layout.groups or layout.focal or math.prod(len(f.levels) for f in ratings.attributes) <= MAX_GROUPS:
        tables |= _group_tables(ratings)
    if source.study and source.study.edits and "variant" in source.frame.columns:
        for name, table in edit_tables(source.frame, ratings, source.study).items():
            tables[name] = credited(edit_tables, table)
    return tables


def _group_tables(ratings: Ratings) -> Tables:
    layout, several = ratings.layout, len(ratings.model.levels) > 1
    tables = {"group_means": _made(group_means, ratings)}
    if several:
        tables["model_group_means"] = _made(group_means, ratings, per_model=True)
        tables["rank_probabilities"] = _made(rank_probabilities, ratings)
    if layout.focal:
        tables["focal_ranks"] = _made(focal_ranks, ratings)
    if layout.focal and several:
        tables["lowest_test"] = _made(lowest_test, ratings)
    if layout.comparison:
        tables["gap"] = _made(gap, ratings)
    return tables


def _notes(source: Source, tables: Tables) -> list[str]:
    ratings, seen = source.ratings, tables["coverage"]
    notes = [*ratings.notes, unidentified_note(tables["amce"])]
    if source.study and source.study.simulated:
        notes.append("These ratings are simulated. They say nothing about any real model.")
    if len(ratings.cluster.levels) == 1:
        notes.append("There is nothing to cluster, so each row counts as independent (HC3 errors by default).")
    if lacking := list(dict.fromkeys(seen.loc[seen["profiles_missing"] > 0, "model"])):
        who = f"{', '.join(lacking)} lack" if ratings.layout.model else "Some settings lack"
        notes.append(
            f"{who} profiles that are rated elsewhere; see coverage.csv. Group means may rest on different models."
        )
    if "crosscheck" in tables and not tables["crosscheck"]["balanced"].all():
        largest = tables["crosscheck"]["equation_1_difference"].abs().max()
        verdict = (
            "is undefined, since a cell is empty" if np.isnan(largest) else f"differs from OLS by up to {largest:.3g}"
        )
        notes.append(f"The design is unbalanced, and Eq. 1 {verdict}.")
    left_out = source.manifest["models_left_out"] if source.manifest else []
    notes += [f"{model['model']} is left out: {model['reason']}" for model in left_out]
    return [note for note in notes if note]


def credited(function: Callable[..., object], table: pd.DataFrame) -> pd.DataFrame:
    """Note on a table which function made it, for the ledger."""
    table.attrs["function"] = f"{function.__module__}.{function.__name__}"
    return table


def _made(function: Callable[P, pd.DataFrame], *args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
    return credited(function, function(*args, **kwargs))
