"""One run of the collector: what the back ends save to, and what the display reads."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evenhand.collection.history import History
from evenhand.collection.log import WaveLog
from evenhand.collection.records import Attempt, make_record
from evenhand.collection.tally import Tally
from evenhand.study.cautions import forced_answer_warning


class Progress(NamedTuple):
    rated: int
    wanted: int
    failures: int
    spend: float


def _ignore(_: object) -> None:
    """The default listener: a library call is silent."""


class Listener(NamedTuple):
    """Callbacks for a display of `collect`. They are called from worker threads.

    `progress` gets the counts `rated`, `wanted` and `failures`, and the `spend`. `notice` gets a message.
    """

    progress: Callable[[Progress], None] = _ignore
    notice: Callable[[str], None] = _ignore


class Wave:
    def __init__(self, number: int, log: WaveLog, tally: Tally, history: History, listener: Listener) -> None:
        self.number, self.tally, self.design, self.listener = number, tally, tally.design, listener
        self.stopped_because: str | None = None
        self._log, self._history = log, history
        self._lock = threading.Lock()
        self._report_progress()

    def save(self, model: str, attempts: Sequence[Attempt]) -> None:
        records = [make_record(self.design, self.number, model, attempt) for attempt in attempts]
        self._log.append(records)
        with self._lock:
            own = self.tally.models[model]
            known, is_first = len(own.versions), not own.ratings
            for record, attempt in zip(records, attempts, strict=True):
                self.tally.add(record, attempt.slot, attempt.reading)
            if 0 < known < len(own.versions):
                self.listener.notice(f"Warning: {model} changed version: {', '.join(own.versions)}")
            if is_first and (warning := forced_answer_warning(model, own.valid_probability)):
                self.listener.notice(f"Warning: {warning}")
            self._report_progress()

    def give_up(self, model: str, reason: str, *, unavailable: bool = False) -> None:
        self.listener.notice(f"Giving up {model} in this wave: {reason}")
        if unavailable:
            self._history.unavailable[model] = reason

    def stop(self, reason: str) -> None:
        self.stopped_because = self.stopped_because or reason

    def _report_progress(self) -> None:
        failures = sum(model.failures for model in self.tally.models.values())
        self.listener.progress(Progress(self.tally.rated, self.tally.wanted, failures, self.tally.spend))
