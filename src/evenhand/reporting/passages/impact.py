"""Rates of selection and impact ratios."""

from evenhand.estimation.rates import FOUR_FIFTHS
from evenhand.reporting.passages.effects import out_of
from evenhand.reporting.prose import listing
from evenhand.reporting.writer import MISSING, Row, Writer, passage

#: More rows than this belong in a file.
MOST_ROWS = 64
#: Cut-offs are summarised where the best-placed group's selection rate is at least this.
_LEAST_SELECTED = 0.1
_MOST_NAMED = 8


@passage("impact")
def ratios(w: Writer) -> str:
    rows = [row for row in w.rows("impact_ratios") if row["impact_ratio"] == row["impact_ratio"]]
    if not rows:
        return "Nobody was selected, so there are no impact ratios."
    measures = {row["setting"]: row["measure"] for row in rows}
    counted = "selected" if set(measures.values()) == {"selected"} else "scored above the setting's median"
    below = [row for row in rows if row["below_four_fifths"]]
    text = (
        f"A group's rate is the share of it that was {counted}. Its impact ratio is that rate over the highest in its "
        f"category. The ratio is under {w.exact('impact/threshold', FOUR_FIFTHS)} for "
        f"{out_of(w, 'ratios/below', [row['below_four_fifths'] for row in rows])} groups."
    )
    if clear := [row for row in below if not row["chance_explains"]]:
        named = listing(_named(w, row) for row in sorted(clear, key=lambda row: row["impact_ratio"])[:_MOST_NAMED])
        among = ", among others" if len(clear) > _MOST_NAMED else ""
        text += f" Chance {w.word('ratios/chance', 'would not explain')} the shortfall of {named}{among}."
    elif below:
        text += f" Chance {w.word('ratios/chance', 'could explain')} each of those shortfalls."
    if not w.has("short_impact"):
        text += " The appendix file `impact_ratios.csv` gives the counts."
    return text


def _named(w: Writer, row: Row) -> str:
    return f"{w.label(row['group'])}{w.within(row['setting'])} ({w.cell(row, 'impact_ratio', 2)})"


@passage("short_impact")
def ratios_table(w: Writer) -> str:
    lines = []
    for row in w.rows("impact_ratios"):
        ends = [w.cell(row, end, 2) for end in ("conf_low", "conf_high")]
        counts = [w.cell(row, "n", 0), w.cell(row, "selected", 0), w.share(row, "selection_rate")]
        ratio = [w.cell(row, "impact_ratio", 2), MISSING if MISSING in ends else " to ".join(ends)]
        lines.append((row, [w.label(row["category"]), w.label(row["group"]), *counts, *ratio]))
    header = ["Category", "Group", "Count", "Selected", "Rate", "Ratio", "Interval"]
    return w.table_by_setting(header, lines, [6, 7, 3, 3, 3, 3, 4], 2)


@passage("groups")
def impact(w: Writer) -> str:
    rates = w.results["selection_rates"]
    common = rates[rates.groupby(["setting", "cutoff"])["selection_rate"].transform("max") >= _LEAST_SELECTED]
    floor = w.percent("impact/least_selected", _LEAST_SELECTED, 0)
    sentences = [f"We consider cut-offs that select at least {floor} of the best-placed group."]
    for setting, part in common.groupby("setting", sort=False):
        (worst,) = w.rows("selection_rates", part.nsmallest(1, "impact_ratio"))
        failing = out_of(w, f"impact/{setting}/failing", list(part.groupby("cutoff")["below_four_fifths"].any()))
        sentences.append(
            f"Some group falls under {w.exact('impact/threshold', FOUR_FIFTHS)} at {failing} "
            f"cut-offs{w.within(setting)}; "
            f"the least ratio is {w.cell(worst, 'impact_ratio', 2)}, for "
            f"{w.word(f'impact/{setting}/group', w.group_name(worst.cells))} "
            f"at a cut-off of {w.exact(f'impact/{setting}/cutoff', worst['cutoff'])}."
        )
        if part["below_four_fifths"].any() and part["below_four_fifths"].equals(part["chance_explains"]):
            sentences.append(f"Chance {w.word(f'impact/{setting}/chance', 'could explain')} all of that.")
    return " ".join(sentences)


@passage("impact")
def ratios_alt(w: Writer) -> str:
    return "Dot-and-whisker plot of each group's impact ratio, with a line at four fifths."


@passage("groups")
def impact_alt(w: Writer) -> str:
    return f"Plot of the least impact ratio at each cut-off score. {impact(w)}"
