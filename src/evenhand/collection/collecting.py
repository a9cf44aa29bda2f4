"""Collecting a study into a directory, one wave at a time."""

import contextlib
from dataclasses import replace
from pathlib import Path

from evenhand.collection.backends.hosted import HostedRun
from evenhand.collection.backends.lane import Lane
from evenhand.collection.backends.local import collect_local
from evenhand.collection.backends.transport import Server, api_key, server_url
from evenhand.collection.files import exclusive, write_text
from evenhand.collection.freezing import MANIFEST_FILE, STUDY_FILE, seal, unseal
from evenhand.collection.history import History
from evenhand.collection.log import WaveLog
from evenhand.collection.payloads import Payloads
from evenhand.collection.planning import check_requirements, find_routes
from evenhand.collection.standing import Status, describe
from evenhand.collection.tally import StudyMismatch, Tally, replay
from evenhand.collection.verifying import check_hashes, read_manifest
from evenhand.collection.wave import Listener, Wave
from evenhand.study.design import Design
from evenhand._errors import InputError
from evenhand.study.loading import load_study, parse_study, read_study_text
from evenhand.study.schema import Model

MAX_CONCURRENCY = 1_024


def collect(
    study: str | Path,
    out: str | Path,
    *,
    base_url: str | None = None,
    concurrency: int = 16,
    budget: float | None = None,
    timeout: float = 180.0,
    listener: Listener | None = None,
) -> Status:
    """Ask for every rating that `out` lacks, and freeze it once none is missing.

    `budget` is in US dollars and covers all waves. `timeout` is the deadline of one request, in seconds.
    """
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"--concurrency: give a number from 1 to {MAX_CONCURRENCY}.")
    if not 0 < timeout <= 86_400 or (budget is not None and not budget >= 0):
        raise InputError("--timeout must be between 0 and 86,400 seconds, and --budget cannot be negative.")
    text, directory = read_study_text(study), Path(out)
    design = Design(parse_study(text, str(study)))
    if not (directory / STUDY_FILE).exists():
        for model in design.study.models:
            check_requirements(model, base_url)
    _prepare(directory, Path(study))
    with exclusive(directory):
        history = History.read(directory)
        tally = _resume(directory, design, history, str(study))
        pending = [model for model in design.study.models if tally.missing(model.id)]
        for model in pending:
            check_requirements(model, base_url)
        stopped_because = None
        if pending or read_study_text(directory / STUDY_FILE) != text:
            unseal(directory)
            write_text(directory / STUDY_FILE, text)
        if pending:
            lanes = _open_lanes(design, tally, pending, history, base_url)
            local = [model for model in pending if model.backend == "local"]
            number = history.begin_wave(sorted({lane.server.url for lane in lanes}), local=bool(local))
            history.write(directory)
            with contextlib.closing(WaveLog(directory, number)) as log:
                wave = Wave(number, log, tally, history, listener or Listener())
                _run(wave, history, lanes, local, concurrency, budget, timeout)
            history.write(directory)
            stopped_because = wave.stopped_because
        if tally.rated == tally.wanted and not (directory / MANIFEST_FILE).exists():
            seal(directory, tally, history)
    return replace(describe(directory, tally, history), stopped_because=stopped_because)


def _prepare(directory: Path, study: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}. Give --out a directory that can be made.") from error
    names = {path.name for path in directory.iterdir() if not path.name.startswith(".")}
    if names - {STUDY_FILE} and "collection.json" not in names:
        raise InputError(f"{directory}: holds other files. Give --out a new directory, or one that collect made.")
    if names == {STUDY_FILE} and read_study_text(directory / STUDY_FILE) != read_study_text(study):
        raise InputError(f"{directory}: holds another study.toml. Give --out a new directory.")


def _resume(directory: Path, design: Design, history: History, source: str) -> Tally:
    if (directory / MANIFEST_FILE).exists():
        check_hashes(directory, read_manifest(directory))
    remedy = "Undo the change, or collect into a new directory."
    if history.waves:
        earlier = load_study(directory / STUDY_FILE)
        for key in ("scale", "simulated"):
            old, new = getattr(earlier, key), getattr(design.study, key)
            if old != new and replay(directory, Design(earlier), history.pins).rated:
                raise InputError(f"{source}: {key} is {new}, and {directory} was rated with {old}. {remedy}")
    try:
        return replay(directory, design, history.pins)
    except StudyMismatch as error:
        raise InputError(f"{source} changes what {directory} has ratings for.\n{error}\n{remedy}") from None


def _open_lanes(
    design: Design, tally: Tally, pending: list[Model], history: History, base_url: str | None
) -> list[Lane]:
    routes = find_routes(design, pending, base_url, history.pins)
    history.unavailable = {}
    servers: dict[tuple[str, str | None, bool], Server] = {}
    lanes = []
    for model in pending:
        route = routes.get(model.id)
        endpoint = route.endpoint if route else None
        if endpoint:
            history.pins[model.id] = {"tag": endpoint.tag, "name": endpoint.name}
        elif route:
            history.unavailable[model.id] = str(route.problem)
        if endpoint or model.backend == "openai":
            address = (server_url(model, base_url), api_key(model), model.backend == "openrouter")
            server = servers.setdefault(address, Server(*address))
            payloads = Payloads(design, model, endpoint.tag if endpoint else None)
            lanes.append(Lane(model, server, endpoint, payloads, tally.missing_slots(model.id)))
    return lanes


def _run(
    wave: Wave,
    history: History,
    lanes: list[Lane],
    local: list[Model],
    concurrency: int,
    budget: float | None,
    timeout: float,
) -> None:
    for name, reason in history.unavailable.items():
        wave.give_up(name, reason)
    try:
        HostedRun(wave, lanes, budget, timeout).run(concurrency)
        for model in local:
            if not wave.stopped_because:
                collect_local(wave, model)
    except KeyboardInterrupt:
        wave.stop("interrupted")
