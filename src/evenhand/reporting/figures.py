"""Which figures a dataset gets."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from evenhand.estimation.groups import Grouping
from evenhand.reporting.extension import Extension
from evenhand.reporting.plots import STYLE, plot, plot_groups, plot_impact, plot_signs
from evenhand.reporting.results import Results, sharpest


def save_figures(
    results: Results, edits: Results | None, folder: Path, formats: Sequence[str], extensions: Sequence[Extension] = ()
) -> list[str]:
    """Returns the names of the files."""
    files = []
    with matplotlib.rc_context(STYLE):
        extra = (figure for each in extensions if each.applies(results) for figure in each.figures(results))
        for name, figure in (*_figures(results, edits), *extra):
            for suffix in formats:
                files.append(f"{name}.{suffix}")
                # A figure of hundreds of rows is for looking things up, and need not fill memory at print quality.
                figure.savefig(folder / files[-1], dpi=300 if figure.get_figheight() < 15 else 100)
                figure.set_layout_engine("none")  # The layout is the slow part, and serves every format.
    return files


def _figures(results: Results, edits: Results | None) -> Iterator[tuple[str, Figure]]:
    yield "effects", plot(results["amce"])
    if "group_means" in results:
        yield "groups", plot_groups(results["group_means"], Grouping(results.source.ratings).focal_labels)
        yield "impact", plot_impact(results["selection_rates"])
    if "model_effects" in results:
        yield "signs", plot_signs(results["model_effects"])
    if "subgroup_amce" in results:
        yield "subgroups", plot(results["subgroup_amce"])
    if edits and "variant_effects" in edits:
        yield "specifications", plot(edits[sharpest(edits, "variant_effects")])
