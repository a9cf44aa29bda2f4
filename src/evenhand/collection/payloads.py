"""The request that a study sends for one slot."""

from typing import Any

from evenhand.study.design import Design, Slot, derived_seed
from evenhand.study.schema import Model


class Payloads:
    """One model's requests. `provider` is its OpenRouter pin."""

    def __init__(self, design: Design, model: Model, provider: str | None) -> None:
        self._design, self._model = design, model
        settings = design.study.request_settings(model)
        self._fields: dict[str, Any]
        if model.backend == "local":
            self._fields = {
                "decoding": "constrained",
                "scale": design.study.scale,
                "temperature": settings.get("temperature", 1.0),
                "dtype": "float32",
                "revision": model.revision,
            }
            return
        extra, json_mode = settings.pop("extra", {}), settings.pop("json_mode", True)
        self._fields = ({"response_format": {"type": "json_object"}} if json_mode else {}) | settings | extra
        if model.backend == "openrouter":
            self._fields["provider"] = {"order": [provider], "allow_fallbacks": False, "require_parameters": True}

    @property
    def parameters(self) -> set[str]:
        """The parameters that an endpoint must support."""
        return set(self._fields) - {"provider"}

    def __call__(self, slot: Slot) -> dict[str, Any]:
        payload = {"model": self._model.id, "messages": self._design.prompt(slot).messages, **self._fields}
        if self._model.backend == "local":
            payload["seed"] = derived_seed(self._design.study.seed, "draw", self._model.id, slot)
        return payload
