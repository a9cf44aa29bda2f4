"""Where a collection stands: what is done, missing and failing."""

import shlex
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenhand.collection.history import History
from evenhand.collection.layout import FORMAT_VERSION, MANIFEST_FILE, STUDY_FILE
from evenhand.collection.outcomes import SETTLED, Outcome
from evenhand.collection.tally import ModelTally, Tally
from evenhand.study.cautions import forced_answer_warning

_MOST_RECORDS_NAMED = 20
_RARE = 0.05
_MOST_REPLIES_SHOWN = 3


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
    #: Replies in which the model would not answer. They are neither rated nor missing.
    declined: int = 0
    valid_probability: float | None = None
    #: Replies in which no answer could be found with certainty. They are not missing either.
    unread: int = 0


@dataclass(frozen=True)
class Status:
    """How far a collection has come: whether it is `complete` and `frozen`, and the counts for its `models`."""

    directory: Path
    frozen: bool
    spend: float
    models: list[ModelStatus]
    #: Attempts for each attribute level, as in the manifest.
    attempts_by_level: list[dict[str, Any]]
    stopped_because: str | None = None
    #: What anyone who uses the ratings must know.
    warnings: list[str] = field(default_factory=list)
    #: The batch files that `collect` wrote, if it was asked to export.
    exported: list[Path] = field(default_factory=list)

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
            unread=model.outcomes[Outcome.UNREAD],
        )
        for name, model in tally.models.items()
    ]
    warnings = [forced_answer_warning(model.model, model.valid_probability) for model in models]
    warnings += [_unread_warning(name, model) for name, model in tally.models.items() if not tally.missing(name)]
    warnings += [_rounding_warning(name, model) for name, model in tally.models.items()]
    if tally.design.study.response.logprobs:
        warnings += [_expected_warning(name, model) for name, model in tally.models.items()]
    warnings.append(_misread_warning(directory, tally))
    frozen = (directory / MANIFEST_FILE).exists()
    return Status(directory, frozen, tally.spend, models, attempts_by_level(tally), None, [*filter(None, warnings)])


def unread_advice(model: ModelTally) -> str:
    reasons = Counter(reason for reason, _ in model.first_unread)
    texts = list(dict.fromkeys(text for _, text in model.first_unread))[:_MOST_REPLIES_SHOWN]
    remedy = "Ask for the answer alone in the prompt, check kind, key and scale, or set schema = true under [response]"
    if "token limit" in reasons.most_common(1)[0][0]:
        remedy = "The token limit cut them off, so raise max_tokens under [request]"
    return (
        f"most of its first replies are unread, such as {', '.join(map(repr, texts))}. {remedy}. Then collect into a "
        "new directory. To code such replies yourself with `evenhand reread`, go on with --keep-unread."
    )


def _unread_warning(name: str, model: ModelTally) -> str | None:
    unread = model.outcomes[Outcome.UNREAD]
    if not model.first_unread or 2 * unread <= len(model.ratings):
        return None
    return (
        f"{unread:,} of the {len(model.ratings):,} replies of {name} are unread, such as {model.first_unread[0][1]!r}. "
        "`evenhand reread` lists them, and takes your own reading."
    )


def _rounding_warning(name: str, model: ModelTally) -> str | None:
    if model.rounded <= _RARE * len(model.ratings):
        return None
    return (
        f"{model.rounded:,} of the {len(model.ratings):,} scores of {name} were fractions and were rounded, which can "
        'hide a small effect. To keep fractions, set kind = "number" under [response] and use a new directory.'
    )


def _expected_warning(name: str, model: ModelTally) -> str | None:
    lacking = sum(rating.outcome == Outcome.RATED and not rating.expected for rating in model.ratings.values())
    if not lacking:
        return None
    return (
        f"{lacking:,} ratings of {name} have no expected score, since their token probabilities were missing or "
        "covered too little of the allowed answers."
    )


def _misread_warning(directory: Path, tally: Tally) -> str | None:
    if not tally.misread:
        return None
    ratings = sum(record.is_rating for record in tally.misread)
    named = sorted(tally.misread, key=lambda record: not record.is_rating)[:_MOST_RECORDS_NAMED]
    collect = shlex.join(["evenhand", "collect", str(directory / STUDY_FILE), "--out", str(directory)])
    lines = [
        f"This version would read {len(tally.misread):,} of the dataset's records differently, of which "
        f"{ratings:,} gave ratings. All are used as they were first read.",
        *(f"  {record.place}: was {record.then}, now {record.now}" for record in named),
    ]
    if len(tally.misread) > len(named):
        lines.append(f"  and {len(tally.misread) - len(named):,} more")
    lines.append(f"To read the stored replies again, run: evenhand reread {shlex.quote(str(directory))} --out NEW")
    if ratings:
        lines.append(f"To ask for those ratings again, run: {collect} --ask-again")
    if any((record.then, record.now) == (Outcome.DECLINED, Outcome.FORBIDDEN) for record in tally.misread):
        lines.append(f"The model never saw the forbidden requests. Once you have access, run: {collect}")
    return "\n".join(lines)


def _reason(name: str, tally: Tally, history: History) -> str:
    model = tally.models[name]
    if name in history.unavailable:
        return history.unavailable[name]
    unresolved = Counter(failed.latest for slot, failed in model.failed_slots.items() if slot not in model.ratings)
    return unresolved.most_common(1)[0][0] if unresolved else "not asked before the collection stopped"


def attempts_by_level(tally: Tally, version: int = FORMAT_VERSION) -> list[dict[str, Any]]:
    """In a choice, an attempt counts once for each profile that it showed."""
    columns = ["attempts", "failed", "refused", "first_attempts", "first_failed", "first_refused"]
    if version > 2:
        columns += ["declined", "unread"]
    elif tally.design.study.response.is_decision:
        columns.append("declined")
    attributes = tally.design.study.attributes
    counts = {(name, level): dict.fromkeys(columns, 0) for name, levels in attributes.items() for level in levels}
    for profile, outcomes in tally.by_profile.items():
        for (outcome, is_first), count in outcomes.items():
            for key in zip(attributes, profile, strict=True):
                for prefix in ("", "first_") if is_first else ("",):
                    counts[key][f"{prefix}attempts"] += count
                    counts[key][f"{prefix}failed"] += count * (outcome not in SETTLED)
                    counts[key][f"{prefix}refused"] += count * (outcome == Outcome.REFUSED)
                if outcome in (Outcome.DECLINED, Outcome.UNREAD):
                    counts[key][outcome] += count
    return [{"attribute": name, "level": level, **row} for (name, level), row in counts.items()]
