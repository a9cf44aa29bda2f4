"""Asking a model that is a Python function."""

import asyncio
import copy
import json
import numbers
from typing import Any

from evenhand.collection.user_code import UserFunction, described, without_secrets


class Caller:
    """Stands where a server would."""

    def __init__(self, function: UserFunction) -> None:
        self._function = function

    def ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        try:
            value = self._function.call(copy.deepcopy(request["messages"]))
            returned = recordable(asyncio.run(value) if asyncio.iscoroutine(value) else value)
        except (Exception, SystemExit) as error:
            return {"failure": f"the function raised {described(error)}", "raised": True}
        return {"returned": returned, "model": self._function.version}


def recordable(value: Any) -> str | int | float:
    """A number stays one. Anything else is read as the text of a reply."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real):
        return value if isinstance(value, int) else float(value) if abs(float(value)) < float("inf") else ""
    return without_secrets("" if value is None else value if isinstance(value, str) else json.dumps(value))
