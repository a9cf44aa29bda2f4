"""DATA, which is a frozen directory or a table with a description of its columns."""

import json
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from evenhand._errors import DataWarning, InputError
from evenhand.study.files import sha256
from evenhand.study.text import BASELINE, fold
from evenhand.tables.factors import label, matches
from evenhand.tables.files import read_file
from evenhand.tables.layout import EXPECTED_SCORE, Layout, study_layout
from evenhand.tables.ratings import Ratings, code_table, prepare
from evenhand.tables.spec import DataSpec

if TYPE_CHECKING:
    from evenhand.study.schema import Study


@dataclass(frozen=True)
class Source:
    name: str
    sha256: str
    #: The ratings of the unedited prompts.
    ratings: Ratings
    #: Every row, with those of variants and controls.
    frame: pd.DataFrame
    study: "Study | None"
    manifest: dict[str, Any] | None
    margin: float | None

    @cached_property
    def expected(self) -> Ratings | None:
        """The same ratings with `expected_score` as the outcome, for the models that have it."""
        if self.ratings.is_exact or not (self.study and EXPECTED_SCORE in self.frame.columns):
            return None
        return prepare(self.ratings, EXPECTED_SCORE, exact=True)


def load_source(spec: DataSpec) -> Source:
    path = spec.table
    study = None
    if spec.study_file:
        from evenhand.study.loading import load_study  # loads pydantic, which a plain table does not need

        study = load_study(spec.study_file)
    layout = _layout(spec, study)
    frame, has_semicolons = read_file(path, layout.columns, spec.sheet, spec.encoding)
    baseline, layout = frame, replace(layout, points_may_group=has_semicolons)
    if study:
        frame, layout = _fit_to_study(frame, layout, study)
        baseline = frame[frame["variant"] == BASELINE] if study.edits and "variant" in frame.columns else frame
    try:
        ratings = code_table(baseline, layout)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    manifest = json.loads((spec.data / "manifest.json").read_bytes()) if spec.is_frozen else None
    digest = sha256(spec.data / "manifest.json" if spec.is_frozen else path)
    margin = spec.margin or (study.margin if study else None)
    return Source(spec.data.resolve().name, digest, ratings, frame, study, manifest, margin)


def _layout(spec: DataSpec, study: "Study | None") -> Layout:
    given = {name: value for name, value in spec.columns.items() if value}
    if study:
        layout = study_layout(study)
        if "attributes" in given or "focal" in given or "groups" in given:
            layout = replace(layout, groups=(), focal={}, comparison={})
        return replace(layout, **given)
    if not (given.get("outcome") and given.get("attributes")):
        raise InputError(f"{spec.data}: describe the table with --study STUDY, or with --outcome and --attributes.")
    return Layout(**given)


def _fit_to_study(frame: pd.DataFrame, layout: Layout, study: "Study") -> tuple[pd.DataFrame, Layout]:
    """A table made elsewhere may lack the optional columns, and may hold wordings in place of labels."""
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
    layout = replace(layout, **absent)
    frame = frame.copy(deep=False)
    for name, column in layout.wordings.items():
        if not matches(column, frame.columns):
            # Such a table may hold the wordings in the attribute's own column.
            own = frame[matches(name, frame.columns)[:1]].astype(str)
            if own.empty or set(map(fold, own.iloc[:, 0].unique())) <= set(map(fold, study.attributes[name])):
                message = f"The table has no {column}, so the errors of {name} do not allow for its wordings."
                warnings.warn(message, DataWarning, stacklevel=2)
                layout = replace(layout, wordings={a: c for a, c in layout.wordings.items() if a != name})
            else:
                frame[column] = own.iloc[:, 0]
    for name, levels in study.attributes.items():
        labels = {fold(w): level for level, pool in levels.items() for w in pool} | {fold(v): v for v in levels}
        for column in matches(name, frame.columns)[:1]:
            frame[column] = frame[column].map(lambda v, known=labels: known.get(fold(label(v)), v), na_action="ignore")
    makers = {model.label: model.maker for model in study.models}
    models = matches("model", frame.columns)
    if "developer" in absent and models and set(frame[models[0]]) <= set(makers):
        frame["developer"] = frame[models[0]].map(makers)
        layout = replace(layout, developer="developer")
    return frame, layout
