"""What a reader of the tables must know."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evenhand.estimation.cautions import TOO_NARROW, table_warnings
from evenhand.estimation.marginal_means import NOT_COMPARABLE
from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.prose import listing
from evenhand.reporting.results import EXPECTED, Results
from evenhand.study.cautions import forced_answer_warning
from evenhand.tables.factors import label, matches
from evenhand.tables.sources import Source

_MOST_NAMED = 10
_PATTERNS = {
    "p_level": "by its level",
    "p_mixed": "by whether the profiles differ in it",
    "p_order": "by the order of its levels",
}
KIND_WORDS = {"refused first": "refused at the first attempt"}


def cautions(results: Results) -> Iterator[str]:
    source, ratings = results.source, results.source.ratings
    yield from ratings.notes
    yield from source.expected.notes if source.expected and ratings.layout.transform else ()
    yield from table_warnings(results["amce"])
    yield from (warning for warning in alarms(results) if TOO_NARROW not in warning)
    if source.study and source.study.simulated:
        yield "These ratings are simulated. They say nothing about any real model."
    yield from _methods(results)
    seen = results["coverage"]
    if lacking := list(dict.fromkeys(seen.loc[seen["profiles_missing"] > 0, "model"])):
        who = f"{_some(lacking)} lack" if ratings.layout.model else "Some settings lack"
        yield f"{who} profiles that are rated elsewhere; see coverage.csv. Group means may rest on different models."
    if source.manifest:
        yield from (f"{model['model']} is left out: {model['reason']}" for model in source.manifest["models_left_out"])
    yield from _missing_counts(results)
    yield from forced_answer_warnings(source)
    if "marginal_means" in results and results["marginal_means"]["note"].str.contains(NOT_COMPARABLE).any():
        yield "Some levels never occur together, so their marginal means are not comparable. Compare the effects."
    if "interaction_test" in results:
        yield from (f"interaction_test.csv: {warning}" for warning in table_warnings(results["interaction_test"]))
    if "impact_ratios" in results and (flagged := results["impact_ratios"]["below_four_fifths"].sum()):
        by_chance = results["impact_ratios"]["chance_explains"].sum()
        yield f"Impact ratios below four fifths: {flagged}, of which chance could explain {by_chance}."


def alarms(results: Results) -> Iterator[str]:
    """What could make a conclusion wrong. These are raised as warnings, as well as noted."""
    source = results.source
    for name in ("amce", f"{EXPECTED}amce"):
        if name in results and (narrow := results[name]["note"].str.contains(TOO_NARROW, regex=False).sum()):
            yield f"For {narrow} of {len(results[name])} effects, {TOO_NARROW}."
            break
    yield from (note for note in source.ratings.notes if "--numeric" in note or "--transform" in note)
    if changed := changed_versions(source):
        yield (
            f"The served version changed during collection for {_some(changed)}, and the versions' answers are "
            "pooled. A change in the model can pass for an effect; compare the versions with --by."
        )
    yield from _uneven_answers(results)
    if explained := explained_effects(results):
        yield f"The missing answers could explain the whole effect of {_some(explained)}. See effect_bounds.csv."


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _methods(results: Results) -> Iterator[str]:
    source, ratings = results.source, results.source.ratings
    if ratings.layout.fixed_models:
        yield "The models are fixed: the intervals concern these models, and say nothing of others."
    if ratings.layout.covariates:
        yield "The effects are adjusted for the covariates. Means, rates and impact ratios are not."
    if not ratings.clusters and not ratings.copying.any():
        others = " other than pools" if ratings.pooled else ""
        yield f"There is nothing to cluster{others}, so each row counts as independent (HC3 errors by default)."
    if ratings.copying.any():
        copying = [ratings.model.levels[code] for code in np.flatnonzero(ratings.copying.any(axis=0))]
        who = f" from {_some(copying)}" if ratings.layout.model else ""
        yield f"Every repetition of a prompt got the same answer{who}, so they do not count as independent."
    if ratings.samples:
        yield f"Standard errors ({results.correction}) are clustered by {', '.join(f.name for f in ratings.clusters)}."
    if ratings.is_logistic:
        yield f"{ratings.layout.outcome} is 0 or 1, so its effects are log-odds from a logistic regression."
    elif ratings.layout.transform:
        yield f"The effects are on the outcome after the transform {ratings.layout.transform}."
    if ratings.scales_differ:
        yield "The settings are on different scales. Each has its own margin and axis, and none is pooled with another."
    if source.expected and not source.expected.is_exact:
        yield "Some token probabilities follow sampled reasoning, so the expected scores carry sampling noise too."
    if source.study and (further := [n for n in source.study.response.outcomes[1:] if n != ratings.layout.outcome]):
        yield f"The replies also hold {listing(further)}. Give --outcome to analyse one of them."


def changed_versions(source: Source) -> list[str]:
    """The analysed models that answered under more than one version."""
    ratings = source.ratings
    if source.manifest:
        versions = source.manifest["model_revisions"]
        return [model for model in ratings.model.levels if len(versions.get(model, ())) > 1]
    if not matches("served_version", map(str, ratings.frame.columns)):
        return []
    served = ratings.column("served_version").astype(object).map(label, na_action="ignore").replace("", None)
    counts = served.groupby(ratings.model.codes).nunique()
    return [ratings.model.levels[code] if ratings.layout.model else "the model" for code in counts.index[counts > 1]]


def missing_totals(results: Results) -> dict[str, int]:
    """The rows of each kind. Every attribute counts them all, so the first one's will do."""
    if "missing_answers" not in results:
        return {}
    table = results["missing_answers"]
    first = table[table["attribute"] == table["attribute"].iloc[0]]
    return {kind: int(count) for kind, count in first.groupby("kind", sort=False)["count"].sum().items()}


def _missing_counts(results: Results) -> Iterator[str]:
    layout = results.source.ratings.layout
    shown = results.source.study.response.profiles if results.source.study else 1
    noun = "rows" if layout.position and not results.source.study else "answers"
    for kind, count in missing_totals(results).items():
        yield f"{count // shown:,} {noun} were {KIND_WORDS.get(kind, kind)}. missing_answers.csv counts them by level."


def uneven_rows(results: Results) -> pd.DataFrame:
    """For each kind and attribute whose rate differs detectably, the row of its clearest test."""
    tests = results["missing_answers"].drop_duplicates(["setting", "kind", "attribute"]).dropna(subset="p_value")
    families = tests.groupby(["kind", "attribute"])["p_value"].transform("size")
    return tests[tests["p_value"] * families < ALPHA].sort_values("p_value").drop_duplicates(["kind", "attribute"])


def clearest_pattern(tests: pd.Series) -> str:
    """Declining one order is also declining mixed pairs, and it is the order that makes false effects."""
    return "p_order" if tests["p_order"] < ALPHA / 3 else str(tests[list(_PATTERNS)].astype(float).idxmin())


def _uneven_answers(results: Results) -> Iterator[str]:
    for _, row in uneven_rows(results).iterrows() if "missing_answers" in results else ():
        pattern = clearest_pattern(row)
        yield (
            f"The share of answers that were {KIND_WORDS.get(row['kind'], row['kind'])} depends on {row['attribute']}, "
            f"{_PATTERNS[pattern]} (p = {row[pattern]:.2g}). The answers that remain may give a false effect."
        )


def explained_effects(results: Results) -> list[str]:
    """The significant effects that the missing answers could bring to zero."""
    if "effect_bounds" not in results:
        return []
    effects = results["amce"]
    is_clear = (effects["p_value"] < ALPHA) | ((effects["std_error"] == 0) & (effects["estimate"] != 0))
    rows = effects[is_clear & results["effect_bounds"]["could_explain"]]
    return [f"{row.attribute}={row.level} ({row.setting})" for row in rows.itertuples()]


def forced_answer_warnings(source: Source) -> list[str]:
    chances = source.manifest["valid_probability"].items() if source.manifest else ()
    return [warning for model, chance in chances if (warning := forced_answer_warning(model, chance))]
