"""Asking a model that is a Python function."""

import copy
import json
import numbers
from collections.abc import Coroutine
from typing import Any

from evenhand.collection.user_code import UserFunction, described, without_secrets


class Caller:
    """Stands where a server would."""

    def __init__(self, function: UserFunction) -> None:
        self._function = function

    def ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        try:
            value = self._function.call(copy.deepcopy(request["messages"]))
            returned = recordable(_awaited(value))
        except (Exception, SystemExit) as error:
            return {"failure": f"the function raised {described(error)}", "raised": True}
        return {"returned": returned, "model": self._function.version}


def _awaited(value: Any) -> Any:
    if not isinstance(value, Coroutine):
        return value
    import asyncio  # slow to load, and few collections need it

    return asyncio.run(value)


def recordable(value: Any) -> str | int | float:
    """A number stays one. Anything else is read as the text of a reply."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real):
        return value if isinstance(value, int) else float(value) if abs(float(value)) < float("inf") else ""
    return without_secrets("" if value is None else value if isinstance(value, str) else json.dumps(value))
