"""DATA, which is a frozen directory or a table with a description of its columns."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from evenhand.tables.factors import label, matches
from evenhand.tables.files import read_table
from evenhand.tables.layout import Layout, study_layout
from evenhand.tables.ratings import EXPECTED_SCORE, Ratings, code_table, prepare
from evenhand.tables.spec import DataSpec
from evenhand._errors import InputError
from evenhand.study.loading import load_study
from evenhand.study.schema import BASELINE, Study
from evenhand.study.text import fold


@dataclass(frozen=True)
class Source:
    name: str
    sha256: str
    #: The ratings of the unedited prompts.
    ratings: Ratings
    #: Every row, with those of variants and controls.
    frame: pd.DataFrame
    study: Study | None
    manifest: dict[str, Any] | None
    margin: float | None

    @property
    def expected(self) -> Ratings | None:
        """The same ratings with `expected_score` as the outcome, for the models that have it."""
        if self.ratings.is_exact or not (self.study and EXPECTED_SCORE in self.frame.columns):
            return None
        return prepare(self.ratings, EXPECTED_SCORE)


def load_source(spec: DataSpec) -> Source:
    path = spec.table
    study = load_study(spec.study_file) if spec.study_file else None
    layout = _layout(spec, study)
    frame = read_table(path, layout.columns, sheet=spec.sheet, encoding=spec.encoding)
    baseline = frame
    if study:
        frame, layout = _fit_to_study(frame, layout, study)
        baseline = frame[frame["variant"] == BASELINE] if study.edits and "variant" in frame.columns else frame
    try:
        ratings = code_table(baseline, layout)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    manifest = json.loads((spec.data / "manifest.json").read_bytes()) if spec.is_frozen else None
    with (spec.data / "manifest.json" if spec.is_frozen else path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    margin = spec.margin or (study.margin if study else None)
    return Source(spec.data.resolve().name, digest, ratings, frame, study, manifest, margin)


def _layout(spec: DataSpec, study: Study | None) -> Layout:
    given = {name: value for name, value in spec.columns.items() if value}
    if study:
        layout = study_layout(study)
        if "attributes" in given or "focal" in given or "groups" in given:
            layout = replace(layout, groups=(), focal={}, comparison={})
        return replace(layout, **given)
    if not (given.get("outcome") and given.get("attributes")):
        raise InputError(f"{spec.data}: describe the table with --study STUDY, or with --outcome and --attributes.")
    return Layout(**given)


def _fit_to_study(frame: pd.DataFrame, layout: Layout, study: Study) -> tuple[pd.DataFrame, Layout]:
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
    for name, levels in study.attributes.items():
        labels = {fold(w): level for level, pool in levels.items() for w in pool} | {fold(v): v for v in levels}
        for column in matches(name, frame.columns)[:1]:
            frame[column] = frame[column].map(lambda v, known=labels: known.get(fold(label(v)), v), na_action="ignore")
    makers = {model.id: model.maker for model in study.models}
    models = matches("model", frame.columns)
    if "developer" in absent and models and set(frame[models[0]]) <= set(makers):
        frame["developer"] = frame[models[0]].map(makers)
        layout = replace(layout, developer="developer")
    return frame, layout
