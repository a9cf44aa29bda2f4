"""What every verb shares: its first arguments, `by`, and its warnings."""

import functools
import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import pandas as pd

from evenhand._errors import DataWarning, InputError
from evenhand.estimation.cautions import table_warnings
from evenhand.tables.coding import prepared
from evenhand.tables.ratings import Ratings, Table

_FIRST_ARGUMENTS = """    Args:
        data: A data frame with a row for each rated profile, or what `prepare` returns.
        outcome: The column of ratings or choices.
        attributes: The attribute columns.
"""
_SHARED_ARGUMENTS = {
    "correction": (
        '"paper" (clustered, with normal critical values), "fixest", "cregg" or "cr2" (best with under 30\n'
        '            clusters). The default is "paper", or "cr2" with `stimuli`, `match` or `task`.'
    ),
    "level": "The confidence level.",
    "per_model": "Give rows for each model.",
    "columns": (
        "The other columns, such as `model=`, `setting=`, `cluster=`, `by=`, `weights=` and\n"
        "            `reference={attribute: level}`. `prepare` lists them all."
    ),
}


class Verb(Protocol):
    __name__: str

    def __call__(
        self, data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **options: Any
    ) -> pd.DataFrame: ...

    def quietly(self, ratings: Ratings, **options: Any) -> pd.DataFrame:
        """The same table without warnings, for callers that report its notes themselves."""


def verb(
    *, takes_subgroups: bool = False, refuses: Sequence[str] = (), warns: bool = True
) -> Callable[[Callable[..., pd.DataFrame]], Verb]:
    """Make a public verb of a function of coded ratings.

    Unless it `takes_subgroups` itself, it is run on each subgroup of `by` in turn. `refuses` names the options under
    which its result would mean nothing. Without `warns`, its notes are findings and not cautions.
    """

    def decorate(function: Callable[..., pd.DataFrame]) -> Verb:
        own = list(inspect.signature(function).parameters.values())[1:]
        names = [parameter.name for parameter in own]

        def quietly(ratings: Ratings, **options: Any) -> pd.DataFrame:
            for name in refuses:
                if getattr(ratings.layout, name):
                    raise InputError(f"{function.__name__} cannot be combined with `{name}`. Leave it out.")
            if takes_subgroups or not ratings.layout.by:
                return function(ratings, **options)
            return _for_each_subgroup(function, ratings, options)

        def run(
            data: Table, outcome: str | None = None, attributes: Sequence[str] | None = None, **columns: Any
        ) -> pd.DataFrame:
            options = {name: columns.pop(name) for name in names if name in columns}
            ratings, notes = prepared(data, outcome, attributes, columns, names)
            table = quietly(ratings, **options)
            for note in (*notes, *(table_warnings(table) if warns else ())):
                warnings.warn(note, DataWarning, stacklevel=2)
            return table

        *first, last = inspect.signature(run).parameters.values()
        public: Any = functools.update_wrapper(run, function, ("__module__", "__name__", "__qualname__"))
        public.__signature__ = inspect.Signature([*first, *own, last], return_annotation=pd.DataFrame)
        public.__doc__, public.quietly = _documented(function.__doc__ or "", names), quietly
        return public

    return decorate


def _for_each_subgroup(
    function: Callable[..., pd.DataFrame], ratings: Ratings, options: dict[str, Any]
) -> pd.DataFrame:
    tables = []
    for code, name in enumerate(ratings.subgroup.levels):
        try:
            table = function(ratings.within_subgroup(code), **options)
        except InputError as error:
            raise InputError(f"{ratings.layout.by} = {name}: {error}") from None
        table.insert(int("setting" in table), "subgroup", name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _documented(text: str, own: Sequence[str]) -> str:
    """The docstring, with the arguments that verbs share."""
    # Python 3.13 strips a docstring's indentation, and earlier versions keep it.
    summary, _, rest = (
        inspect.cleandoc(text).replace("\n", "\n    ").replace("\n    \n", "\n\n").partition("    Returns:")
    )
    summary, _, stated = summary.partition("    Args:\n")
    shared = [f"        {name}: {_SHARED_ARGUMENTS[name]}\n" for name in (*own, "columns") if name in _SHARED_ARGUMENTS]
    stated = stated.rstrip() + "\n" if stated else ""
    return f"{summary}{_FIRST_ARGUMENTS}{stated}{''.join(shared)}\n    Returns:{rest}\n"
