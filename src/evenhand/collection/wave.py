"""One run of the collector: what the back ends save to, and what the display reads."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evenhand.collection.history import History
from evenhand.collection.log import Record, WaveLog
from evenhand.collection.tally import Tally
from evenhand.study.design import Slot


class Progress(NamedTuple):
    rated: int
    wanted: int
    failures: int
    spend: float


def _ignore(_: object) -> None:
    """The default listener: a library call is silent."""


class Listener(NamedTuple):
    """Callbacks for a display. They are called from worker threads."""

    progress: Callable[[Progress], None] = _ignore
    notice: Callable[[str], None] = _ignore


class Wave:
    def __init__(self, number: int, log: WaveLog, tally: Tally, history: History, listener: Listener) -> None:
        self.number, self.tally, self.design, self.listener = number, tally, tally.design, listener
        self.stopped_because: str | None = None
        self._log, self._history = log, history
        self._lock = threading.Lock()
        self._report_progress()

    def save(self, attempts: Sequence[tuple[Slot, Record]]) -> None:
        self._log.append([record for _, record in attempts])
        with self._lock:
            for slot, record in attempts:
                versions = self.tally.models[record["model"]].versions
                known = len(versions)
                self.tally.add(record, slot)
                if 0 < known < len(versions):
                    self.listener.notice(f"Warning: {record['model']} changed version: {', '.join(versions)}")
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
