"""The two ways a command fails, its warning, and help for misspelt names."""

import difflib
import shlex
import sys
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or a missing tool. The command line exits with 2."""


class CheckFailed(RuntimeError):
    """A check failed or the work could not be finished. The command line exits with 1."""


class DataWarning(UserWarning):
    """Something that a reader of the result must know, such as dropped rows or an effect that is not identified."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if near:
        return f"Did you mean {by_folded[near[0]]!r}?"
    if not by_folded:
        return "None is defined."
    shown = [repr(choice) for choice in list(by_folded.values())[:12]]
    return f"Choose from {', '.join(shown)}{', …' if len(by_folded) > len(shown) else ''}."


def install_command(extra: str) -> str:
    """The command that adds an extra's packages, wherever evenhand itself was installed from."""
    from importlib.metadata import requires

    packages = [line.split(";")[0] for line in requires("evenhand") or [] if f'extra == "{extra}"' in line]
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])
