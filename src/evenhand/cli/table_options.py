"""The flags that describe DATA, shared by every command that takes it."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand._errors import InputError
from evenhand.tables.options import Option
from evenhand.tables.spec import DATA_OPTIONS

_TYPES: dict[str, Any] = {"path": Path, "number": float, "switch": bool, "repeated": list[str], "pairs": list[str]}
_FLAGS = {name: declared for name, declared in DATA_OPTIONS.items() if declared.form != "object"}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the flags in place of a command's `**options`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, declared in _FLAGS.items():
            if (value := arguments.pop(name)) is not None:
                arguments[name] = _pairs(name, value) if declared.form == "pairs" else value
        command(**arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    shared = [_parameter(name, declared) for name, declared in _FLAGS.items()]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run


def _parameter(name: str, declared: Option) -> inspect.Parameter:
    word = (declared.flag or name).replace("_", "-")
    spelling = f"--{word}/--no-{word}" if declared.form == "switch" else f"--{word}"
    text = f"{declared.help} Repeat for others." if declared.form in ("repeated", "pairs") else declared.help
    kind = _TYPES.get(declared.form, str)
    flag = typer.Option(spelling, metavar=declared.metavar or None, help=text, show_default=False)
    annotation: Any = Annotated[kind | None, flag]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _pairs(flag: str, values: list[str]) -> dict[str, str]:
    if malformed := [value for value in values if "=" not in value]:
        raise InputError(f"--{flag} {malformed[0]}: write it as ATTRIBUTE=LEVEL.")
    return dict(value.split("=", 1) for value in values)
