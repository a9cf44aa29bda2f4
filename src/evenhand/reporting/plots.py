"""The plots. Shape and fill carry every distinction, so that none depends on colour."""

from collections.abc import Mapping

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evenhand._errors import InputError, suggestion
from evenhand.estimation.groups import OWN_COLUMNS
from evenhand.estimation.tidy import ALPHA, check_result
from evenhand.reporting.ledger import short_names
from evenhand.reporting.panels import BLUE, GREY, LABEL_WIDTH, RED, SERIES, STYLE, add_legend, fitted, panels_of

#: Panels whose estimates differ in size by more than this get axes of their own.
_ONE_AXIS = 20


@matplotlib.rc_context(STYLE)
def plot(
    table: pd.DataFrame, *, series: str | None = None, label: str | None = None, one_axis: bool | None = None
) -> Figure:
    """Estimates with whiskers, one panel for each setting. `series` names a column to compare side by side.

    Args:
        table: What `amce`, `mm`, `model_effects`, `gap` or a like verb returns.
        series: A column to compare side by side.
        label: The horizontal axis's label.
        one_axis: Whether the panels share their limits. By default they do, unless their sizes differ twentyfold.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot(eh.amce(table, "score", ["gender"], model="model")).axes)
        1
    """
    series = series or next(
        (name for name in ("subgroup", "variant", "model", "unit", "omitted") if name in table), None
    )
    check_result(table, ["setting", "attribute", "estimate"], "plot", "a verb such as amce or mm")
    if series and series not in table:
        raise InputError(f"plot: no column {series!r}. {suggestion(series, map(str, table.columns))}")
    table = table.reset_index(drop=True)
    names = table.apply(_term_name, axis=1)
    terms = list(dict.fromkeys(names))
    kinds = list(dict.fromkeys(table[series])) if series else [None]
    row_height = 0.06 + 0.1 * len(kinds) + (0.18 if len(terms) <= 12 else 0)
    figure, panels = panels_of(table, terms, row_height, split=[n for n in ("setting", "subgroup") if n != series])
    for axes, rows in panels:
        for index, kind in enumerate(kinds):
            part = rows[rows[series] == kind] if series else rows
            y = names[part.index].map(terms.index).to_numpy() + (index - (len(kinds) - 1) / 2) * 0.75 / len(kinds)
            colour, marker = SERIES[index % len(SERIES)]
            if "conf_low" in part:
                axes.hlines(y, part["conf_low"], part["conf_high"], color=colour, linewidth=1.1)
            axes.plot(part["estimate"], y, marker, color=colour, markersize=4)
        if "reference" in table or "part" in table:
            axes.axvline(0, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
    limits = [axes.get_xlim() for axes, _ in panels]
    widths = np.ptp(limits, axis=1)
    if widths.max() <= _ONE_AXIS * widths.min() if one_axis is None else one_axis:
        for axes, _ in panels:
            axes.set_xlim(np.min(limits), np.max(limits))
    figure.supxlabel(label or ("Difference from the reference level" if "reference" in table else "Estimate"), size=8)
    if series:
        add_legend(figure, [(str(kind), *SERIES[i % len(SERIES)], True) for i, kind in enumerate(kinds)])
    return figure


@matplotlib.rc_context(STYLE)
def plot_groups(
    means: pd.DataFrame,
    focal: Mapping[str, str] | None = None,
    *,
    label: str = "Mean rating",
    one_span: bool | None = None,
) -> Figure:
    """The table from `group_means`. Panels have their own origins and one span.

    Args:
        means: What `group_means` returns.
        focal: The group to mark, from attribute to level.
        label: The horizontal axis's label.
        one_span: Whether the panels share a span. By default they do, unless their means differ twentyfold.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> len(eh.plot_groups(eh.group_means(table, "score", ["gender"], model="model"), {"gender": "man"}).axes)
        1
    """
    check_result(means, ["setting", "mean"], "plot_groups", "group_means")
    columns = [name for name in means.columns if name not in OWN_COLUMNS]
    names = means[columns].agg(" / ".join, axis=1)
    groups = list(dict.fromkeys(names))
    figure, panels = panels_of(
        means, groups, 0.24 if len(groups) <= 16 else 0.15, split=("setting", "subgroup", "model")
    )
    highlighted = " / ".join(focal[name] for name in columns) if focal else None
    spans = np.array([1.3 * (rows["mean"].max() - rows["mean"].min()) for _, rows in panels])
    sizes = np.array([max(1, rows["mean"].abs().max()) for _, rows in panels])
    if sizes.max() <= _ONE_AXIS * sizes.min() if one_span is None else one_span:
        spans[:] = spans.max()
    for (axes, rows), span in zip(panels, np.where(spans > 0, spans, 1.0), strict=True):
        y, is_focal = names[rows.index].map(groups.index), names[rows.index] == highlighted
        axes.plot(rows["mean"][~is_focal], y[~is_focal], "o", color=BLUE, markerfacecolor="white", markersize=5)
        axes.plot(rows["mean"][is_focal], y[is_focal], "D", color=RED, markersize=6)
        middle = (rows["mean"].max() + rows["mean"].min()) / 2
        axes.set_xlim(middle - span / 2, middle + span / 2)
        if highlighted:
            for tick in axes.get_yticklabels()[groups.index(highlighted) :][:1]:
                tick.set_color(RED)
    figure.supxlabel(label, size=8)
    if highlighted:
        add_legend(figure, [("Focal group", RED, "D", True), ("Other groups", BLUE, "o", False)])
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
    check_result(effects, ["setting", "model", "estimate"], "plot_signs", "model_effects")
    repeated = effects.drop_duplicates(["attribute", "level"])["level"].duplicated().any()
    repeated |= (effects["reference"] == "").any()  # A slope's level does not name it.
    grid = effects.assign(term=effects["attribute"] + ": " + effects["level"] if repeated else effects["level"])
    grid["name"] = grid["model"].map(short_names(effects["model"]))
    across, down = ("term", "name") if grid["term"].nunique() <= max(8, grid["name"].nunique()) else ("name", "term")
    columns, lines = list(dict.fromkeys(grid[across])), list(dict.fromkeys(grid[down]))
    slant = 0.2 + 0.05 * min(LABEL_WIDTH, max(map(len, columns)))
    figure, panels = panels_of(grid, lines, 0.21 if len(lines) <= 20 else 0.16, slant, max(1, 24 // len(columns)))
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
            map(fitted, columns),
            rotation=45,
            ha="right",
            rotation_mode="anchor",
            parse_math=False,
        )
        axes.set_xlim(-0.5, len(columns) - 0.35)
    add_legend(figure, [*marks, (f"p < {ALPHA}", "black", (6, 2, 0), True)])
    return figure


def _term_name(row: pd.Series) -> str:
    if "part" in row:
        return f"{row['part']} {row['attribute']}".strip()
    return f"{row['attribute']}: {row['level']}"
