"""A ratings table, checked and coded once for every verb."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd

from evenhand._errors import DataWarning, InputError
from evenhand.tables.cells import Cells, reduce_rows, representatives, runs
from evenhand.tables.factors import Factor, encode, find
from evenhand.tables.layout import EXPECTED_SCORE, Columns, Layout
from evenhand.tables.numbers import read_numbers
from evenhand.tables.terms import MAX_EFFECTS, Terms

MAX_CLUSTER_COLUMNS = 6


@dataclass(frozen=True)
class Ratings:
    frame: pd.DataFrame
    layout: Layout
    outcome: np.ndarray
    weights: np.ndarray | None
    attributes: list[Factor]
    #: A part that the table lacks is a factor with the one level "all".
    setting: Factor
    model: Factor
    subgroup: Factor
    #: Every column of labels, under its name in the layout.
    factors: dict[str, Factor]
    #: The positions in `frame` of the rows that are analysed, as a mask.
    kept: np.ndarray
    #: The developer of each model.
    developers: list[str]
    later: np.ndarray
    dropped: dict[str, int]
    notes: list[str]

    @cached_property
    def cells(self) -> Cells:
        keys = [self.setting.codes, self.model.codes, self.subgroup.codes, self.later]
        columns = (self.attributes, self.clusters, [self.factors[self.layout.wordings[name]] for name in self.pooled])
        return reduce_rows(self.outcome, self.weights, keys, *([f.codes for f in factors] for factors in columns))

    @cached_property
    def clusters(self) -> list[Factor]:
        """Each dimension in which there is something to cluster."""
        return [self.factors[name] for name in self.layout.clusters if len(self.factors[name].levels) > 1]

    @property
    def clustered_by_model(self) -> bool:
        return len(self.clusters) == 1 and self.clusters[0] is self.model

    @cached_property
    def samples(self) -> list[int]:
        """The dimensions that even one model's effects must allow for, as positions in `clusters`."""
        is_stated = len(self.clusters) > 1 or self.layout.stimuli or self.layout.task
        return [i for i, factor in enumerate(self.clusters) if is_stated and factor is not self.model]

    @cached_property
    def pooled(self) -> list[str]:
        return [factor.name for factor in self.attributes if factor.name in self.layout.wordings]

    @property
    def is_exact(self) -> bool:
        return self.layout.outcome == EXPECTED_SCORE if self.layout.exact is None else self.layout.exact

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.attributes, self.layout)

    def column(self, name: str) -> pd.Series:
        """The analysed rows of one of the table's own columns."""
        headers = [str(header) for header in self.frame.columns]
        return self.frame.iloc[:, headers.index(find(name.strip(), headers, "no column"))][self.kept]

    def settings(self) -> Iterator[tuple[str, Cells]]:
        for code, rows in runs(self.cells.setting):
            yield self.setting.levels[code], self.cells[rows]

    def subgroups(self) -> Iterator[tuple[dict[str, str], Cells]]:
        """Each setting's cells, split by subgroup if there are any, with the columns that name them."""
        for setting, cells in self.settings():
            if self.layout.by is None:
                yield {"setting": setting}, cells
                continue
            for code in np.unique(cells.subgroup):
                yield ({"setting": setting, "subgroup": self.subgroup.levels[code]}, cells[cells.subgroup == code])


Table: TypeAlias = pd.DataFrame | Ratings


def prepare(
    data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Unpack[Columns]
) -> Ratings:
    """Check and code a table. Pass the result to several verbs to do this work once.

    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
        columns: Any of these. `setting`: estimate within each of its values. `model`: fixed effects, results by
            model, and the default clusters. `developer`, `repetition`, `weights` and `by` (subgroups): columns.
            `cluster`: a column or a list. `stimuli`: columns that hold a sample, such as names, on which every
            estimate is clustered. `wordings`: from an attribute to the column with its pool of wordings. `task` and
            `position`: for choices. `reference`, `focal` and `comparison`: from attribute to level. `levels`: from
            a column to its levels in order. `groups`: the attributes that form groups. `constraints`: each "A:B",
            for levels that cannot all occur together. `missing`: labels or numbers that mean missing. `scale`: the
            lowest and highest outcome. `decimal`: the decimal mark. `exact`: whether the outcome has no sampling
            error within a model.

    Returns:
        The coded table, to pass to any verb in place of the data frame.

    Examples:
        >>> len(eh.prepare(table, "score", ["gender"], model="model").outcome)
        12
    """
    attributes = attributes.split(",") if isinstance(attributes, str) else attributes
    for name in ("missing", "constraints", "stimuli"):
        if isinstance(columns.get(name), str):
            columns[name] = [columns[name]]  # type: ignore[list-item]
    if isinstance(data, Ratings):
        if not (outcome or attributes or columns):
            return data
        layout = replace(data.layout, outcome=outcome or data.layout.outcome, **columns)
        return code_table(data.frame, replace(layout, attributes=attributes or layout.attributes))
    if not outcome or not attributes:
        raise InputError("Name the outcome column and the attribute columns.")
    ratings = code_table(data, Layout(outcome, attributes, **columns))
    for note in ratings.notes:
        warnings.warn(note, DataWarning, stacklevel=3)
    return ratings


def code_table(frame: pd.DataFrame, layout: Layout) -> Ratings:
    headers = [str(name) for name in frame.columns]
    positions = {name: headers.index(find(name.strip(), headers, "no column")) for name in layout.columns}
    if len({positions[name] for name in (layout.outcome, *layout.attributes)}) <= len(layout.attributes):
        raise InputError("The outcome and the attributes must all be different columns.")
    if layout.developer and not layout.model:
        raise InputError("--developer says who made each model, so give --model too.")
    notes: list[str] = []

    def numbers(name: str) -> np.ndarray:
        return read_numbers(frame.iloc[:, positions[name]], name, layout)

    factors = {
        name: encode(frame.iloc[:, positions[name]], name, layout.levels.get(name), layout.missing, notes)
        for name in layout.factors
    }
    outcome = numbers(layout.outcome)
    weights = numbers(layout.weights) if layout.weights else None
    later = numbers(layout.repetition) >= 2 if layout.repetition else np.zeros(len(frame), dtype=bool)
    _check_ranges(frame, layout, outcome, weights)

    gaps = {layout.outcome: np.isnan(outcome)} | {name: factor.codes < 0 for name, factor in factors.items()}
    if weights is not None:
        gaps["positive weight"] = ~(weights > 0)
    kept, dropped = _complete_rows(gaps)
    notes += [f"Dropped {count:,} of {len(frame):,} rows with no {name}." for name, count in dropped.items()]
    if not kept.any():
        raise InputError(f"No row is left to analyse. {' '.join(notes) or 'The table has no rows.'}")
    if dropped:
        outcome, later, weights = outcome[kept], later[kept], None if weights is None else weights[kept]
    if (
        dropped
        or layout.levels
        or layout.missing
        or any(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes)
    ):
        # A stated reference must not give way to the next level just because its rows are missing.
        stated = set(layout.levels) & set(layout.attributes)
        factors = {n: replace(f, codes=f.codes[kept]) if n in stated else f.keep(kept) for n, f in factors.items()}
    for name, level in layout.reference.items():
        name = find(name, [*layout.attributes, *filter(None, [layout.by])], "--reference: no attribute")
        factors[name] = factors[name].with_reference(level)

    whole = Factor("all", ["all"], np.zeros(len(outcome), dtype=np.int8))
    model = factors.get(layout.model or "", whole)
    if layout.cluster and len(factors[name := layout.clusters[0]].levels) < 2 and name != layout.model:
        raise InputError(f"{name} has one value, so there is nothing to cluster. Choose another column.")
    if len(layout.clusters) > MAX_CLUSTER_COLUMNS:
        raise InputError(f"There are {len(layout.clusters)} cluster columns, and the limit is {MAX_CLUSTER_COLUMNS}.")
    return Ratings(
        frame=frame,
        layout=layout,
        outcome=outcome,
        weights=weights,
        attributes=_attributes([factors[name] for name in layout.attributes if name != layout.by]),
        setting=factors.get(layout.setting or "", whole),
        model=model,
        factors=factors,
        kept=kept,
        subgroup=factors.get(layout.by or "", whole),
        developers=_developers(model, factors[layout.developer]) if layout.developer else model.levels,
        later=later,
        dropped=dropped,
        notes=notes,
    )


def _check_ranges(frame: pd.DataFrame, layout: Layout, outcome: np.ndarray, weights: np.ndarray | None) -> None:
    if weights is not None and (negative := weights < 0).any():
        raise InputError(f"row {frame.index[negative.argmax()]}: {layout.weights} is negative. Correct the weight.")
    if layout.scale and (outside := (outcome < layout.scale[0] - 1e-6) | (outcome > layout.scale[1] + 1e-6)).any():
        raise InputError(
            f"row {frame.index[outside.argmax()]}: {layout.outcome} is {outcome[outside.argmax()]:g}, outside the "
            f"scale of {layout.scale[0]:g} to {layout.scale[1]:g}. Correct the value or empty it."
        )


def _complete_rows(gaps: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    kept, dropped = np.ones(len(next(iter(gaps.values()))), dtype=bool), {}
    for name, missing in gaps.items():
        if count := int(np.count_nonzero(missing & kept)):
            dropped[name] = count
            kept &= ~missing
    return kept, dropped


def _attributes(factors: list[Factor]) -> list[Factor]:
    if not factors:
        raise InputError("Name at least one attribute other than the subgroup column.")
    for factor in factors:
        if len(factor.levels) < 2:
            raise InputError(
                f"{factor.name} is always {factor.levels[0]!r}, so it has no effect to estimate. Leave it out."
            )
    if (effects := sum(len(factor.levels) - 1 for factor in factors)) > MAX_EFFECTS:
        widest = max(factors, key=lambda factor: len(factor.levels))
        raise InputError(
            f"The attributes have {effects:,} effects and the limit is {MAX_EFFECTS}. "
            f"{widest.name} has {len(widest.levels):,} levels; group them or leave it out."
        )
    return factors


def _developers(model: Factor, developer: Factor) -> list[str]:
    codes = developer.codes[representatives(model.codes)]
    if (disagrees := codes[model.codes] != developer.codes).any():
        name = model.levels[model.codes[disagrees.argmax()]]
        raise InputError(f"The model {name!r} has more than one {developer.name}. Give each model one.")
    return [developer.levels[code] for code in codes]
