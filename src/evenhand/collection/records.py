"""Making a raw record, and checking one against the study."""

import difflib
import functools
import hashlib
import json
import math
import sys
from datetime import UTC, datetime
from typing import Any, NamedTuple

from evenhand.collection.answers import Answer
from evenhand.collection.draws import draw
from evenhand.collection.log import Record
from evenhand.collection.outcomes import RULES, SETTLED, Outcome, Reading
from evenhand.study.design import Design, Slot
from evenhand.study.prompts import Prompt


class Attempt(NamedTuple):
    slot: Slot
    request: dict[str, Any]
    reply: dict[str, Any]
    reading: Reading
    cost: float | None = None
    #: How many replies to this slot came before. The request's seed follows from it.
    retry: int = 0
    #: The request's name in a batch file.
    batch: str | None = None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def make_record(design: Design, wave: int, model: str, attempt: Attempt) -> Record:
    slot, request, reply, reading, cost, retry, batch = attempt
    return {
        "rules": RULES,
        "wave": wave,
        "time": now(),
        "model": model,
        "setting": slot.setting,
        "variant": slot.variant,
        "profile": design.labels(slot.profile),
        **({"rows": dict(zip(design.stimuli, slot.rows, strict=True))} if slot.rows else {}),
        **({"task": slot.task, "rotation": slot.rotation} if slot.task else {}),
        "wordings": design.wordings(slot),
        "repetition": slot.repetition,
        **({"retry": retry} if retry else {}),
        **({"batch": batch} if batch else {}),
        "prompt_sha256": design.prompt(slot).sha256,
        "request": request,
        "reply": reply,
        "outcome": reading.outcome,
        "score": reading.score,
        "detail": reading.detail,
        "cost": cost,
    }


def slot_of(record: Record, design: Design) -> Slot | None:
    """The record's slot, or None if the study no longer has it."""
    labels, rows = record["profile"], record.get("rows", {})
    slot = Slot(
        sys.intern(record["setting"]),
        sys.intern(record["variant"]),
        _shared(tuple(map(labels.get, design.study.attributes))),
        record["repetition"],
        _shared(tuple(map(rows.get, design.stimuli))),
        record.get("task", 0),
        record.get("rotation", 0),
    )
    return slot if (len(labels), len(rows)) == (len(slot.profile), len(slot.rows)) and slot in design else None


@functools.lru_cache(100_000)
def _shared(texts: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all the records that hold these texts."""
    return tuple(text and sys.intern(text) for text in texts)


def inconsistency(record: Record, reading: Reading, kind: Answer) -> str | None:
    """How the record's hashes or score fail to follow from its own request and reply."""
    if Prompt.of(record["request"]["messages"]).sha256 != record["prompt_sha256"]:
        return "prompt_sha256 is not the hash of the prompt that was sent"
    reply, outcome = record["reply"], record["outcome"]
    # These two also depend on what was known of the server when the reply came.
    is_overruled = outcome == Outcome.WRONG_PROVIDER or (outcome == Outcome.REJECTED and not reading.chances)
    settled = reading.outcome if reading.outcome in SETTLED and not is_overruled else None
    score = reading.score if settled else None
    if score != record["score"] or settled != (outcome if outcome in SETTLED else None):
        return f"the record has the score {record['score']} ({outcome}) but its reply gives {score}"
    if "distribution" in reply:
        distribution = reply["distribution"]
        if len(distribution) != len(kind.allowed) or abs(math.fsum(distribution) - 1) > 1e-9:
            return "the distribution does not sum to 1 over the scale"
        if (drawn := draw(distribution, min(kind.allowed), record["request"]["seed"])) != score:
            return f"the score is {score} but the recorded distribution and seed give {drawn}"
        if "rules" in record and hashlib.sha256(reply["input"].encode()).hexdigest() != reply["input_sha256"]:
            return "input_sha256 is not the hash of the text that the model read"
    return None


def request_difference(sent: dict[str, Any], expected: dict[str, Any]) -> str:
    def lines(request: dict[str, Any]) -> list[str]:
        return json.dumps(request, indent=1, ensure_ascii=False, sort_keys=True).replace("\\n", "\n").splitlines()

    changes = difflib.unified_diff(lines(sent), lines(expected), "as rated", "as the study asks", n=0, lineterm="")
    return "\n".join(line for line in changes if not line.startswith("@@"))
