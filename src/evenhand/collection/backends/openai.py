"""Any server with OpenAI's chat interface."""

import functools
import os
import re
from typing import Any

from evenhand._errors import InputError
from evenhand.collection.answers import answer_of
from evenhand.collection.backends.base import Address, Backend, Requests
from evenhand.collection.logprobs import TOP_LOGPROBS
from evenhand.collection.outcomes import RULES
from evenhand.study.design import Design, Slot
from evenhand.study.schema import BASE_URL, Model, Study
from evenhand.study.tasks import derived_seed

#: Some servers hold a seed in a signed 32-bit number.
_SEEDS = 2**31 - 1


class OpenAI(Backend):
    packages = ("requests",)
    default_url: str | None = None
    key_variable: str | None = None
    headers: tuple[tuple[str, str], ...] = ()

    def fields(self, study: Study, model: Model, pin: str | None, setting: str, variant: str) -> dict[str, Any]:
        """A request without its model and messages."""
        response, settings = study.response, study.request_settings(model, variant)
        extra = settings.pop("extra", {})
        fields: dict[str, Any] = {}
        if settings.pop("json_mode", bool(response.outcomes) or not response.is_labelled):
            fields["response_format"] = {"type": "json_object"}
        if response.sends_schema:
            schema = {"name": "answer", "strict": True, "schema": answer_of(study, setting).schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        logprobs = {"logprobs": True, "top_logprobs": TOP_LOGPROBS} if response.logprobs else {}
        return {**fields, **settings, **logprobs, **extra}

    def requests(self, design: Design, model: Model, pin: str | None, rules: int = RULES) -> Requests:
        fields = functools.cache(functools.partial(self.fields, design.study, model, pin))

        def request(slot: Slot, retry: int = 0) -> dict[str, Any]:
            sent = {"model": model.id, "messages": design.prompt(slot).messages, **fields(slot.setting, slot.variant)}
            if rules > 2 and "seed" in sent:
                # One seed for every request would make the repetitions copies of one reply.
                sent["seed"] = derived_seed(sent["seed"], model.label, slot.key, retry) % _SEEDS
            return sent

        return request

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
