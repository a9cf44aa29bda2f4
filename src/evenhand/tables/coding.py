"""From a data frame and its layout to checked, coded ratings."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evenhand._errors import DataWarning, InputError, suggestion
from evenhand.tables.cells import representatives
from evenhand.tables.factors import Factor, encode, find, matches, numeric_factor
from evenhand.tables.layout import LAYOUT_OPTIONS, TRANSFORMS, Layout
from evenhand.tables.nesting import later_rows, with_unique_ids
from evenhand.tables.numbers import are_numbers, read_numbers
from evenhand.tables.options import checked
from evenhand.tables.outcomes import check_scale, logistic_notes, outlier_notes, transformed
from evenhand.tables.ratings import MANY_VALUES, Ratings, Table
from evenhand.tables.terms import MAX_EFFECTS

MAX_CLUSTER_COLUMNS = 6


def prepare(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Any
) -> Ratings:
    """Check and code a table. Pass the result to several verbs to do this work once.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        columns: Any of the options below. Every verb takes them too.

    Options:{options}

    Returns:
        The coded table, to pass to any verb in place of the data frame.

    Examples:
        >>> eh.prepare(table, "score", ["gender"], model="model")
        <Ratings: 12 rows of score by gender>
    """
    ratings, notes = prepared(data, outcome, attributes, columns)
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=2)
    return ratings


_LISTED = [f"\n        - `{name}`: {declared.help}" for name, declared in list(LAYOUT_OPTIONS.items())[2:]]
prepare.__doc__ = (prepare.__doc__ or "").replace("{options}", "".join(_LISTED))


def prepared(
    data: Table, outcome: str | None, attributes: Any, columns: Mapping[str, Any], others: Iterable[str] = ()
) -> tuple[Ratings, list[str]]:
    """The ratings, and the notes that the user has not yet seen. `others` are the caller's own arguments."""
    named = {"outcome": outcome, "attributes": attributes}
    given = checked(
        {name: value for name, value in named.items() if value is not None} | dict(columns), LAYOUT_OPTIONS, others
    )
    if isinstance(data, Ratings):
        ratings = recoded(data, **given) if given else data
        return ratings, [note for note in ratings.notes if note not in data.notes]
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"Give a pandas data frame, not {type(data).__name__}. `read_table` reads one from a file.")
    if not given.get("outcome") or not (given.get("attributes") or given.get("numeric")):
        raise InputError("Name the outcome column and the attribute columns.")
    ratings = code_table(data, Layout(**given))
    return ratings, ratings.notes


def recoded(ratings: Ratings, **changes: Any) -> Ratings:
    return code_table(ratings.frame, replace(ratings.layout, **changes))


def code_table(frame: pd.DataFrame, layout: Layout, *, keeping: Sequence[str] = ()) -> Ratings:
    """Rows that lack a value are dropped, except in the columns of `keeping`. A kept outcome is NaN."""
    layout = _with_one_spelling(layout)
    headers = [str(name) for name in frame.columns]
    positions = {name: headers.index(find(name.strip(), headers, "no column")) for name in layout.columns}
    _check_roles(layout, positions)
    columns = {name: frame.iloc[:, position] for name, position in positions.items()}
    notes: list[str] = []
    factors = {name: _factor(columns[name], name, layout, notes) for name in layout.factors}
    outcome = read_numbers(columns[layout.outcome], layout.outcome, layout)
    weights = _weights(columns[layout.weights], layout.weights, layout) if layout.weights else None

    for name in set(keeping) & set(factors):
        factors[name] = factors[name].with_unknown()
    gaps = {layout.outcome: np.isnan(outcome)} | {name: factor.codes < 0 for name, factor in factors.items()}
    gaps = {name: rows & (name not in keeping) for name, rows in gaps.items()}
    if weights is not None:
        gaps["positive weight"] = ~(weights > 0)
    kept, dropped = _complete_rows(gaps)
    notes += [f"Dropped {count:,} of {len(frame):,} rows with no {name}." for name, count in dropped.items()]
    if not kept.any():
        raise InputError(f"No row is left to analyse. {' '.join(notes) or 'The table has no rows.'}")
    factors = _kept_factors(factors, kept, layout)
    factors = with_unique_ids(frame, kept, factors, layout, notes)
    _check_clusters(factors, layout)

    raw, whole = outcome[kept], Factor.whole(int(kept.sum()))
    setting, model = factors.get(layout.setting or "", whole), factors.get(layout.model or "", whole)
    row_names = frame.index[kept]
    check_scale(raw, setting, layout, row_names)
    notes += outlier_notes(raw, setting, layout, row_names)
    analysed, is_logistic = transformed(raw, setting, layout, row_names, notes)
    if is_logistic:
        notes += logistic_notes(setting, model, layout)
    later = np.zeros(len(raw), dtype=bool)
    if layout.repetition:
        later = later_rows(read_numbers(columns[layout.repetition], layout.repetition, layout)[kept], factors, model)
    return Ratings(
        frame=frame,
        layout=layout,
        outcome=analysed,
        raw=raw,
        weights=None if weights is None else weights[kept],
        attributes=_attributes([factors[name] for name in layout.effects], [factors[n] for n in layout.covariates]),
        setting=setting,
        model=model,
        subgroup=factors.get(layout.by or "", whole),
        factors=factors,
        kept=kept,
        developers=_developers(model, factors[layout.developer]) if layout.developer else model.levels,
        later=later,
        is_logistic=is_logistic,
        dropped=dropped,
        notes=notes,
    )


def _with_one_spelling(layout: Layout) -> Layout:
    """Options that name an attribute or the model again may spell it in another case."""
    known = [*layout.attributes, *filter(None, [layout.model])]

    def spelt(name: str) -> str:
        return next(iter(matches(name, known)), name)

    lists = {role: [spelt(name) for name in getattr(layout, role)] for role in ("numeric", "covariates", "cluster")}
    return replace(layout, by=layout.by and spelt(layout.by), **lists)  # type: ignore[arg-type]


def _check_roles(layout: Layout, positions: Mapping[str, int]) -> None:
    regressed = [layout.outcome, *layout.effects, *layout.covariates]
    if len({positions[name] for name in regressed}) < len(regressed) or len(set(layout.attributes)) < len(
        layout.attributes
    ):
        raise InputError("The outcome and the attributes must all be different columns.")
    if layout.developer and not layout.model:
        raise InputError("--developer says who made each model, so give --model too.")
    if layout.fixed_models and layout.model in layout.cluster:
        raise InputError("--fixed-models means not to cluster by model. Leave out one of the two.")
    if layout.decimal not in (None, ".", ","):
        raise InputError("--decimal: give a point or a comma.")
    if layout.transform not in (None, *TRANSFORMS):
        raise InputError(
            f"--transform: no transform {layout.transform!r}. {suggestion(str(layout.transform), TRANSFORMS)}"
        )


def _factor(column: pd.Series, name: str, layout: Layout, notes: list[str]) -> Factor:
    order = (layout.levels or {}).get(name)
    if name in layout.numeric and name != layout.by:
        return numeric_factor(name, read_numbers(column, name, layout))
    if name in layout.covariates and order is None and are_numbers(column, layout):
        factor = numeric_factor(name, read_numbers(column, name, layout))
        if len(factor.levels) > 2:
            notes.append(f"The covariate {name} holds numbers, so it is adjusted for as a slope.")
        return factor
    factor = encode(column, name, order, layout.missing, notes)
    is_regressor = name in layout.effects or name in layout.covariates
    if is_regressor and len(factor.levels) > MANY_VALUES and are_numbers(column, layout):
        notes.append(
            f"{name} holds {len(factor.levels):,} different numbers, and each was read as a level of its own. "
            f"For a slope, give --numeric {name}."
        )
    return factor


def _weights(column: pd.Series, name: str, layout: Layout) -> np.ndarray:
    weights = read_numbers(column, name, layout)
    if (negative := weights < 0).any():
        raise InputError(f"row {column.index[negative.argmax()]}: {name} is negative. Correct the weight.")
    return weights


def _complete_rows(gaps: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    kept, dropped = np.ones(len(next(iter(gaps.values()))), dtype=bool), {}
    for name, missing in gaps.items():
        if count := int(np.count_nonzero(missing & kept)):
            dropped[name] = count
            kept &= ~missing
    return kept, dropped


def _kept_factors(factors: dict[str, Factor], kept: np.ndarray, layout: Layout) -> dict[str, Factor]:
    # A stated reference must not give way to the next level just because its rows are missing.
    stated = set(layout.levels or ()) & set(layout.attributes) - set(layout.numeric)
    factors = {
        name: replace(factor, codes=factor.codes[kept]) if name in stated else factor.keep(kept)
        for name, factor in factors.items()
    }
    for name, level in layout.reference.items():
        name = find(name, [*layout.effects, *filter(None, [layout.by])], "--reference: no attribute")
        if factors[name].values is not None:
            raise InputError(f"--reference: {name} is a slope, which has no reference level.")
        factors[name] = factors[name].with_reference(level)
    return factors


def _check_clusters(factors: Mapping[str, Factor], layout: Layout) -> None:
    for name in layout.cluster[:1]:
        if len(factors[name].levels) < 2 and name != layout.model:
            raise InputError(f"{name} has one value, so there is nothing to cluster. Choose another column.")
    if len(layout.clusters) > MAX_CLUSTER_COLUMNS:
        raise InputError(f"There are {len(layout.clusters)} cluster columns, and the limit is {MAX_CLUSTER_COLUMNS}.")


def _attributes(factors: list[Factor], covariates: list[Factor]) -> list[Factor]:
    if not factors:
        raise InputError("Name at least one attribute other than the subgroup column and the covariates.")
    for factor in factors:
        if len(factor.levels) < 2:
            raise InputError(
                f"{factor.name} is always {factor.levels[0]!r}, so it has no effect to estimate. Leave it out."
            )
    if (effects := sum(factor.width for factor in (*factors, *covariates))) > MAX_EFFECTS:
        widest = max((*factors, *covariates), key=lambda factor: factor.width)
        raise InputError(
            f"The attributes have {effects:,} effects and the limit is {MAX_EFFECTS}. {widest.name} has "
            f"{len(widest.levels):,} levels; group them, leave it out, or give it to --numeric if it is a number."
        )
    return factors


def _developers(model: Factor, developer: Factor) -> list[str]:
    codes = developer.codes[representatives(model.codes)]
    if (disagrees := codes[model.codes] != developer.codes).any():
        name = model.levels[model.codes[disagrees.argmax()]]
        raise InputError(f"The model {name!r} has more than one {developer.name}. Give each model one.")
    return [developer.levels[code] for code in codes]
