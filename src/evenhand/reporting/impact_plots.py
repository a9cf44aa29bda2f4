"""Impact ratios: by group, or against the cut-off."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from evenhand.estimation.groups import OWN_COLUMNS
from evenhand.estimation.rates import FOUR_FIFTHS
from evenhand.estimation.tidy import check_result
from evenhand.reporting.panels import BLUE, GREY, RED, STYLE, add_legend, panels_of

_SPLIT = ("setting", "subgroup", "model")


@matplotlib.rc_context(STYLE)
def plot_impact(rates: pd.DataFrame) -> Figure:
    """Each group's impact ratio with its interval. With several cut-offs, the least ratio at each of them.

    Args:
        rates: What `impact_ratios` or `selection_rates` returns.

    Returns:
        A Matplotlib figure.

    Examples:
        >>> figure = eh.plot_impact(eh.impact_ratios(table, "score", ["gender"]))
        >>> [name.get_text() for name in figure.axes[0].get_yticklabels()]
        ['man', 'woman']
    """
    check_result(rates, ["setting", "selection_rate", "impact_ratio"], "plot_impact", "impact_ratios")
    if "cutoff" in rates and rates.groupby("setting")["cutoff"].nunique().max() > 1:
        return _by_cutoff(rates)
    return _by_group(rates.dropna(subset="selection_rate").reset_index(drop=True))


def _group_names(rates: pd.DataFrame) -> pd.Series:
    if "category" not in rates:
        attributes = [name for name in rates.loc[:, :"selection_rate"].columns[:-1] if name not in OWN_COLUMNS]
        return rates[attributes].agg(" / ".join, axis=1)
    is_ambiguous = rates.groupby("group")["category"].transform("nunique") > 1
    return rates["group"].mask(is_ambiguous, rates["category"] + ": " + rates["group"])


def _by_group(rates: pd.DataFrame) -> Figure:
    names = _group_names(rates)
    groups = list(dict.fromkeys(names))
    figure, panels = panels_of(rates, groups, 0.22 if len(groups) <= 24 else 0.15, split=_SPLIT)
    is_low = rates["below_four_fifths"].to_numpy(dtype=bool)
    by_chance = rates["chance_explains"].to_numpy(dtype=bool)
    marks = {
        ("Four fifths or more", BLUE, "o", True): ~is_low,
        ("Below, within chance", RED, "D", False): by_chance,
        ("Below, beyond chance", RED, "D", True): is_low & ~by_chance,
    }
    place = names.map(groups.index).to_numpy()
    # A rule parts one category from the next.
    edges = place[rates["category"] != rates["category"].shift()] - 0.5 if "category" in rates else []
    for axes, rows in panels:
        axes.hlines(place[rows.index], rows["conf_low"], rows["conf_high"], color=GREY, linewidth=0.9)
        for (_, colour, marker, filled), chosen in marks.items():
            own = rows[chosen[rows.index]]
            face = colour if filled else "white"
            axes.plot(own["impact_ratio"], place[own.index], marker, color=colour, markerfacecolor=face, markersize=4.5)
        axes.axvline(FOUR_FIFTHS, color=GREY, linewidth=0.7, linestyle="--")
        axes.hlines(np.unique(edges)[1:], -1, 2, color="#bbbbbb", linewidth=0.6)
        axes.set_xlim(-0.03, 1.05)
        axes.set_xticks([0, 0.4, FOUR_FIFTHS, 1], ["0", "0.4", "0.8", "1"])
    figure.supxlabel("Impact ratio: the group's rate over the highest rate in its category", size=8)
    add_legend(figure, list(marks))
    return figure


def _by_cutoff(rates: pd.DataFrame) -> Figure:
    keys = [name for name in _SPLIT if name in rates]
    summary = rates.groupby([*keys, "cutoff"], sort=False, as_index=False).agg(
        ratio=("impact_ratio", "min"), rate=("selection_rate", "max")
    )
    figure, panels = panels_of(summary, [], 0, extra=1.5, split=_SPLIT)
    for axes, rows in panels:
        axes.plot(rows["cutoff"], rows["ratio"], "o-", color=BLUE, markersize=2.5, linewidth=0.8)
        axes.plot(rows["cutoff"], rows["rate"], "s:", color=RED, markerfacecolor="white", markersize=2.5, linewidth=0.8)
        axes.axhline(FOUR_FIFTHS, color=GREY, linewidth=0.7, linestyle="--")
        axes.set_ylim(-0.03, 1.03)
    figure.supxlabel("Cut-off score", size=8)
    entries = [("Least impact ratio", BLUE, "o", True), ("Selection rate of the best-placed group", RED, "s", False)]
    add_legend(figure, entries)
    return figure
