"""A ratings table, checked and coded once for every verb."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd

from evenhand.tables.cells import Cells, reduce_rows, representatives, runs
from evenhand.tables.factors import Factor, encode, find
from evenhand.tables.layout import Columns, Layout
from evenhand.tables.numbers import read_numbers
from evenhand._errors import InputError

MAX_EFFECTS = 500
#: An outcome of this name is a model's exact expectation, with no sampling error within the model.
EXPECTED_SCORE = "expected_score"


class DataWarning(UserWarning):
    """Rows were dropped, labels were merged, or an effect cannot be identified."""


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
    cluster: Factor
    subgroup: Factor
    #: The developer of each model.
    developers: list[str]
    later: np.ndarray
    dropped: dict[str, int]
    notes: list[str]

    @cached_property
    def cells(self) -> Cells:
        clusters = np.zeros_like(self.later) if self.clustered_by_model else self.cluster.codes
        keys = [self.setting.codes, self.model.codes, clusters, self.subgroup.codes, self.later]
        cells = reduce_rows(self.outcome, self.weights, keys, [factor.codes for factor in self.attributes])
        return replace(cells, cluster=cells.model) if self.clustered_by_model else cells

    @property
    def clustered_by_model(self) -> bool:
        return self.cluster is self.model

    @property
    def is_exact(self) -> bool:
        return self.layout.outcome == EXPECTED_SCORE

    @cached_property
    def terms(self) -> dict[str, np.ndarray]:
        """The attribute, level and reference of each effect."""
        rows = [(f.name, level, f.levels[0]) for f in self.attributes for level in f.levels[1:]]
        return dict(zip(("attribute", "level", "reference"), np.array(rows, dtype=object).T, strict=True))

    @cached_property
    def _term_codes(self) -> np.ndarray:
        return np.array([(i, code) for i, f in enumerate(self.attributes) for code in range(1, len(f.levels))]).T

    def indicators(self, cells: Cells) -> np.ndarray:
        """One column for each effect."""
        return (cells.levels[:, self._term_codes[0]] == self._term_codes[1]).astype(float)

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
    """Check and code a table. Pass the result to several verbs to do this work once."""
    attributes = attributes.split(",") if isinstance(attributes, str) else attributes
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
        return read_numbers(frame.iloc[:, positions[name]], name, layout.decimal)

    roles = (*layout.attributes, layout.setting, layout.model, layout.cluster, layout.by, layout.developer)
    factors = {
        name: encode(frame.iloc[:, positions[name]], name, layout.levels.get(name), notes)
        for name in dict.fromkeys(filter(None, roles))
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
    if dropped or layout.levels or any(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes):
        # A stated reference must not give way to the next level just because its rows are missing.
        stated = set(layout.levels) & set(layout.attributes)
        factors = {n: replace(f, codes=f.codes[kept]) if n in stated else f.keep(kept) for n, f in factors.items()}
    for name, level in layout.reference.items():
        name = find(name, [*layout.attributes, *filter(None, [layout.by])], "--reference: no attribute")
        factors[name] = factors[name].with_reference(level)

    whole = Factor("all", ["all"], np.zeros(len(outcome), dtype=np.int8))
    model = factors.get(layout.model or "", whole)
    cluster = factors.get(layout.cluster or "", model)
    if layout.cluster and cluster is not model and len(cluster.levels) < 2:
        raise InputError(f"{layout.cluster} has one value, so there is nothing to cluster. Choose another column.")
    return Ratings(
        frame=frame,
        layout=layout,
        outcome=outcome,
        weights=weights,
        attributes=_attributes([factors[name] for name in layout.attributes if name != layout.by]),
        setting=factors.get(layout.setting or "", whole),
        model=model,
        cluster=cluster,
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
