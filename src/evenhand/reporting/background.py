"""A second Python process, so that slow imports and checks run beside the rest of a command.

It is started as a command, because forking is unsafe with threads and `multiprocessing` would run the
user's own script again.
"""

import contextlib
import gc
import importlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any

from evenhand._errors import CheckFailed

#: A function's module and name, so that naming it need not import it here.
Task = tuple[str, str]


class Background(contextlib.AbstractContextManager["Background"]):
    """Calls run in the order given. Without `separate`, each runs in this process when its result is asked for."""

    def __init__(self, *, separate: bool) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._results: list[Any] = []
        self._count = 0
        if separate:
            # Two processes already fill a small machine, and more threads would only wait for each other.
            variables = {
                "OPENBLAS_NUM_THREADS": "1",
                **os.environ,
                "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            }
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
            threading.Thread(target=self._send, daemon=True).start()

    def start(self, task: Task, *arguments: Any) -> Callable[[], Any]:
        """Returns a function that waits for the result, and raises or warns as the call did."""
        if self._process is None:
            return lambda: _call(task, arguments)
        self._calls.put(pickle.dumps((task, arguments)))
        number, self._count = self._count, self._count + 1
        return lambda: self._result(number)

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._calls.put(b"")
            self._process.kill()
            with contextlib.suppress(OSError):
                self._process.__exit__(None, None, None)

    def _send(self) -> None:
        assert self._process and self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            while call := self._calls.get():
                self._process.stdin.write(call)
                self._process.stdin.flush()

    def _result(self, number: int) -> Any:
        assert self._process and self._process.stdout
        while len(self._results) <= number:
            try:
                self._results.append(pickle.load(self._process.stdout))
            except EOFError:
                raise CheckFailed("The process that runs the checks ended early, perhaps for lack of memory.") from None
        value, error, said = self._results[number]
        for message in said:
            warnings.warn(message, stacklevel=2)
        if error:
            raise error
        return value


def _call(task: Task, arguments: tuple[Any, ...]) -> Any:
    return getattr(importlib.import_module(task[0]), task[1])(*arguments)


def _serve() -> None:
    gc.set_threshold(100_000)  # Most of the work is imports, which leave little to collect.
    channel, sys.stdout = sys.stdout.buffer, sys.stderr
    with contextlib.suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while True:
            task, arguments = pickle.load(sys.stdin.buffer)
            value = error = None
            with warnings.catch_warnings(record=True) as said:
                try:
                    value = _call(task, arguments)
                except Exception as raised:
                    error = raised
            channel.write(pickle.dumps((value, error, [warning.message for warning in said])))
            channel.flush()


if __name__ == "__main__":
    _serve()
