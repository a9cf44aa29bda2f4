"""The claims file: drafted, corrected in a spreadsheet, and checked.

A spreadsheet rewrites numbers and loses characters, so a row finds its number by the words of its sentence
and its place in it, and the value is always read from the document.
"""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from evenhand._errors import InputError, suggestion
from evenhand.auditing.findings import Finding, Status
from evenhand.auditing.printed.checking import finding_for
from evenhand.auditing.printed.numbers import SLOT, Printed, Sentence, read_sentences
from evenhand.auditing.recomputing.drafting import Draft
from evenhand.auditing.recomputing.quantities import Key, Quantities, spell
from evenhand.tables.factors import find
from evenhand.tables.files import read_table

COLUMNS = ("printed", "quantity", "sign", "candidates", "sentence", "place", "occurrence")
REVERSED = "reversed"

_LEAST_SIMILARITY = 0.6
_CELL_BREAK = " | "
_HUNDREDTHS = re.compile(r" ?(?:percentage[- ]points?|pp)\b")


def claims_table(drafts: Sequence[Draft], sentences: Sequence[Sentence]) -> pd.DataFrame:
    occurrence = {s.start: number for twins in _by_words(sentences).values() for number, s in enumerate(twins, 1)}
    rows = [
        (
            draft.number.bound + draft.number.text.strip(),
            spell(draft.keys[0]) if draft.is_settled else "",
            REVERSED * draft.is_reversed,
            "" if draft.is_settled else "; ".join(map(spell, draft.keys)),
            draft.sentence.text.replace("\t", _CELL_BREAK).strip()[:30_000],
            draft.sentence.numbers.index(draft.number) + 1,
            occurrence[draft.sentence.start],
        )
        for draft in drafts
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def check_claims(path: Path, text: str, quantities: Quantities) -> tuple[list[Finding], int]:
    """The findings, and how many rows name a quantity."""
    sentences, rows = [s for s in read_sentences(text) if s.numbers], list(_read_rows(path, quantities))
    finder, findings, checked = _Finder(sentences), [], set()
    for row, key in rows:
        if found := finder.locate(row["sentence"], int(row["place"]), int(row["occurrence"] or 1)):
            checked.add(found[1].start)
            findings.append(_compare(*found, key, row["sign"] == REVERSED, quantities))
        else:
            findings.append(Finding("absent", row["printed"], row["sentence"], key=spell(key)))
    unchecked = ((n, s) for s in sentences for n in s.numbers if n.start not in checked and not n.is_word)
    return findings + [finding_for("unchecked", *each) for each in unchecked], len(rows)


def _read_rows(path: Path, quantities: Quantities) -> Iterator[tuple[dict[str, str], Key]]:
    table = read_table(path, ["place", "quantity", "sentence"], verbatim=True).astype(str)
    needed = {name: find(name, list(table.columns), f"{path}: no column") for name in ("quantity", "sentence", "place")}
    names = {column: column.casefold() for column in table.columns} | {found: name for name, found in needed.items()}
    for number, cells in table.rename(columns=names).iterrows():
        row = {name: str(cells.get(name, "")).strip() for name in COLUMNS}
        row["sign"] = row["sign"].casefold()
        if not row["quantity"]:
            continue
        if (key := quantities.find(row["quantity"])) is None:
            hint = suggestion(row["quantity"], map(spell, quantities.values))
            raise InputError(f"{path}: row {number}: these data give no quantity {row['quantity']!r}. {hint}")
        if row["sign"] not in ("", REVERSED):
            raise InputError(f"{path}: row {number}: sign is {row['sign']!r}. Leave it empty, or write {REVERSED}.")
        for name in ("place", "occurrence"):
            row[name] = re.sub(r"[.,]0*$", "", row[name])
            if not re.fullmatch(r"[1-9]\d{0,5}", row[name] or "1" * (name == "occurrence")):
                raise InputError(f"{path}: row {number}: {name} is {row[name]!r}. Give a whole number from 1.")
        yield row, key


def _words(sentence: Sentence) -> tuple[str, ...]:
    """Only what any encoding keeps."""
    return tuple(re.findall(f"[a-z]+|{SLOT}", sentence.shape.lower()))


def _by_words(sentences: Sequence[Sentence]) -> dict[tuple[str, ...], list[Sentence]]:
    found = defaultdict(list)
    for sentence in sentences:
        found[_words(sentence)].append(sentence)
    return found


class _Finder:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._by_words = _by_words(sentences)
        self._nearest: dict[tuple[str, ...], tuple[str, ...] | None] = {}

    def locate(self, text: str, place: int, occurrence: int) -> tuple[Sentence, Printed] | None:
        words = tuple(
            word for part in read_sentences(" ".join(text.splitlines()).replace("| ", "\t")) for word in _words(part)
        )
        if words not in self._nearest:
            self._nearest[words] = words if words in self._by_words else self._closest(words)
        revised, slots = self._nearest[words], [i for i, word in enumerate(words) if word == SLOT]
        if revised is None or place > len(slots) or occurrence > len(self._by_words[revised]):
            return None
        sentence = self._by_words[revised][occurrence - 1]
        # The number must still stand among the same words, or a reordered sentence would give it another's value.
        for own, other, size in difflib.SequenceMatcher(None, words, revised, autojunk=False).get_matching_blocks():
            if own <= slots[place - 1] < own + size and (size > 1 or len(words) == 1):
                return sentence, sentence.numbers[revised[: other + slots[place - 1] - own].count(SLOT)]
        return None

    def _closest(self, words: tuple[str, ...]) -> tuple[str, ...] | None:
        own = set(words)
        likely = [other for other in self._by_words if len(own.intersection(other)) > len(own) / 2]
        scores = sorted(
            (difflib.SequenceMatcher(None, words, other, autojunk=False).ratio(), other) for other in likely
        )
        is_clear = (
            scores and scores[-1][0] >= _LEAST_SIMILARITY and (len(scores) == 1 or scores[-1][0] > scores[-2][0] + 0.05)
        )
        return scores[-1][1] if is_clear else None


def _compare(sentence: Sentence, number: Printed, key: Key, is_reversed: bool, quantities: Quantities) -> Finding:
    in_hundredths = number.percent or (key[-1] != "p_value" and _HUNDREDTHS.search(sentence.text))
    factor = (-1 if is_reversed else 1) * (100 if in_hundredths else 1)

    def prints(value: float, cut: bool = False) -> bool:
        low, high = number.range(cut)
        return bool(low <= factor * value <= high)

    value, note = quantities.values[key], None
    is_count = float(value).is_integer() and number.step == 1
    status: Status = (
        "matching" if prints(value) else "truncated" if prints(value, cut=True) and not is_count else "differing"
    )
    if math.isnan(value):
        note = "These data do not give this quantity."
    elif status != "matching" and key[-1] != "estimate" and (others := quantities.under_other_corrections(key)):
        fitting = [name for name, other in others.items() if prints(other)]
        note = (
            f"--correction {' or '.join(fitting)} would give the printed value."
            if fitting
            else "No other correction gives it."
        )
    found = finding_for(
        status, number, sentence, key=spell(key), computed=f"{factor * value:.{number.digits + 2}f}", note=note
    )
    return replace(found, value=None if math.isnan(value) else float(value))
