"""Computing once for all output formats, keyed by the bytes of the data and of the code."""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import ParamSpec, TypeVar

from evenhand._errors import InputError
from evenhand.study.files import sha256

CACHE_FOLDER = "_cache"
#: Set while an audit runs a manuscript, so that nothing stored is taken on trust.
NO_CACHE = "EVENHAND_NO_CACHE"

_LIBRARIES = ("numpy", "scipy", "pandas", "pyfixest", "linearmodels", "matplotlib")
P = ParamSpec("P")
T = TypeVar("T")


def cached(*inputs: str | Path) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keep a function's result under `_cache/`, since Quarto runs a manuscript once for each format.

    The result is computed again when any byte of `inputs` or of evenhand changes, and always in an audit.

    Args:
        inputs: Every file or folder that the result depends on: the data, and the code, the function's own included.

    Returns:
        A decorator, for a function whose arguments are plain values and whose result can be pickled.

    Examples:
        >>> @eh.cached("data/open-models")
        ... def models():
        ...     return len(eh.verify("data/open-models").models)
        >>> models() > 1
        True
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @functools.wraps(function)
        def run(*arguments: P.args, **options: P.kwargs) -> T:
            call = repr((function.__module__, function.__qualname__, arguments, options))
            name = hashlib.sha256(call.encode()).hexdigest()[:12]
            path = Path(CACHE_FOLDER) / f"{name}-{fingerprint(map(Path, inputs), function.__code__.co_code)}.pickle"
            if path.is_file() and not os.environ.get(NO_CACHE):
                return pickle.loads(path.read_bytes())
            result = function(*arguments, **options)
            for earlier in path.parent.glob(f"{name}-*"):
                earlier.unlink(missing_ok=True)
            path.parent.mkdir(exist_ok=True)
            draft = path.with_name(f".{os.getpid()}.tmp")
            draft.write_bytes(pickle.dumps(result))
            draft.replace(path)
            return result

        return run

    return decorate


def fingerprint(inputs: Iterable[Path], detail: object) -> str:
    return _digest(inputs, (detail, _code_fingerprint()))


@functools.cache
def _code_fingerprint() -> str:
    return _digest([Path(__file__).parents[1]], [sys.version, *map(metadata.version, _LIBRARIES)])


def _digest(inputs: Iterable[Path], detail: object) -> str:
    files = [(path.name, sha256(path)) for root in inputs for path in _files(root)]
    return hashlib.sha256(repr((detail, files)).encode()).hexdigest()[:16]


def _files(root: Path) -> Iterator[Path]:
    if not root.exists():
        raise InputError(f"{root}: no such file or folder. Check the path, or run `evenhand collect` first.")
    paths = sorted(root.rglob("*")) if root.is_dir() else [root]
    return (path for path in paths if path.is_file() and path.suffix != ".pyc" and path.name != ".lock")
