"""Declaring an option once, for the verbs, `analyze`, the flags and the reference alike."""

from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from typing import Any, Literal, NamedTuple

from evenhand._errors import InputError, suggestion

#: "names" is a list that may be written "A,B". "repeated" is a list whose items may hold commas.
#: "pairs" maps attributes to levels. An "object" has no flag.
Form = Literal["text", "path", "number", "switch", "names", "repeated", "pairs", "object"]


class Option(NamedTuple):
    form: Form
    metavar: str
    help: str
    flag: str | None = None


def option(form: Form, metavar: str, help: str, *, flag: str | None = None) -> Any:
    """A dataclass field that users can set. It is empty by default."""
    metadata = {"option": Option(form, metavar, help, flag)}
    if form == "pairs":
        return field(default_factory=dict, metadata=metadata)
    empty = {"names": (), "repeated": (), "switch": False}.get(form)
    return field(default=empty, metadata=metadata)


def options_of(cls: Any) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(cls) if "option" in each.metadata}


def checked(given: Mapping[str, Any], known: Mapping[str, Option], others: Iterable[str] = ()) -> dict[str, Any]:
    """The options in their declared form. `others` are the caller's own arguments, to suggest for a misspelt one."""
    for name in given:
        if name not in known:
            raise InputError(f"There is no option {name!r}. {suggestion(name, [*known, *others])}")
    return {name: _in_form(name, value, known[name]) for name, value in given.items()}


def _in_form(name: str, value: Any, declared: Option) -> Any:
    if declared.form == "names" and isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if declared.form == "repeated" and isinstance(value, str | int | float):
        return [str(value)]
    if declared.form in ("names", "repeated"):
        items = [] if value is None else list(value)
        return [item if isinstance(item, list | tuple) else str(item) for item in items]
    if declared.form == "pairs" and not isinstance(value or {}, Mapping):
        raise InputError(f"{name} takes a dictionary, such as {{'gender': 'man'}}, and was given {value!r}.")
    if declared.form == "pairs":
        return dict(value or {})
    if declared.form == "text" and isinstance(value, list | tuple | dict):
        raise InputError(f"{name} takes one name, and was given {value!r}.")
    return value
