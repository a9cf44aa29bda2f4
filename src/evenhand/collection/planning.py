"""What a collection would do: its endpoints, calls and cost. No rating is asked for."""

from dataclasses import dataclass
from pathlib import Path

from evenhand._errors import InputError
from evenhand.collection.backends import backend_of, find_routes
from evenhand.collection.backends.base import Route
from evenhand.collection.costs import cost_range
from evenhand.collection.stimuli import check_before_sending, open_design
from evenhand.study.design import Design
from evenhand.study.prompts import Prompt
from evenhand.study.schema import Model, Price

#: A larger design is priced from an even sample of its tasks.
_PRICED_TASKS = 997


@dataclass(frozen=True)
class ModelPlan:
    model: Model
    calls: int
    route: Route | None
    cost: tuple[float, float] | None


@dataclass(frozen=True)
class Plan:
    """What `plan` returns: the `design`, the `calls` that it needs, and the cost for each of the `models`."""

    design: Design
    models: list[ModelPlan]
    #: What to install or set before collecting.
    requirements: list[str]

    @property
    def calls(self) -> int:
        return sum(model.calls for model in self.models)

    @property
    def samples(self) -> dict[tuple[str, str], Prompt]:
        return {arm: self.design.prompt(self.design.first_slots(*arm)[0]) for arm in self.design.arms}

    @property
    def ok(self) -> bool:
        return not any(model.route and model.route.problem and not model.route.offline for model in self.models)


def plan(study: str | Path, *, base_url: str | None = None) -> Plan:
    """Check a study's models against the catalogue, and count its calls and their cost.

    Args:
        study: A study file.
        base_url: Send hosted models' requests here instead.

    Returns:
        The plan, with `calls`, a sample prompt for each setting and variant in `samples`, what is still needed in
        `requirements`, and each of its `models` with `route` and `cost`.

    Examples:
        >>> eh.plan("data/open-models/study.toml").models[0].calls
        960
    """
    design = open_design(study)
    check_before_sending(design, study)
    routes = find_routes(design, design.study.models, base_url, {})
    models = []
    requirements: dict[tuple[str, str | None], str] = {}
    for model in design.study.models:
        backend, route = backend_of(model), routes.get(model.label)
        price = model.price or (route.endpoint.price if route and route.endpoint else backend.price)
        models.append(ModelPlan(model, design.slots_per_model, route, _cost(design, model, price) if price else None))
        try:
            backend.check(model, base_url)
        except InputError as error:
            requirements.setdefault((model.backend, model.api_key_env), str(error))
        if model.function:
            requirements["function", model.function] = f"collect needs --run, since it runs {model.function}."
    return Plan(design, models, list(requirements.values()))


def _cost(design: Design, model: Model, price: Price) -> tuple[float, float]:
    if not (price.prompt or price.completion):
        return 0.0, 0.0
    requests = backend_of(model).requests(design, model, None)
    sample = (slot for slot in design.slots(-(-design.tasks.count // _PRICED_TASKS)) if slot.repetition == 1)
    lows, highs = zip(*(cost_range(requests(slot), price) for slot in sample), strict=True)
    return sum(lows) / len(lows) * design.slots_per_model, sum(highs) / len(highs) * design.slots_per_model
