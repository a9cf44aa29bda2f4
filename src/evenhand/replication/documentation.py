"""A replication package's README, codebook, prompts, licence and citation file, filled in from the data."""

import json
import platform
import re
from collections import Counter
from datetime import datetime
from importlib import metadata
from pathlib import Path
from string import Template

import yaml

from evenhand.reporting.ledger import Claim, Paper, escape
from evenhand.reporting.source import expand
from evenhand.reporting.results import Results
from evenhand.study.design import Design
from evenhand.study.schema import Study

_FIGURE_PROGRAM = "evenhand.reporting.figures.save_figures"


def template(name: str) -> str:
    return (Path(__file__).parent / "templates" / f"{name}.txt").read_text(encoding="utf-8")


def documentation(results: Results, paper: Paper, datasets: list[str], source: str) -> dict[str, str]:
    study, manifest = results.source.study, results.source.manifest
    assert study is not None and manifest is not None
    start, end = map(datetime.fromisoformat, manifest["period"])
    left_out = [
        f"- {escape(model['model'])} is left out: {escape(model['reason'])}" for model in manifest["models_left_out"]
    ]
    facts = {name: f"{count:,}" for name, count in manifest["counts"].items()} | {
        "title": escape(study.title),
        "data": datasets[0],
        "datasets": ", ".join(f"`{place}/`" for place in datasets),
        "origin": "**These ratings are simulated.**"
        if study.simulated
        else "The ratings are primary data, collected from language models.",
        "credit": " The design and prompts are those of Maxim Chupilkin, whose own ratings are not included."
        * paper.conditions["replication"],
        "start": f"{start:%Y-%m-%d}",
        "end": f"{end:%Y-%m-%d}",
        "minutes": f"{max(1, (end - start).total_seconds() / 60):,.0f}",
        "spend": f"{manifest['spend_usd']:,.2f}",
        "license": escape(study.license),
        "sha256": results.source.sha256,
        "python": platform.python_version(),
        "software": ", ".join(escape(f"{name} {version}") for name, version in manifest["software"].items()),
        "model_rows": "\n".join(
            f"| {escape(m)} | {escape(', '.join(v))} |" for m, v in manifest["model_revisions"].items()
        ),
        "left_out": "\n".join(left_out) or "No model is left out.",
        "exhibits": _exhibits(source, paper),
        "attribute_rows": _attribute_rows(study),
        "setting_names": escape(", ".join(study.settings)),
        "low": str(study.scale[0]),
        "high": str(study.scale[1]),
    }
    texts = {name: Template(template(name)).substitute(facts) for name in ("README.md", "CODEBOOK.md")}
    # A checkout's own egg-info can come first, and it has no copy of the licence.
    licence = next(
        filter(None, (found.read_text("licenses/LICENSE") for found in metadata.distributions(name="evenhand")))
    )
    texts["LICENSE"] = (
        f"The data are under this licence: {study.license}. The code is under the licence below.\n\n{licence}"
    )
    return texts | {"prompts.jsonl": _prompts(study), "CITATION.cff": _citation(study, f"{end:%Y-%m-%d}")}


def _attribute_rows(study: Study) -> str:
    rows = [
        f"| {escape(name)} | The level shown; the first is the reference | {escape(', '.join(levels))} |"
        for name, levels in study.attributes.items()
    ]
    rows += [
        f"| {escape(name)}_wording | The wording dealt from the level's pool | see `study.toml` |"
        for name in study.pooled_attributes
    ]
    if study.edits:
        rows.append(f"| variant | The edit made to the prompt | {escape(', '.join(['baseline', *study.edits]))} |")
    return "\n".join(rows)


def _exhibits(source: str, paper: Paper) -> str:
    def function_of(claim: Claim) -> str:
        return "" if claim.kind == "label" else f"«{claim.function}»"

    shown, rows = expand(source, paper, function_of), []
    counts: Counter[str] = Counter()
    for kind, name, body in re.findall(r"^::: \{#(fig|tbl)-([\w-]+)\}$(.*?)^:::$", shown, re.M | re.S):
        counts[kind] += 1
        cells = "".join(line for line in body.splitlines() if line.startswith("|"))
        programs = [_FIGURE_PROGRAM] if kind == "fig" else sorted(set(re.findall("«(.*?)»", cells)))
        title = f"{'Figure' if kind == 'fig' else 'Table'} {counts[kind]} ({name})"
        rows.append(f"| {title} | {', '.join(f'`{program}`' for program in programs)} |")
    return "\n".join(rows)


def _prompts(study: Study) -> str:
    design = Design(study)
    first_slots = {design.prompt(slot): slot for slot in design.slots()}
    return "".join(
        json.dumps(
            {
                "prompt_sha256": prompt.sha256,
                "setting": slot.setting,
                "variant": slot.variant,
                "profile": design.labels(slot.profile),
                "messages": prompt.messages,
            }
        )
        + "\n"
        for prompt, slot in first_slots.items()
    )


def _citation(study: Study, date: str) -> str:
    citation = {
        "cff-version": "1.2.0",
        "message": "If you use these data, cite them as below.",
        "type": "dataset",
        "title": study.title,
        "authors": [{"name": name} for name in study.authors or ["anonymous"]],
        "date-released": date,
        "license": study.license,
    }
    return yaml.safe_dump(citation, sort_keys=False, allow_unicode=True)
