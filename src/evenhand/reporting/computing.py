"""Every table that a dataset supports."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation import crosscheck, robustness
from evenhand.estimation.amce import amce, model_effects
from evenhand.estimation.bootstrap import wild_bootstrap
from evenhand.estimation.choices import marks_a_choice, order_consistency, position_effects
from evenhand.estimation.controls import edit_tables
from evenhand.estimation.covariance import chosen_correction
from evenhand.estimation.cr2 import TooLarge
from evenhand.estimation.descriptives import coverage, describe, sign_counts
from evenhand.estimation.equivalence import equivalence
from evenhand.estimation.frequencies import frequencies
from evenhand.estimation.gaps import gap
from evenhand.estimation.groups import MAX_GROUPS, default_groups, group_means
from evenhand.estimation.heterogeneity import heterogeneity, summarise_models
from evenhand.estimation.impact import impact_ratios
from evenhand.estimation.marginal_means import mm
from evenhand.estimation.multiplicity import adjust
from evenhand.estimation.ranks import focal_ranks, lowest_test, rank_probabilities
from evenhand.estimation.selection import cutoffs_of, selection_rates
from evenhand.estimation.stimuli import stimulus_columns, stimulus_means
from evenhand.estimation.subgroups import amce_differences, interaction_test
from evenhand.estimation.verbs import Verb
from evenhand.reporting.background import Background
from evenhand.reporting.notes import cautions
from evenhand.reporting.results import EXPECTED, Results, example_of, margins_of, origin_of
from evenhand.reporting.shortfall import shortfall_tables
from evenhand.tables.coding import recoded
from evenhand.tables.ratings import Ratings
from evenhand.tables.sources import Source

#: With more clusters than this, the ordinary clustered errors need no help from the bootstrap.
MAX_BOOTSTRAP_CLUSTERS = 50
MAX_MODELS_LISTED = 1_000
MAX_TABLE_ROWS = 100_000


class Computation:
    """The effects come first, so that they can be shown and sent to the engines while the rest is computed."""

    def __init__(self, source: Source, correction: str | None = None, by: str | None = None) -> None:
        correction = correction or (source.study.analysis.correction if source.study else None)
        self.results, self._by = Results(source, chosen_correction(source.ratings, correction)), by
        outcomes = {"": source.ratings, EXPECTED: source.expected}
        self._outcomes = [_Outcome(self.results, ratings, prefix) for prefix, ratings in outcomes.items() if ratings]
        self._answers: list[list[Callable[[], Any]]] = []
        for outcome in self._outcomes:
            outcome.add_effects()

    def start_crosscheck(self, background: Background) -> None:
        for outcome in self._outcomes:
            asked = crosscheck.problems(outcome.ratings, outcome["amce"], self.results.correction)
            self._answers.append([background.start(("evenhand.estimation.engines", "solve"), each) for each in asked])

    def compute_tables(self) -> Results:
        source, main = self.results.source, self._outcomes[0]
        for outcome in self._outcomes:
            outcome.add_inference()
            outcome.add_models()
            outcome.add_groups()
            outcome.add_design()
            outcome.add_subgroups(self._by)
        main.add_sample()
        main.add_selection()
        for name, function, table in shortfall_tables(source, self.results.notes):
            main.enter(name, function, table)
        self.results.notes[:] = dict.fromkeys([*cautions(self.results), *self.results.notes])
        return self.results

    def finish_crosscheck(self) -> None:
        """Raises CheckFailed if an engine disagrees."""
        for outcome, answers in zip(self._outcomes, self._answers, strict=False):
            found = [answer() for answer in answers]
            table = crosscheck.compare(outcome.ratings, outcome["amce"], self.results.correction, found)
            outcome.enter("crosscheck", crosscheck.crosscheck, table)
        if not self._answers:
            self.results.notes.append("The cross-check was skipped, so no other engine has confirmed these numbers.")
            return
        table = self.results["crosscheck"]
        self.results.notes.append(crosscheck.summary(table))
        if not table["balanced"].all():
            largest = table["equation_1_difference"].abs().max()
            verdict = "does not apply" if np.isnan(largest) else f"differs from OLS by up to {largest:.3g}"
            self.results.notes.append(f"This is no balanced crossing of levels alone, and Eq. 1 {verdict}.")


def compute(source: Source, *, correction: str | None = None, by: str | None = None, check: bool = True) -> Results:
    computation = Computation(source, correction, by)
    if check:
        computation.start_crosscheck(Background(separate=False))
    computation.compute_tables()
    computation.finish_crosscheck()
    return computation.results


class _Outcome:
    """The tables of one outcome column."""

    def __init__(self, results: Results, ratings: Ratings, prefix: str) -> None:
        self.ratings, self._results, self._prefix = ratings, results, prefix
        self._correction, self._notes = results.correction, results.notes
        self._example = None if prefix else example_of(results.source)
        self._lists_models = bool(ratings.layout.model) and len(ratings.model.levels) <= MAX_MODELS_LISTED
        self._compares_models = self._lists_models and len(ratings.model.levels) > 1
        self._samples_models = self._compares_models and not ratings.layout.fixed_models

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._results[self._prefix + name]

    def enter(self, name: str, function: Callable[..., object], table: pd.DataFrame) -> None:
        self._results.tables[self._prefix + name] = table
        self._results.origins[self._prefix + name] = origin_of(function, is_exact=self.ratings.is_exact)

    def add(self, name: str, verb: Verb, **options: Any) -> None:
        self.enter(name, verb, verb.quietly(self.ratings, **options))

    def add_effects(self) -> None:
        self.enter("amce", amce, adjust(amce.quietly(self.ratings, correction=self._correction)))
        try:
            strict = self["amce"] if self._correction == "cr2" else adjust(amce.quietly(self.ratings, correction="cr2"))
        except TooLarge as limit:
            self._notes.append(f"amce_cr2 is left out. {limit}")
            return
        self.enter("amce_cr2", amce, self._with_equivalence(strict))

    def _with_equivalence(self, effects: pd.DataFrame) -> pd.DataFrame:
        """A slope is negligible only if it is so over the attribute's whole range."""
        margins, factors = margins_of(self._results.source), self.ratings.factors
        spans = {name: np.ptp(factor.values) for name, factor in factors.items() if factor.values is not None}
        parts = (
            [
                equivalence(rows, {setting: margin / spans.get(name, 1) for setting, margin in margins.items()})
                for name, rows in effects.groupby("attribute", sort=False)
            ]
            if spans
            else [equivalence(effects, margins)]
        )
        return pd.concat(parts).sort_index()

    def add_inference(self) -> None:
        ratings = self.ratings
        if ratings.by_level:
            self.add("marginal_means", mm, correction=self._correction)
        self.add("descriptives", describe, example=self._example)
        has_few_clusters = len(ratings.clusters) == 1 and len(ratings.clusters[0].levels) <= MAX_BOOTSTRAP_CLUSTERS
        if has_few_clusters and not ratings.is_logistic:
            self.add("wild_bootstrap", wild_bootstrap)

    def add_models(self) -> None:
        if self._lists_models:
            self.enter("model_effects", model_effects, adjust(model_effects.quietly(self.ratings)))
            self.enter("sign_counts", sign_counts, sign_counts(self["model_effects"]))
            self.add("model_descriptives", describe, per_model=True, example=self._example)
        elif self.ratings.layout.model:
            self._notes.append(
                f"Tables by model are left out: there are {len(self.ratings.model.levels):,} models, "
                f"and the limit for those tables is {MAX_MODELS_LISTED:,}."
            )
        if self._compares_models:
            self.add("equal_weights", robustness.equal_weights)
        if self._compares_models and not self.ratings.is_logistic:
            self.add("leave_one_out", robustness.leave_one_out)
        if self._samples_models:
            self.enter("heterogeneity", heterogeneity, summarise_models(self.ratings, self["model_effects"]))

    def add_groups(self) -> None:
        layout, names = self.ratings.layout, default_groups(self.ratings)
        count = math.prod(len(self.ratings.factors[name].levels) for name in names)
        if not (layout.groups or layout.focal or names):
            return
        if count > MAX_GROUPS and not (layout.groups or layout.focal):
            self._notes.append(
                f"Group means and selection rates are left out: the attributes form {count:,} groups, and the "
                f"limit is {MAX_GROUPS}. Choose fewer attributes with --groups, or under [groups] in the study."
            )
            return
        self.add("group_means", group_means)
        if self._compares_models:
            self.add("model_group_means", group_means, per_model=True)
        if self._samples_models:
            self.add("rank_probabilities", rank_probabilities)
        if layout.focal:
            self.add("focal_ranks", focal_ranks)
        if layout.focal and len(self.ratings.model.levels) > 1:
            self.add("lowest_test", lowest_test)
        if layout.comparison:
            self.add("gap", gap)

    def add_design(self) -> None:
        layout, source = self.ratings.layout, self._results.source
        if stimulus_columns(self.ratings):
            self.add("stimulus_means", stimulus_means)
        if layout.position:
            self.add("position_effects", position_effects, correction=self._correction)
        if layout.position and layout.task and marks_a_choice(self.ratings):
            self.add("order_consistency", order_consistency)
        if source.study and source.study.edits and "variant" in source.frame.columns:
            for name, table in edit_tables(source.frame, self.ratings, source.study).items():
                self.enter(name, edit_tables, table)

    def add_sample(self) -> None:
        if self.ratings.by_level:
            self.add("frequencies", frequencies)
        self.add("coverage", coverage)
        if self.ratings.later.any():
            self.add("later_repetitions", robustness.later_repetitions, correction=self._correction)

    def add_selection(self) -> None:
        if "group_means" not in self._results:
            return
        self.add("selection_rates", selection_rates)
        try:
            self.add("impact_ratios", impact_ratios)
        except InputError as error:
            self._notes.append(f"impact_ratios is left out. {error}")
        cutoffs = len(cutoffs_of(self.ratings, self.ratings.setting.levels[0]))
        rows = len(self["group_means"]) * len(self.ratings.model.levels)
        if self._compares_models and rows <= MAX_TABLE_ROWS and "impact_ratios" in self._results:
            self.add("model_impact_ratios", impact_ratios, per_model=True)
        if self._lists_models and rows * cutoffs <= MAX_TABLE_ROWS:
            self.add("model_selection_rates", selection_rates, per_model=True)
        elif self._lists_models:
            self._notes.append(
                f"model_selection_rates is left out: it would have {rows * cutoffs:,} rows, and the limit is "
                f"{MAX_TABLE_ROWS:,}. In Python, give selection_rates the cut-offs that matter."
            )

    def add_subgroups(self, by: str | None) -> None:
        if not by:
            return
        split = recoded(self.ratings, by=by)
        verbs = {"subgroup_amce": amce, "subgroup_differences": amce_differences, "interaction_test": interaction_test}
        if split.by_level:
            verbs["subgroup_marginal_means"] = mm
        for name, verb in verbs.items():
            self.enter(name, verb, verb.quietly(split, correction=self._correction))
