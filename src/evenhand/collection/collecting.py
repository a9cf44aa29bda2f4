"""Collecting a study into a directory, one wave at a time."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evenhand._errors import InputError
from evenhand.collection.asking.hosted import HostedRun, Limits
from evenhand.collection.asking.local import collect_local
from evenhand.collection.backends import backend_of, find_routes
from evenhand.collection.backends.base import Assignment
from evenhand.collection.batches import Results, export_requests, hosted
from evenhand.collection.files import exclusive, write_text
from evenhand.collection.freezing import seal, unseal
from evenhand.collection.history import History
from evenhand.collection.layout import HISTORY_FILE, MANIFEST_FILE, STUDY_FILE, TABLES_FOLDER
from evenhand.collection.log import WaveLog
from evenhand.collection.outcomes import RULES
from evenhand.collection.replaying import StudyMismatch, replay
from evenhand.collection.standing import Status, describe
from evenhand.collection.stimuli import check_before_sending, open_design, table_copies
from evenhand.collection.tally import Tally
from evenhand.collection.user_code import UserFunction, load_function
from evenhand.collection.verifying import check_hashes, read_manifest
from evenhand.collection.wave import Listener, Wave
from evenhand.study.design import Design
from evenhand.study.loading import load_study, read_study_text
from evenhand.study.schema import Model, Study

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
    keep_unread: bool = False,
    run: bool = False,
    export: str | Path | None = None,
    import_: str | Path | Sequence[str | Path] | None = None,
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
        keep_unread: Go on asking a model whose first replies are mostly unread.
        run: Allow models that are Python functions.
        export: Write the missing requests to this batch file, and send nothing. The status lists it in `exported`.
        import_: Take a batch's results from this file or these files, and send nothing.

    Returns:
        The status, with `frozen`, `complete`, `spend`, `warnings`, and for each of its `models` the counts `rated`,
        `missing`, `failed`, `refused`, `declined` and `unread`.

    Examples:
        >>> eh.collect("data/open-models/study.toml", "data/open-models").complete
        True
    """
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"--concurrency: give a number from 1 to {MAX_CONCURRENCY}.")
    if not 0 < timeout <= 86_400 or (budget is not None and not budget >= 0):
        raise InputError("--timeout must be between 0 and 86,400 seconds, and --budget cannot be negative.")
    design, directory, listener = open_design(study), Path(out), listener or Listener()
    imports = [Path(import_)] if isinstance(import_, str | Path) else [Path(path) for path in import_ or ()]
    is_batch = bool(export or imports)
    if is_batch and not hosted(design.study.models):
        raise InputError(f"{study}: a batch is for hosted models, and the study has none. Collect it without one.")
    if not (directory / STUDY_FILE).exists():
        _check_ready(design, Path(study), [] if is_batch else design.study.models, base_url, run)
    _prepare(directory, Path(study))
    with exclusive(directory):
        history = History.read(directory)
        history.asks_forbidden_again = True
        if ask_again:
            history.reread_under = RULES
        tally = _resume(directory, design, history, str(study))
        pending = [model for model in design.study.models if tally.missing(model.label)]
        if pending and (directory / STUDY_FILE).exists():
            _check_ready(design, Path(study), [] if is_batch else pending, base_url, run)
        functions = {} if is_batch else _load_functions(pending, Path(study).parent)
        results = Results(tally, imports) if imports else None
        has_news = results is not None and results.has_news()
        _store_study(directory, design, Path(study), history, bool(pending))
        stopped_because = None
        if results and has_news:
            with _wave(directory, tally, history, listener, ["batch file"], []) as wave:
                for model, attempts in results.news():
                    wave.save(model, attempts)
        elif pending and not is_batch:
            assignments = _assign(design, pending, history, base_url, functions)
            servers = sorted({assignment.address.url for assignment in assignments if assignment.address})
            packages = [name for model in pending for name in backend_of(model).packages]
            with _wave(directory, tally, history, listener, servers, packages) as wave:
                _run(wave, history, assignments, Limits(concurrency, budget, timeout, keep_unread))
            stopped_because = wave.stopped_because
        if results:
            results.tell(listener.notice)
        exported = export_requests(tally, Path(export)) if export else []
        if tally.rated == tally.wanted and not (directory / MANIFEST_FILE).exists():
            seal(directory, tally, history)
    return replace(describe(directory, tally, history), stopped_because=stopped_because, exported=exported)


def _check_ready(design: Design, study: Path, asked: Sequence[Model], base_url: str | None, run: bool) -> None:
    check_before_sending(design, study)
    for model in asked:
        backend_of(model).check(model, base_url)
        if model.function and not run:
            raise InputError(f"{model.label} is the Python function {model.function}. If you trust it, add --run.")


def _load_functions(models: Sequence[Model], folder: Path) -> dict[str, UserFunction]:
    return {model.label: load_function(model.function, folder) for model in models if model.function}


def _store_study(directory: Path, design: Design, study: Path, history: History, is_pending: bool) -> None:
    copies = table_copies(design) | {STUDY_FILE: read_study_text(study)}
    if is_pending or any(_stored(directory / name) != text for name, text in copies.items()):
        unseal(directory)
        for name, text in copies.items():
            (directory / name).parent.mkdir(exist_ok=True)
            write_text(directory / name, text)
        history.write(directory)


@contextlib.contextmanager
def _wave(
    directory: Path, tally: Tally, history: History, listener: Listener, servers: list[str], packages: list[str]
) -> Iterator[Wave]:
    number = history.begin_wave(servers, packages)
    history.write(directory)
    with contextlib.closing(WaveLog(directory, number)) as log:
        yield Wave(number, log, tally, history, listener)
    history.write(directory)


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
        before, now = _how_replies_are_read(earlier), _how_replies_are_read(design.study)
        for key in (key for key in before if key in now and before[key] != now[key]):
            if replay(directory, open_design(directory / STUDY_FILE), history).rated:
                raise InputError(
                    f"{source}: {key} is {now[key]}, and {directory} was rated with {before[key]}. {remedy}"
                )
    try:
        return replay(directory, design, history)
    except StudyMismatch as error:
        raise InputError(f"{source} changes what {directory} has ratings for.\n{error}\n{remedy}") from None


def _how_replies_are_read(study: Study) -> dict[str, object]:
    return {
        "scale": study.scale,
        "simulated": study.simulated,
        # What is kept is read from the replies again, so it may change.
        "response": study.response.model_dump(exclude={"keep"}, exclude_defaults=True, by_alias=True),
        **{f"settings.{name}.scale": study.scale_of(name) for name in study.settings},
    }


def _assign(
    design: Design, pending: list[Model], history: History, base_url: str | None, functions: dict[str, UserFunction]
) -> list[Assignment]:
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
        address, function = backend.address(model, base_url), functions.get(model.label)
        assignments.append(Assignment(model, requests, endpoint, address, backend.key(model), function))
    return assignments


def _run(wave: Wave, history: History, assignments: list[Assignment], limits: Limits) -> None:
    for name, reason in history.unavailable.items():
        wave.give_up(name, reason)
    try:
        HostedRun(wave, assignments, limits).run()
        for assignment in assignments:
            if assignment.model.is_local and not wave.stopped_because:
                collect_local(wave, assignment)
    except KeyboardInterrupt:
        wave.stop("interrupted")
