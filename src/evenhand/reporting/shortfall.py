"""The tables about what the models did not answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.bounds import effect_bounds
from evenhand.estimation.failures import attempt_tests, failure_tests
from evenhand.estimation.tidy import stack
from evenhand.estimation.unanswered import (
    DECLINED,
    MISSING,
    UNREAD,
    everything_asked,
    kinds_of,
    least_adjusted,
    missing_answers,
    rates_by_level,
)
from evenhand.tables.coding import recoded
from evenhand.tables.numbers import read_numbers
from evenhand.tables.sources import Source

#: A refusal at the first attempt, which a later attempt at the same score replaced.
REFUSED_FIRST = "refused first"
WITHHELD = "p_failed, and p_refused where it is empty, cannot allow for the stimuli or tasks, and are not given"


def shortfall_tables(source: Source, notes: list[str]) -> Iterator[tuple[str, Callable[..., object], pd.DataFrame]]:
    """Each table's name, the function that defines it, and the table."""
    ratings, rates = source.ratings, _rates(source)
    if len(rates):
        yield "missing_answers", missing_answers, rates
    if ratings.layout.outcome in ratings.dropped:
        try:
            # Log-odds have no bounds, but chances do, and the two are zero together.
            bounded = recoded(ratings, transform=None) if ratings.is_logistic else ratings
            yield "effect_bounds", effect_bounds, effect_bounds.quietly(bounded)
        except InputError as error:
            notes.append(f"effect_bounds is left out. {error}")
    if source.manifest:
        yield "failures", failure_tests, _failures(source, rates)


def _rates(source: Source) -> pd.DataFrame:
    asked = everything_asked(source.ratings)
    kinds = kinds_of(asked)
    if source.manifest and not asked.layout.status and MISSING in kinds and asked.layout.outcome == "score":
        kinds = {DECLINED: kinds[MISSING]}  # Datasets without that column knew no other reason.
    if source.study and (column := source.study.column("refused_first")) in asked.frame.columns:
        refused = read_numbers(asked.column(column), column, replace(asked.layout, missing=())) == 1
        kinds |= {REFUSED_FIRST: refused} if refused.any() else {}
    return stack(block for kind, flags in kinds.items() for block in rates_by_level(asked, kind, flags))


def _failures(source: Source, rates: pd.DataFrame) -> pd.DataFrame:
    """The counts of attempts, with the clustered tests wherever the ratings' rows can give them."""
    table, ratings = attempt_tests((source.manifest or {})["attempts_by_level"]), source.ratings
    if ratings.samples or ratings.pooled or ratings.layout.task:
        is_tested = table[["p_failed", "p_refused"]].notna().any(axis=1)
        table = table.assign(p_failed=np.nan, p_refused=np.nan, note=np.where(is_tested, WITHHELD, ""))
    elif len(ratings.model.levels) == 1:
        table["note"] = ""
    for kind, column in {DECLINED: "p_declined", UNREAD: "p_unread", REFUSED_FIRST: "p_refused"}.items():
        own = rates[rates["kind"] == kind].drop_duplicates(["setting", "attribute"]) if len(rates) else rates
        if len(own):
            table[column] = table["attribute"].map(own.groupby("attribute")["p_value"].agg(least_adjusted))
        elif kind in table:
            table[column] = np.nan
    table.loc[table[["p_failed", "p_refused"]].isna().all(axis=1) & (table["note"] != WITHHELD), "note"] = ""
    return table.assign(note=table.pop("note"))
