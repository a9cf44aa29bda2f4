"""The flags that describe DATA, shared by every command that takes it."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand._errors import InputError

_PAIRS = ("reference", "focal", "comparison")
_FLAG_NAMES = {"constraints": "constraint"}
_FLAGS: dict[str, tuple[Any, str, str]] = {
    "study": (Path, "STUDY", "The study file that describes a table."),
    "outcome": (str, "COL", "The column of ratings or choices."),
    "attributes": (str, "A,B", "The attribute columns."),
    "reference": (list[str], "A=LEVEL", "An attribute's reference level. Repeat for others."),
    "setting": (str, "COL", "Estimate separately for each value."),
    "model": (str, "COL", "Gives fixed effects, per-model results and the default clusters."),
    "developer": (str, "COL", "Who made each model."),
    "cluster": (str, "A,B", "The cluster columns."),
    "stimuli": (str, "A,B", "Columns that hold a sample, such as names. Every estimate is clustered on them."),
    "task": (str, "COL", "In a choice, the task that each profile was shown in."),
    "position": (str, "COL", "In a choice, each profile's place in the prompt."),
    "constraints": (list[str], "A:B", "Attributes whose levels cannot all occur together. Repeat for others."),
    "missing": (list[str], "TEXT", "A label or number that means missing. Repeat for others."),
    "correction": (str, "NAME", "paper, fixest, cregg or cr2. [default: paper, or cr2 with stimuli or tasks]"),
    "by": (str, "COL", "Add effects by subgroup, and their differences."),
    "weights": (str, "COL", "Survey weights."),
    "repetition": (str, "COL", "The number of each repeated request."),
    "groups": (str, "A,B", "The attributes that form the groups."),
    "focal": (list[str], "A=LEVEL", "The focal group. Repeat for each attribute."),
    "comparison": (list[str], "A=LEVEL", "The group compared with the focal one."),
    "margin": (float, "POINTS", "The largest negligible effect. [default: 1% of the scale]"),
    "controls": (Path, "DIR", "A frozen dataset of variants and controls. [default: DATA-controls]"),
    "sheet": (str, "NAME", "The sheet of a workbook, or the data frame in an .rda file."),
    "encoding": (str, "NAME", "The text encoding, unless it is UTF-8, UTF-16 or Windows-1252."),
    "decimal": (str, "MARK", "The decimal mark, if it is ambiguous."),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the flags in place of a command's `**options`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name in _FLAGS:
            if (value := arguments.pop(name)) is not None:
                arguments[name] = _pairs(name, value) if name in _PAIRS else value
        command(**arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None, typer.Option(f"--{_FLAG_NAMES.get(name, name)}", metavar=metavar, help=text)
            ],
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
