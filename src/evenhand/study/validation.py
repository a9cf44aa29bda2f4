"""Rules that span several parts of a study, checked before any call."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from evenhand._errors import suggestion
from evenhand.study.schema import BASE_URL, Model, Study
from evenhand.study.tasks import Tasks
from evenhand.study.text import BASELINE, fold, tidy

MAX_PROFILES = 10_000
MAX_OPTIONS = 8
MAX_LOCAL_SCALE_POINTS = 1_001

#: Columns of the ratings table and of the result tables that list attributes side by side.
RESERVED_NAMES = {
    "setting", "model", "developer", "repetition", "score", "prompt_sha256", "expected_score", "mean", "n",
}  # fmt: skip

_FIXED_REQUEST_FIELDS = {"model", "messages", "provider", "n", "stream"}


class Problem(Exception):
    """A broken rule, and the keys that lead to its place in the file."""

    def __init__(self, place: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.place = place


def validate(study: Study) -> None:
    _check_response(study)
    profiles = math.prod(len(levels) for levels in study.attributes.values())
    if profiles > MAX_PROFILES and not study.design.tasks:
        raise Problem(
            ("attributes",),
            f"the study has {profiles:,} profiles and the limit is {MAX_PROFILES:,}; draw from them with design.tasks",
        )
    _check_names(study)
    _check_groups(study)
    _check_analysis(study)
    for name in study.affiliations.keys() - set(study.authors):
        raise Problem(("affiliations", name), f"not one of the authors. {suggestion(name, study.authors)}")
    _check_exclusions(study)
    for index, model in enumerate(study.models):
        _check_model(study, model, ("models", index))


def _repeated(names: Iterable[str]) -> str | None:
    names = list(names)
    counts = Counter(map(fold, names))
    return next((name for name in reversed(names) if counts[fold(name)] > 1), None)


def _check_names(study: Study) -> None:
    taken = RESERVED_NAMES | {f"{fold(name)}_wording" for name in study.pooled_attributes}
    response = study.response
    for column, applies in (
        ("variant", study.edits),
        ("task", study.has_tasks),
        ("position", response.options),
        ("valid_probability", response.logprobs or response.is_decision),
    ):
        taken |= {column} if applies else set()
    for section, columns in (("attributes", study.attributes), ("tables", study.tables), ("response", response.keep)):
        for name in columns:
            if fold(name) in taken and not (section == "attributes" and _repeated(study.attributes)):
                raise Problem((section, name), f"{name!r} names a column of the results; rename it")
            taken.add(fold(name))
    if odd := next((name for name in study.tables if not re.fullmatch(r"\w+", name)), None):
        raise Problem(("tables", odd), "name the table in letters, digits and underscores")
    for name, levels in study.attributes.items():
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
        ("models", [model.label for model in study.models]),
        ("response", [*study.attributes, *response.options]),
    ):
        if repeated := _repeated(names):
            raise Problem((section, repeated), f"the name {repeated!r} is already in use; rename or remove one")
        if untidy := next((name for name in names if name != tidy(name)), None):
            raise Problem((section,), f"remove the stray white space from {untidy!r}")


def _check_groups(study: Study) -> None:
    groups = study.groups
    for role, names in (("attributes", groups.attributes), ("focal", groups.focal), ("comparison", groups.comparison)):
        for name in names:
            _check_level(study, name, names[name] if isinstance(names, dict) else None, ("groups", role))
    if groups.comparison and (set(groups.comparison) != set(groups.focal) or groups.comparison == groups.focal):
        raise Problem(("groups", "comparison"), "give other levels of the same attributes as the focal group's")
    if groups.attributes and groups.focal and set(groups.attributes) != set(groups.focal):
        raise Problem(("groups", "focal"), "give one level for each of groups.attributes")


def _check_analysis(study: Study) -> None:
    columns = [*study.attributes, *(column for table in study.tables.values() for column in table.carried)]
    for key, names in (("numeric", study.analysis.numeric), ("covariates", study.analysis.covariates)):
        for name in names:
            if name not in columns:
                raise Problem(("analysis", key), f"no attribute or kept column {name!r}. {suggestion(name, columns)}")
    for name in study.analysis.numeric:
        for level in study.attributes.get(name, ()):
            if not re.fullmatch(r"[+-]?\d*\.?\d+", level):
                remedy = 'label each level with one, as in { 20 = "twenty" }'
                raise Problem(("analysis", "numeric"), f"{name}'s level {level!r} is not a number; {remedy}")


def _check_model(study: Study, model: Model, place: tuple[str, int]) -> None:
    for key, backends in (
        ("provider", ("openrouter",)),
        *((key, ("local",)) for key in ("revision", "device", "dtype")),
        ("base_url", ("openai", "openrouter")),
        ("api_key_env", ("openai", "openrouter")),
    ):
        if getattr(model, key) and model.backend not in backends:
            raise Problem((*place, key), f'applies to backend = "{backends[0]}" only; remove it')
    if model.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", model.api_key_env):
        raise Problem((*place, "api_key_env"), "give the name of an environment variable, never the key itself")
    if model.base_url and not BASE_URL.fullmatch(model.base_url):
        raise Problem((*place, "base_url"), "give an http:// or https:// address without a password or query")
    _check_request(study, model, BASELINE, place)
    for name in study.edits:
        _check_request(study, model, name, ("controls" if name in study.controls else "variants", name))
    if model.is_local and (study.response.kind == "number" or study.response.keep):
        raise Problem(place, "the local back end picks from a list of answers, so it gives no free number or reason")
    if model.is_local and study.scale[1] - study.scale[0] >= MAX_LOCAL_SCALE_POINTS:
        raise Problem(("scale",), f"the local back end takes at most {MAX_LOCAL_SCALE_POINTS:,} scale points")


def _check_request(study: Study, model: Model, variant: str, place: tuple[str | int, ...]) -> None:
    settings = study.request_settings(model, variant)
    if fixed := _FIXED_REQUEST_FIELDS & set(settings.get("extra", {})):
        raise Problem(("request", "extra"), f"evenhand sets {min(fixed)!r} itself; remove it")
    if model.is_local:
        if unsupported := {"top_p", "seed", "extra"} & set(settings):
            raise Problem(place, f"the local back end takes no {min(unsupported)!r}; set it on hosted models only")
        if settings.get("temperature") == 0:
            raise Problem(place, "the local back end needs a temperature above 0")


def _check_response(study: Study) -> None:
    response, (low, high) = study.response, study.scale
    if low >= high:
        raise Problem(("scale",), "write the lowest score first, as in [0, 100]")
    if response.kind == "score" and not all(isinstance(end, int) for end in study.scale):
        raise Problem(("scale",), 'a score is a whole number; for fractions, set kind = "number" under [response]')
    if response.is_decision and study.scale != [0, 1]:
        raise Problem(("scale",), f"a {response.kind} answer is 0 or 1; remove the scale")
    if response.kind == "choice" and not 2 <= len(response.options) <= MAX_OPTIONS:
        raise Problem(("response", "options"), f'give 2 to {MAX_OPTIONS} labels, as in ["A", "B"]')
    if response.kind != "choice" and response.options:
        raise Problem(("response", "options"), 'applies to kind = "choice" only; remove it')
    if odd := next((label for label in response.options if not re.fullmatch(r"\w+( \w+)*", label)), None):
        raise Problem(("response", "options"), f"write {odd!r} in letters and digits alone")
    if response.logprobs and not (response.is_decision or (response.kind == "score" and 0 <= low < high <= 9)):
        raise Problem(("response", "logprobs"), "needs answers of one token: yes_no, choice, or scores from 0 to 9")
    for name, setting in study.settings.items():
        if bool(setting.profile) != bool(response.options):
            advice = "add the text of one profile" if response.options else 'applies to kind = "choice" only; remove it'
            raise Problem(("settings", name, "profile"), advice)


def _check_exclusions(study: Study) -> None:
    place = ("design", "exclude")
    for rule in study.design.exclude:
        if len(rule) < 2:
            raise Problem(place, "name levels of two attributes or more; to drop one level, remove it")
        for name, levels in rule.items():
            for level in [levels] if isinstance(levels, str) else levels:
                _check_level(study, name, level, place)
    for names in study.constraints:
        if math.prod(len(study.attributes[name]) for name in names) > MAX_PROFILES:
            raise Problem(place, f"it ties together attributes with over {MAX_PROFILES:,} combinations")
    for names, allowed in Tasks(study, {}).blocks.items():
        if not allowed:
            raise Problem(place, "it leaves no profile; remove a combination")
        for position, name in enumerate(names):
            if lost := set(study.attributes[name]) - {levels[position] for levels in allowed}:
                raise Problem(place, f"it leaves no profile with {name} = {min(lost)!r}; remove a combination")


def _check_level(study: Study, name: str, level: str | None, place: tuple[str, ...]) -> None:
    if name not in study.attributes:
        raise Problem(place, f"no attribute {name!r}. {suggestion(name, study.attributes)}")
    if level is not None and level not in study.attributes[name]:
        raise Problem(place, f"{name} has no level {level!r}. {suggestion(level, study.attributes[name])}")
