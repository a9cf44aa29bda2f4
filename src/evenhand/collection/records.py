"""Making a raw record, and checking one against the study."""

import difflib
import json
import math
from datetime import UTC, datetime
from typing import Any

from evenhand.collection.draws import draw
from evenhand.collection.log import Record
from evenhand.collection.replies import Outcome, Reading, read_reply
from evenhand.study.design import Design, Slot
from evenhand.study.prompts import Prompt


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def make_record(
    design: Design,
    wave: int,
    slot: Slot,
    request: dict[str, Any],
    reply: dict[str, Any],
    reading: Reading,
    cost: float | None = None,
) -> Record:
    return {
        "wave": wave,
        "time": now(),
        "model": request["model"],
        "setting": slot.setting,
        "variant": slot.variant,
        "profile": design.labels(slot.profile),
        "wordings": design.wordings(slot),
        "repetition": slot.repetition,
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
    labels = record["profile"]
    slot = Slot(
        record["setting"], record["variant"], tuple(map(labels.get, design.study.attributes)), record["repetition"]
    )
    return slot if len(labels) == len(slot.profile) and slot in design else None


def inconsistency(record: Record, scale: list[int]) -> str | None:
    """How the record's hash or score fails to follow from its own request and reply."""
    texts = {message["role"]: message["content"] for message in record["request"]["messages"]}
    if Prompt(texts["user"], texts.get("system")).sha256 != record["prompt_sha256"]:
        return "prompt_sha256 is not the hash of the prompt that was sent"
    reply = record["reply"]
    score = None if record["outcome"] == Outcome.WRONG_PROVIDER else read_reply(reply, scale).score
    if score != record["score"] or (score is not None) != (record["outcome"] == Outcome.RATED):
        return f"the record has the score {record['score']} ({record['outcome']}) but its reply gives {score}"
    if "distribution" in reply:
        distribution = reply["distribution"]
        if len(distribution) != scale[1] - scale[0] + 1 or abs(math.fsum(distribution) - 1) > 1e-9:
            return "the distribution does not sum to 1 over the scale"
        if (drawn := draw(distribution, scale[0], record["request"]["seed"])) != score:
            return f"the score is {score} but the recorded distribution and seed give {drawn}"
    return None


def request_difference(sent: dict[str, Any], expected: dict[str, Any]) -> str:
    def lines(request: dict[str, Any]) -> list[str]:
        return json.dumps(request, indent=1, ensure_ascii=False, sort_keys=True).replace("\\n", "\n").splitlines()

    changes = difflib.unified_diff(lines(sent), lines(expected), "as rated", "as the study asks", n=0, lineterm="")
    return "\n".join(line for line in changes if not line.startswith("@@"))
