"""What a collection would do: its endpoints, calls and cost. No rating is asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.collection.backends.catalogue import Catalogue, Endpoint, Offline, Unservable
from evenhand.collection.backends.local import require_local_extra
from evenhand.collection.backends.transport import api_key, server_url
from evenhand.collection.costs import cost_range
from evenhand.collection.payloads import Payloads
from evenhand.study.design import Design, Slot
from evenhand._errors import InputError
from evenhand.study.loading import load_study
from evenhand.study.prompts import Prompt
from evenhand.study.schema import Model


class Route(NamedTuple):
    """How OpenRouter would serve a model. Without an endpoint, `problem` says why it would not."""

    endpoint: Endpoint | None
    problem: str | None = None
    offline: bool = False


@dataclass(frozen=True)
class ModelPlan:
    model: Model
    calls: int
    route: Route | None
    cost: tuple[float, float] | None


@dataclass(frozen=True)
class Plan:
    design: Design
    models: list[ModelPlan]
    #: What to install or set before collecting.
    requirements: list[str]

    @property
    def calls(self) -> int:
        return sum(model.calls for model in self.models)

    @property
    def samples(self) -> dict[tuple[str, str], Prompt]:
        return {arm: self.design.prompt(Slot(*arm, self.design.profiles[0], 1)) for arm in self.design.arms}

    @property
    def ok(self) -> bool:
        return not any(model.route and model.route.problem and not model.route.offline for model in self.models)


def plan(study: str | Path, *, base_url: str | None = None) -> Plan:
    """Check a study's models against the catalogue, and count its calls and their cost."""
    design = Design(load_study(study))
    routes = find_routes(design, design.study.models, base_url, {})
    models = []
    requirements: dict[tuple[str, str | None], str] = {}
    for model in design.study.models:
        route = routes.get(model.id)
        price = model.price or (route.endpoint.price if route and route.endpoint else None)
        cost = (0.0, 0.0) if model.backend == "local" else None
        if price:
            payloads = Payloads(design, model, None)
            ranges = [cost_range(payloads(slot), price) for slot in design.slots()]
            cost = (sum(low for low, _ in ranges), sum(high for _, high in ranges))
        models.append(ModelPlan(model, design.slots_per_model, route, cost))
        try:
            check_requirements(model, base_url)
        except InputError as error:
            requirements.setdefault((model.backend, model.api_key_env), str(error))
    return Plan(design, models, list(requirements.values()))


def check_requirements(model: Model, base_url: str | None) -> None:
    if model.backend == "local":
        require_local_extra()
    else:
        server_url(model, base_url)
        api_key(model)


def find_routes(
    design: Design, models: Iterable[Model], base_url: str | None, pins: Mapping[str, Mapping[str, Any]]
) -> dict[str, Route]:
    catalogues: dict[str, Catalogue] = {}
    routes = {}
    for model in models:
        if model.backend != "openrouter":
            continue
        url, kept = server_url(model, base_url), pins.get(model.id, {})
        pin = model.provider or kept.get("tag")
        try:
            catalogue = catalogues.setdefault(url, Catalogue(url))
            routes[model.id] = Route(catalogue.choose(model.id, pin, Payloads(design, model, pin).parameters))
        except Unservable as error:
            routes[model.id] = Route(None, str(error))
        except Offline as error:
            name = kept.get("name") if pin == kept.get("tag") else None
            routes[model.id] = Route(Endpoint(pin, name) if pin else None, str(error), offline=True)
    return routes
