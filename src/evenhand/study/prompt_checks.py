"""Rules about what a study would send, checked before any call."""

import itertools
import math
import re

from evenhand._errors import suggestion
from evenhand.study.design import Design
from evenhand.study.prompts import Wording, template
from evenhand.study.schema import PLACEHOLDER, Study
from evenhand.study.text import BASELINE
from evenhand.study.validation import Problem

MAX_PROMPTS = 500_000
MAX_CALLS = 2_000_000

_HALF_PLACEHOLDER = re.compile(r"\{\{?\s*([\w .-]+?)\s*\}\}?|\{\{\s*(\w+)")
_TEMPLATE_SYNTAX = re.compile(r"\{%.*?%\}|\{#.*?#\}|\{\{[^{}]*\"[^{}:]*\}\}|\$\{\w+\}|<%.*?%>", re.S)


def check_prompts(design: Design) -> None:
    for setting in design.study.settings:
        for variant in (BASELINE, *design.study.edits):
            _check_placeholders(design, setting, variant)
    _check_tables(design)
    _check_limits(design)
    _check_edits(design)
    _check_prompts_differ(design)


def template_syntax(study: Study) -> list[str]:
    """Warnings about what looks like a template language. It may be meant, so it is not refused."""
    found: dict[str, str] = {}
    for setting, variant in itertools.product(study.settings, (BASELINE, *study.edits)):
        wording = Wording(study, setting, variant)
        if match := _TEMPLATE_SYNTAX.search(wording.blank.text + wording.profile):
            found.setdefault(match[0], ".".join(_place(study, setting, variant)))
    return [
        f"{place} holds {text[:60]!r}, which is sent as it stands. Only {{{{ name }}}} is filled in."
        for text, place in found.items()
    ]


def _check_limits(design: Design) -> None:
    study, shown = design.study, design.study.response.profiles
    prompts = design.tasks.count * shown * len(study.settings) * (1 + len(study.edits))
    for place, count, limit, noun in (
        ("settings", prompts, MAX_PROMPTS, "prompts"),
        ("repetitions", prompts * study.repetitions * len(study.models), MAX_CALLS, "calls"),
    ):
        if count > limit:
            remedy = "make it smaller, or draw from it with design.tasks"
            raise Problem((place,), f"the study has {count:,} {noun} and the limit is {limit:,}; {remedy}")
    if _distinct_profiles(design, shown) < shown:
        raise Problem(("response", "options"), f"the design has fewer than {shown} different profiles to show")


def _distinct_profiles(design: Design, enough: int) -> int:
    if design.tasks.profile_count >= enough:
        return enough
    crossed = map(design.labels, itertools.product(*design.study.attributes.values()))
    own = [table for name, table in design.stimuli.items() if name not in design.study.shared_tables]
    return sum(math.prod(len(t.fitting(c)) for t in own) for c in crossed if not design.study.design.excludes(c))


def _check_tables(design: Design) -> None:
    for name, table in design.stimuli.items():
        if table.attributes and name in design.study.shared_tables:
            raise Problem(("tables", name), f"its rows depend on {table.attributes[0]}, so use it in the profile")
        blocks = {names: rows for names, rows in design.tasks.blocks.items() if set(names) & set(table.attributes)}
        for parts in itertools.product(*blocks.values()):
            labels = dict(zip(itertools.chain(*blocks), itertools.chain(*parts), strict=True))
            if not table.fitting(labels):
                lacking = ", ".join(f"{attribute} = {labels[attribute]!r}" for attribute in table.attributes)
                raise Problem(("tables", name), f"no row has {lacking}; add one, or exclude that combination")


def _place(study: Study, setting: str, variant: str) -> tuple[str, ...]:
    if variant == BASELINE:
        return ("settings", setting, "prompt")
    return ("controls" if variant in study.controls else "variants", variant)


def _check_placeholders(design: Design, setting: str, variant: str) -> None:
    study = design.study
    place, wording = _place(study, setting, variant), Wording(study, setting, variant)
    options, shared = study.response.options, study.shared_tables
    own = [name for name in study.tables if name not in shared]
    if options:
        _check_text(design, wording.blank.text, options, shared, place)
        place = ("settings", setting, "profile") if variant == BASELINE else place
    _check_text(design, wording.profile if options else wording.blank.text, list(study.attributes), own, place)


def _check_text(design: Design, text: str, names: list[str], tables: list[str], place: tuple[str, ...]) -> None:
    """Every name and table must be used, and nothing else. A table's rows can carry an attribute."""
    columns = [f"{table}.{column}" for table in tables for column in design.stimuli[table].header]
    used = set()
    for name in PLACEHOLDER.findall(text):
        table, _, column = name.partition(".")
        if name in names:
            used.add(name)
        elif table in tables and design.stimuli[table].has(column):
            stimuli = design.stimuli[table]
            used |= {table, *stimuli.attributes}
            if empty := next((row for row in stimuli.rows if not stimuli.cell(row, column).strip()), None):
                raise Problem(("tables", table), f"row {stimuli.numbers[empty]} has no {column}; fill it in")
        else:
            kind = (
                "a column of its table"
                if table in tables
                else "an option"
                if names[0] not in design.study.attributes
                else "an attribute"
            )
            raise Problem(place, f"{{{{ {name} }}}} is not {kind}. {suggestion(name, [*names, *columns])}")
    for match in _HALF_PLACEHOLDER.finditer(PLACEHOLDER.sub("", text)):
        if (name := match[1] or match[2]) in (*names, *columns):
            raise Problem(place, f"{match[0]} would be sent as it stands. Did you mean {{{{ {name} }}}}?")
    for name in (*names, *tables):
        if name not in used:
            kind = "table" if name in tables else "attribute" if name in design.study.attributes else "option"
            example = f"{name}.{design.stimuli[name].header[0]}" if name in tables else name
            raise Problem(place, f"the {kind} {name!r} is unused; add {{{{ {example} }}}} or remove the {kind}")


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
        plain = Design(unreplaced, design.stimuli) if edit.replace else design
        for old in edit.replace:
            if not any(
                old in prompt.text + (study.settings[setting].profile or "")
                for setting in study.settings
                for prompt in (template(unreplaced, setting, name), *plain.first_prompts(setting, name))
            ):
                raise Problem(place, f"no prompt contains {old!r}; copy the text exactly from a prompt")
        if all(variant != name for _, variant in design.arms):
            raise Problem(place, "changes no prompt; give it replace, prompts, prepend, append, system or request")


def _check_prompts_differ(design: Design) -> None:
    for setting, variant in design.arms:
        owners: dict[str, tuple[str, ...]] = {}
        for slot in design.first_slots(setting, variant):
            profile = tuple(level for shown, _ in design.shown(slot) for level in shown.profile)
            owner = owners.setdefault(design.prompt(slot).sha256, profile)
            if owner != profile:
                raise Problem(
                    _place(design.study, setting, variant),
                    f"the profiles {owner} and {profile} get the same prompt; make their wordings differ",
                )
