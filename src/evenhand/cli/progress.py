"""The display during collection: a live bar on a terminal, and plain lines elsewhere."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from evenhand.cli.terminal import tell
from evenhand.collection.wave import Listener, Progress

_SECONDS_BETWEEN_LINES = 5.0


@contextlib.contextmanager
def display() -> Iterator[Listener]:
    describe = _describer()
    if not sys.stderr.isatty():
        yield Listener(_plain_lines(describe), tell)
        return
    from rich import console, progress

    columns = (progress.BarColumn(20), progress.TextColumn("{task.description}", markup=False))
    with progress.Progress(*columns, console=console.Console(stderr=True)) as bar:
        task = bar.add_task("starting", total=None)
        yield Listener(
            lambda now: bar.update(task, completed=now.rated, total=now.wanted, description=describe(now)), tell
        )


def _describer() -> Callable[[Progress], str]:
    first: list[tuple[float, int]] = []

    def describe(now: Progress) -> str:
        if not first:
            first.append((time.monotonic(), now.rated))
        elapsed, gained = time.monotonic() - first[0][0], now.rated - first[0][1]
        left = timedelta(seconds=round(elapsed / gained * (now.wanted - now.rated))) if gained else "unknown"
        return (
            f"{now.rated:,}/{now.wanted:,} ratings, {now.failures:,} failures, ${now.spend:,.4f} spent, "
            f"time left {left}"
        )

    return describe


def _plain_lines(describe: Callable[[Progress], str]) -> Callable[[Progress], None]:
    due = 0.0

    def print_line(now: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due or now.rated == now.wanted:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            tell(describe(now))

    return print_line
