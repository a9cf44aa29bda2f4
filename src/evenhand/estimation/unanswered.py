"""Whether it depends on the profile that a model declines, or that its reply cannot be read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.estimation.amce import pooled_fit
from evenhand.estimation.failures import independent_p_value
from evenhand.estimation.inference import effect_levels, has_copies, tested
from evenhand.estimation.tidy import Block, stack, t_tail
from evenhand.estimation.verbs import verb
from evenhand.study.text import fold
from evenhand.tables.cells import combine, representatives
from evenhand.tables.coding import code_table
from evenhand.tables.factors import Factor, label
from evenhand.tables.ratings import Ratings

KINDS = DECLINED, UNREAD, MISSING = "declined", "unread", "missing"
COLUMNS = [
    "setting",
    "kind",
    "attribute",
    "level",
    "asked",
    "count",
    "share",
    "p_value",
    "p_level",
    "p_mixed",
    "p_order",
]


@verb(takes_subgroups=True)
def missing_answers(ratings: Ratings) -> pd.DataFrame:
    """How often each level got no answer, with tests that this does not depend on the profile.

    The tests have the clusters of the main analysis. In a choice they also ask whether a model fails to answer when
    the profiles differ (`p_mixed`), or when they stand in one order (`p_order`).

    Returns:
        `setting`, the `kind` ("declined" or "unread", or "missing" without a `status` column), `attribute`, `level`,
        `asked`, `count` and `share`. `p_value` joins the attribute's tests, `p_level`, `p_mixed` and `p_order`, with
        Bonferroni's adjustment. The table is empty if every row has an answer.

    Examples:
        >>> some = table.assign(score=table["score"].where(table["name"] != "Al"))
        >>> eh.missing_answers(some, "score", ["gender"])["count"].tolist()
        [3, 0]
    """
    asked = everything_asked(ratings)
    blocks = [block for kind, flags in kinds_of(asked).items() for block in rates_by_level(asked, kind, flags)]
    return stack(blocks) if blocks else pd.DataFrame(columns=COLUMNS)


def everything_asked(ratings: Ratings) -> Ratings:
    """The ratings with the rows that have no answer, whose outcome is NaN."""
    if ratings.layout.outcome not in ratings.dropped:
        return ratings
    return code_table(ratings.frame, ratings.layout, keeping=[ratings.layout.outcome])


def kinds_of(asked: Ratings) -> dict[str, np.ndarray]:
    """For each kind of missing answer that occurs, the rows that it concerns."""
    lacking, kinds = np.isnan(asked.raw), {}
    if asked.layout.status:
        codes, values = pd.factorize(asked.column(asked.layout.status), use_na_sentinel=False)
        status = np.array([fold(label(value)) for value in values], dtype=object)[codes]
        # A rated reply can still lack one of its several values.
        kinds = {DECLINED: lacking & (status == DECLINED), UNREAD: lacking & np.isin(status, (UNREAD, "rated"))}
        lacking = lacking & ~kinds[DECLINED] & ~kinds[UNREAD]
    return {kind: flags for kind, flags in (kinds | {MISSING: lacking}).items() if flags.any()}


def rates_by_level(asked: Ratings, kind: str, flags: np.ndarray) -> Iterator[Block]:
    layout = replace(
        asked.layout, covariates=(), constraints=(), sampling=None, transform=None, scale=None, exact=False
    )
    marked = replace(asked, layout=layout, outcome=flags.astype(float), raw=flags.astype(float), is_logistic=False)
    unit = combine([asked.setting.codes, asked.subgroup.codes])
    for code in range(unit.max() + 1):
        part = marked.where(unit == code)
        labels = {"setting": part.setting.levels[0]} | ({"subgroup": part.subgroup.levels[0]} if layout.by else {})
        for position, factor in enumerate(part.attributes):
            tests = {"p_level": _p_value(part, factor), **_tests_of_a_slate(part, factor)}
            codes, levels = (factor.codes, factor.levels) if position in part.by_level else (0 * factor.codes, ["all"])
            rows, count = (np.bincount(codes, values, len(levels)).astype(int) for values in (None, part.outcome))
            counts = {"asked": rows, "count": count, "share": count / np.where(rows > 0, rows, np.nan)}
            heading = labels | {"kind": kind, "attribute": factor.name, "level": levels}
            yield heading | counts | {"p_value": least_adjusted(list(tests.values()))} | tests


def least_adjusted(p_values: list[float] | np.ndarray) -> float:
    """Bonferroni's p-value for the hypothesis that all of these nulls hold."""
    known = [value for value in p_values if not np.isnan(value)]
    return min(1.0, min(known) * len(known)) if known else np.nan


def ask_codes(ratings: Ratings) -> np.ndarray:
    """Rows with one code were shown in one prompt. A task's orders are told apart by the order of the rows."""
    layout = ratings.layout
    keys = [ratings.setting.codes, ratings.model.codes, ratings.factors[layout.task or ""].codes]
    if layout.repetition:
        keys.append(pd.factorize(ratings.column(layout.repetition), use_na_sentinel=False)[0])
    occasion = combine(keys)
    place = combine([occasion, ratings.factors[layout.position or ""].codes])
    return combine([occasion, pd.Series(place).groupby(place).cumcount().to_numpy()])


def _tests_of_a_slate(marked: Ratings, factor: Factor) -> dict[str, float]:
    layout = marked.layout
    if not (layout.task and layout.position):
        return {"p_mixed": np.nan, "p_order": np.nan}
    ask, place = ask_codes(marked), marked.factors[layout.position].codes
    differs = factor.codes != factor.codes[representatives(ask)][ask]
    is_mixed = (np.bincount(ask, differs) > 0)[ask]
    mixed = Factor("mixed", ["no", "yes"], is_mixed.astype(np.intp))
    # Of two places, the first tells the whole order.
    places = range(place.max() + 1) if place.max() > 1 else [0]
    orders = [_p_value(marked, factor, is_mixed & (place == each)) for each in places]
    return {"p_mixed": _p_value(marked, mixed, place == 0), "p_order": least_adjusted(orders)}


def _p_value(marked: Ratings, factor: Factor, rows: np.ndarray | None = None) -> float:
    """The test that the marked share is the same at each of the factor's levels."""
    alone = replace(marked, attributes=[factor], factors=marked.factors | {factor.name: factor})
    if rows is not None and not rows.any():
        return np.nan
    alone = alone if rows is None else alone.where(rows)
    factor = alone.attributes[0].keep(np.ones(len(alone.outcome), dtype=bool))
    if len(factor.levels) < 2 or not np.ptp(alone.outcome):
        return np.nan
    alone = replace(alone, attributes=[factor])
    cells = alone.cells
    if not (
        alone.clusters
        or alone.pooled
        or alone.weights is not None
        or factor.values is not None
        or has_copies(alone, cells)
    ):
        return independent_p_value(np.bincount(factor.codes, alone.outcome), np.bincount(factor.codes))
    fit = pooled_fit(alone, cells)
    block = tested(alone, fit, "cr2", effect_levels(alone))
    # Clusters that agree exactly show no error at all, so that of independent rows is the least allowed.
    share = alone.outcome.mean()
    floor = np.sqrt(share * (1 - share) * (cells.n * cells.weight**2) @ fit.influence**2)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.abs(block["estimate"]) / np.maximum(block["std_error"], floor)
    return least_adjusted(2 * t_tail(np.asarray(block["df"], dtype=float), statistic))
