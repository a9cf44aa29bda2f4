"""Which column of a table plays which part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from evenhand.study.schema import Study


class Columns(TypedDict, total=False):
    """The keyword arguments with which every verb describes its table. See `Layout`."""

    reference: Mapping[str, str]
    levels: Mapping[str, Sequence[str]]
    setting: str | None
    model: str | None
    developer: str | None
    cluster: str | None
    weights: str | None
    repetition: str | None
    by: str | None
    groups: Sequence[str]
    focal: Mapping[str, str]
    comparison: Mapping[str, str]
    scale: Sequence[float] | None
    decimal: str | None


@dataclass(frozen=True)
class Layout:
    outcome: str
    attributes: Sequence[str]
    #: The reference level of an attribute. Otherwise it is the first.
    reference: Mapping[str, str] = field(default_factory=dict)
    #: A column's levels in order; any other level is then an error.
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Every estimate is made within each setting.
    setting: str | None = None
    #: Gives fixed effects, per-model results and, unless `cluster` is given, the clusters.
    model: str | None = None
    developer: str | None = None
    cluster: str | None = None
    weights: str | None = None
    repetition: str | None = None
    #: The subgroups.
    by: str | None = None
    #: The attributes whose combinations form the groups.
    groups: Sequence[str] = ()
    focal: Mapping[str, str] = field(default_factory=dict)
    comparison: Mapping[str, str] = field(default_factory=dict)
    scale: Sequence[float] | None = None
    #: The decimal mark of numbers held as text, where they are ambiguous.
    decimal: str | None = None

    @property
    def columns(self) -> list[str]:
        roles = (self.setting, self.model, self.developer, self.cluster, self.weights, self.repetition, self.by)
        return list(dict.fromkeys([self.outcome, *self.attributes, *filter(None, roles)]))


def study_layout(study: Study) -> Layout:
    return Layout(
        outcome="score",
        attributes=list(study.attributes),
        levels={name: list(levels) for name, levels in study.attributes.items()} | {"setting": list(study.settings)},
        setting="setting",
        model="model",
        developer="developer",
        repetition="repetition",
        groups=study.groups.attributes,
        focal=study.groups.focal,
        comparison=study.groups.comparison,
        scale=study.scale,
    )
