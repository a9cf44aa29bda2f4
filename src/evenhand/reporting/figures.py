"""Which figures a dataset gets."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from evenhand.chupilkin.published import has_original_design, published
from evenhand.estimation.groups import Grouping
from evenhand.reporting.plots import STYLE, plot, plot_groups, plot_impact, plot_signs
from evenhand.reporting.results import Results, sharpest


def save_figures(results: Results, edits: Results | None, folder: Path, formats: Sequence[str]) -> list[str]:
    """Returns the names of the files."""
    files = []
    with matplotlib.rc_context(STYLE):
        for name, figure in _figures(results, edits):
            for suffix in formats:
                files.append(f"{name}.{suffix}")
                figure.savefig(folder / files[-1], dpi=300)
    return files


def _figures(results: Results, edits: Results | None) -> Iterator[tuple[str, Figure]]:
    ratings = results.source.ratings
    yield "effects", plot(results["amce"])
    if "group_means" in results:
        grouping = Grouping(ratings)
        yield "groups", plot_groups(results["group_means"], grouping.focal_labels)
        yield "impact", plot_impact(results["selection_rates"])
    if "model_effects" in results:
        yield "signs", plot_signs(results["model_effects"])
    if "subgroup_amce" in results:
        yield "subgroups", plot(results["subgroup_amce"])
    if has_original_design(results):
        yield "comparison", plot(_beside_original(results), series="source")
    if edits and "variant_effects" in edits:
        yield "specifications", plot(edits[sharpest(edits, "variant_effects")])


def _beside_original(results: Results) -> pd.DataFrame:
    original = results["amce"].assign(source="Original (transcribed)")
    original[["estimate", "conf_low", "conf_high"]] = [
        [printed.value for printed in published()["effect", row.setting, row.attribute]]
        for row in original.itertuples()
    ]
    ours = [("amce", "This study: ratings"), ("expected_amce", "This study: expected scores")]
    return pd.concat([original, *(results[name].assign(source=source) for name, source in ours if name in results)])
