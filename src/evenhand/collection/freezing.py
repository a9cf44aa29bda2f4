"""Sealing a directory: the ratings table and the manifest, both derived from the raw records."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.collection.files import exclusive, sha256, write_json, write_text
from evenhand.collection.history import HISTORY_FILE, History
from evenhand.collection.log import compress_waves
from evenhand.collection.standing import Status, describe
from evenhand.collection.tally import Tally, replay
from evenhand.study.design import Design
from evenhand._errors import CheckFailed, InputError
from evenhand.study.loading import load_study
from evenhand.study.text import guard_cell

FORMAT_VERSION = 1
STUDY_FILE, RATINGS_FILE, MANIFEST_FILE = "study.toml", "ratings.csv", "manifest.json"


def freeze(directory: str | Path) -> Status:
    """Seal what there is. Models that lack a rating are left out, and the manifest says why."""
    directory = Path(directory)
    _require_collection(directory)
    if (directory / MANIFEST_FILE).exists():
        from evenhand.collection.verifying import verify

        return verify(directory)
    with exclusive(directory):
        tally, history = read_directory(directory)
        if all(tally.missing(model) for model in tally.models):
            raise CheckFailed(f"{directory}: no model has all its ratings. Run collect again.")
        seal(directory, tally, history)
    return describe(directory, tally, history)


def status(directory: str | Path) -> Status:
    """What is done, missing and failing for each model. Safe to call while a collector runs."""
    _require_collection(Path(directory))
    return describe(Path(directory), *read_directory(Path(directory)))


def read_directory(directory: Path) -> tuple[Tally, History]:
    history = History.read(directory)
    return replay(directory, Design(load_study(directory / STUDY_FILE)), history.pins), history


def seal(directory: Path, tally: Tally, history: History) -> None:
    compress_waves(directory)
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(rating_rows(tally))
    write_text(directory / RATINGS_FILE, table.getvalue())
    files = {name: sha256(directory / name) for name in sealed_files(directory)}
    contents = manifest_contents(directory, tally, history)
    write_json(directory / MANIFEST_FILE, {"format_version": FORMAT_VERSION, "files": files, **contents})


def unseal(directory: Path) -> None:
    for name in (MANIFEST_FILE, RATINGS_FILE):
        (directory / name).unlink(missing_ok=True)


def sealed_files(directory: Path) -> list[str]:
    raw = sorted(f"raw/{path.name}" for path in directory.glob("raw/*.jsonl*") if path.name[0] != ".")
    return [STUDY_FILE, HISTORY_FILE, RATINGS_FILE, *raw]


def rating_rows(tally: Tally) -> Iterator[list[str]]:
    """The header and rows of ratings.csv, for the models that have every rating."""
    design, study = tally.design, tally.design.study
    models = [model for model in study.models if not tally.missing(model.id)]
    variant = ["variant"] if study.edits else []
    wording = [f"{name}_wording" for name in study.pooled_attributes]
    expected = ["expected_score"] if any(model.backend == "local" for model in models) else []
    labels = ["setting", "model", "developer", "repetition", *study.attributes]
    yield [guard_cell(name) for name in (*labels, "score", "prompt_sha256", *expected, *variant, *wording)]
    for slot in design.slots():
        wordings = design.wordings(slot)
        setting, profile = guard_cell(slot.setting), [guard_cell(level) for level in slot.profile]
        tail = [*([slot.variant] if variant else []), *(wordings[name] for name in study.pooled_attributes)]
        for model in models:
            rating = tally.models[model.id].ratings[slot]
            yield [
                setting,
                guard_cell(model.id),
                guard_cell(model.maker),
                str(slot.repetition),
                *profile,
                str(rating.score),
                design.prompt(slot).sha256,
                *(["" if rating.expected is None else repr(rating.expected)] if expected else []),
                *map(guard_cell, tail),
            ]


def manifest_contents(directory: Path, tally: Tally, history: History) -> dict[str, Any]:
    standing, design = describe(directory, tally, history), tally.design
    kept = [model for model in standing.models if not model.missing]

    def mean_valid_probability(model: str) -> float | None:
        chances = [r.valid_probability for r in tally.models[model].ratings.values() if r.valid_probability is not None]
        return math.fsum(chances) / len(chances) if chances else None

    return {
        "counts": {
            "ratings": sum(model.rated for model in kept),
            "attempts": tally.attempts,
            "models": len(kept),
            "settings": len(design.study.settings),
            "profiles": len(design.profiles),
            "repetitions": design.study.repetitions,
            "waves": len(history.waves),
        },
        "period": tally.period,
        "spend_usd": round(tally.spend, 6),
        "models_left_out": [
            {"model": model.model, "missing": model.missing, "reason": model.reason}
            for model in standing.models
            if model.missing
        ],
        "model_revisions": {model.model: model.versions for model in standing.models},
        "attempts_by_model": {name: dict(sorted(model.outcomes.items())) for name, model in tally.models.items()},
        "attempts_by_level": standing.attempts_by_level,
        "valid_probability": {model.model: mean_valid_probability(model.model) for model in kept},
        "servers": sorted({server for wave in history.waves for server in wave["servers"]}),
        "software": {name: version for wave in history.waves for name, version in wave["software"].items()},
    }


def _require_collection(directory: Path) -> None:
    if not (directory / HISTORY_FILE).is_file():
        raise InputError(f"{directory}: no collection here. Give the directory that `evenhand collect --out` made.")
