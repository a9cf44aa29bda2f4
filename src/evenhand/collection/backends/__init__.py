"""The ways of reaching a model. A new one is one file, with an entry here and in `study.schema.Model`."""

from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.collection.backends.base import Backend, Requests, Route
from evenhand.collection.backends.function import Function
from evenhand.collection.backends.local import Local
from evenhand.collection.backends.openai import OpenAI
from evenhand.collection.backends.openrouter import OpenRouter
from evenhand.study.design import Design
from evenhand.study.schema import Model

_BACKENDS: dict[str, Backend] = {
    "openrouter": OpenRouter(),
    "openai": OpenAI(),
    "local": Local(),
    "function": Function(),
}


def backend_of(model: Model) -> Backend:
    return _BACKENDS[model.backend]


def batch_requests(design: Design, model: Model) -> Requests:
    """A batch goes straight to a service or to vLLM, so it has none of a router's fields."""
    return _BACKENDS["openai"].requests(design, model, None)


def find_routes(
    design: Design, models: Sequence[Model], base_url: str | None, pins: Mapping[str, Mapping[str, Any]]
) -> dict[str, Route]:
    routes: dict[str, Route] = {}
    for backend in dict.fromkeys(map(backend_of, models)):
        routes |= backend.routes(design, [model for model in models if backend_of(model) is backend], base_url, pins)
    return routes
