"""What the plots share: their style, a panel for each setting, and the legend."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

BLUE, RED, GREY = "#0072B2", "#D55E00", "#555555"
SERIES = [(BLUE, "o"), (RED, "D"), ("#009E73", "s"), ("black", "^"), ("#CC79A7", "v"), ("#E69F00", "P"), (GREY, "X")]
_WIDTH, _PANELS_PER_ROW, LABEL_WIDTH = 6.5, 4, 40
_RULE: dict[str, Any] = {"color": "#e8e8e8", "linewidth": 0.6}

#: Also needed while saving, when Matplotlib makes the tick labels. One face only: each is slow to embed in a PDF.
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def fitted(name: str) -> str:
    return textwrap.fill(name, LABEL_WIDTH, max_lines=2, placeholder=" …")


def panels_of(
    table: pd.DataFrame,
    lines: Sequence[str],
    line_height: float,
    extra: float = 0.0,
    per_row: int = _PANELS_PER_ROW,
    split: Sequence[str] = ("setting", "subgroup"),
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """A panel for each value of the columns `split`, and a labelled row in it for each of `lines`."""
    keys = [name for name in split if name in table]
    parts = table.groupby(keys, sort=False)
    settings = [(" / ".join(n for n in names if n != "all"), part) for names, part in parts]
    columns = min(len(settings), per_row)
    rows = -(-len(settings) // columns)
    line_height = max(line_height, 0.28) if any(len(line) > LABEL_WIDTH for line in lines) else line_height
    height = min(60.0, rows * (0.5 + extra + line_height * len(lines)) + 0.5)
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=not lines, squeeze=False, gridspec_kw={"wspace": 0.08}).ravel()
    for axes in grid[len(settings) :]:
        axes.remove()
    for place, (axes, (setting, _)) in enumerate(zip(grid, settings, strict=False)):
        axes.set_title(textwrap.fill(setting, 64 // columns) if len(settings) > 1 else "")
        axes.xaxis.set_major_locator(MaxNLocator(4 if columns > 1 else 8, steps=[1, 2, 5, 10]))
        if lines:
            _rule_rows(axes, lines, is_labelled=place % columns == 0)
        else:
            axes.grid(axis="y", **_RULE)
    return figure, [(axes, part) for axes, (_, part) in zip(grid, settings, strict=False)]


def _rule_rows(axes: Any, lines: Sequence[str], *, is_labelled: bool) -> None:
    """Ticks are slow to make, so only the panels that show labels have them."""
    labels = [fitted(line) for line in lines] if is_labelled else []
    axes.tick_params(axis="y", length=0)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    rules = [[(0, row), (1, row)] for row in range(len(lines))]
    axes.add_collection(LineCollection(rules, transform=axes.get_yaxis_transform(), zorder=0, **_RULE), autolim=False)


def add_legend(figure: Figure, entries: Sequence[tuple[str, str, Any, bool]]) -> None:
    handles = [
        Line2D(
            [],
            [],
            linestyle="",
            marker=marker,
            color=colour,
            markerfacecolor=colour if filled else "white",
            markersize=5,
        )
        for _, colour, marker, filled in entries
    ]
    names = [name for name, *_ in entries]
    figure.legend(
        handles,
        names,
        loc="outside upper center",
        ncols=max(1, min(5, 110 * len(names) // sum(len(name) + 8 for name in names))),
    )
