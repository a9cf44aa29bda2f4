"""A second Python process, so that slow imports and checks run beside the rest of a command."""

import atexit
import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, ClassVar

from evenhand._errors import CheckFailed

#: A function's module and name, so that naming it need not import it here.
Task = tuple[str, str]


class Background(contextlib.AbstractContextManager["Background"]):
    """Calls run in the order given. Without `separate`, each runs in this process when its result is asked for."""

    #: A new process runs the main script again. Only the command line is known to be safe from that, and sets this.
    is_allowed: ClassVar[bool] = False

    def __init__(self, *, separate: bool) -> None:
        self._pool = None
        if separate and self.is_allowed:
            # Two processes already fill a small machine, and more threads would only wait for each other.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_settle_in)

    def start(self, task: Task, *arguments: Any) -> Callable[[], Any]:
        """Returns a function that waits for the result, and raises or warns as the call did."""
        if self._pool is None:
            return lambda: _call(task, arguments)
        future = self._pool.submit(_call_with_warnings, task, arguments)
        return lambda: _result(future)

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


def _settle_in() -> None:
    gc.set_threshold(100_000)  # Most of the work is imports, which leave little to collect.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _call(task: Task, arguments: tuple[Any, ...]) -> Any:
    return getattr(importlib.import_module(task[0]), task[1])(*arguments)


def _call_with_warnings(task: Task, arguments: tuple[Any, ...]) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True) as said:
        return _call(task, arguments), [warning.message for warning in said]


def _result(future: Future[tuple[Any, list[Any]]]) -> Any:
    try:
        value, said = future.result()
    except BrokenExecutor:
        raise CheckFailed("The process that runs the checks ended early, perhaps for lack of memory.") from None
    for message in said:
        warnings.warn(message, stacklevel=3)
    return value
