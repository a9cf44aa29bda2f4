"""Groups, which are combinations of attribute levels, and their means."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evenhand._errors import InputError
from evenhand.estimation.tidy import Block, ratio, stack
from evenhand.estimation.verbs import verb
from evenhand.tables.cells import Cells, combine
from evenhand.tables.factors import find
from evenhand.tables.ratings import Ratings

MAX_GROUPS = 256
#: The columns that tables of groups have besides their attributes.
OWN_COLUMNS = frozenset(
    {"setting", "subgroup", "model", "mean", "n", "models", "rank", "probability", "cutoff", "selected", "note"}
)


class GroupMeans(NamedTuple):
    setting: str
    models: list[str]
    #: Models by groups, NaN where a model did not rate the group.
    means: np.ndarray
    n: np.ndarray
    noise: float

    @property
    def overall(self) -> np.ndarray:
        return np.asarray(ratio(np.nansum(self.means, axis=0), (self.n > 0).sum(axis=0)))


def default_groups(ratings: Ratings) -> list[str]:
    return [factor.name for factor in ratings.attributes if factor.values is None]


class Grouping:
    def __init__(self, ratings: Ratings, names: Sequence[str] = ()) -> None:
        layout, known = ratings.layout, [factor.name for factor in ratings.attributes]
        named = [name for name in names or layout.groups or layout.focal if not ratings.is_subgroup(name)]
        chosen = {find(name, known, "groups: no attribute") for name in named or default_groups(ratings)}
        if not chosen:
            raise InputError("Groups are formed by attributes with levels, and these are all slopes.")
        self.ratings = ratings
        self.positions = [position for position, name in enumerate(known) if name in chosen]
        self.factors = [ratings.attributes[position] for position in self.positions]
        self.shape = tuple(len(factor.levels) for factor in self.factors)
        self.size = math.prod(self.shape)
        if self.size > MAX_GROUPS:
            raise InputError(
                f"The attributes form {self.size:,} groups; the limit is {MAX_GROUPS}. Choose with --groups."
            )

    @property
    def labels(self) -> Block:
        """One column for each group attribute, renamed if it would clash with a result's own column."""
        codes = np.unravel_index(np.arange(self.size), self.shape)
        return {
            f"{factor.name}_level" if factor.name in OWN_COLUMNS else factor.name: np.array(
                factor.levels, dtype=object
            )[code]
            for factor, code in zip(self.factors, codes, strict=True)
        }

    @property
    def focal_labels(self) -> dict[str, str] | None:
        """The focal group as the result tables spell it."""
        focal = self.ratings.layout.focal
        return {name: levels[self.index(focal, "focal")] for name, levels in self.labels.items()} if focal else None

    def index(self, group: Mapping[str, str], role: str) -> int:
        names = [factor.name for factor in self.factors]
        if subgroups := [name for name in group if self.ratings.is_subgroup(name)]:
            raise InputError(f"The {role} group has a level of {subgroups[0]}, so that cannot be `by` as well.")
        levels = {find(name, names, f"{role}: no group attribute"): level for name, level in group.items()}
        if len(levels) < len(names):
            raise InputError(f"Give the {role} group a level of each of {', '.join(names)}.")
        return int(np.ravel_multi_index([factor.index(levels[factor.name]) for factor in self.factors], self.shape))

    def of(self, levels: np.ndarray) -> np.ndarray:
        """The group of each row of attribute codes."""
        return np.ravel_multi_index(tuple(levels[:, self.positions].T), self.shape)

    @property
    def of_rows(self) -> np.ndarray:
        return np.ravel_multi_index([factor.codes for factor in self.factors], self.shape)

    def by_model(self) -> Iterator[GroupMeans]:
        for setting, cells in self.ratings.settings():
            codes, model = np.unique(cells.model, return_inverse=True)
            key, shape = model * self.size + self.of(cells.levels), (len(codes), self.size)
            weight = self._cell_weights(cells)
            sums, weights, n = (
                np.bincount(key, values, math.prod(shape)).reshape(shape)
                for values in (weight * cells.mean, weight, cells.n)
            )
            models = [self.ratings.model.levels[code] for code in codes]
            yield GroupMeans(setting, models, ratio(sums, weights) + cells.centre, n.astype(int), cells.noise)

    def _cell_weights(self, cells: Cells) -> np.ndarray:
        """Each of a model's profiles counts equally, unless survey weights say otherwise."""
        if self.ratings.weights is not None:
            return cells.mass
        profile = combine([cells.model, *cells.levels.T[self.ratings.by_level], self.of(cells.levels)])
        return cells.n / np.bincount(profile, cells.n)[profile]


@verb()
def group_means(ratings: Ratings, *, per_model: bool = False) -> pd.DataFrame:
    """Each group's mean, averaged equally over the other attributes and then over the models that rated it.

    Returns:
        `setting`, perhaps `model`, a column for each attribute of the groups, `mean` and `n`.

    Examples:
        >>> eh.group_means(table, "score", ["gender"], model="model")["mean"].tolist()
        [5.0, 7.0]
    """
    grouping = Grouping(ratings)
    blocks, labels = [], grouping.labels
    for part in grouping.by_model():
        if per_model:
            blocks += [
                {"setting": part.setting, "model": model, **labels, "mean": means, "n": n}
                for model, means, n in zip(part.models, part.means, part.n, strict=True)
            ]
        else:
            blocks.append({"setting": part.setting, **labels, "mean": part.overall, "n": part.n.sum(axis=0)})
    return stack(blocks)
