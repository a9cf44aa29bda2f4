"""Asking hosted models: threads that take turns among the models, within a budget."""

import functools
import threading
import time
import warnings
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from evenhand._errors import DataWarning
from evenhand.collection.asking.context import ContextCheck, size
from evenhand.collection.asking.function import Caller
from evenhand.collection.asking.lane import Lane
from evenhand.collection.asking.transport import Server
from evenhand.collection.backends.base import Assignment
from evenhand.collection.bodies import reported, tokens
from evenhand.collection.costs import charged, cost_range
from evenhand.collection.outcomes import SETTLED, Outcome, Reading
from evenhand.collection.records import Attempt
from evenhand.collection.standing import unread_advice
from evenhand.collection.tally import FIRST_REPLIES
from evenhand.collection.wave import Wave
from evenhand.study.design import Slot

#: How many requests a model may have in flight until its first replies show that they can be read.
_ON_TRIAL = 48
_NO_PROBABILITIES = "the server gave no token probabilities for the answer. Set logprobs = false under [response]."


class _Job(NamedTuple):
    lane: Lane
    slot: Slot
    retry: int
    request: dict[str, Any]
    reserve: float


class Limits(NamedTuple):
    concurrency: int
    budget: float | None
    timeout: float
    #: Go on asking a model whose first replies are mostly unread.
    keep_unread: bool


class HostedRun:
    def __init__(self, wave: Wave, assignments: Sequence[Assignment], limits: Limits) -> None:
        self._wave, self._limits, self._budget = wave, limits, limits.budget
        servers: dict[tuple[object, object], Server] = {
            (a.address, a.key): Server(a.address.url, a.key, a.address.headers) for a in assignments if a.address
        }
        warn = functools.partial(warnings.warn, category=DataWarning)
        self._lanes = deque(
            Lane(
                a,
                Caller(a.function) if a.function else servers[a.address, a.key],
                wave.tally.missing_slots(a.model.label),
                ContextCheck(a.model.label, warn),
            )
            for a in assignments
            if a.address or a.function
        )
        self._changed = threading.Condition()
        self._reserved = 0.0
        self._working = 0
        self._error: BaseException | None = None

    def run(self) -> None:
        try:
            for lane in self._lanes:
                self._stop_if_unread(lane)
            self._check_longest_prompt()
            with self._changed:
                for _ in range(min(self._limits.concurrency, sum(len(lane.queue) for lane in self._lanes))):
                    threading.Thread(target=self._work, daemon=True).start()
                    self._working += 1
            self._wait()
        except KeyboardInterrupt:
            self._wave.stop("interrupted")
            self._wave.listener.notice("Saving the replies in flight. Press Ctrl-C again to abandon them.")
            self._wait()
        if self._error:
            raise self._error

    def _check_longest_prompt(self) -> None:
        design, lanes = self._wave.design, [lane for lane in self._lanes if lane.queue]
        lanes = [lane for lane in lanes if isinstance(lane.server, Server)]
        if not lanes:
            return
        firsts = (slot for slot in design.slots() if slot.repetition == 1)
        longest = max(firsts, key=lambda slot: size(design.prompt(slot).messages))
        for lane in lanes:
            request = lane.requests(longest)
            cost = cost_range(request, lane.price)[1] if lane.price else 0.0
            if self._budget is None or self._wave.tally.spend + 2 * cost < self._budget:
                lane.context.before(request, functools.partial(self._probe, lane, longest))

    def _probe(self, lane: Lane, slot: Slot, request: dict[str, Any]) -> dict[str, Any]:
        reply = lane.server.ask(request, self._limits.timeout)
        self._wave.save(lane.name, [Attempt(slot, request, reply, Reading(Outcome.PROBE), charged(reply, lane.price))])
        return reply

    def _stop_if_unread(self, lane: Lane) -> None:
        own = self._wave.tally.models[lane.name]
        if own.is_mostly_unread and lane.queue and not self._limits.keep_unread:
            lane.give_up(unread_advice(own))
            self._wave.give_up(lane.name, unread_advice(own), unavailable=True)

    def _wait(self) -> None:
        with self._changed:
            self._changed.notify_all()
        while self._working:
            time.sleep(0.02)

    def _work(self) -> None:
        try:
            while job := self._next_job():
                self._ask(job)
        except Exception as error:
            self._error = self._error or error
            self._wave.stop(str(error))
        finally:
            with self._changed:
                self._working -= 1
                self._changed.notify_all()

    def _next_job(self) -> _Job | None:
        with self._changed:
            while not self._wave.stopped_because:
                now = time.monotonic()
                # The least busy model goes first, so that a slow one cannot hold every connection.
                self._lanes.rotate()
                for lane in sorted(self._lanes, key=lambda lane: lane.in_flight):
                    if lane.queue and lane.resume_at <= now and (job := self._affordable_job(lane)):
                        return job
                pauses = [lane.resume_at - now for lane in self._lanes if lane.queue and lane.resume_at > now]
                if not pauses and not any(lane.in_flight for lane in self._lanes):
                    if any(lane.queue for lane in self._lanes):
                        self._wave.stop(f"one more request could pass the budget of ${self._budget:g}")
                    break
                self._changed.wait(min(pauses, default=None))
        return None

    def _affordable_job(self, lane: Lane) -> _Job | None:
        if not self._has_room(lane):
            return None
        retry = self._wave.tally.models[lane.name].failures_of(lane.queue[0]).replies
        request, reserve = lane.requests(lane.queue[0], retry), 0.0
        if self._budget is not None:
            largest = self._wave.tally.models[lane.name].largest_cost
            if largest is None and lane.in_flight:
                # A model's first reply shows whether the listed price holds.
                return None
            reserve = max(largest or 0.0, cost_range(request, lane.price)[1] if lane.price else 0.0)
            committed = self._wave.tally.spend + self._reserved + self._unproven_exposure()
            if committed + reserve > self._budget * (1 + 1e-12) or committed >= self._budget:
                return None
        self._reserved += reserve
        lane.in_flight += 1
        return _Job(lane, lane.queue.popleft(), retry, request, reserve)

    def _has_room(self, lane: Lane) -> bool:
        # A function may not be safe in threads. A server's first rating shows whether it gives probabilities at all.
        if isinstance(lane.server, Caller) or (self._wave.design.study.response.logprobs and not lane.proven):
            return not lane.in_flight
        own = self._wave.tally.models[lane.name]
        is_on_trial = 2 * (len(own.ratings) - len(own.first_unread)) < FIRST_REPLIES and not self._limits.keep_unread
        return not is_on_trial or lane.in_flight < _ON_TRIAL

    def _unproven_exposure(self) -> float:
        """Until a model's first reply is in, it may cost as much as the dearest reply of any other."""
        largest = {name: model.largest_cost for name, model in self._wave.tally.models.items()}
        unproven = sum(lane.in_flight for lane in self._lanes if largest[lane.name] is None)
        return unproven * max(cost or 0.0 for cost in largest.values())

    def _ask(self, job: _Job) -> None:
        wave, lane, sent_at = self._wave, job.lane, time.monotonic()
        reply = lane.server.ask(job.request, self._limits.timeout)
        lane.context.after(job.request, reply, functools.partial(self._probe, lane, job.slot))
        reading = _with_provider_check(wave.tally.questions.read(job.slot, job.request, reply), reply, lane)
        is_first = not (lane.proven or wave.tally.models[lane.name].with_expected)
        if wave.design.study.response.logprobs and is_first and reading.outcome == Outcome.RATED and not tokens(reply):
            reading = Reading(Outcome.REJECTED, detail=_NO_PROBABILITIES)
        cost = charged(reply, lane.price)
        if cost is None and reply.get("status") == 200 and reading.outcome in SETTLED and self._budget:
            if lane.price:
                cost = cost_range(job.request, lane.price)[1]
            else:
                wave.stop(f"{lane.name} reports no cost; give it a price in the study, or drop --budget")
        wave.save(lane.name, [Attempt(job.slot, job.request, reply, reading, cost, job.retry)])
        with self._changed:
            if reading.outcome == Outcome.UNAUTHORIZED:
                wave.stop(f"the server refused the key or its credit ({reading.detail})")
            was_given_up = lane.given_up
            lane.settle(job.slot, reading, reply, sent_at)
            if reading.detail == _NO_PROBABILITIES:
                lane.give_up(reading.detail)
            if lane.given_up and not was_given_up:
                wave.give_up(lane.name, lane.given_up)
            self._stop_if_unread(lane)
            lane.in_flight -= 1
            self._reserved -= job.reserve
            self._changed.notify_all()


def _with_provider_check(reading: Reading, reply: dict[str, Any], lane: Lane) -> Reading:
    served_by, pinned = reported(reply, "provider"), lane.endpoint
    if reading.outcome not in SETTLED or not (served_by and pinned and pinned.name):
        return reading
    if served_by.casefold() in (pinned.name.casefold(), pinned.tag.casefold()):
        return reading
    return Reading(Outcome.WRONG_PROVIDER, detail=f"{served_by[:80]} answered, and the pin is {pinned.name}")
