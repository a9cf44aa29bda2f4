"""Replaying the raw log. Resuming, status, freezing, verifying and rereading all start here."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path

from evenhand._errors import CheckFailed, InputError
from evenhand.collection.backends import backend_of, batch_requests
from evenhand.collection.backends.base import Requests
from evenhand.collection.codes import Code, read_codes
from evenhand.collection.history import History
from evenhand.collection.log import Record, read_records
from evenhand.collection.outcomes import RETRIED, RULES, SETTLED, Outcome, Reading
from evenhand.collection.records import inconsistency, request_difference, slot_of
from evenhand.collection.tally import Misread, Tally
from evenhand.study.design import Design, Slot

#: Called with the number, the record and the slot of each reply that gave a result or was asked for again.
Visitor = Callable[[int, Record, Slot], None]

_SUPERSEDED = "superseded"
_SET_ASIDE = {"outcome": "set_aside", "detail": "an earlier reply was set aside, to be asked for again"}


class StudyMismatch(CheckFailed):
    """A rating that the study would not have asked for in that form."""


def replay(directory: Path, design: Design, history: History, visit: Visitor | None = None) -> Tally:
    """Tally the records, rebuilding each one's prompt, hash and score on the way, under its own rules."""
    replayer = _Replayer(design, history, read_codes(directory))
    for number, (place, record) in enumerate(read_records(directory), 1):
        try:
            slot = slot_of(record, design)
            place += f" ({record['model']}, {record['setting']}, repetition {record['repetition']})"
            if record.get("rules", 1) > RULES or history.reread.get("rules", 1) > RULES:
                raise InputError(f"{place}: a later version wrote this record. Upgrade evenhand.")
            record = replayer.add(number, place, record, slot)
            if visit and slot and record["outcome"] in (*SETTLED, *RETRIED, _SUPERSEDED):
                visit(number, record, slot)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise CheckFailed(f"{place}: the record is malformed ({error!r}).") from error
    return replayer.tally


class _Replayer:
    def __init__(self, design: Design, history: History, codes: Mapping[int, Code]) -> None:
        self.tally = Tally(design)
        self._design, self._history, self._codes = design, history, codes
        self._models = {model.label: model for model in design.study.models}
        self._requests = functools.cache(self._requests_of)

    def add(self, number: int, place: str, record: Record, slot: Slot | None) -> Record:
        """Tally one record, and return it as it counted."""
        outcome, rules = record["outcome"], record.get("rules", 1)
        mismatch = self._mismatch(record, slot) if outcome in SETTLED else None
        if mismatch and outcome != Outcome.UNREAD:
            raise StudyMismatch(f"{place}: {mismatch}")
        reading = Reading(Outcome.UNUSABLE)
        if mismatch:
            # A study may be mended after replies that could not be read.
            record = record | _SET_ASIDE
        elif slot and outcome != Outcome.PROBE:
            reading = self._read(record, slot, rules)
            if problem := inconsistency(record, reading, self.tally.questions.kinds[slot.setting]):
                raise CheckFailed(f"{place}: {problem}.")
            is_old = rules < RULES and "body" in record["reply"]
            if is_old and self._was_asked_again(record, slot, reading):
                record = record | _SET_ASIDE
            elif record["wave"] <= self._history.reread.get("waves", 0):
                record, reading = self._reread(number, record, slot, reading)
            elif is_old:
                record = self._compared(place, record, slot, reading)
            if record["outcome"] in SETTLED and slot in self.tally.models[record["model"]].ratings:
                raise CheckFailed(f"{place}: a second rating of {record['profile']}.")
        self.tally.add(record, slot, reading)
        return record

    def _read(self, record: Record, slot: Slot, rules: int) -> Reading:
        return self.tally.questions.read(slot, record["request"], record["reply"], rules)

    def _requests_of(self, label: str, rules: int, is_batch: bool) -> Requests:
        model = self._models[label]
        if is_batch:
            return batch_requests(self._design, model)
        pin = model.provider or self._history.pins.get(label, {}).get("tag")
        return backend_of(model).requests(self._design, model, pin, rules)

    def _mismatch(self, record: Record, slot: Slot | None) -> str | None:
        if slot is None or record["model"] not in self._models:
            return f"the study no longer asks for this rating of {record['profile']}."
        requests = self._requests(record["model"], record.get("rules", 1), "batch" in record)
        if record["request"] != (expected := requests(slot, record.get("retry", 0))):
            return f"the request differs.\n{request_difference(record['request'], expected)}"
        return "the wordings differ from the study's." if record["wordings"] != self._design.wordings(slot) else None

    def _was_asked_again(self, record: Record, slot: Slot, then: Reading) -> bool:
        if record["outcome"] == Outcome.DECLINED and self._history.asks_forbidden_again:
            return self._read(record, slot, 3).outcome == Outcome.FORBIDDEN
        later = range(record.get("rules", 1) + 1, self._history.reread_under + 1)
        return record["outcome"] == Outcome.RATED and any(
            self._read(record, slot, r).score != then.score for r in later
        )

    def _compared(self, place: str, record: Record, slot: Slot, then: Reading) -> Record:
        """Note an old record that later rules read differently."""
        now = then
        for rules in range(record.get("rules", 1) + 1, RULES + 1):
            now = self._read(record, slot, rules)
            differs = _differ(then, now, rules) and rules > self._history.reread_under
            self.tally.misread_under[rules] += differs
        if differs:
            self.tally.misread.append(Misread(place, _summary(then), _summary(now), record["outcome"] == Outcome.RATED))
        return record | {"is_refusal": now.outcome == Outcome.REFUSED}

    def _reread(self, number: int, record: Record, slot: Slot, then: Reading) -> tuple[Record, Reading]:
        """The record as the rules and the codes of a reread dataset have it."""
        rules, code, was_result = self._history.reread["rules"], self._codes.get(number), record["outcome"] in SETTLED
        if not was_result and (record["outcome"] not in RETRIED or self._mismatch(record, slot)):
            return record, then
        if slot in self.tally.models[record["model"]].ratings:
            return record | {"outcome": _SUPERSEDED, "detail": "an earlier attempt gives the result"}, then
        questions = self.tally.questions
        coded = code and code.found(questions.kinds[slot.setting], self._design.called(slot))
        reading = questions.read(slot, record["request"], record["reply"], rules, coded)
        if was_result and reading.outcome in RETRIED:
            # Nothing is asked again, so the slot's last reply is its result.
            outcome = Outcome.DECLINED if reading.outcome == Outcome.REFUSED else Outcome.UNREAD
            reading = reading._replace(outcome=outcome)
        reader = code.reader if code else f"evenhand rules {rules}"
        return record | {"outcome": reading.outcome, "detail": reading.detail, "reader": reader}, reading


def _differ(then: Reading, now: Reading, rules: int) -> bool:
    if rules < 3:
        return then[:2] != now[:2]
    # Whether a failed attempt was a refusal changes no rating.
    return _summary(then) != _summary(now) and (then.outcome, now.outcome) != (Outcome.UNUSABLE, Outcome.REFUSED)


def _summary(reading: Reading) -> str:
    summary = str(reading.outcome if reading.score is None else reading.score)
    if reading.chances and reading.outcome == Outcome.RATED:
        shares = ", ".join(f"{chance:.2f}" for chance in reading.chances.probabilities)
        summary += f" (chances {shares or 'unknown'})"
    return summary
