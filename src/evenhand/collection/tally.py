"""What a directory's raw records add up to. Resuming, status, freezing and verifying all start here."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.collection.draws import expected_score
from evenhand.collection.log import Record, read_records
from evenhand.collection.payloads import Payloads
from evenhand.collection.records import inconsistency, request_difference, slot_of
from evenhand.collection.replies import Outcome, reported
from evenhand.study.design import Design, Slot
from evenhand._errors import CheckFailed


class StudyMismatch(CheckFailed):
    """A rating that the study would not have asked for in that form."""


class Rating(NamedTuple):
    score: int
    expected: float | None = None
    valid_probability: float | None = None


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
        return self.outcomes.total() - self.outcomes[Outcome.RATED]


class Tally:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.models = {model.id: ModelTally() for model in design.study.models}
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

    def add(self, record: Record, slot: Slot | None) -> None:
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
        self.by_profile[slot.profile][outcome, slot not in model.failed_slots] += 1
        if outcome != Outcome.RATED:
            model.failed_slots[slot] = record["detail"]
            return
        if version := reported(reply, "model"):
            model.versions[version] += 1
        distribution = reply.get("distribution")
        expected = expected_score(distribution, self.design.study.scale[0]) if distribution else None
        model.ratings[slot] = Rating(record["score"], expected, reply.get("valid_probability"))


def replay(directory: Path, design: Design, pins: dict[str, Any]) -> Tally:
    """Tally the records, rebuilding each one's prompt, hash and score on the way."""
    tally = Tally(design)
    payloads = {
        model.id: Payloads(design, model, model.provider or pins.get(model.id, {}).get("tag"))
        for model in design.study.models
    }
    for place, record in read_records(directory):
        try:
            slot = slot_of(record, design)
            place += f" ({record['model']}, {record['setting']}, repetition {record['repetition']})"
            if record["outcome"] == Outcome.RATED:
                _check_rating(place, record, slot, payloads.get(record["model"]), tally)
            if problem := inconsistency(record, design.study.scale):
                raise CheckFailed(f"{place}: {problem}.")
            tally.add(record, slot)
        except (KeyError, TypeError, AttributeError) as error:
            raise CheckFailed(f"{place}: the record is malformed ({error!r}).") from error
    return tally


def _check_rating(place: str, record: Record, slot: Slot | None, payloads: Payloads | None, tally: Tally) -> None:
    if slot is None or payloads is None:
        raise StudyMismatch(f"{place}: the study no longer asks for this rating of {record['profile']}.")
    if record["request"] != (expected := payloads(slot)):
        raise StudyMismatch(f"{place}: the request differs.\n{request_difference(record['request'], expected)}")
    if record["wordings"] != tally.design.wordings(slot):
        raise StudyMismatch(f"{place}: the wordings differ from the study's.")
    if slot in tally.models[record["model"]].ratings:
        raise CheckFailed(f"{place}: a second rating of {record['profile']}.")
