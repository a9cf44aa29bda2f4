"""OpenRouter: OpenAI's interface, with each model pinned to one provider."""

from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.collection.backends.base import Endpoint, Route
from evenhand.collection.backends.openai import OpenAI
from evenhand.study.design import Design
from evenhand.study.schema import Model, Study


class OpenRouter(OpenAI):
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    headers = (("X-OpenRouter-Cache", "false"),)

    def fields(self, study: Study, model: Model, pin: str | None, setting: str, variant: str) -> dict[str, Any]:
        provider = {"order": [pin], "allow_fallbacks": False, "require_parameters": True}
        return super().fields(study, model, pin, setting, variant) | {"provider": provider}

    def routes(
        self, design: Design, models: Sequence[Model], base_url: str | None, pins: Mapping[str, Mapping[str, Any]]
    ) -> dict[str, Route]:
        from evenhand.collection.backends.catalogue import Catalogue, Offline, Unservable  # loads `requests`

        study, routes = design.study, {}
        catalogues: dict[str, Catalogue] = {}
        for model in models:
            url, kept = self.address(model, base_url).url, pins.get(model.label, {})
            pin = model.provider or kept.get("tag")
            sent = {name for arm in design.arms for name in self.fields(study, model, pin, *arm)}
            if study.response.sends_schema:
                sent.add("structured_outputs")
            try:
                catalogue = catalogues.setdefault(url, Catalogue(url))
                routes[model.label] = Route(catalogue.choose(model.id, pin, sent - {"provider"}))
            except Unservable as error:
                routes[model.label] = Route(None, str(error))
            except Offline as error:
                name = kept.get("name") if pin == kept.get("tag") else None
                routes[model.label] = Route(Endpoint(pin, name) if pin else None, str(error), offline=True)
        return routes
