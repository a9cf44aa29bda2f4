"""OpenAI's batch files: the missing requests out, and their results in."""

import hashlib
import itertools
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evenhand._errors import DataWarning, InputError
from evenhand.collection.backends import batch_requests
from evenhand.collection.bodies import mapping
from evenhand.collection.costs import charged
from evenhand.collection.files import replacing
from evenhand.collection.outcomes import SETTLED
from evenhand.collection.records import Attempt
from evenhand.collection.tally import Tally
from evenhand.study.design import Slot
from evenhand.study.schema import Model

#: OpenAI's limits for one file, which must also be for one model.
MAX_REQUESTS, MAX_BYTES = 50_000, 200_000_000

#: The slot's hash, its attempts so far, those in which the model replied, and the request's hash.
_ID = re.compile(r"([0-9a-f]{20})-(\d{1,6})-(\d{1,6})-([0-9a-f]{24})")
_SAVED_TOGETHER = 1_000


def hosted(models: Iterable[Model]) -> list[Model]:
    return [model for model in models if model.backend in ("openai", "openrouter")]


def export_requests(tally: Tally, path: Path) -> list[Path]:
    """Write every missing request. The first file is `path`, and later ones have -0002 and so on after its stem."""
    written: list[Path] = []
    path.parent.mkdir(parents=True, exist_ok=True)
    for model in hosted(tally.design.study.models):
        for _, lines in itertools.groupby(_in_parts(_request_lines(tally, model)), lambda pair: pair[0]):
            written.append(_part(path, len(written) + 1))
            _require_replaceable(written[-1])
            with replacing(written[-1]) as file:
                file.writelines(line for _, line in lines)
    # What is left of an earlier export would be paid for twice.
    for number in itertools.count(len(written) + 1):
        if not _is_export(_part(path, number)):
            break
        _part(path, number).unlink()
    return written


def _part(path: Path, number: int) -> Path:
    return path if number == 1 else path.with_stem(f"{path.stem}-{number:04d}")


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rf'\{{"custom_id": "{_ID.pattern}", "method"'.encode(), file.read(200)))


def _require_replaceable(path: Path) -> None:
    if path.is_dir() or (path.exists() and path.stat().st_size and not _is_export(path)):
        raise InputError(f"{path}: it exists, and is not an earlier export. Give --export another name.")


def _request_lines(tally: Tally, model: Model) -> Iterator[bytes]:
    requests, own = batch_requests(tally.design, model), tally.models[model.label]
    for slot in tally.missing_slots(model.label):
        failures = own.failures_of(slot)
        request = requests(slot, failures.replies)
        name = f"{_slot_hash(model, slot)}-{failures.attempts}-{failures.replies}-{_request_hash(request)}"
        line = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": request}
        yield json.dumps(line).encode() + b"\n"


def _in_parts(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    part, count, size = 0, 0, 0
    for line in lines:
        if count == MAX_REQUESTS or size + len(line) > MAX_BYTES:
            part, count, size = part + 1, 0, 0
        count, size = count + 1, size + len(line)
        yield part, line


def _slot_hash(model: Model, slot: Slot) -> str:
    return hashlib.sha256(json.dumps([model.label, slot.key]).encode()).hexdigest()[:20]


def _request_hash(request: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:24]


class _Result(NamedTuple):
    model: Model
    slot: Slot
    attempts: int
    retry: int
    request: dict[str, Any]
    line: dict[str, Any]


class Results:
    """The lines of result files, each matched to the request that the study makes today."""

    def __init__(self, tally: Tally, paths: Sequence[Path]) -> None:
        self._tally, self._paths = tally, paths
        self._models = hosted(tally.design.study.models)
        self._requests = {model.label: batch_requests(tally.design, model) for model in self._models}
        slots = list(tally.design.slots())
        self._slots = [{int(_slot_hash(model, slot), 16): slot for slot in slots} for model in self._models]
        #: How many lines were `saved`, `known` already, or `broken`.
        self.counts: Counter[str] = Counter()

    def has_news(self) -> bool:
        """Check every line, so that a file from another study is refused before any of it is saved."""
        self.counts.clear()
        news = sum(self._attempt(result) is not None for result in self._results())
        return news > 0

    def news(self) -> Iterator[tuple[str, list[Attempt]]]:
        """The attempts that the dataset lacks, by model. The caller saves each lot before it asks for the next."""
        self.counts.clear()
        lots: dict[str, dict[Slot, Attempt]] = {model.label: {} for model in self._models}
        for result in self._results():
            lot = lots[result.model.label]
            if result.slot in lot or len(lot) == _SAVED_TOGETHER:
                yield result.model.label, list(lot.values())
                lot.clear()
            if attempt := self._attempt(result):
                lot[result.slot] = attempt
                self.counts["saved"] += 1
        yield from ((label, list(lot.values())) for label, lot in lots.items() if lot)

    def tell(self, notice: Callable[[str], None]) -> None:
        notice(f"Imported {self.counts['saved']:,} results, and passed over {self.counts['known']:,} that were known.")
        if broken := self.counts["broken"]:
            message = f"{broken:,} of the results' lines are not whole, so their requests are still missing."
            warnings.warn(message, DataWarning, stacklevel=3)

    def _attempt(self, result: _Result) -> Attempt | None:
        own, reply = self._tally.models[result.model.label], _reply(result.line)
        if result.slot not in own.ratings:
            reading = self._tally.questions.read(result.slot, result.request, reply)
            if reading.outcome in SETTLED or result.attempts >= own.failures_of(result.slot).attempts:
                cost, name = charged(reply, result.model.price), result.line["custom_id"]
                return Attempt(result.slot, result.request, reply, reading, cost, result.retry, name)
        self.counts["known"] += 1
        return None

    def _results(self) -> Iterator[_Result]:
        for path in self._paths:
            whole = broken = 0
            for number, line in _lines(path):
                if line is None:
                    broken += 1
                else:
                    whole += 1
                    yield self._matched(line, f"{path}, line {number}")
            if broken and not whole:
                raise InputError(f"{path}: no line is a JSON object. Give a batch's output or error file, in UTF-8.")
            self.counts["broken"] += broken

    def _matched(self, line: dict[str, Any], place: str) -> _Result:
        if "response" not in line and "error" not in line:
            raise InputError(f"{place}: it has no response. Give the batch's output or error file, not its requests.")
        name = _ID.fullmatch(str(line.get("custom_id")))
        for model, slots in zip(self._models, self._slots, strict=True):
            if name and (slot := slots.get(int(name[1], 16))):
                request = self._requests[model.label](slot, int(name[3]))
                if _request_hash(request) != name[4]:
                    raise InputError(
                        f"{place}: its hash is not that of the request that the study makes now, so nothing was "
                        "imported. Undo what changed in the study since the export."
                    )
                return _Result(model, slot, int(name[2]), int(name[3]), request, line)
        shown = str(line.get("custom_id"))[:70]
        raise InputError(f"{place}: the study has no request {shown!r}, so nothing was imported. Check the file.")


def _lines(path: Path) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line that is not blank. One that is no JSON object, such as the end of a cut download, is None."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give --import a batch's output file.") from error
    with file:
        for number, text in enumerate(file, 1):
            try:
                line = json.loads(text, parse_constant=str)
            except (ValueError, RecursionError):
                line = None
            if text.strip():
                yield number, line if isinstance(line, dict) else None


def _reply(line: dict[str, Any]) -> dict[str, Any]:
    response, error = mapping(line.get("response")), line.get("error")
    status, body = response.get("status_code"), response.get("body")
    error = mapping(error).get("error", error)
    # Early versions of vLLM, and its documentation, give the completion itself as the response.
    if "choices" in response:
        status, body = 200, response
    # A data frame that the results passed through may have written 200 as 200.0 or "200".
    if re.fullmatch(r"[1-5]\d\d(?:\.0)?", str(status), re.A) and (body or error):
        return {"status": int(str(status)[:3]), "headers": {}, "body": body or {"error": error}}
    return {"failure": f"the batch did not run it: {str(mapping(error).get('message', error))[:200]}"}
