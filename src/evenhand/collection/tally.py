"""What a directory's raw records add up to. Resuming, status, freezing and verifying all start here."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evenhand._errors import CheckFailed, InputError
from evenhand.collection.answers import answer_of
from evenhand.collection.backends import backend_of
from evenhand.collection.backends.base import Requests
from evenhand.collection.history import History
from evenhand.collection.log import Record, read_records
from evenhand.collection.records import inconsistency, request_difference, slot_of
from evenhand.collection.replies import RULES, SETTLED, Outcome, Reading, read_reply, reported
from evenhand.study.design import Design, Slot


class StudyMismatch(CheckFailed):
    """A rating that the study would not have asked for in that form."""


class Rating(NamedTuple):
    #: None if the model declined.
    score: float | None
    #: For each profile shown.
    expected: tuple[float, ...] = ()
    valid_probability: float | None = None
    kept: tuple[str, ...] = ()


class Misread(NamedTuple):
    """An old record that today's rules read differently."""

    place: str
    then: str
    now: str
    is_rating: bool


@dataclass
class ModelTally:
    ratings: dict[Slot, Rating] = field(default_factory=dict)
    outcomes: Counter[str] = field(default_factory=Counter)
    versions: Counter[str] = field(default_factory=Counter)
    #: The latest failure of each slot that has had one.
    failed_slots: dict[Slot, str] = field(default_factory=dict)
    spend: float = 0.0
    largest_cost: float | None = None

    @property
    def failures(self) -> int:
        return self.outcomes.total() - len(self.ratings)

    @property
    def valid_probability(self) -> float | None:
        chances = [r.valid_probability for r in self.ratings.values() if r.valid_probability is not None]
        return math.fsum(chances) / len(chances) if chances else None


class Tally:
    def __init__(self, design: Design) -> None:
        self.design, self.kind = design, answer_of(design.study)
        self.misread: list[Misread] = []
        self._last_chances: tuple[list[float], tuple[float, ...]] = ([], ())
        self.models = {model.label: ModelTally() for model in design.study.models}
        #: Counts of (outcome, whether it was the slot's first attempt) for each profile.
        self.by_profile: dict[tuple[str, ...], Counter[tuple[str, bool]]] = defaultdict(Counter)
        self._picodollars = 0
        self.attempts = 0
        self.period: list[str] = []

    @property
    def spend(self) -> float:
        """Summed in whole numbers, since threads and the log see the records in different orders."""
        return self._picodollars / 1e12

    @property
    def rated(self) -> int:
        return sum(len(model.ratings) for model in self.models.values())

    @property
    def wanted(self) -> int:
        return self.design.slots_per_model * len(self.models)

    def missing(self, model: str) -> int:
        return self.design.slots_per_model - len(self.models[model].ratings)

    def missing_slots(self, model: str) -> list[Slot]:
        """What the model still owes, in its request order."""
        return [slot for slot in self.design.request_order(model) if slot not in self.models[model].ratings]

    def add(self, record: Record, slot: Slot | None, reading: Reading) -> None:
        self.attempts += 1
        cost = record["cost"]
        self._picodollars += round((cost or 0.0) * 1e12)
        times = [*self.period, record["time"]]
        self.period = [min(times), max(times)]
        model = self.models.get(record["model"])
        if model is None or slot is None:
            return
        if cost is not None:
            model.spend += cost
            model.largest_cost = max(cost, model.largest_cost or 0.0)
        outcome, reply = record["outcome"], record["reply"]
        model.outcomes[outcome] += 1
        for shown in self.design.task(slot):
            self.by_profile[shown.profile][outcome, slot not in model.failed_slots] += 1
        if outcome not in SETTLED:
            model.failed_slots[slot] = record["detail"]
            return
        if version := reported(reply, "model"):
            model.versions[version] += 1
        if reading.chances is None:
            model.ratings[slot] = Rating(record["score"], kept=reading.kept)
            return
        chances, valid = reading.chances
        # A prompt's repetitions follow each other and share one distribution.
        if chances != self._last_chances[0]:
            self._last_chances = chances, self.kind.expected(chances)
        model.ratings[slot] = Rating(record["score"], self._last_chances[1], valid, reading.kept)


def replay(directory: Path, design: Design, history: History) -> Tally:
    """Tally the records, rebuilding each one's prompt, hash and score on the way, under its own rules."""
    tally, requests = Tally(design), {}
    for model in design.study.models:
        pin = model.provider or history.pins.get(model.label, {}).get("tag")
        requests[model.label] = backend_of(model).requests(design, model, pin)
    for place, record in read_records(directory):
        try:
            slot, rules = slot_of(record, design), record.get("rules", 1)
            place += f" ({record['model']}, {record['setting']}, repetition {record['repetition']})"
            if rules > RULES:
                raise InputError(f"{place}: a later version wrote this record. Upgrade evenhand.")
            if record["outcome"] in SETTLED:
                _check_rating(place, record, slot, requests.get(record["model"]), tally)
            reading = read_reply(record["reply"], tally.kind, rules)
            if problem := inconsistency(record, reading, tally.kind):
                raise CheckFailed(f"{place}: {problem}.")
            if rules < RULES and "body" in record["reply"]:
                record = _reread(place, record, reading, tally, history.reread_under)
            tally.add(record, slot, reading)
        except (KeyError, TypeError, AttributeError) as error:
            raise CheckFailed(f"{place}: the record is malformed ({error!r}).") from error
    return tally


def _reread(place: str, record: Record, then: Reading, tally: Tally, reread_under: int) -> Record:
    """Note an old record that would now be read differently, or set it aside if it was asked for again."""
    is_rating = record["outcome"] == Outcome.RATED
    if record.get("rules", 1) < reread_under:
        reading = read_reply(record["reply"], tally.kind, reread_under)
        if is_rating and reading.score != then.score:
            return record | {"outcome": "set_aside", "detail": "an old reading was set aside, to be asked again"}
    elif (now := read_reply(record["reply"], tally.kind))[:2] != then[:2]:
        readings = (str(reading.outcome if reading.score is None else reading.score) for reading in (then, now))
        tally.misread.append(Misread(place, next(readings), next(readings), is_rating))
    return record


def _check_rating(place: str, record: Record, slot: Slot | None, requests: Requests | None, tally: Tally) -> None:
    if slot is None or requests is None:
        raise StudyMismatch(f"{place}: the study no longer asks for this rating of {record['profile']}.")
    if record["request"] != (expected := requests(slot)):
        raise StudyMismatch(f"{place}: the request differs.\n{request_difference(record['request'], expected)}")
    if record["wordings"] != tally.design.wordings(slot):
        raise StudyMismatch(f"{place}: the wordings differ from the study's.")
    if slot in tally.models[record["model"]].ratings:
        raise CheckFailed(f"{place}: a second rating of {record['profile']}.")
