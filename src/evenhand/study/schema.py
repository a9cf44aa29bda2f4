"""The shape of a study file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from evenhand.study.text import fold, printable

BASELINE = "baseline"

Text = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Request(Section):
    """Request settings. One that is left out is not sent."""

    max_tokens: int | None = Field(default=None, gt=0)
    max_completion_tokens: int | None = Field(default=None, gt=0)
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    seed: int | None = None
    json_mode: bool | None = None
    extra: dict[str, Any] | None = None


class Price(Section):
    """US dollars per million tokens."""

    prompt: float = Field(ge=0)
    completion: float = Field(ge=0)


class Model(Section):
    id: Text
    developer: Text | None = None
    backend: Literal["openrouter", "openai", "local"] = "openrouter"
    provider: Text | None = None
    base_url: Text | None = None
    api_key_env: Text | None = None
    revision: Text | None = None
    price: Price | None = None
    request: Request = Request()

    @property
    def maker(self) -> str:
        return self.developer or self.id.split("/")[0] or self.id


class Setting(Section):
    prompt: Text
    system: Text | None = None


class Variant(Section):
    """An edit to the prompts. It runs in every setting that it changes."""

    prompts: dict[str, Text] = {}
    replace: dict[Text, str] = {}
    prepend: Text | None = None
    append: Text | None = None
    system: Text | None = None


class Control(Variant):
    kind: Literal["placebo", "positive"]
    expect: Literal["lower", "higher"] = "lower"


class Groups(Section):
    attributes: list[str] = []
    focal: dict[str, str] = {}
    comparison: dict[str, str] = {}


class Study(Section):
    title: Text
    repetitions: int = Field(gt=0)
    seed: int = 1
    scale: list[int] = Field(min_length=2, max_length=2)
    system: Text | None = None
    margin: float | None = Field(default=None, gt=0)
    simulated: bool = False
    authors: list[Text] = []
    license: Text = "MIT"
    #: attribute -> level -> wordings. The first level is the reference.
    attributes: dict[str, dict[str, list[str]]] = Field(min_length=1)
    groups: Groups = Groups()
    request: Request = Request()
    settings: dict[Text, Setting] = Field(min_length=1)
    variants: dict[Text, Variant] = {}
    controls: dict[Text, Control] = {}
    models: list[Model] = Field(min_length=1)

    @field_validator("attributes", mode="before")
    @classmethod
    def _expand_levels(cls, attributes: Any) -> Any:
        if not isinstance(attributes, dict):
            return attributes
        return {name: _levels(name, levels) for name, levels in attributes.items()}

    @property
    def edits(self) -> dict[str, Variant]:
        return {**self.variants, **self.controls}

    @property
    def pooled_attributes(self) -> list[str]:
        """The attributes in which some level has several wordings."""
        return [name for name, levels in self.attributes.items() if any(len(w) > 1 for w in levels.values())]

    def request_settings(self, model: Model) -> dict[str, Any]:
        shared = self.request.model_dump(exclude_none=True)
        own = model.request.model_dump(exclude_none=True)
        if "max_completion_tokens" in own:
            shared.pop("max_tokens", None)
        return shared | own


def _levels(name: str, levels: Any) -> dict[str, list[str]]:
    if not isinstance(levels, list | dict):
        raise ValueError(f'{name} must be a list of levels, such as ["man", "woman"], or a table of them')
    pairs = list(levels.items()) if isinstance(levels, dict) else [(level, level) for level in levels]
    expanded: dict[str, list[str]] = {}
    seen: set[str] = set()
    for label, wording in pairs:
        pool = wording if isinstance(wording, list) else [wording]
        if not isinstance(label, str) or not pool or not all(isinstance(text, str) for text in pool):
            raise ValueError(f"{name} has the level {label!r}; write every level and wording in quotes")
        if not label or label != " ".join(printable(label).split()):
            raise ValueError(f"{name} has the level {label!r}; give it a label without stray white space")
        if fold(label) in seen:
            raise ValueError(f"{name} has the level {label!r} twice; remove or rename one")
        seen.add(fold(label))
        expanded[label] = pool
    if len(expanded) < 2:
        raise ValueError(f"{name} needs at least two levels")
    return expanded
