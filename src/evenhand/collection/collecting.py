"""Collecting a study into a directory, one wave at a time."""

import contextlib
from dataclasses import replace
from pathlib import Path

from evenhand._errors import InputError
from evenhand.collection.asking.hosted import HostedRun
from evenhand.collection.asking.local import collect_local
from evenhand.collection.backends import backend_of, find_routes
from evenhand.collection.backends.base import Assignment
from evenhand.collection.files import exclusive, write_text
from evenhand.collection.freezing import seal, unseal
from evenhand.collection.history import History
from evenhand.collection.layout import HISTORY_FILE, MANIFEST_FILE, STUDY_FILE, TABLES_FOLDER
from evenhand.collection.log import WaveLog
from evenhand.collection.replies import RULES
from evenhand.collection.standing import Status, describe
from evenhand.collection.stimuli import open_design, table_copies, warn_of_template_syntax
from evenhand.collection.tally import StudyMismatch, Tally, replay
from evenhand.collection.verifying import check_hashes, read_manifest
from evenhand.collection.wave import Listener, Wave
from evenhand.study.design import Design
from evenhand.study.loading import load_study, read_study_text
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
    ask_again: bool = False,
) -> Status:
    """Ask for every rating that `out` lacks, and freeze it once none is missing.

    Args:
        study: A study file.
        out: The dataset's directory.
        base_url: Send hosted models' requests here instead.
        concurrency: Requests in flight, over all models.
        budget: The most to spend over all waves, in US dollars.
        timeout: One request's deadline, in seconds.
        listener: Callbacks for a display.
        ask_again: Set aside the old ratings that this version reads differently, and ask for them again.

    Returns:
        The status, with `frozen`, `complete`, `spend`, `warnings`, and for each of its `models` the counts `rated`,
        `missing`, `failed`, `refused` and `declined`.

    Examples:
        >>> eh.collect("data/open-models/study.toml", "data/open-models").complete
        True
    """
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"--concurrency: give a number from 1 to {MAX_CONCURRENCY}.")
    if not 0 < timeout <= 86_400 or (budget is not None and not budget >= 0):
        raise InputError("--timeout must be between 0 and 86,400 seconds, and --budget cannot be negative.")
    design, directory = open_design(study), Path(out)
    warn_of_template_syntax(design)
    copies = table_copies(design) | {STUDY_FILE: read_study_text(study)}
    if not (directory / STUDY_FILE).exists():
        for model in design.study.models:
            backend_of(model).check(model, base_url)
    _prepare(directory, Path(study))
    with exclusive(directory):
        history = History.read(directory)
        if ask_again:
            history.reread_under = RULES
        tally = _resume(directory, design, history, str(study))
        pending = [model for model in design.study.models if tally.missing(model.label)]
        for model in pending:
            backend_of(model).check(model, base_url)
        stopped_because = None
        if pending or any(_stored(directory / name) != text for name, text in copies.items()):
            unseal(directory)
            for name, text in copies.items():
                (directory / name).parent.mkdir(exist_ok=True)
                write_text(directory / name, text)
            history.write(directory)
        if pending:
            assignments = _assign(design, pending, history, base_url)
            servers = sorted({assignment.address.url for assignment in assignments if assignment.address})
            number = history.begin_wave(servers, [name for model in pending for name in backend_of(model).packages])
            history.write(directory)
            with contextlib.closing(WaveLog(directory, number)) as log:
                wave = Wave(number, log, tally, history, listener or Listener())
                _run(wave, history, assignments, concurrency, budget, timeout)
            history.write(directory)
            stopped_because = wave.stopped_because
        if tally.rated == tally.wanted and not (directory / MANIFEST_FILE).exists():
            seal(directory, tally, history)
    return replace(describe(directory, tally, history), stopped_because=stopped_because)


def _stored(path: Path) -> str | None:
    return path.read_bytes().decode(errors="replace") if path.is_file() else None


def _prepare(directory: Path, study: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}. Give --out a directory that can be made.") from error
    names = {path.name for path in directory.iterdir() if not path.name.startswith(".")}
    if names - {STUDY_FILE, TABLES_FOLDER} and HISTORY_FILE not in names:
        raise InputError(f"{directory}: holds other files. Give --out a new directory, or one that collect made.")
    if names == {STUDY_FILE} and read_study_text(directory / STUDY_FILE) != read_study_text(study):
        raise InputError(f"{directory}: holds another study.toml. Give --out a new directory.")


def _resume(directory: Path, design: Design, history: History, source: str) -> Tally:
    if (directory / MANIFEST_FILE).exists():
        check_hashes(directory, read_manifest(directory))
    remedy = "Undo the change, or collect into a new directory."
    if history.waves:
        earlier = load_study(directory / STUDY_FILE)
        for key in ("scale", "simulated", "response"):
            old, new = getattr(earlier, key), getattr(design.study, key)
            if key == "response":
                # What is kept is read from the replies again, so it may change.
                old, new = (response.model_dump(exclude={"keep"}, exclude_defaults=True) for response in (old, new))
            if old != new and replay(directory, open_design(directory / STUDY_FILE), history).rated:
                raise InputError(f"{source}: {key} is {new}, and {directory} was rated with {old}. {remedy}")
    try:
        return replay(directory, design, history)
    except StudyMismatch as error:
        raise InputError(f"{source} changes what {directory} has ratings for.\n{error}\n{remedy}") from None


def _assign(design: Design, pending: list[Model], history: History, base_url: str | None) -> list[Assignment]:
    routes = find_routes(design, pending, base_url, history.pins)
    history.unavailable = {}
    assignments = []
    for model in pending:
        backend, route = backend_of(model), routes.get(model.label)
        endpoint = route.endpoint if route else None
        if endpoint:
            history.pins[model.label] = {"tag": endpoint.tag, "name": endpoint.name}
        elif route:
            history.unavailable[model.label] = str(route.problem)
            continue
        requests = backend.requests(design, model, endpoint.tag if endpoint else None)
        assignments.append(Assignment(model, requests, endpoint, backend.address(model, base_url), backend.key(model)))
    return assignments


def _run(
    wave: Wave, history: History, assignments: list[Assignment], concurrency: int, budget: float | None, timeout: float
) -> None:
    for name, reason in history.unavailable.items():
        wave.give_up(name, reason)
    try:
        HostedRun(wave, assignments, budget, timeout).run(concurrency)
        for assignment in assignments:
            if not (assignment.address or wave.stopped_because):
                collect_local(wave, assignment)
    except KeyboardInterrupt:
        wave.stop("interrupted")
