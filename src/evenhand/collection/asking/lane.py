"""One hosted model's queue, retries and back-off."""

import random
import time
from collections import Counter, deque
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from typing import Any

from evenhand.collection.asking.context import ContextCheck
from evenhand.collection.asking.function import Caller
from evenhand.collection.asking.transport import Server
from evenhand.collection.backends.base import Assignment
from evenhand.collection.outcomes import SETTLED, Outcome, Reading
from evenhand.collection.replies import REFUSED_IN_WORDS
from evenhand.study.design import Slot

#: Failures of one kind that a slot may have in one wave.
ATTEMPTS = {Outcome.REJECTED: 2, Outcome.FORBIDDEN: 2, Outcome.REFUSED: 3, Outcome.TRUNCATED: 5, Outcome.TRANSIENT: 20}
DEFAULT_ATTEMPTS = 8
#: A model is given up after this many new slots in a row get an answer without a rating...
MAX_BARREN_SLOTS = 50
#: ...or after this many requests in a row that the server turns down...
MAX_REJECTIONS = 5
#: ...or after this many pauses in a row without any answer.
MAX_PAUSES = 12
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.05, 60.0, 900.0


class Lane:
    def __init__(
        self, assignment: Assignment, server: Server | Caller, slots: Iterable[Slot], context: ContextCheck
    ) -> None:
        self.name, self.server = assignment.model.label, server
        self.context = context
        self.endpoint, self.requests = assignment.endpoint, assignment.requests
        self.price = assignment.model.price or (self.endpoint.price if self.endpoint else None)
        #: Whether a reply in this wave has given a result.
        self.proven = False
        self.queue = deque(slots)
        self.in_flight = 0
        self.resume_at = 0.0
        self.given_up: str | None = None
        self._failures: Counter[tuple[Slot, Outcome]] = Counter()
        self._barren: set[Slot] = set()
        self._answered: set[Slot] = set()
        self._rejections = 0
        self._pauses = 0
        self._paused_at = 0.0

    def settle(self, slot: Slot, reading: Reading, reply: dict[str, Any], sent_at: float) -> None:
        outcome = reading.outcome
        if outcome == Outcome.TRANSIENT:
            self._back_off(reading, _retry_after(reply), sent_at)
        else:
            self._pauses = 0
        if outcome in SETTLED:
            self.proven |= outcome == Outcome.RATED or reading.chances is not None
            self._rejections = 0
            self._barren.clear()
            return
        if outcome in (Outcome.REJECTED, Outcome.FORBIDDEN):
            self._rejections += 1
            if self._rejections >= MAX_REJECTIONS:
                self.give_up(reading.detail)
        elif outcome != Outcome.TRANSIENT and slot not in self._answered:
            self._answered.add(slot)
            self._barren.add(slot)
            if len(self._barren) >= MAX_BARREN_SLOTS:
                self.give_up(f"{MAX_BARREN_SLOTS} replies in a row gave no rating; the last: {reading.detail}")
        self._failures[slot, outcome] += 1
        # A filter's verdict seldom changes, where a model that refused in words may well answer next time.
        most = DEFAULT_ATTEMPTS if reading.detail == REFUSED_IN_WORDS else ATTEMPTS.get(outcome, DEFAULT_ATTEMPTS)
        if not self.given_up and self._failures[slot, outcome] < most:
            self.queue.append(slot)

    def give_up(self, reason: str) -> None:
        self.given_up = self.given_up or reason
        self.queue.clear()

    def _back_off(self, reading: Reading, retry_after: float, sent_at: float) -> None:
        now = time.monotonic()
        pause = retry_after
        # Requests that were already under way when the last pause began belong to the same incident.
        if sent_at >= self._paused_at:
            self._pauses += 1
            self._paused_at = now
            pause = max(pause, min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** (self._pauses - 1)) * random.uniform(0.5, 1))
        if retry_after > LONGEST_RETRY_AFTER:
            self.give_up(f"the server asks for a wait of {retry_after:.0f} s ({reading.detail})")
        elif self._pauses > MAX_PAUSES:
            self.give_up(f"still failing after {MAX_PAUSES} pauses ({reading.detail})")
        self.resume_at = max(self.resume_at, now + pause)


def _retry_after(reply: dict[str, Any]) -> float:
    header = reply.get("headers", {}).get("retry-after", "0")
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return 0.0
