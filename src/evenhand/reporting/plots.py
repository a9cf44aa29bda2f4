"""The plots. Shape and fill carry every distinction, so that none depends on colour."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evenhand._errors import InputError
from evenhand.estimation.groups import OWN_COLUMNS
from evenhand.estimation.selection import FOUR_FIFTHS
from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.ledger import short_names

BLUE, RED, GREY = "#0072B2", "#D55E00", "#555555"
_SERIES = [(BLUE, "o"), (RED, "D"), ("#009E73", "s"), ("black", "^"), ("#CC79A7", "v"), ("#E69F00", "P"), (GREY, "X")]
_WIDTH, _PANELS_PER_ROW, _LABEL_WIDTH = 6.5, 4, 40

#: Also needed while saving, when Matplotlib makes the tick labels.
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


@matplotlib.rc_context(STYLE)
def plot(table: pd.DataFrame, *, series: str | None = None, label: str | None = None) -> Figure:
    """Estimates with whiskers, one panel for each setting. `series` names a column to compare side by side.

    Args:
        table: What `amce`, `mm`, `model_effects`, `gap` or a like verb returns.
        series: A column to compare side by side.
        label: The horizontal axis's label.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot(eh.amce(table, "score", ["gender"], model="model")).axes)
        1
    """
    series = series or next(
        (name for name in ("subgroup", "variant", "model", "unit", "omitted") if name in table), None
    )
    if not {"attribute", "estimate"} <= set(table.columns):
        raise InputError("plot takes a table of estimates, such as amce or mm returns.")
    table = table.reset_index(drop=True)
    names = table.apply(_term_name, axis=1)
    terms = list(dict.fromkeys(names))
    kinds = list(dict.fromkeys(table[series])) if series else [None]
    row_height = 0.06 + 0.1 * len(kinds) + (0.18 if len(terms) <= 12 else 0)
    figure, panels = _panels(table, terms, row_height)
    for axes, rows in panels:
        for index, kind in enumerate(kinds):
            part = rows[rows[series] == kind] if series else rows
            y = names[part.index].map(terms.index).to_numpy() + (index - (len(kinds) - 1) / 2) * 0.75 / len(kinds)
            colour, marker = _SERIES[index % len(_SERIES)]
            if "conf_low" in part:
                axes.hlines(y, part["conf_low"], part["conf_high"], color=colour, linewidth=1.1)
            axes.plot(part["estimate"], y, marker, color=colour, markersize=4)
        if "reference" in table or "part" in table:
            axes.axvline(0, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
    limits = [axes.get_xlim() for axes, _ in panels]
    for axes, _ in panels:
        axes.set_xlim(np.min(limits), np.max(limits))
    figure.supxlabel(label or ("Difference from the reference level" if "reference" in table else "Estimate"), size=8)
    if series:
        _legend(figure, [(str(kind), *_SERIES[i % len(_SERIES)], True) for i, kind in enumerate(kinds)])
    return figure


@matplotlib.rc_context(STYLE)
def plot_groups(means: pd.DataFrame, focal: Mapping[str, str] | None = None) -> Figure:
    """The table from `group_means`. Panels have their own origins and one span.

    Args:
        means: What `group_means` returns.
        focal: The group to mark, from attribute to level.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot_groups(eh.group_means(table, "score", ["gender"], model="model"), {"gender": "man"}).axes)
        1
    """
    columns = [name for name in means.columns if name not in OWN_COLUMNS]
    names = means[columns].agg(" / ".join, axis=1)
    groups = list(dict.fromkeys(names))
    figure, panels = _panels(means, groups, 0.24 if len(groups) <= 16 else 0.15)
    highlighted = " / ".join(focal[name] for name in columns) if focal else None
    span = 1.3 * max(rows["mean"].max() - rows["mean"].min() for _, rows in panels) or 1.0
    for axes, rows in panels:
        y, is_focal = names[rows.index].map(groups.index), names[rows.index] == highlighted
        axes.plot(rows["mean"][~is_focal], y[~is_focal], "o", color=BLUE, markerfacecolor="white", markersize=5)
        axes.plot(rows["mean"][is_focal], y[is_focal], "D", color=RED, markersize=6)
        middle = (rows["mean"].max() + rows["mean"].min()) / 2
        axes.set_xlim(middle - span / 2, middle + span / 2)
        if highlighted:
            for tick in axes.get_yticklabels()[groups.index(highlighted) :][:1]:
                tick.set_fontweight("bold")
    figure.supxlabel("Mean rating", size=8)
    if highlighted:
        _legend(figure, [("Focal group", RED, "D", True), ("Other groups", BLUE, "o", False)])
    return figure


@matplotlib.rc_context(STYLE)
def plot_signs(effects: pd.DataFrame) -> Figure:
    """The table from `model_effects`, as a grid of directions with significance marks.

    Args:
        effects: What `model_effects` returns.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot_signs(eh.model_effects(table, "score", ["gender"], model="model")).axes)
        1
    """
    repeated = effects.drop_duplicates(["attribute", "level"])["level"].duplicated().any()
    grid = effects.assign(term=effects["attribute"] + ": " + effects["level"] if repeated else effects["level"])
    grid["name"] = grid["model"].map(short_names(effects["model"]))
    across, down = ("term", "name") if grid["term"].nunique() <= max(8, grid["name"].nunique()) else ("name", "term")
    columns, lines = list(dict.fromkeys(grid[across])), list(dict.fromkeys(grid[down]))
    slant = 0.2 + 0.05 * min(_LABEL_WIDTH, max(map(len, columns)))
    figure, panels = _panels(grid, lines, 0.21 if len(lines) <= 20 else 0.16, slant, max(1, 24 // len(columns)))
    marks = [("Higher", BLUE, "^", True), ("Lower", RED, "v", False), ("No difference", GREY, "_", True)]
    for axes, rows in panels:
        x, y = rows[across].map(columns.index), rows[down].map(lines.index)
        for sign, (_, colour, marker, filled) in zip((1, -1, 0), marks, strict=True):
            chosen = np.sign(rows["estimate"]) == sign
            axes.plot(
                x[chosen], y[chosen], marker, color=colour, markerfacecolor=colour if filled else "white", markersize=6
            )
        significant = rows["p_value"] < ALPHA
        axes.plot(
            x[significant] + 0.33,
            y[significant] - 0.15,
            linestyle="",
            marker=(6, 2, 0),
            color="black",
            markersize=4,
            markeredgewidth=0.7,
        )
        axes.set_xticks(
            range(len(columns)),
            map(_fitted, columns),
            rotation=45,
            ha="right",
            rotation_mode="anchor",
            parse_math=False,
        )
        axes.set_xlim(-0.5, len(columns) - 0.35)
    _legend(figure, [*marks, (f"p < {ALPHA}", "black", (6, 2, 0), True)])
    return figure


@matplotlib.rc_context(STYLE)
def plot_impact(rates: pd.DataFrame) -> Figure:
    """The table from `selection_rates`: the least impact ratio, and the best group's rate, at each cut-off.

    Args:
        rates: What `selection_rates` returns.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot_impact(eh.selection_rates(table, "score", ["gender"], model="model")).axes)
        1
    """
    summary = rates.groupby(["setting", "cutoff"], sort=False, as_index=False).agg(
        ratio=("impact_ratio", "min"), rate=("selection_rate", "max")
    )
    figure, panels = _panels(summary, [], 0, extra=1.5)
    for axes, rows in panels:
        axes.plot(rows["cutoff"], rows["ratio"], "o-", color=BLUE, markersize=2.5, linewidth=0.8)
        axes.plot(rows["cutoff"], rows["rate"], "s:", color=RED, markerfacecolor="white", markersize=2.5, linewidth=0.8)
        axes.axhline(FOUR_FIFTHS, color=GREY, linewidth=0.7, linestyle="--")
        axes.set_ylim(-0.03, 1.03)
    figure.supxlabel("Cut-off score", size=8)
    _legend(
        figure, [("Least impact ratio", BLUE, "o", True), ("Selection rate of the best-placed group", RED, "s", False)]
    )
    return figure


def _term_name(row: pd.Series) -> str:
    if "part" in row:
        return f"{row['part']} {row['attribute']}".strip()
    return f"{row['attribute']}: {row['level']}"


def _fitted(name: str) -> str:
    return textwrap.fill(name, _LABEL_WIDTH, max_lines=2, placeholder=" …")


def _panels(
    table: pd.DataFrame, lines: Sequence[str], line_height: float, extra: float = 0.0, per_row: int = _PANELS_PER_ROW
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    settings = list(table.groupby("setting", sort=False))
    columns = min(len(settings), per_row)
    rows = -(-len(settings) // columns)
    line_height = max(line_height, 0.28) if any(len(line) > _LABEL_WIDTH for line in lines) else line_height
    height = min(60.0, rows * (0.5 + extra + line_height * len(lines)) + 0.5)
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}).ravel()
    for axes in grid[len(settings) :]:
        axes.remove()
    for axes, (setting, _) in zip(grid, settings, strict=False):
        axes.set_title(textwrap.fill(setting, 64 // columns) if len(settings) > 1 else "")
        axes.xaxis.set_major_locator(MaxNLocator(4 if columns > 1 else 8))
        axes.grid(axis="y", color="#e8e8e8", linewidth=0.6)
        if lines:
            axes.set_yticks(range(len(lines)), map(_fitted, lines), parse_math=False)
            axes.set_ylim(len(lines) - 0.5, -0.5)
            axes.tick_params(axis="y", length=0)
    return figure, [(axes, part) for axes, (_, part) in zip(grid, settings, strict=False)]


def _legend(figure: Figure, entries: Sequence[tuple[str, str, Any, bool]]) -> None:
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
