"""The least and the greatest that each effect could be, whatever the missing answers were."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.amce import pooled_fit
from evenhand.estimation.tidy import stack
from evenhand.estimation.unanswered import ask_codes, everything_asked
from evenhand.estimation.verbs import verb
from evenhand.tables.ratings import Ratings


@verb()
def effect_bounds(ratings: Ratings) -> pd.DataFrame:
    """Each effect if the missing answers had been as unfavourable to it, and as favourable, as they could be.

    A missing answer may lie anywhere on `scale`, or without one anywhere among the answers that were given. The
    bounds concern these rows, and do not allow for sampling error.

    Returns:
        `setting`, `attribute`, `level`, `reference`, the `estimate` from the answers, `bound_low`, `bound_high`, the
        number of rows `missing`, and `could_explain`: whether they could bring the effect to zero.

    Examples:
        >>> some = table.assign(score=table["score"].mask(table.index == 0))
        >>> eh.effect_bounds(some, "score", ["gender"], scale=(0, 12))[["bound_low", "bound_high"]].round(2).to_numpy()
        array([[0.67, 2.67]])
    """
    if ratings.is_logistic:
        raise InputError("Bounds are not available for log-odds. Leave out the transform, for bounds on the chances.")
    asked, blocks = everything_asked(ratings), []
    if any(
        ours.levels != theirs.levels
        for ours, theirs in zip(ratings.attributes, asked.attributes, strict=True)
        if ours.values is None
    ):
        raise InputError("Some level has no answer at all, so its effect cannot be bounded.")
    for setting, cells in ratings.settings():
        part = asked.where(asked.setting.codes == asked.setting.levels.index(setting))
        ends = ratings.stated_scale(setting) or (np.nanmin(part.outcome), np.nanmax(part.outcome))
        estimate, (low, high) = pooled_fit(ratings, cells).estimate, _bounds(part, *ends)
        missing = int(np.isnan(part.outcome).sum())
        bounds = {"estimate": estimate, "bound_low": low, "bound_high": high, "missing": missing}
        could_explain = (missing > 0) & (estimate != 0) & (low <= cells.noise) & (high >= -cells.noise)
        blocks.append({"setting": setting} | ratings.terms.labels | bounds | {"could_explain": could_explain})
    return stack(blocks)


def _bounds(asked: Ratings, least: float, most: float) -> tuple[np.ndarray, np.ndarray]:
    """An effect is a weighted sum of the answers, so its extremes put each missing one at an end of the scale."""
    lacking = np.isnan(asked.outcome)
    filled = replace(asked, outcome=np.where(lacking, least, asked.outcome))
    fit = pooled_fit(filled, filled.cells)
    pull = (fit.influence * fit.cells.weight[:, None])[filled.cell_of_rows[lacking]] * (most - least)
    if lacking.any() and _is_one_choice(asked):
        by_prompt = pd.DataFrame(pull).groupby(ask_codes(asked)[lacking])
        return fit.estimate + by_prompt.min().sum().to_numpy(), fit.estimate + by_prompt.max().sum().to_numpy()
    return fit.estimate + np.minimum(pull, 0).sum(axis=0), fit.estimate + np.maximum(pull, 0).sum(axis=0)


def _is_one_choice(asked: Ratings) -> bool:
    """Whether each prompt has one chosen profile, or no answer for any."""
    if not (asked.layout.task and asked.layout.position) or asked.layout.transform:
        return False
    by_prompt = pd.Series(asked.outcome).groupby(ask_codes(asked))
    answered, rows = by_prompt.count(), by_prompt.size()
    return bool(((answered == 0) | ((answered == rows) & (by_prompt.sum() == 1) & (by_prompt.max() == 1))).all())
