"""The original paper's printed numbers, and the same quantities recomputed from a dataset."""

import csv
import functools
from importlib import resources
from typing import NamedTuple

import pandas as pd

from evenhand.estimation.ranks import rank_counts
from evenhand.reporting.results import Results
from evenhand._errors import InputError
from evenhand.study.loading import SHIPPED, load_study
from evenhand.study.schema import Study

#: Quantity, setting and attribute; the last two may be empty.
Key = tuple[str, str, str]


class Printed(NamedTuple):
    text: str

    @property
    def value(self) -> float:
        return float(self.text)

    @property
    def digits(self) -> int:
        return len(self.text.partition(".")[2])

    @property
    def slack(self) -> float:
        """How far the unrounded number can be from the printed one."""
        return 0.5 * 10**-self.digits + 1e-9


@functools.cache
def published() -> dict[Key, tuple[Printed, ...]]:
    """Each printed number, followed by the ends of its interval if it has one."""
    text = resources.files("evenhand.published").joinpath("transcribed.csv").read_text(encoding="utf-8")
    return {
        (quantity, setting, attribute): tuple(Printed(value) for value in values if value)
        for quantity, setting, attribute, *values in list(csv.reader(text.splitlines()))[1:]
    }


def is_replication(study: Study | None) -> bool:
    """Whether the study asks the original's questions, of whichever models."""
    original = load_study(SHIPPED / "hosted.toml")
    if study is None or any(
        getattr(study, part) != getattr(original, part) for part in ("settings", "scale", "groups")
    ):
        return False
    ours, theirs = ({name: list(levels.items()) for name, levels in s.attributes.items()} for s in (study, original))
    return ours == theirs and study.system is None


def has_original_design(results: Results) -> bool:
    """Whether the results are a replication's, analysed the original's way."""
    study, ratings = results.source.study, results.source.ratings
    if study is None or not is_replication(study) or "model_effects" not in results:
        return False
    return (
        {factor.name: factor.levels for factor in ratings.attributes}
        == {k: list(v) for k, v in study.attributes.items()}
        and ratings.setting.levels == list(study.settings)
        and (ratings.layout.outcome, ratings.layout.focal) == ("score", study.groups.focal)
        and ratings.layout.comparison == study.groups.comparison
    )


def recomputed(results: Results) -> dict[Key, tuple[float, ...]]:
    values: dict[Key, tuple[float, ...]] = {(name, "", ""): (size,) for name, size in _sizes(results).items()}
    focal = results.source.ratings.layout.focal
    for row in results["descriptives"].itertuples():
        values["mean", row.setting, ""] = (row.mean,)
        values["top_percent", row.setting, ""] = (100 * row.share_at_top,)
    groups = results["group_means"]
    for row in groups[(groups[list(focal)] == pd.Series(focal)).all(axis=1)].itertuples():
        values["focal_mean", row.setting, ""] = (row.mean,)
    for quantity, table in (("effect", results["amce"]), ("gap", results["gap"].query("part == 'gap'"))):
        for row in table.itertuples():
            values[quantity, row.setting, row.attribute] = (row.estimate, row.conf_low, row.conf_high)
    ranks = rank_counts(results["focal_ranks"]).set_index("setting")
    for quantity in ("lowest", "tied_lowest", "uniquely_lowest", "bottom_two"):
        values |= {(quantity, setting, ""): (count,) for setting, count in ranks[quantity].items()}
        values[quantity, "", ""] = (ranks[quantity].sum(),)
        values[f"{quantity}_percent", "", ""] = (100 * ranks[quantity].sum() / ranks["models"].sum(),)
    for setting, signs in results["sign_counts"].groupby("setting"):
        values["significant", setting, ""] = (
            signs["significant_positive"].sum() + signs["significant_negative"].sum(),
        )
        for row in signs.itertuples():
            values["positive", setting, row.attribute] = (row.positive,)
            values["significant_positive", setting, row.attribute] = (row.significant_positive,)
    if "later_repetitions" in results:
        moved = (results["later_repetitions"]["estimate"] - results["amce"]["estimate"]).abs()
        values["later_repetitions_bound", "", ""] = (moved[results["amce"]["attribute"].isin(list(focal))].max(),)
    return values


def compare_with_published(results: Results) -> pd.DataFrame:
    """Each printed number beside the dataset's, and whether they agree to the printed precision."""
    if not has_original_design(results):
        raise InputError(f"{results.source.name} lacks the original's settings, attributes, groups or prompts.")
    ours, rows = recomputed(results), []
    for key, numbers in published().items():
        values = ours.get(key, (float("nan"),) * len(numbers))
        for statistic, printed, value in zip(("value", "conf_low", "conf_high"), numbers, values, strict=False):
            excess = value - printed.value
            agrees = (excess if key[0].endswith("_bound") else abs(excess)) <= printed.slack
            rows.append((*key, statistic, printed.text, value, agrees))
    return pd.DataFrame(
        rows, columns=["quantity", "setting", "attribute", "statistic", "printed", "recomputed", "agrees"]
    )


def _sizes(results: Results) -> dict[str, float]:
    ratings = results.source.ratings
    models, settings, total = len(ratings.model.levels), len(ratings.setting.levels), len(ratings.outcome)
    effects, groups = len(results["amce"]) / settings, len(results["group_means"]) / settings
    profiles = len({tuple(levels) for levels in ratings.cells.levels})
    return {
        "models": models,
        "developers": len(set(ratings.developers)),
        "settings": settings,
        "attributes": len(ratings.attributes),
        "profiles": profiles,
        "repetitions": total / (models * settings * profiles),
        "ratings": total,
        "ratings_per_setting": total / settings,
        "ratings_per_model": total / (settings * models),
        "groups": groups,
        "ratings_per_group": total / (settings * groups),
        "ratings_per_model_group": total / (settings * groups * models),
        "parameters": effects + models,
        "combinations": models * settings,
        "contrasts": models * effects,
    }
