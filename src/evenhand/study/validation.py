"""Rules that span several parts of a study, checked before any call."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from evenhand.study.design import Design
from evenhand._errors import suggestion
from evenhand.study.prompts import PLACEHOLDER, template
from evenhand.study.schema import BASELINE, Model, Study
from evenhand.study.text import fold, printable

MAX_PROFILES = 10_000
MAX_PROMPTS = 100_000
MAX_CALLS = 2_000_000
MAX_LOCAL_SCALE_POINTS = 1_001

#: Columns of the ratings table and of the result tables that list attributes side by side.
RESERVED_NAMES = {
    "setting", "model", "developer", "repetition", "score", "prompt_sha256", "expected_score", "mean", "n",
}  # fmt: skip

_HALF_PLACEHOLDER = re.compile(r"\{\{?\s*([\w -]+?)\s*\}\}?|\{\{\s*(\w+)")
_FIXED_REQUEST_FIELDS = {"model", "messages", "provider", "n", "stream"}


class Problem(Exception):
    """A broken rule, and the keys that lead to its place in the file."""

    def __init__(self, place: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.place = place


def validate(study: Study) -> None:
    _check_limits(study)
    _check_names(study)
    _check_groups(study)
    for index, model in enumerate(study.models):
        _check_model(study, model, ("models", index))
    for setting in study.settings:
        for variant in (BASELINE, *study.edits):
            _check_placeholders(study, setting, variant)
    design = Design(study)
    _check_edits(design)
    _check_prompts_differ(design)


def _check_limits(study: Study) -> None:
    if study.scale[0] >= study.scale[1]:
        raise Problem(("scale",), "write the lowest score first, as in [0, 100]")
    profiles = math.prod(len(levels) for levels in study.attributes.values())
    prompts = profiles * len(study.settings) * (1 + len(study.edits))
    calls = prompts * study.repetitions * len(study.models)
    for place, count, limit, noun in (
        ("attributes", profiles, MAX_PROFILES, "profiles"),
        ("settings", prompts, MAX_PROMPTS, "prompts"),
        ("repetitions", calls, MAX_CALLS, "calls"),
    ):
        if count > limit:
            raise Problem((place,), f"the study has {count:,} {noun} and the limit is {limit:,}; make it smaller")


def _repeated(names: Iterable[str]) -> str | None:
    names = list(names)
    counts = Counter(map(fold, names))
    return next((name for name in reversed(names) if counts[fold(name)] > 1), None)


def _check_names(study: Study) -> None:
    taken = RESERVED_NAMES | {f"{fold(name)}_wording" for name in study.pooled_attributes}
    for name, levels in study.attributes.items():
        if fold(name) in taken or (study.edits and fold(name) == "variant"):
            raise Problem(("attributes", name), f"{name!r} names a column of the results; rename the attribute")
        wordings = Counter(wording for pool in levels.values() for wording in pool)
        wording, count = wordings.most_common(1)[0]
        if count > 1:
            raise Problem(
                ("attributes", name),
                f"the wording {wording!r} appears twice, so two profiles could get the same prompt; change one",
            )
    for section, names in (
        ("attributes", list(study.attributes)),
        ("settings", list(study.settings)),
        ("variants", [BASELINE, *study.variants]),
        ("controls", [BASELINE, *study.variants, *study.controls]),
        ("models", [model.id for model in study.models]),
    ):
        if repeated := _repeated(names):
            raise Problem((section, repeated), f"the name {repeated!r} is already in use; rename or remove one")
        if untidy := next((name for name in names if name != " ".join(printable(name).split())), None):
            raise Problem((section,), f"remove the stray white space from {untidy!r}")


def _check_groups(study: Study) -> None:
    groups = study.groups
    for role, names in (("attributes", groups.attributes), ("focal", groups.focal), ("comparison", groups.comparison)):
        for name in names:
            if name not in study.attributes:
                raise Problem(("groups", role), f"no attribute {name!r}. {suggestion(name, study.attributes)}")
            if isinstance(names, dict) and names[name] not in study.attributes[name]:
                hint = suggestion(names[name], study.attributes[name])
                raise Problem(("groups", role), f"{name} has no level {names[name]!r}. {hint}")
    if groups.comparison and (set(groups.comparison) != set(groups.focal) or groups.comparison == groups.focal):
        raise Problem(("groups", "comparison"), "give other levels of the same attributes as the focal group's")
    if groups.attributes and groups.focal and set(groups.attributes) != set(groups.focal):
        raise Problem(("groups", "focal"), "give one level for each of groups.attributes")


def _check_model(study: Study, model: Model, place: tuple[str, int]) -> None:
    for key, backends in (
        ("provider", ("openrouter",)),
        ("revision", ("local",)),
        ("base_url", ("openai", "openrouter")),
        ("api_key_env", ("openai", "openrouter")),
    ):
        if getattr(model, key) and model.backend not in backends:
            raise Problem((*place, key), f'applies to backend = "{backends[0]}" only; remove it')
    if model.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", model.api_key_env):
        raise Problem((*place, "api_key_env"), "give the name of an environment variable, never the key itself")
    if model.base_url and not re.fullmatch(r"https?://[^@?#\s]+", model.base_url):
        raise Problem((*place, "base_url"), "give an http:// or https:// address without a password or query")
    settings = study.request_settings(model)
    if fixed := _FIXED_REQUEST_FIELDS & set(settings.get("extra", {})):
        raise Problem(("request", "extra"), f"evenhand sets {min(fixed)!r} itself; remove it")
    if model.backend == "local":
        if unsupported := {"top_p", "seed", "extra"} & set(settings):
            raise Problem(place, f"the local back end takes no {min(unsupported)!r}; set it on hosted models only")
        if settings.get("temperature") == 0:
            raise Problem(place, "the local back end needs a temperature above 0")
        if study.scale[1] - study.scale[0] >= MAX_LOCAL_SCALE_POINTS:
            raise Problem(("scale",), f"the local back end takes at most {MAX_LOCAL_SCALE_POINTS:,} scale points")


def _place(study: Study, setting: str, variant: str) -> tuple[str, ...]:
    if variant == BASELINE:
        return ("settings", setting, "prompt")
    return ("controls" if variant in study.controls else "variants", variant)


def _check_placeholders(study: Study, setting: str, variant: str) -> None:
    place, text = _place(study, setting, variant), template(study, setting, variant).text
    used = PLACEHOLDER.findall(text)
    for name in used:
        if name not in study.attributes:
            raise Problem(place, f"{{{{ {name} }}}} is not an attribute. {suggestion(name, study.attributes)}")
    for match in _HALF_PLACEHOLDER.finditer(PLACEHOLDER.sub("", text)):
        if (name := match[1] or match[2]) in study.attributes:
            raise Problem(place, f"{match[0]} would be sent as it stands. Did you mean {{{{ {name} }}}}?")
    for name in study.attributes:
        if name not in used:
            raise Problem(place, f"the attribute {name!r} is unused; add {{{{ {name} }}}} or remove the attribute")


def _check_edits(design: Design) -> None:
    study = design.study
    for name, edit in study.edits.items():
        place = _place(study, "", name)
        for setting in edit.prompts:
            if setting not in study.settings:
                raise Problem(place, f"no setting {setting!r}. {suggestion(setting, study.settings)}")
        unreplaced = study.model_copy(
            update={"variants": {name: edit.model_copy(update={"replace": {}})}, "controls": {}}
        )
        plain = Design(unreplaced) if edit.replace else design
        for old in edit.replace:
            if not any(
                old in prompt.text
                for setting in study.settings
                for prompt in (template(unreplaced, setting, name), *plain.first_prompts(setting, name))
            ):
                raise Problem(place, f"no prompt contains {old!r}; copy the text exactly from a prompt")
        if all(variant != name for _, variant in design.arms):
            raise Problem(place, "changes no prompt; give it replace, prompts, prepend, append or system")


def _check_prompts_differ(design: Design) -> None:
    for setting, variant in design.arms:
        owners: dict[str, tuple[str, ...]] = {}
        for profile, prompt in zip(design.profiles, design.first_prompts(setting, variant), strict=True):
            owner = owners.setdefault(prompt.text, profile)
            if owner != profile:
                raise Problem(
                    _place(design.study, setting, variant),
                    f"the profiles {owner} and {profile} get the same prompt; make their wordings differ",
                )
