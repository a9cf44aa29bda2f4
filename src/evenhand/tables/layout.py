"""Which column of a table plays which part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from evenhand.study.schema import Sampling, Study

#: The column in which a dataset holds each answer's exact expectation.
EXPECTED_SCORE = "expected_score"


class Columns(TypedDict, total=False):
    """The keyword arguments with which every verb describes its table. See `Layout`."""

    reference: Mapping[str, str]
    levels: Mapping[str, Sequence[str]]
    setting: str | None
    model: str | None
    developer: str | None
    cluster: str | Sequence[str] | None
    weights: str | None
    repetition: str | None
    by: str | None
    groups: Sequence[str]
    focal: Mapping[str, str]
    comparison: Mapping[str, str]
    scale: Sequence[float] | None
    decimal: str | None
    missing: Sequence[str]
    constraints: Sequence[str | Sequence[str]]
    stimuli: Sequence[str]
    wordings: Mapping[str, str]
    task: str | None
    position: str | None
    exact: bool | None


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
    cluster: str | Sequence[str] | None = None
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
    #: Whether the file's form leaves it open that 1.234 is over a thousand.
    points_may_group: bool = False
    #: Labels and numbers that mean missing.
    missing: Sequence[str] = ()
    #: Attributes whose levels cannot all occur together, as "A:B" or ("A", "B").
    constraints: Sequence[str | Sequence[str]] = ()
    #: A study's own account of what cannot occur. Without it, that is whatever the table lacks.
    sampling: "Sampling | None" = None
    #: Columns whose values are a sample, such as names. Every estimate is clustered on them.
    stimuli: Sequence[str] = ()
    #: For an attribute that is shown through a pool of wordings, the column that holds them.
    wordings: Mapping[str, str] = field(default_factory=dict)
    #: In a choice, the task that a row belongs to, and its place in the prompt.
    task: str | None = None
    position: str | None = None
    #: Whether the outcome is free of sampling error within a model. By default only a dataset's own expectation is.
    exact: bool | None = None

    @property
    def clusters(self) -> list[str]:
        stated = [self.cluster] if isinstance(self.cluster, str) else list(self.cluster or ())
        names = [*stated, None if any(stated) else self.model, *self.stimuli, self.task]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def factors(self) -> list[str]:
        """The columns of labels."""
        roles = (self.setting, self.model, self.by, self.developer, self.position, *self.wordings.values())
        return list(dict.fromkeys([*self.attributes, *filter(None, roles), *self.clusters]))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.factors, *filter(None, (self.weights, self.repetition))]))


def study_layout(study: "Study") -> Layout:
    is_choice = bool(study.response.options)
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
        constraints=study.constraints,
        sampling=study.design if study.design.exclude else None,
        stimuli=list(study.tables),
        wordings={name: f"{name}_wording" for name in study.pooled_attributes},
        task="task" if study.has_tasks else None,
        position="position" if is_choice else None,
    )
