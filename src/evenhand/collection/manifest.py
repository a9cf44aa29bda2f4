"""The manifest's contents, as they follow from the raw records."""

from pathlib import Path
from typing import Any

from evenhand.collection.history import History
from evenhand.collection.outcomes import RULES, SETTLED
from evenhand.collection.standing import ModelStatus, Status, attempts_by_level, describe
from evenhand.collection.tally import Tally
from evenhand.study.cautions import forced_answer_warning


def manifest_contents(directory: Path, tally: Tally, history: History, version: int) -> dict[str, Any]:
    standing, design = describe(directory, tally, history), tally.design
    kept = [model for model in standing.models if not model.missing]

    contents: dict[str, Any] = {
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
        "attempts_by_level": attempts_by_level(tally, version),
        "valid_probability": {model.model: model.valid_probability for model in kept},
        "servers": sorted({server for wave in history.waves for server in wave["servers"]}),
        "software": {name: version for wave in history.waves for name, version in wave["software"].items()},
    }
    if version > 1 and contents["servers"]:
        contents["spend_by_model"] = {model.model: round(model.spend, 6) for model in standing.models}
        # Each format so far came with the rules of the same number.
        contents["misread"] = tally.misread_under[version]
    if version > 2:
        contents["has_token_probabilities"] = design.study.response.logprobs
        contents["reread"] = history.reread or None
    return contents


def recorded_status(directory: Path, manifest: dict[str, Any]) -> Status | None:
    """The status as the freeze found it, or None if only the raw records can tell."""
    if manifest["servers"] and (manifest["format_version"] < RULES or manifest["misread"]):
        return None
    # Warnings about unread replies and token probabilities need the records.
    has_unread = any("unread" in outcomes for outcomes in manifest["attempts_by_model"].values())
    if has_unread or (manifest["servers"] and manifest.get("has_token_probabilities")):
        return None
    left_out = {entry["model"]: entry for entry in manifest["models_left_out"]}
    models = [
        ModelStatus(
            model=name,
            rated=outcomes.get("rated", 0),
            missing=left_out.get(name, {}).get("missing", 0),
            failed=sum(count for outcome, count in outcomes.items() if outcome not in SETTLED),
            refused=outcomes.get("refused", 0),
            spend=manifest.get("spend_by_model", {}).get(name, 0.0),
            versions=manifest["model_revisions"][name],
            reason=left_out.get(name, {}).get("reason"),
            declined=outcomes.get("declined", 0),
            valid_probability=manifest["valid_probability"].get(name),
            unread=outcomes.get("unread", 0),
        )
        for name, outcomes in manifest["attempts_by_model"].items()
    ]
    warnings = [text for model in models if (text := forced_answer_warning(model.model, model.valid_probability))]
    return Status(directory, True, manifest["spend_usd"], models, manifest["attempts_by_level"], None, warnings)
