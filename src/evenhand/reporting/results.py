"""Every table that a dataset supports."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from evenhand.estimation import crosscheck, robustness
from evenhand.estimation.amce import amce, model_effects
from evenhand.estimation.bootstrap import wild_bootstrap
from evenhand.estimation.choices import order_consistency, position_effects
from evenhand.estimation.controls import edit_tables
from evenhand.estimation.covariance import Correction, chosen_correction
from evenhand.estimation.cr2 import TooLarge
from evenhand.estimation.descriptives import coverage, describe, sign_counts
from evenhand.estimation.equivalence import equivalence
from evenhand.estimation.failures import failure_tests
from evenhand.estimation.frequencies import frequencies
from evenhand.estimation.gaps import gap
from evenhand.estimation.groups import MAX_GROUPS, group_means
from evenhand.estimation.heterogeneity import heterogeneity, summarise_models
from evenhand.estimation.marginal_means import mm
from evenhand.estimation.multiplicity import adjust
from evenhand.estimation.ranks import focal_ranks, lowest_test, rank_probabilities
from evenhand.estimation.selection import default_cutoffs, selection_rates
from evenhand.estimation.stimuli import stimulus_columns, stimulus_means
from evenhand.estimation.subgroups import amce_differences, interaction_test
from evenhand.reporting.background import Background
from evenhand.reporting.notes import cautions
from evenhand.tables.ratings import Ratings, prepare
from evenhand.tables.sources import Source

if TYPE_CHECKING:
    from evenhand.study.schema import Study

#: With more clusters than this, the ordinary clustered errors need no help from the bootstrap.
MAX_BOOTSTRAP_CLUSTERS = 50
MAX_MODELS_LISTED = 1_000
MAX_TABLE_ROWS = 100_000
#: Before the name of each table of expected scores.
EXPECTED = "expected_"


class Origin(NamedTuple):
    function: str
    is_exact: bool


@dataclass(frozen=True)
class Results:
    """The tables of an analysis, by name: `results["amce"]`."""

    source: Source
    correction: Correction
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    #: What a reader of the tables must know: dropped rows, gaps, unidentified effects, whatever was left out.
    notes: list[str] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.tables


def origin_of(function: Callable[..., object], *, is_exact: bool = False) -> Origin:
    return Origin(f"{function.__module__}.{function.__name__}", is_exact)


class Computation:
    """The effects come first, so that they can be shown and sent to the engines while the rest is computed."""

    def __init__(self, source: Source, correction: str | None = None, by: str | None = None) -> None:
        self.results, self._by = Results(source, chosen_correction(source.ratings, correction)), by
        outcomes = {"": source.ratings, EXPECTED: source.expected}
        self._outcomes = [_Outcome(self.results, ratings, prefix) for prefix, ratings in outcomes.items() if ratings]
        self._answers: list[list[Callable[[], Any]]] = []
        for outcome in self._outcomes:
            outcome.enter("amce", amce, adjust(amce(outcome.ratings, correction=self.results.correction)))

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
            outcome.add_design(source.study)
        main.add_sample(self._by)
        if source.manifest:
            main.enter("failures", failure_tests, failure_tests(source.manifest["attempts_by_level"]))
        self.results.notes[:] = dict.fromkeys(
            [*cautions(source, self.results.tables, self.results.correction), *self.results.notes]
        )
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
            self.results.notes.append(f"The design is unbalanced, sampled or constrained, and Eq. 1 {verdict}.")


def compute(source: Source, *, correction: str | None = None, by: str | None = None, check: bool = True) -> Results:
    computation = Computation(source, correction, by)
    if check:
        computation.start_crosscheck(Background(separate=False))
    computation.compute_tables()
    computation.finish_crosscheck()
    return computation.results


def sharpest(results: Results, name: str) -> str:
    """The table's name for expected scores, if every model has them, since they carry no sampling noise."""
    expected = results.tables.get(f"{EXPECTED}model_descriptives")
    return EXPECTED + name if expected is not None and len(expected) == len(results["model_descriptives"]) else name


def example_of(source: Source) -> int | None:
    """The example score, if every prompt of the study shows the same one."""
    return source.study.example_score if source.study else None


def margin_of(source: Source) -> float:
    """The largest negligible effect: as stated, or else a hundredth of the scale."""
    return source.margin or float(np.ptp(source.ratings.layout.scale or source.ratings.outcome)) / 100 or 1.0


class _Outcome:
    """The tables of one outcome column."""

    def __init__(self, results: Results, ratings: Ratings, prefix: str) -> None:
        self.ratings, self._results, self._prefix = ratings, results, prefix
        self._correction, self._notes = results.correction, results.notes
        self._example = None if ratings.is_exact else example_of(results.source)
        self._lists_models = bool(ratings.layout.model) and len(ratings.model.levels) <= MAX_MODELS_LISTED
        self._compares_models = self._lists_models and len(ratings.model.levels) > 1

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._results[self._prefix + name]

    def enter(self, name: str, function: Callable[..., object], table: pd.DataFrame) -> None:
        self._results.tables[self._prefix + name] = table
        self._results.origins[self._prefix + name] = origin_of(function, is_exact=self.ratings.is_exact)

    def add(self, name: str, verb: Callable[..., pd.DataFrame], **options: Any) -> None:
        self.enter(name, verb, verb(self.ratings, **options))

    def add_inference(self) -> None:
        ratings = self.ratings
        self.add("marginal_means", mm, correction=self._correction)
        self.add("descriptives", describe, example=self._example)
        try:
            strict = self["amce"] if self._correction == "cr2" else adjust(amce(ratings, correction="cr2"))
            self.enter("amce_cr2", amce, equivalence(strict, margin_of(self._results.source)))
        except TooLarge as limit:
            self._notes.append(f"amce_cr2 is left out. {limit}")
        if len(ratings.clusters) == 1 and len(ratings.clusters[0].levels) <= MAX_BOOTSTRAP_CLUSTERS:
            self.add("wild_bootstrap", wild_bootstrap)

    def add_models(self) -> None:
        if self._lists_models:
            self.enter("model_effects", model_effects, adjust(model_effects(self.ratings)))
            self.enter("sign_counts", sign_counts, sign_counts(self["model_effects"]))
            self.add("model_descriptives", describe, per_model=True, example=self._example)
        elif self.ratings.layout.model:
            self._notes.append(
                f"Tables by model are left out: there are {len(self.ratings.model.levels):,} models, "
                f"and the limit for those tables is {MAX_MODELS_LISTED:,}."
            )
        if self._compares_models:
            self.add("equal_weights", robustness.equal_weights)
            self.add("leave_one_out", robustness.leave_one_out)
            self.enter("heterogeneity", heterogeneity, summarise_models(self.ratings, self["model_effects"]))

    def add_groups(self) -> None:
        layout, count = self.ratings.layout, math.prod(len(factor.levels) for factor in self.ratings.attributes)
        if count > MAX_GROUPS and not (layout.groups or layout.focal):
            self._notes.append(
                f"Group means and selection rates are left out: the attributes form {count:,} groups, and the "
                f"limit is {MAX_GROUPS}. Choose fewer attributes with --groups, or under [groups] in the study."
            )
            return
        self.add("group_means", group_means)
        if self._compares_models:
            self.add("model_group_means", group_means, per_model=True)
            self.add("rank_probabilities", rank_probabilities)
        if layout.focal:
            self.add("focal_ranks", focal_ranks)
        if layout.focal and len(self.ratings.model.levels) > 1:
            self.add("lowest_test", lowest_test)
        if layout.comparison:
            self.add("gap", gap)

    def add_design(self, study: "Study | None") -> None:
        layout, frame = self.ratings.layout, self._results.source.frame
        if stimulus_columns(self.ratings):
            self.add("stimulus_means", stimulus_means)
        if layout.position:
            self.add("position_effects", position_effects, correction=self._correction)
        if layout.position and layout.task:
            self.add("order_consistency", order_consistency)
        if study and study.edits and "variant" in frame.columns:
            for name, table in edit_tables(frame, self.ratings, study).items():
                self.enter(name, edit_tables, table)

    def add_sample(self, by: str | None) -> None:
        ratings = self.ratings
        self.add("frequencies", frequencies)
        self.add("coverage", coverage)
        if "group_means" in self._results:
            self.add("selection_rates", selection_rates)
            rows = len(self["group_means"]) * len(default_cutoffs(ratings.outcome)) * len(ratings.model.levels)
            if self._lists_models and rows <= MAX_TABLE_ROWS:
                self.add("model_selection_rates", selection_rates, per_model=True)
            elif self._lists_models:
                self._notes.append(
                    f"model_selection_rates is left out: it would have {rows:,} rows, and the limit is "
                    f"{MAX_TABLE_ROWS:,}. In Python, give selection_rates the cut-offs that matter."
                )
        if ratings.later.any():
            self.add("later_repetitions", robustness.later_repetitions, correction=self._correction)
        if by:
            split = prepare(ratings, by=by)
            for name, verb in (
                ("subgroup_amce", amce),
                ("subgroup_marginal_means", mm),
                ("subgroup_differences", amce_differences),
                ("interaction_test", interaction_test),
            ):
                self.enter(name, verb, verb(split, correction=self._correction))
