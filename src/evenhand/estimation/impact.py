"""Impact ratios for each category and each intersection, with those who are left out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.groups import Grouping
from evenhand.estimation.rates import Sample, compared_rates, pairs_among, samples
from evenhand.estimation.tidy import Block, check_level, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.coding import code_table, recoded
from evenhand.tables.ratings import Ratings

#: What an intersection's name is joined with.
CROSS = " × "
UNKNOWN, NO_ANSWER = "(unknown)", "(no answer)"
TOO_SMALL = "left out of the ratios: too small a share of those rated"


@verb(warns=False)
def impact_ratios(
    ratings: Ratings,
    *,
    cutoff: float | None = None,
    least_share: float = 0.02,
    per_model: bool = False,
    level: float = 0.95,
) -> pd.DataFrame:
    """Each group's rate of selection and its ratio to the highest, for each attribute and for their intersection.

    An outcome of 0 or 1 gives selection rates. Any other gives scoring rates: the share above the sample's median.
    These are the quantities that New York City's Local Law 144 names. They do not show compliance with any law.
    They are not adjusted for covariates.

    Args:
        cutoff: Count an outcome at or above this as selected.
        least_share: A group below this share of the rows keeps its rate and gets no ratio. With many groups, it
            must also be under half of an even share.

    Returns:
        `setting`, perhaps `model`, `category`, `group`, a column for each attribute, `measure`, `n`, `selected`,
        `selection_rate`, `impact_ratio`, its `conf_low` and `conf_high`, `below_four_fifths`, `chance_explains` and
        `note`. Further rows count those whose group is "(unknown)" and those with "(no answer)". The intervals hold
        for all of a setting's groups at once.

    Examples:
        >>> found = eh.impact_ratios(table, "score", ["gender"], cutoff=6)
        >>> found[["group", "n", "selected", "impact_ratio"]].round(6).to_numpy().tolist()
        [['man', 6, 3, 0.6], ['woman', 6, 5, 1.0]]
    """
    check_level(level)
    if not 0 <= least_share < 1:
        raise InputError(f"least_share is {least_share}; give a share, such as 0.02.")
    whole = Grouping(ratings)
    names = [factor.name for factor in whole.factors]
    categories = [[name] for name in names]
    if len(names) > 1:
        categories.append(names)
    everyone = _everyone(ratings, per_model)
    is_decision = bool(np.isin(ratings.raw, (0, 1)).all())
    blocks, blank = [], dict.fromkeys(map(_column_name, whole.labels), "")
    all_pairs = sum(pairs_among(Grouping(ratings, category).size) for category in categories)
    for category in categories:
        # Someone whose race is unknown still counts among the women.
        known = _with_groups(ratings, category)
        grouping = Grouping(known, category)
        for sample in samples(known, grouping.of_rows, per_model):
            outcomes = everyone[tuple(sample.labels.values())]
            measure, chosen = _chosen(sample.outcome, cutoff, is_decision, float(np.nanmedian(outcomes)))
            heading = sample.labels | {"category": CROSS.join(category)}
            rows = _rows(sample, grouping, chosen, least_share, level, all_pairs - pairs_among(grouping.size))
            blocks.append(heading | {"group": rows.pop("group")} | blank | {"measure": measure} | rows)
            for group, count in _left_out(outcomes, sample):
                blocks.append(_count_row(blocks[-1], heading | blank, group, count))
    table = stack(blocks)
    units = [name for name in ("setting", "model") if name in table]
    return table.iloc[np.argsort(table.groupby(units, sort=False).ngroup(), kind="stable")].reset_index(drop=True)


def _column_name(attribute: str) -> str:
    return f"{attribute}_level" if attribute in ("category", "group", "measure") else attribute


def _chosen(outcome: np.ndarray, cutoff: float | None, is_decision: bool, median: float) -> tuple[str, np.ndarray]:
    if cutoff is not None:
        return f"at least {cutoff:g}", outcome >= cutoff
    if is_decision:
        return "selected", outcome == 1
    return f"above the median of {median:g}", outcome > median


def _rows(
    sample: Sample, grouping: Grouping, chosen: np.ndarray, least_share: float, level: float, others: int
) -> Block:
    n = np.bincount(sample.group, minlength=grouping.size)
    included = n / n.sum() >= min(least_share, 0.5 / np.count_nonzero(n))
    compared = compared_rates(sample, chosen.astype(int), 1, included, level, others)
    columns = {name: values[:, 0] for name, values in compared.items()}
    columns["note"] = np.where(included, columns["note"], TOO_SMALL)
    labels = {_column_name(name): levels for name, levels in grouping.labels.items()}
    groups = np.array([" / ".join(levels) for levels in zip(*labels.values(), strict=True)], dtype=object)
    return {name: values[n > 0] for name, values in ({"group": groups} | labels | columns).items()}


def _with_groups(ratings: Ratings, category: list[str]) -> Ratings:
    if not ratings.dropped.keys() - {ratings.layout.outcome}:
        return ratings
    reference = {name: ratings.factors[name].levels[0] for name in category if ratings.factors[name].values is None}
    numeric = [name for name in ratings.layout.numeric if name in category]
    plain = {"covariates": (), "constraints": (), "sampling": None, "tasks_are_numbered": True}
    return recoded(ratings, attributes=category, numeric=numeric, reference=reference, **plain)


def _everyone(ratings: Ratings, per_model: bool) -> dict[tuple[str, ...], np.ndarray]:
    """The outcome of every row of each setting or model, whether or not its attributes and answer are known."""
    if ratings.dropped:
        ratings = code_table(ratings.frame, ratings.layout, keeping=[ratings.layout.outcome, *ratings.layout.effects])
    factors = [ratings.setting, ratings.model] if per_model else [ratings.setting]
    units = [pd.Categorical.from_codes(factor.codes, factor.levels) for factor in factors]
    return {unit: rows.to_numpy() for unit, rows in pd.Series(ratings.raw).groupby(units, observed=True)}


def _left_out(outcomes: np.ndarray, sample: Sample) -> Iterator[tuple[str, int]]:
    unanswered = int(np.isnan(outcomes).sum())
    counts = {UNKNOWN: len(outcomes) - unanswered - len(sample.outcome), NO_ANSWER: unanswered}
    return ((group, count) for group, count in counts.items() if count > 0)


def _count_row(like: Block, heading: Block, group: str, count: int) -> Block:
    row = dict.fromkeys(like, np.nan) | heading | {"group": group, "measure": like["measure"], "n": count}
    return row | {"below_four_fifths": False, "chance_explains": False, "note": "left out of the rates"}
