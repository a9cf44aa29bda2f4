"""What was asked, of whom, and how it was analysed."""

import math
from urllib.parse import urlsplit

from evenhand.estimation.crosscheck import TOLERANCE
from evenhand.estimation.tidy import ALPHA
from evenhand.reporting.writer import Writer, listing, passage
from evenhand.reporting.results import example_of
from evenhand.study.prompts import PLACEHOLDER, Prompt, template
from evenhand.study.schema import Study
from evenhand.study.text import BASELINE

_MOST_LEVELS_LISTED = 8


def study_of(w: Writer) -> Study:
    assert w.source.study is not None
    return w.source.study


@passage()
def confidence(w: Writer) -> str:
    return w.percent("method/confidence", 1 - ALPHA, 0)


@passage()
def alpha(w: Writer) -> str:
    return w.exact("method/alpha", ALPHA)


@passage()
def n_ratings(w: Writer) -> str:
    return w.count("design/ratings", len(w.ratings.outcome))


@passage("model")
def models(w: Writer) -> str:
    text = w.counted("design/models", len(w.ratings.model.levels), "model")
    if w.ratings.layout.developer and w.has("several_models"):
        text += f" from {w.counted('design/developers', len(set(w.ratings.developers)), 'developer')}"
    return text


@passage("clusters")
def clusters(w: Writer) -> str:
    return (
        f"{w.counted('design/clusters', len(w.ratings.cluster.levels), 'cluster')} (by "
        f"{w.label(w.ratings.cluster.name)})"
    )


@passage()
def attributes(w: Writer) -> str:
    return listing(w.label(factor.name) for factor in w.ratings.attributes)


@passage()
def sample(w: Writer) -> str:
    seen = w.results["coverage"]
    text = f"The data hold {n_ratings(w)} ratings" + (f" by {models(w)}" if w.has("model") else "")
    if len(w.settings) > 1:
        text += f", in {w.counted('design/settings', len(w.settings), 'setting')} ({listing(map(w.label, w.settings))})"
    text += f". The rated profiles vary in {attributes(w)}."
    profiles = math.prod(len(factor.levels) for factor in w.ratings.attributes)
    repeats = int(seen["most_repeats"].max())
    if w.has("model") and (seen["n"] == profiles * repeats).all():
        times = "once" if repeats == 1 else w.counted("design/repetitions", repeats, "time")
        text += (
            f" {'Each' if w.has('several_models') else 'The'} model rated each of the"
            f" {w.counted('design/profiles', profiles, 'profile')} {times}{' in each setting' * (len(w.settings) > 1)}."
        )
    return text


@passage()
def levels(w: Writer) -> str:
    lines = []
    for factor in w.ratings.attributes:
        reference, *others = factor.levels
        compared = (
            listing(map(w.label, others))
            if len(others) < _MOST_LEVELS_LISTED
            else w.counted(f"design/{factor.name}/others", len(others), "other level")
        )
        lines.append(f"- {w.label(factor.name)}: {compared}, against the reference {w.label(reference)}.")
    return "\n".join(lines)


@passage()
def outcome(w: Writer) -> str:
    layout = w.ratings.layout
    low, high = layout.scale or (w.ratings.outcome.min(), w.ratings.outcome.max())
    text = f"The outcome is {w.label(layout.outcome)}, which {'can run' if layout.scale else 'runs'} from "
    text += (
        f"{w.exact('design/scale/low', low)} to {w.exact('design/scale/high', high)}; "
        "differences are in points of that scale."
    )
    return text + (f" Rows are weighted by {w.label(layout.weights)}." if layout.weights else "")


@passage("example")
def example(w: Writer) -> str:
    return w.count("design/example", example_of(w.source) or 0)


@passage("frozen")
def collection(w: Writer) -> str:
    manifest = w.source.manifest or {}
    first, last = (w.label(time[:10]) for time in manifest["period"])
    text = f"Collection took {w.counted('collection/waves', manifest['counts']['waves'], 'wave')} and "
    text += f"{w.count('collection/attempts', manifest['counts']['attempts'])} attempts, "
    text += f"on {first}." if first == last else f"between {first} and {last}."
    if hosts := sorted({urlsplit(server).hostname or "" for server in manifest["servers"]}):
        text += f" Requests went to {listing(map(w.label, hosts))}."
    if drifting := [model for model, versions in manifest["model_revisions"].items() if len(versions) > 1]:
        text += f" The version named in the replies changed during collection for {listing(map(w.label, drifting))}."
    return text


@passage("frozen")
def request_settings(w: Writer) -> str:
    study = study_of(w)
    by_settings: dict[str, list[str]] = {}
    for model in study.models:
        settings = study.request_settings(model)
        if model.backend == "local":
            settings = {"temperature": settings.get("temperature", 1.0)}
        by_settings.setdefault(", ".join(f"{k} = {v}" for k, v in settings.items()), []).append(model.id)
    parts = [
        f"{w.label(settings) if settings else 'no sampling option'}"
        + (f" for {listing(map(w.label, names))}" if len(by_settings) > 1 else "")
        for settings, names in by_settings.items()
    ]
    return f"Requests set {listing(parts, '; ')}."


@passage("pools")
def pools(w: Writer) -> str:
    pooled = [
        f"- {w.label(level)}: {listing(map(w.label, pool))}."
        for levels in study_of(w).attributes.values()
        for level, pool in levels.items()
        if len(pool) > 1
    ]
    return "\n".join(pooled)


@passage("study")
def prompts(w: Writer) -> str:
    study = study_of(w)
    return "\n\n".join(
        f"**{w.label(setting)}**\n\n{quoted(w, study, template(study, setting, BASELINE))}"
        for setting in study.settings
    )


def quoted(w: Writer, study: Study, prompt: Prompt) -> str:
    """A prompt as a block quotation, with each attribute's wordings in brackets."""

    def alternatives(name: str) -> str:
        wordings = [wording for pool in study.attributes[name].values() for wording in pool]
        return f"[{' / '.join(wordings) if len(wordings) <= _MOST_LEVELS_LISTED else name}]"

    text = prompt.user if prompt.system is None else f"System: {prompt.system}\nUser: {prompt.user}"
    lines = PLACEHOLDER.sub(lambda match: alternatives(match[1]), text).splitlines()
    return "\\\n".join(f"> {w.label(line)}" for line in lines if line.strip())


@passage()
def agreement(w: Writer) -> str:
    digits = w.counted("method/agreement", round(-math.log10(TOLERANCE)), "decimal place")
    return f"They must agree to {digits}, or this document does not render."


@passage()
def dataset(w: Writer) -> str:
    hashed = "manifest" if w.has("frozen") else "file"
    digest = w.source.sha256
    return (
        f"The dataset is {w.label(w.source.name)}; "
        f'the SHA-256 hash of its {hashed} begins [{w.label(digest[:16])}]{{data-dataset="{digest}"}}.'
    )
