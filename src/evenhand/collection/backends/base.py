"""What a back end does: build a request, say what it needs, find a route, and ask."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from evenhand.collection.outcomes import RULES
from evenhand.collection.user_code import UserFunction
from evenhand.study.design import Design, Slot
from evenhand.study.schema import Model, Price


class Requests(Protocol):
    """One model's request for each slot. `retry` is how many replies the slot has had."""

    def __call__(self, slot: Slot, retry: int = 0) -> dict[str, Any]: ...


class Endpoint(NamedTuple):
    tag: str
    name: str | None = None
    price: Price | None = None
    parameters: frozenset[str] = frozenset()


class Route(NamedTuple):
    """How a router would serve a model. Without an endpoint, `problem` says why it would not."""

    endpoint: Endpoint | None
    problem: str | None = None
    offline: bool = False


class Address(NamedTuple):
    url: str
    headers: tuple[tuple[str, str], ...] = ()


class Assignment(NamedTuple):
    """A model that is ready to be asked."""

    model: Model
    requests: Requests
    endpoint: Endpoint | None
    address: Address | None
    key: str | None
    function: UserFunction | None = None

    def __repr__(self) -> str:
        return f"Assignment({self.model.label})"  # never the key


class Backend(ABC):
    #: The packages whose versions a wave records.
    packages: tuple[str, ...]
    #: What its tokens cost, unless the study or the route says.
    price: Price | None = None

    @abstractmethod
    def requests(self, design: Design, model: Model, pin: str | None, rules: int = RULES) -> Requests:
        """`verify` rebuilds every request with this, so under each version of the rules they must stay as they were."""

    @abstractmethod
    def check(self, model: Model, base_url: str | None) -> None:
        """Raise InputError if something must first be installed or set."""

    def routes(
        self, design: Design, models: Sequence[Model], base_url: str | None, pins: Mapping[str, Mapping[str, Any]]
    ) -> dict[str, Route]:
        return {}

    def address(self, model: Model, base_url: str | None) -> Address | None:
        """Where its requests go, or None if the model runs in this process."""
        return None

    def key(self, model: Model) -> str | None:
        return None
