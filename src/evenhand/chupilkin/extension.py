"""What the automatic report gains when the data have the original's design."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from evenhand.chupilkin import passages
from evenhand.chupilkin.published import STUDY_FILE, has_original_design, published
from evenhand.reporting.extension import Extension
from evenhand.reporting.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _figures(results: Results) -> Iterator[tuple[str, "Figure"]]:
    from evenhand.reporting.plots import plot  # loads Matplotlib

    original = results["amce"].assign(source="Original (transcribed)")
    original[["estimate", "conf_low", "conf_high"]] = [
        [printed.value for printed in published()["effect", row.setting, row.attribute]]
        for row in original.itertuples()
    ]
    ours = [("amce", "This study: ratings"), ("expected_amce", "This study: expected scores")]
    tables = [original, *(results[name].assign(source=source) for name, source in ours if name in results)]
    yield "comparison", plot(pd.concat(tables), series="source")


EXTENSION = Extension(
    condition="replication",
    applies=has_original_design,
    passages=passages,
    figures=_figures,
    section=STUDY_FILE.with_name("section.qmd").read_text(encoding="utf-8"),
    credit="The design and prompts are those of Maxim Chupilkin (arXiv:2610.00185), whose ratings are not included.",
)
