"""Readings of replies by a person, a judge model or the user's own function, as a reread dataset keeps them."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple

from evenhand._errors import CheckFailed
from evenhand.collection.answers import Answer
from evenhand.collection.answers.base import Found
from evenhand.collection.files import write_text
from evenhand.collection.layout import CODES_FILE
from evenhand.collection.outcomes import Outcome


class Code(NamedTuple):
    #: An answer as a reply would give it, or "declined" or "unread".
    answer: str
    reader: str

    def found(self, kind: Answer, called: Sequence[str]) -> Found:
        found = kind.find(self.answer, False, called)
        if found.answer is None and not kind.response.slate:
            try:
                found = Found(kind.from_number(Decimal(self.answer)))
            except InvalidOperation:
                found = Found()
        # Where the answer stands in the reply is not known, so token probabilities are sought at its opening.
        return Found(found.answer, found.answer is None and self.answer.casefold() == Outcome.DECLINED)

    @property
    def gives_an_answer(self) -> bool:
        return self.answer.casefold() not in (Outcome.DECLINED, Outcome.UNREAD)


def read_codes(directory: Path) -> dict[int, Code]:
    """By the record's number in the raw log, counted from 1 over all waves."""
    path = directory / CODES_FILE
    try:
        entries = map(json.loads, path.read_bytes().splitlines()) if path.is_file() else ()
        return {entry["record"]: Code(entry["answer"], entry["reader"]) for entry in entries}
    except (ValueError, KeyError, TypeError) as error:
        raise CheckFailed(f"{path}: damaged ({error!r}). Restore the file from a copy.") from error


def write_codes(directory: Path, codes: Mapping[int, Code]) -> None:
    lines = (json.dumps({"record": number, **codes[number]._asdict()}) + "\n" for number in sorted(codes))
    write_text(directory / CODES_FILE, "".join(lines))
