"""Any server with OpenAI's chat interface."""

import functools
import os
import re
from typing import Any

from evenhand._errors import InputError
from evenhand.collection.backends.base import Address, Backend, Requests
from evenhand.collection.logprobs import TOP_LOGPROBS
from evenhand.study.design import Design
from evenhand.study.schema import BASE_URL, Model, Study


class OpenAI(Backend):
    packages = ("requests",)
    default_url: str | None = None
    key_variable: str | None = None
    headers: tuple[tuple[str, str], ...] = ()

    def fields(self, study: Study, model: Model, pin: str | None, variant: str) -> dict[str, Any]:
        """A request without its model and messages."""
        settings = study.request_settings(model, variant)
        extra, json_mode = settings.pop("extra", {}), settings.pop("json_mode", not study.response.is_decision)
        logprobs = {"logprobs": True, "top_logprobs": TOP_LOGPROBS} if study.response.logprobs else {}
        return {**({"response_format": {"type": "json_object"}} if json_mode else {}), **settings, **logprobs, **extra}

    def requests(self, design: Design, model: Model, pin: str | None) -> Requests:
        fields = functools.cache(functools.partial(self.fields, design.study, model, pin))
        return lambda slot: {"model": model.id, "messages": design.prompt(slot).messages, **fields(slot.variant)}

    def check(self, model: Model, base_url: str | None) -> None:
        self.address(model, base_url)
        self.key(model)

    def address(self, model: Model, base_url: str | None) -> Address:
        url = base_url or model.base_url or self.default_url
        if url is None:
            raise InputError(f"{model.label}: the openai back end needs base_url in the study, or --base-url.")
        if not BASE_URL.fullmatch(url):
            raise InputError("--base-url: give an http:// or https:// address without a password or query.")
        return Address(url.rstrip("/"), self.headers)

    def key(self, model: Model) -> str | None:
        variable = model.api_key_env or self.key_variable
        if variable is None:
            return None
        key = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            state = "holds spaces or non-ASCII characters" if key else "is not set"
            raise InputError(f"{model.label} needs a key, and {variable} {state}. Run: export {variable}=YOUR_KEY")
        return key
