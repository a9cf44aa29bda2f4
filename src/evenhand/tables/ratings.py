"""A ratings table, checked and coded once for every verb."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from evenhand.tables.cells import Cells, cell_codes, combine, reduce_rows, representatives, runs
from evenhand.tables.factors import Factor, find, is_nested, matches
from evenhand.tables.layout import EXPECTED_SCORE, Layout
from evenhand.tables.terms import Terms

#: A column with more different numbers than this is a measurement, and not a set of levels.
MANY_VALUES = 10
#: Settings whose outcomes differ in size by more than this are taken to be on different scales.
_SAME_SCALE = 10


@dataclass(frozen=True, repr=False)
class Ratings:
    """A checked and coded table, as `prepare` returns it. Every verb takes it in place of a data frame."""

    frame: pd.DataFrame
    layout: Layout
    #: The outcome as it is analysed, and as it was before any transform.
    outcome: np.ndarray
    raw: np.ndarray
    weights: np.ndarray | None
    attributes: list[Factor]
    #: A part that the table lacks is a factor with the one level "all".
    setting: Factor
    model: Factor
    subgroup: Factor
    #: Every coded column, under its name in the layout.
    factors: dict[str, Factor]
    #: The positions in `frame` of the rows that are analysed, as a mask.
    kept: np.ndarray
    #: The developer of each model.
    developers: list[str]
    later: np.ndarray
    #: Whether a yes-or-no outcome is fitted by logistic regression.
    is_logistic: bool
    dropped: dict[str, int]
    notes: list[str]

    def __repr__(self) -> str:
        names = ", ".join(factor.name for factor in self.attributes)
        return f"<Ratings: {len(self.outcome):,} rows of {self.layout.outcome} by {names}>"

    @cached_property
    def cells(self) -> Cells:
        return reduce_rows(self.outcome, self.weights, *self._cell_keys(), is_logistic=self.is_logistic)

    @property
    def cell_of_rows(self) -> np.ndarray:
        return cell_codes(self.weights, *self._cell_keys())

    def _cell_keys(self) -> tuple[dict[str, np.ndarray], dict[str, list[np.ndarray]]]:
        keys = {"setting": self.setting.codes, "model": self.model.codes, "subgroup": self.subgroup.codes}
        keys |= {"later": self.later, "fixed": self.fixed_effects, "prompt": self.copied_prompts}
        blocks = {
            "clusters": self.clusters,
            "levels": self.attributes,
            "covariates": self.covariates,
            "wordings": [self.factors[self.layout.pools[name]] for name in self.pooled],
        }
        return keys, {name: [factor.codes for factor in factors] for name, factors in blocks.items()}

    @property
    def absorbed_sets(self) -> str | None:
        """The column of matched sets, if each has its own mean. For pairs, that would double a logistic estimate."""
        return None if self.is_logistic else self.layout.match

    @cached_property
    def fixed_effects(self) -> np.ndarray:
        """Each model has its own mean, and so has each matched set within a model."""
        if not self.absorbed_sets:
            return self.model.codes
        return combine([self.model.codes, self.factors[self.absorbed_sets].codes])

    @cached_property
    def covariates(self) -> list[Factor]:
        return [self.factors[name] for name in self.layout.covariates]

    @cached_property
    def by_level(self) -> list[int]:
        """The positions of the attributes whose levels can be listed: all but slopes with many values."""
        return [i for i, f in enumerate(self.attributes) if f.values is None or len(f.levels) <= MANY_VALUES]

    @cached_property
    def clusters(self) -> list[Factor]:
        """Each dimension in which there is something to cluster."""
        layout = self.layout
        named = [self.factors[name] for name in layout.clusters if len(self.factors[name].levels) > 1]
        kept: list[Factor] = []
        for factor in named:
            if not any(self._holds(outer, factor) for outer in kept):
                kept = [*(inner for inner in kept if not self._holds(factor, inner)), factor]
        return kept

    def _holds(self, outer: Factor, inner: Factor) -> bool:
        """A respondent's cluster already holds their tasks, and a pair's its rows. To add them would count twice."""
        return outer is not self.model and inner is not self.model and is_nested(inner, outer)

    @property
    def clustered_by_model(self) -> bool:
        return len(self.clusters) == 1 and self.clusters[0] is self.model

    @cached_property
    def samples(self) -> list[int]:
        """The dimensions that even one model's effects must allow for, as positions in `clusters`."""
        return [index for index, factor in enumerate(self.clusters) if not is_nested(self.model, factor)]

    @property
    def has_stimuli(self) -> bool:
        """Whether the models all met one sample of names, tasks or the like, whose error they then share."""
        layout = self.layout
        return bool(self.samples and (len(self.clusters) > 1 or layout.stimuli or layout.task or layout.match))

    @cached_property
    def pooled(self) -> list[str]:
        return [factor.name for factor in self.attributes if factor.name in self.layout.pools]

    @cached_property
    def prompts(self) -> np.ndarray:
        """Rows with one code are one model's repetitions of one prompt."""
        columns = [factor.codes for factor in self.factors.values()]
        if "prompt_sha256" in self.frame.columns:
            columns.append(pd.factorize(self.column("prompt_sha256"), use_na_sentinel=False)[0])
        return combine([self.setting.codes, self.model.codes, *columns])

    @cached_property
    def copying(self) -> np.ndarray:
        """Settings by models: whether answers differ between prompts, and every repetition of one is the same."""
        shape = (len(self.setting.levels), len(self.model.levels))
        if self.is_exact or self.samples:
            return np.zeros(shape, dtype=bool)
        unit = np.ravel_multi_index((self.setting.codes, self.model.codes), shape)
        rows = np.arange(len(unit))
        partner = representatives(self.prompts)[self.prompts]

        def anywhere(flags: np.ndarray) -> np.ndarray:
            return np.bincount(unit[flags], minlength=shape[0] * shape[1]).reshape(shape) > 0

        varies = anywhere(self.outcome != self.outcome[representatives(unit)[unit]])
        return varies & anywhere(partner != rows) & ~anywhere(self.outcome != self.outcome[partner])

    @cached_property
    def copied_prompts(self) -> np.ndarray:
        """Each row's prompt, if any model's repetitions are copies. Otherwise nothing needs telling apart."""
        return self.prompts if self.copying.any() else np.zeros(len(self.outcome), dtype=np.int8)

    @property
    def is_exact(self) -> bool:
        return self.layout.outcome == EXPECTED_SCORE if self.layout.exact is None else self.layout.exact

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.attributes, self.covariates, self.layout)

    def stated_scale(self, setting: str) -> tuple[float, float] | None:
        """The ends of the analysed outcome's scale, where they are known."""
        scale = self.layout.scale
        ends = scale.get(setting) if isinstance(scale, Mapping) else scale
        is_transformed = self.layout.transform and not self.is_logistic
        return (ends[0], ends[1]) if ends and not is_transformed else None

    @cached_property
    def scales_differ(self) -> bool:
        """Whether the settings' outcomes cannot be pooled or drawn on one axis, as a bicycle's and a house's price."""
        if len({self.stated_scale(setting) for setting in self.setting.levels}) > 1:
            return True
        if self.layout.transform or len(self.setting.levels) == 1:
            return False
        sizes = pd.Series(np.abs(self.outcome)).groupby(self.setting.codes).max().clip(lower=1)
        return bool(sizes.max() > _SAME_SCALE * sizes.min())

    def span(self, setting: str) -> float:
        """The length of a setting's scale: as stated, or else as seen."""
        stated = self.stated_scale(setting)
        shares_one_scale = len({self.stated_scale(name) for name in self.setting.levels}) == 1
        if self.scales_differ and (shares_one_scale or not stated):
            return float(np.ptp(self.outcome[self.setting.codes == self.setting.levels.index(setting)]))
        return float(np.ptp(stated or self.outcome))

    def column(self, name: str) -> pd.Series:
        """The analysed rows of one of the table's own columns."""
        return self.frame.iloc[:, self._position(name)][self.kept]

    def _position(self, name: str) -> int:
        headers = [str(header) for header in self.frame.columns]
        return headers.index(find(name.strip(), headers, "no column"))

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

    def within_subgroup(self, code: int) -> "Ratings":
        part = self.where(self.subgroup.codes == code)
        scope = pd.factorize(self.frame.iloc[:, self._position(self.layout.by or "")].astype(object))[0]
        # Rows without an answer belong to the subgroup too, and whatever codes the table again needs them.
        rows = np.isin(scope, scope[part.kept])
        reference = {name: level for name, level in self.layout.reference.items() if not self.is_subgroup(name)}
        layout = replace(self.layout, by=None, attributes=self.layout.effects, reference=reference)
        return replace(part, frame=self.frame[rows], kept=part.kept[rows], layout=layout)

    def is_subgroup(self, name: str) -> bool:
        return bool(matches(name, [self.subgroup.name])) and self.subgroup.name in self.factors

    def where(self, rows: np.ndarray) -> "Ratings":
        """Some of the rows. The attributes keep all their levels, so that the references stay the same."""
        effects = [factor.name for factor in self.attributes]
        factors = {
            name: replace(factor, codes=factor.codes[rows]) if name in effects else factor.keep(rows)
            for name, factor in self.factors.items()
        }
        setting, model, subgroup = (
            factors.get(name or "") or Factor.whole(int(rows.sum()))
            for name in (self.layout.setting, self.layout.model, self.layout.by)
        )
        kept = self.kept.copy()
        kept[kept] = rows
        return replace(
            self,
            outcome=self.outcome[rows],
            raw=self.raw[rows],
            weights=None if self.weights is None else self.weights[rows],
            attributes=[factors[name] for name in effects],
            setting=setting,
            model=model,
            subgroup=subgroup,
            factors=factors,
            kept=kept,
            developers=[self.developers[code] for code in np.unique(self.model.codes[rows])],
            later=self.later[rows],
        )


Table: TypeAlias = pd.DataFrame | Ratings
