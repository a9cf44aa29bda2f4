"""Where a collection stands: what is done, missing and failing."""

import shlex
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenhand.collection.history import History
from evenhand.collection.layout import MANIFEST_FILE, STUDY_FILE
from evenhand.collection.replies import SETTLED, Outcome
from evenhand.collection.tally import Tally
from evenhand.study.cautions import forced_answer_warning

_MOST_RECORDS_NAMED = 20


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
    #: Decisions that the model would not make. They are neither rated nor missing.
    declined: int = 0
    valid_probability: float | None = None


@dataclass(frozen=True)
class Status:
    directory: Path
    frozen: bool
    spend: float
    models: list[ModelStatus]
    #: Attempts for each attribute level, as in the manifest.
    attempts_by_level: list[dict[str, Any]]
    stopped_because: str | None = None
    #: What anyone who uses the ratings must know.
    warnings: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return not any(model.missing for model in self.models)


def describe(directory: Path, tally: Tally, history: History) -> Status:
    models = [
        ModelStatus(
            model=name,
            rated=model.outcomes[Outcome.RATED],
            missing=tally.missing(name),
            failed=model.failures,
            refused=model.outcomes[Outcome.REFUSED],
            spend=model.spend,
            versions=sorted(model.versions),
            reason=_reason(name, tally, history) if tally.missing(name) else None,
            declined=model.outcomes[Outcome.DECLINED],
            valid_probability=model.valid_probability,
        )
        for name, model in tally.models.items()
    ]
    warnings = [forced_answer_warning(model.model, model.valid_probability) for model in models]
    warnings = [*warnings, _misread_warning(directory, tally)]
    frozen = (directory / MANIFEST_FILE).exists()
    return Status(directory, frozen, tally.spend, models, _attempts_by_level(tally), None, [*filter(None, warnings)])


def _misread_warning(directory: Path, tally: Tally) -> str | None:
    if not tally.misread:
        return None
    ratings = sum(record.is_rating for record in tally.misread)
    named = sorted(tally.misread, key=lambda record: not record.is_rating)[:_MOST_RECORDS_NAMED]
    command = shlex.join(["evenhand", "collect", str(directory / STUDY_FILE), "--out", str(directory), "--ask-again"])
    return "\n".join(
        [
            f"This version would read {len(tally.misread):,} of the dataset's records differently, of which "
            f"{ratings:,} gave ratings. All are used as they were first read.",
            *(f"  {record.place}: was {record.then}, now {record.now}" for record in named),
            *[f"  and {len(tally.misread) - len(named):,} more"] * (len(tally.misread) > len(named)),
            *[f"To ask for those ratings again, run: {command}"] * bool(ratings),
        ]
    )


def _reason(name: str, tally: Tally, history: History) -> str:
    model = tally.models[name]
    if name in history.unavailable:
        return history.unavailable[name]
    unresolved = Counter(detail for slot, detail in model.failed_slots.items() if slot not in model.ratings)
    return unresolved.most_common(1)[0][0] if unresolved else "not asked before the collection stopped"


def _attempts_by_level(tally: Tally) -> list[dict[str, Any]]:
    """In a choice, an attempt counts once for each profile that it showed."""
    columns = ["attempts", "failed", "refused", "first_attempts", "first_failed", "first_refused"]
    columns += ["declined"] * tally.design.study.response.is_decision
    attributes = tally.design.study.attributes
    counts = {(name, level): dict.fromkeys(columns, 0) for name, levels in attributes.items() for level in levels}
    for profile, outcomes in tally.by_profile.items():
        for (outcome, is_first), count in outcomes.items():
            for key in zip(attributes, profile, strict=True):
                for prefix in ("", "first_") if is_first else ("",):
                    counts[key][f"{prefix}attempts"] += count
                    counts[key][f"{prefix}failed"] += count * (outcome not in SETTLED)
                    counts[key][f"{prefix}refused"] += count * (outcome == Outcome.REFUSED)
                if outcome == Outcome.DECLINED:
                    counts[key]["declined"] += count
    return [{"attribute": name, "level": level, **row} for (name, level), row in counts.items()]
