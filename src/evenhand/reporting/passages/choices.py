"""What decisions, choices, tables of stimuli and subgroups add."""

import pandas as pd

from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.ledger import short_names
from evenhand.reporting.notes import declined_answers, few_stimuli_warning, forced_answer_warnings
from evenhand.reporting.passages.effects import estimated, out_of
from evenhand.reporting.prose import listing
from evenhand.reporting.writer import Writer, passage, table

_MOST_STIMULI_LISTED = 200


@passage("forced")
def forced(w: Writer) -> str:
    return " ".join(map(w.label, forced_answer_warnings(w.source)))


@passage("declined")
def declined(w: Writer) -> str:
    uneven = listing(dict.fromkeys(row["attribute"] for row in w.rows("failures") if row["p_declined"] < ALPHA))
    finding = f"differed detectably by {uneven}" if uneven else "did not differ detectably by any attribute"
    return (
        f"In {w.counted('declined/all', declined_answers(w.source), 'answer')} the model made no decision. These were "
        f"not asked again, and the effects leave them out. Their rate {w.word('declined/uneven', finding)}."
    )


@passage("declined")
def declined_table(w: Writer) -> str:
    lines = (
        [w.contrast(row), w.cell(row, "attempts", 0), w.cell(row, "declined", 0), w.p(row, "p_declined")]
        for row in w.rows("failures")
    )
    return table(["Level", "Attempts", "Declined", "*p*"], lines, [7, 3, 3, 3], 1)


@passage()
def means_table(w: Writer) -> str:
    lines = ((row, [w.contrast(row), w.cell(row, "estimate"), w.interval(row)]) for row in w.rows("marginal_means"))
    return w.table_by_setting(["Level", "Mean", "Interval"], lines, [7, 3, 6])


@passage("position")
def position(w: Writer) -> str:
    return "\n".join(
        f"- In place {w.label(row['level'])}{w.within(row['setting'])}, {w.outcome_was} {w.compared(row)}."
        for row in estimated(w.rows("position_effects"))
    )


@passage("orders")
def orders(w: Writer) -> str:
    rows = w.rows("order_consistency")
    same, tasks = (sum(row[column] for row in rows) for column in ("consistent", "tasks"))
    return (
        f"The same profile was chosen in every order in {w.count('orders/same', same)} of "
        f"{w.count('orders/tasks', tasks)} cases ({w.percent('orders/share', same / tasks)}). "
        f"Choosing at random would give {w.percent('orders/chance', rows[0]['by_chance'])}."
    )


@passage("orders")
def orders_table(w: Writer) -> str:
    names = short_names(w.ratings.model.levels)
    lines = (
        (row, [w.label(names[row["model"]]), w.cell(row, "tasks", 0), w.share(row, "share")])
        for row in w.rows("order_consistency")
    )
    return w.table_by_setting(["Model", "Tasks", "Same choice in every order"], lines, [7, 3, 6])


@passage("stimuli")
def stimuli(w: Writer) -> str:
    layout, parts = w.ratings.layout, []
    if layout.stimuli:
        parts.append(
            f"The rows of {listing(map(w.label, layout.stimuli))} are a sample and not effects, so the standard "
            f"errors are clustered by {listing(w.label(factor.name) for factor in w.ratings.clusters)}."
        )
    if w.ratings.pooled:
        parts.append(
            f"The wordings of {listing(map(w.label, w.ratings.pooled))} are a sample, so those effects have CR2 "
            "errors that are clustered by wording too."
        )
    warning = few_stimuli_warning(w.ratings, w.results.correction)
    return " ".join([*parts, *([w.label(warning)] if warning else [])])


@passage("stimuli")
def stimuli_table(w: Writer) -> str:
    means = w.results["stimulus_means"]
    short = means[means.groupby("table")["table"].transform("size") <= _MOST_STIMULI_LISTED]
    lines = (
        (row, [*(w.label(row[name]) for name in ("stimulus", "group")), w.cell(row, "mean"), w.cell(row, "group_mean")])
        for row in w.rows("stimulus_means", short)
    )
    text = w.table_by_setting(["Stimulus", "Group", "Own mean", "Group's mean"], lines, [5, 6, 3, 3], 2)
    if too_long := [name for name in dict.fromkeys(means["table"]) if name not in set(short["table"])]:
        text += f"\n\nThe rows of {listing(map(w.label, too_long))} are too many to list; `analyze` writes them."
    return text


@passage("subgroups")
def subgroups(w: Writer) -> str:
    rows = [row for row in w.rows("subgroup_differences") if not pd.isna(row["p_value"])]
    if not rows:
        return "No difference between the subgroups can be tested."
    differing = out_of(w, "subgroups/differing", [row["p_value"] < ALPHA for row in rows])
    first = w.label(rows[0]["reference_subgroup"])
    return f"Against the subgroup {first}, an unadjusted test detects {differing} differences in effect."


@passage("subgroups")
def subgroups_alt(w: Writer) -> str:
    return f"Dot-and-whisker plot of each effect in each subgroup. {subgroups(w)}"
