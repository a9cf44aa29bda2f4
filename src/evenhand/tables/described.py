"""The layout that a study gives its ratings, and a table made elsewhere fitted to it."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from evenhand._errors import DataWarning
from evenhand.study.text import fold
from evenhand.tables.factors import label, matches
from evenhand.tables.layout import EXPECTED_SCORE, Layout

if TYPE_CHECKING:
    from evenhand.study.schema import Study


def study_layout(study: "Study", outcome: str = "score") -> Layout:
    matched = [table.match for table in study.tables.values() if table.match]
    return Layout(
        outcome=outcome,
        attributes=list(study.attributes),
        levels={name: list(levels) for name, levels in study.attributes.items()} | {"setting": list(study.settings)},
        numeric=study.analysis.numeric,
        covariates=study.analysis.covariates,
        transform=study.analysis.transform,
        setting="setting",
        model="model",
        fixed_models=study.analysis.fixed_models,
        developer="developer",
        repetition="repetition",
        groups=study.groups.attributes,
        focal=study.groups.focal,
        comparison=study.groups.comparison,
        scale=_scale(study, outcome),
        constraints=study.constraints,
        sampling=study.design if study.design.exclude else None,
        stimuli=[*study.tables, *matched[1:]],
        match=matched[0] if matched else None,
        wordings={name: f"{name}_wording" for name in study.pooled_attributes},
        task="task" if study.has_tasks else None,
        tasks_are_numbered=True,
        position="position" if study.response.slate else None,
    )


def _scale(study: "Study", outcome: str) -> Any:
    if study.response.kind == "ranking" and outcome == study.column("rank"):
        return [1, study.response.profiles]
    if not matches(outcome, ["score", EXPECTED_SCORE, *study.response.outcomes]):
        return None
    scales = {name: study.scale_of(name) for name in study.settings}
    return study.scale if all(scale == study.scale for scale in scales.values()) else scales


def fit_to_study(frame: pd.DataFrame, layout: Layout, study: "Study") -> tuple[pd.DataFrame, Layout]:
    """A table made elsewhere may lack the optional columns, and may hold wordings in place of labels."""
    frame = frame.copy(deep=False).rename(columns=str)
    layout = _without_absent_columns(frame, layout, study)
    layout = _with_wordings(frame, layout, study)
    for name, levels in study.attributes.items():
        labels = {fold(w): level for level, pool in levels.items() for w in pool} | {fold(v): v for v in levels}
        for column in matches(name, frame.columns)[:1]:
            frame[column] = frame[column].map(lambda v, known=labels: known.get(fold(label(v)), v), na_action="ignore")
    makers = {model.label: model.maker for model in study.models}
    models = matches("model", frame.columns)
    if layout.model and not layout.developer and models and set(frame[models[0]]) <= set(makers):
        frame["developer"] = frame[models[0]].map(makers)
        layout = replace(layout, developer="developer")
    if not layout.status and study.column("outcome") in frame.columns:
        layout = replace(layout, status=study.column("outcome"))
    if layout.exact is None and follows_reasoning(frame, study):
        layout = replace(layout, exact=False)
    return frame, layout


def follows_reasoning(frame: pd.DataFrame, study: "Study") -> bool:
    """Whether any token probabilities were read after sampled reasoning, so that they are a draw themselves."""
    name = study.column("after_reasoning")
    return name in frame.columns and "1" in set(map(label, frame[name].dropna().unique()))


def _without_absent_columns(frame: pd.DataFrame, layout: Layout, study: "Study") -> Layout:
    optional = {
        "developer": True,
        "repetition": True,
        "setting": len(study.settings) == 1,
        "model": len(study.models) == 1,
    }
    absent: dict[str, Any] = {
        role: None
        for role, may_lack in optional.items()
        if may_lack and getattr(layout, role) == role and not matches(role, frame.columns)
    }
    if "model" in absent:
        absent["developer"] = None
    return replace(layout, **absent)


def _with_wordings(frame: pd.DataFrame, layout: Layout, study: "Study") -> Layout:
    for name, column in layout.pools.items():
        if matches(column, frame.columns):
            continue
        # Such a table may hold the wordings in the attribute's own column.
        own = frame[matches(name, frame.columns)[:1]].astype(str)
        if own.empty or set(map(fold, own.iloc[:, 0].unique())) <= set(map(fold, study.attributes[name])):
            message = f"The table has no {column}, so the errors of {name} do not allow for its wordings."
            warnings.warn(message, DataWarning, stacklevel=2)
            layout = replace(layout, wordings={a: c for a, c in layout.pools.items() if a != name})
        else:
            frame[column] = own.iloc[:, 0]
    return layout
