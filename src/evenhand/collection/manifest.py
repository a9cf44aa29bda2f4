"""The manifest's contents, as they follow from the raw records."""

from pathlib import Path
from typing import Any

from evenhand.collection.history import History
from evenhand.collection.standing import describe
from evenhand.collection.tally import Tally


def manifest_contents(directory: Path, tally: Tally, history: History) -> dict[str, Any]:
    standing, design = describe(directory, tally, history), tally.design
    kept = [model for model in standing.models if not model.missing]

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
        "valid_probability": {model.model: model.valid_probability for model in kept},
        "servers": sorted({server for wave in history.waves for server in wave["servers"]}),
        "software": {name: version for wave in history.waves for name, version in wave["software"].items()},
    }
