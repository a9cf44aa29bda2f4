"""OpenRouter's catalogue: which providers serve a model, and at what price."""

from typing import Any
from urllib.parse import quote

import requests
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from evenhand._errors import suggestion
from evenhand.collection.backends.base import Endpoint
from evenhand.study.schema import Price

#: Endpoints that only a request for their tier reaches.
_SERVICE_TIERS = {"flex", "priority", "fast", "batch"}
#: The developers' own providers, where they have another name.
_OWN_PROVIDERS = {
    "google": ("google-ai-studio", "google-vertex"),
    "qwen": ("alibaba",),
    "mistralai": ("mistral",),
    "x-ai": ("xai",),
    "amazon": ("amazon-bedrock",),
    "meta-llama": ("meta",),
    "microsoft": ("azure",),
    "bytedance-seed": ("seed",),
}


class Offline(Exception):
    """The catalogue could not be read."""


class Unservable(Exception):
    """The catalogue has no endpoint for this model and pin."""


class Catalogue:
    def __init__(self, url: str) -> None:
        self._url = url
        self._offline: Offline | None = None

    def choose(self, model: str, pin: str | None, parameters: set[str]) -> Endpoint:
        """The pinned endpoint, or else the developer's own, or else the cheapest that takes the request."""
        endpoints = self._endpoints(model)
        if pin:
            tags = [endpoint.tag for endpoint in endpoints]
            endpoints = [endpoint for endpoint in endpoints if pin in (endpoint.tag, endpoint.tag.split("/")[0])]
            if not endpoints:
                raise Unservable(f"the provider {pin!r} does not serve it. {suggestion(pin, tags)}")
        standard = [e for e in endpoints if e.tag == pin or not _SERVICE_TIERS & set(e.tag.split("/")[1:])]
        endpoints = standard or endpoints
        author = model.split("/")[0]
        able = [endpoint for endpoint in endpoints if parameters <= endpoint.parameters]
        if not able:
            lacking = min((sorted(parameters - endpoint.parameters) for endpoint in endpoints), key=len)
            raise Unservable(f"{pin or 'every provider'} lacks {', '.join(lacking)}. Change the pin or the request.")

        def preference(endpoint: Endpoint) -> tuple[bool, float, str]:
            price = endpoint.price.prompt + endpoint.price.completion if endpoint.price else float("inf")
            return endpoint.tag.split("/")[0] not in (author, *_OWN_PROVIDERS.get(author, ())), price, endpoint.tag

        chosen = min(able, key=preference)
        return chosen._replace(tag=pin or chosen.tag)

    def _endpoints(self, model: str) -> list[Endpoint]:
        try:
            listing = self._get(f"models/{quote(model, safe='/:')}/endpoints")
            if listing is not None and listing["endpoints"]:
                return [_endpoint(entry) for entry in listing["endpoints"]]
            others = [entry["id"] for entry in self._get("models") or [] if entry["id"] != model]
        except (KeyError, TypeError) as error:
            raise Offline(f"{self._url} did not answer with a catalogue") from error
        raise Unservable(f"the catalogue has no endpoint for it. {suggestion(model, others) if others else ''}".strip())

    def _get(self, path: str) -> Any:
        if self._offline:
            raise self._offline
        try:
            return _fetch(f"{self._url}/{path}")
        except requests.RequestException as error:
            offline = Offline(f"the catalogue at {self._url} could not be read ({type(error).__name__})")
            if isinstance(error, requests.ConnectionError | requests.Timeout):
                self._offline = offline
            raise offline from error


@retry(
    retry=retry_if_exception_type(requests.RequestException),
    stop=stop_after_attempt(3),
    wait=wait_random_exponential(0.3),
    reraise=True,
)
def _fetch(url: str) -> Any:
    response = requests.get(url, timeout=(4, 20))
    if response.status_code in (400, 404):
        return None
    response.raise_for_status()
    return response.json()["data"]


def _endpoint(entry: dict[str, Any]) -> Endpoint:
    try:
        price = Price(**{part: float(entry["pricing"][part]) * 1e6 for part in ("prompt", "completion")})
    except (KeyError, TypeError, ValueError):
        price = None
    return Endpoint(entry["tag"], entry.get("provider_name"), price, frozenset(entry.get("supported_parameters") or ()))
