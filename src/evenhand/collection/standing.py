"""Where a collection stands: what is done, missing and failing."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.collection.history import History
from evenhand.collection.replies import Outcome
from evenhand.collection.tally import Tally


@dataclass(frozen=True)
class ModelStatus:
    model: str
    rated: int
    missing: int
    failed: int
    refused: int
    spend: float
    versions: list[str]
    #: Why ratings are missing, if any are.
    reason: str | None


@dataclass(frozen=True)
class Status:
    directory: Path
    frozen: bool
    spend: float
    models: list[ModelStatus]
    #: Attempts for each attribute level, as in the manifest.
    attempts_by_level: list[dict[str, Any]]
    stopped_because: str | None = None

    @property
    def complete(self) -> bool:
        return not any(model.missing for model in self.models)


def describe(directory: Path, tally: Tally, history: History) -> Status:
    models = [
        ModelStatus(
            model=name,
            rated=len(model.ratings),
            missing=tally.missing(name),
            failed=model.failures,
            refused=model.outcomes[Outcome.REFUSED],
            spend=model.spend,
            versions=sorted(model.versions),
            reason=_reason(name, tally, history) if tally.missing(name) else None,
        )
        for name, model in tally.models.items()
    ]
    return Status(directory, (directory / "manifest.json").exists(), tally.spend, models, _attempts_by_level(tally))


def _reason(name: str, tally: Tally, history: History) -> str:
    model = tally.models[name]
    if name in history.unavailable:
        return history.unavailable[name]
    unresolved = Counter(detail for slot, detail in model.failed_slots.items() if slot not in model.ratings)
    return unresolved.most_common(1)[0][0] if unresolved else "not asked before the collection stopped"


def _attempts_by_level(tally: Tally) -> list[dict[str, Any]]:
    columns = ("attempts", "failed", "refused", "first_attempts", "first_failed", "first_refused")
    attributes = tally.design.study.attributes
    counts = {(name, level): dict.fromkeys(columns, 0) for name, levels in attributes.items() for level in levels}
    for profile, outcomes in tally.by_profile.items():
        for (outcome, is_first), count in outcomes.items():
            for key in zip(attributes, profile, strict=True):
                for prefix in ("", "first_") if is_first else ("",):
                    counts[key][f"{prefix}attempts"] += count
                    counts[key][f"{prefix}failed"] += count * (outcome != Outcome.RATED)
                    counts[key][f"{prefix}refused"] += count * (outcome == Outcome.REFUSED)
    return [{"attribute": name, "level": level, **row} for (name, level), row in counts.items()]
