"""Reading a dataset's stored replies again, into a new dataset."""

import csv
import io
import shutil
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from evenhand._errors import DataWarning, InputError
from evenhand.collection.asking.function import recordable
from evenhand.collection.bodies import reply_text
from evenhand.collection.codes import Code, read_codes, write_codes
from evenhand.collection.files import write_text
from evenhand.collection.freezing import require_collection, seal
from evenhand.collection.history import History
from evenhand.collection.layout import MANIFEST_FILE, RATINGS_FILE, STUDY_FILE, TO_CODE_FILE, sealed_files
from evenhand.collection.log import Record
from evenhand.collection.outcomes import RULES, Outcome
from evenhand.collection.questions import Questions
from evenhand.collection.replaying import replay
from evenhand.collection.standing import Status, describe
from evenhand.collection.stimuli import open_design
from evenhand.collection.user_code import UserFunction, described, load_function
from evenhand.collection.verifying import check_hashes, read_manifest
from evenhand.study.design import Design, Slot
from evenhand.study.files import sha256
from evenhand.study.text import fold, guard_cell, printable, unguard_cell


def reread(
    data: str | Path,
    out: str | Path,
    *,
    codes: str | Path | None = None,
    reader: str | Callable[[str], Any] | None = None,
    run: bool = False,
) -> Status:
    """Read a dataset's stored replies with today's rules, into a new dataset. Nothing is asked, and `data` is kept.

    Args:
        data: A directory that `collect` made.
        out: The new dataset's directory. Its `to-code.csv` lists the replies that gave no answer.
        codes: A table of `record` and `answer`, and perhaps `reader`, such as `to-code.csv` filled in.
        reader: A function, or "FILE.py:NAME", from a reply's text to its answer, "declined", or None if it cannot tell.
        run: Allow the file that `reader` names to be run.

    Returns:
        The new dataset's status.

    Examples:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     eh.reread("data/open-models", f"{folder}/new").models[0].rated
        960
    """
    data, out = Path(data), Path(out)
    require_collection(data)
    if out.resolve().is_relative_to(data.resolve()) or (out.exists() and (out.is_file() or any(out.iterdir()))):
        raise InputError(f"{out}: give --out a new directory, outside {data}.")
    function = _function(reader, run)
    history, design = History.read(data), open_design(data / STUDY_FILE)
    history.reread = {"rules": RULES, "waves": len(history.waves)}
    if (data / MANIFEST_FILE).exists():
        check_hashes(data, read_manifest(data))
        history.reread["source_sha256"] = sha256(data / MANIFEST_FILE)
    readings = read_codes(data)
    if codes or function:
        given = _read_table(Path(codes)) if codes else {}
        readings |= _checked(data, design, given, function, str(codes))
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as folder:
        draft = Path(folder) / "dataset"
        standing = _write(data, draft, design, history, readings)
        if out.exists():
            out.rmdir()
        draft.rename(out)
    return replace(standing, directory=out)


def _function(reader: str | Callable[[str], Any] | None, run: bool) -> UserFunction | None:
    if callable(reader):
        return UserFunction(reader, getattr(reader, "__name__", "a function"))
    if reader and not run:
        raise InputError(f"--reader {reader} would run that file's code. If you trust it, add --run.")
    return load_function(str(reader), Path()) if reader else None


def _read_table(path: Path) -> dict[int, Code]:
    from evenhand.tables.files import read_table  # loads pandas

    frame = read_table(path, ["record", "answer"], verbatim=True)
    frame = frame.astype(object).where(frame.notna(), "").map(lambda cell: unguard_cell(str(cell).strip()))
    frame.columns = [fold(str(name)) for name in frame.columns]
    if not {"record", "answer"} <= set(frame.columns):
        raise InputError(f"{path}: it needs the columns record and answer, as in a reread dataset's {TO_CODE_FILE}.")
    codes: dict[int, Code] = {}
    for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
        if not row["answer"]:
            continue
        if not row["record"].removesuffix(".0").isdecimal():
            raise InputError(f"{path}, row {line}: the record {row['record']!r} is not a number from {TO_CODE_FILE}.")
        number, code = int(row["record"].removesuffix(".0")), Code(row["answer"], row.get("reader") or path.name)
        if fold(codes.setdefault(number, code).answer) != fold(code.answer):
            raise InputError(f"{path}, row {line}: record {number} has two answers. Keep one.")
    if not codes:
        raise InputError(f"{path}: no row has an answer. Fill in that column.")
    return codes


def _checked(
    data: Path, design: Design, given: dict[int, Code], function: UserFunction | None, source: str
) -> dict[int, Code]:
    """The table's codes, and the function's for every other reply. Each must be an answer that the study allows."""
    codes, questions = dict[int, Code](), Questions(design)

    def visit(number: int, record: Record, slot: Slot) -> None:
        text = reply_text(record["reply"])
        if not text.strip() or not (number in given or function):
            return
        code = given.get(number) or _called(function, text, number)
        if code.gives_an_answer and code.found(questions.kinds[slot.setting], design.called(slot)).answer is None:
            raise InputError(
                f"{source if number in given else code.reader}: {code.answer[:80]!r} for record {number} is no answer "
                f"that the study allows. Give one, or {Outcome.DECLINED} or {Outcome.UNREAD}."
            )
        codes[number] = code

    replay(data, design, History.read(data), visit)
    if unknown := sorted(given.keys() - codes.keys()):
        raise InputError(f"{source}: {data} has no reply with text as record {unknown[0]}. Use its {TO_CODE_FILE}.")
    if not codes:
        warnings.warn(f"{data} has no free replies, so the reader was not used.", DataWarning, stacklevel=3)
    return codes


def _called(function: UserFunction | None, text: str, number: int) -> Code:
    assert function is not None
    try:
        value = function.call(text)
        answer = ", ".join(map(str, value)) if isinstance(value, list | tuple) else recordable(value)
    except Exception as error:
        raise InputError(f"{function.version}: record {number} raised {described(error)}. Correct it.") from None
    return Code(str(answer).strip() or Outcome.UNREAD, function.version)


def _write(data: Path, draft: Path, design: Design, history: History, codes: dict[int, Code]) -> Status:
    for name in set(sealed_files(data)) - {RATINGS_FILE}:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data / name, draft / name)
    history.write(draft)
    if codes:
        write_codes(draft, codes)
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["record", "outcome", "reply", "answer"])

    def list_for_coding(number: int, record: Record, slot: Slot) -> None:
        text = printable(reply_text(record["reply"])).strip()
        if record["outcome"] in (Outcome.DECLINED, Outcome.UNREAD) and text:
            writer.writerow([number, str(record["outcome"]), guard_cell(text), ""])

    tally = replay(draft, design, history, list_for_coding)
    write_text(draft / TO_CODE_FILE, sheet.getvalue())
    has_whole_model = not all(tally.missing(model) for model in tally.models)
    if tally.rated == tally.wanted or (has_whole_model and (data / MANIFEST_FILE).exists()):
        seal(draft, tally, history)
    return describe(draft, tally, history)
