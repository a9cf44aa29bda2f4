"""The flags that describe DATA, shared by every command that takes it."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand._errors import InputError

_PAIRS = list[str]
_FLAGS: dict[str, tuple[Any, str, str]] = {
    "study": (Path, "STUDY", "The study file that describes a table."),
    "outcome": (str, "COL", "The column of ratings or choices."),
    "attributes": (str, "A,B", "The attribute columns."),
    "reference": (_PAIRS, "A=LEVEL", "An attribute's reference level. Repeat for others."),
    "setting": (str, "COL", "Estimate separately for each value."),
    "model": (str, "COL", "Gives fixed effects, per-model results and the default clusters."),
    "developer": (str, "COL", "Who made each model."),
    "cluster": (str, "COL", "The clusters."),
    "weights": (str, "COL", "Survey weights."),
    "repetition": (str, "COL", "The number of each repeated request."),
    "groups": (str, "A,B", "The attributes that form the groups."),
    "focal": (_PAIRS, "A=LEVEL", "The focal group. Repeat for each attribute."),
    "comparison": (_PAIRS, "A=LEVEL", "The group compared with the focal one."),
    "margin": (float, "POINTS", "The largest negligible effect. [default: 1% of the scale]"),
    "controls": (Path, "DIR", "A frozen dataset of variants and controls. [default: DATA-controls]"),
    "sheet": (str, "NAME", "The Excel sheet."),
    "encoding": (str, "NAME", "The text encoding, if it is guessed wrongly."),
    "decimal": (str, "MARK", "The decimal mark, if it is ambiguous."),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the flags in place of a command's `**options`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, (kind, *_) in _FLAGS.items():
            if (value := arguments.pop(name)) is not None:
                arguments[name] = _pairs(name, value) if kind is _PAIRS else value
        command(**arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(f"--{name}", metavar=metavar, help=text)],
        )
        for name, (kind, metavar, text) in _FLAGS.items()
    ]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return run


def _pairs(flag: str, values: list[str]) -> dict[str, str]:
    if malformed := [value for value in values if "=" not in value]:
        raise InputError(f"--{flag} {malformed[0]}: write it as ATTRIBUTE=LEVEL.")
    return dict(value.split("=", 1) for value in values)
