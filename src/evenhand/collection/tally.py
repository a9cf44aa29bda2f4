"""What raw records add up to."""

import functools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evenhand.collection.bodies import reply_text, reported
from evenhand.collection.log import Record
from evenhand.collection.outcomes import RETRIED, SETTLED, Outcome, Reading
from evenhand.collection.questions import Questions
from evenhand.collection.replies import is_json_score
from evenhand.study.design import Design, Slot

#: A model is not asked further if most of its first so many replies are unread.
FIRST_REPLIES = 30

_SHOWN_OF_A_REPLY = 160
_SHARED_RATINGS = 65_536


class Rating(NamedTuple):
    """A slot's result."""

    outcome: Outcome
    #: The answer, as its kind holds it. None unless it is rated.
    score: Any
    wave: int
    version: str | None
    #: None unless it is a JSON score, which is asked for again after a refusal.
    refused_first: bool | None
    reader: str | None
    kept: tuple[str, ...] = ()
    others: tuple[Any, ...] = ()
    #: For each profile shown.
    expected: tuple[float, ...] = ()
    valid_probability: float | None = None
    after_reasoning: bool | None = None


class Failures(NamedTuple):
    """A slot's attempts without a result."""

    attempts: int = 0
    #: Those in which the model replied. Each takes a new seed.
    replies: int = 0
    refused_first: bool = False
    latest: str = ""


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
    failed_slots: dict[Slot, Failures] = field(default_factory=dict)
    #: The reason and the opening of each unread one among the first replies.
    first_unread: list[tuple[str, str]] = field(default_factory=list)
    #: How many results have token probabilities that can be trusted.
    with_expected: int = 0
    #: How many scores were given as fractions.
    rounded: int = 0
    spend: float = 0.0
    largest_cost: float | None = None

    @property
    def failures(self) -> int:
        return self.outcomes.total() - len(self.ratings)

    @property
    def is_mostly_unread(self) -> bool:
        return 2 * len(self.first_unread) > FIRST_REPLIES

    @property
    def valid_probability(self) -> float | None:
        chances = [r.valid_probability for r in self.ratings.values() if r.valid_probability is not None]
        return math.fsum(chances) / len(chances) if chances else None

    def failures_of(self, slot: Slot) -> Failures:
        return self.failed_slots.get(slot) or Failures()


class Tally:
    def __init__(self, design: Design) -> None:
        self.design, self.questions = design, Questions(design)
        self.misread: list[Misread] = []
        #: For each version of the rules, how many older records it reads differently. A manifest holds its own.
        self.misread_under: Counter[int] = Counter()
        self.models = {model.label: ModelTally() for model in design.study.models}
        #: Counts of (outcome, whether it was the slot's first attempt) for each profile.
        self.by_profile: dict[tuple[str, ...], Counter[tuple[str, bool]]] = defaultdict(Counter)
        self._picodollars = 0
        self.attempts = 0
        self.period: list[str] = []
        # Equal results are held once, which keeps a million of them small.
        self._shared = functools.lru_cache(_SHARED_RATINGS)(lambda rating: rating)
        # A prompt's repetitions follow each other and share one distribution.
        self._expected = functools.lru_cache(1)(lambda kind, chances: kind.expected(chances))

    @property
    def spend(self) -> float:
        """Summed in whole numbers, since threads and the log see the records in different orders."""
        return self._picodollars / 1e12

    @property
    def rated(self) -> int:
        """How many slots have a result, be it rated, declined or unread."""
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
        cost, outcome = record["cost"], record["outcome"]
        self.attempts += outcome != Outcome.PROBE
        self._picodollars += round((cost or 0.0) * 1e12)
        times = [*self.period, record["time"]]
        self.period = [min(times), max(times)]
        model = self.models.get(record["model"])
        if model is None or slot is None:
            return
        model.spend += cost or 0.0
        if outcome == Outcome.PROBE:
            return
        if cost is not None:
            model.largest_cost = max(cost, model.largest_cost or 0.0)
        model.outcomes[outcome] += 1
        for shown in self.design.task(slot):
            self.by_profile[shown.profile][outcome, slot not in model.failed_slots] += 1
        if outcome in SETTLED:
            self._add_result(model, record, slot, reading)
            return
        earlier, has_replied = model.failures_of(slot), outcome in RETRIED
        refused_first = (
            earlier.refused_first if earlier.replies else record.get("is_refusal", outcome == Outcome.REFUSED)
        )
        failures = Failures(earlier.attempts + 1, earlier.replies + has_replied, refused_first, record["detail"])
        model.failed_slots[slot] = self._shared(failures)

    def _add_result(self, model: ModelTally, record: Record, slot: Slot, reading: Reading) -> None:
        kind, reply, chances = self.questions.kinds[slot.setting], record["reply"], reading.chances
        version = reported(reply, "model")
        if version:
            model.versions[version] += 1
        refused_first = None
        if "distribution" not in reply and is_json_score(kind, record["request"]):
            earlier = model.failures_of(slot)
            refused_first = earlier.refused_first if earlier.replies else reading.outcome == Outcome.DECLINED
        score = tuple(reading.score) if isinstance(reading.score, list) else reading.score
        origin = (record["wave"], version, refused_first, record.get("reader"))
        rating = Rating(reading.outcome, score, *origin, reading.kept, reading.others)
        if chances:
            expected = self._expected(kind, tuple(chances.probabilities)) if chances.probabilities else ()
            rating = Rating(*rating[:-3], expected, chances.valid_probability, chances.after_reasoning)
        model.with_expected += bool(rating.expected)
        if "distribution" not in reply and reading.outcome == Outcome.RATED:
            model.rounded += kind.was_rounded(reply_text(reply), score)
        gives_nothing = not rating.expected and all(other is None for other in rating.others)
        if reading.outcome == Outcome.UNREAD and gives_nothing and len(model.ratings) < FIRST_REPLIES:
            model.first_unread.append((reading.detail, reply_text(reply)[:_SHOWN_OF_A_REPLY]))
        model.ratings[slot] = self._shared(rating)
