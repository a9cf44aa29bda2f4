"""Shares that add up to a whole, where the table's other rows or columns show that they should."""

import itertools
import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.grid import Grid, Line, Series
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.numbers import Printed, Range
from evenhand.auditing.text import Sentence, pattern

_MOST_SHARES, _SAMPLE = 15, 12
_SEX = r"(?P<{}>#)(?: were| identified as| as)? (?:(?:fe)?males?|(?:wo)?men)\b"
_SEXES = pattern(rf"{_SEX.format('one')}(?:[,;]|,? and) {_SEX.format('other')}")
_SPLIT = re.compile(r"(?i)\b(?:split|divided|partitioned)\b")
_REST = re.compile(r"(?i)\b(?:another|others?|remaining|remainder|the rest)\b")
_ENDS_ON_REST = pattern(r"(?:,|\band) # others?\b")
_OVERLAPPING = re.compile(r"(?i)\b(?:respectively|vs|versus|compared|than|multiple|including|of wh\w+|CI|from|to)\b")


def whole_verdicts(grid: Grid) -> Iterator[Verdict]:
    for name, series in (("row", grid.columns), ("column", grid.rows)):
        start = 0
        while start < len(series):
            runs = ((end, whole) for end in range(start + 2, start + _MOST_SHARES + 1) for whole in (100.0, 1.0))
            end, whole = next((run for run in runs if _adds_up(series, start, *run)), (start + 1, None))
            if whole:
                verdicts = list(_verdicts(series[start:end], whole))
                # Among percentages, numbers without the sign are something else.
                forms = {verdict.subject.percent for verdict in verdicts if verdict.holds()}
                verdicts = [verdict for verdict in verdicts if verdict.subject.percent in forms]
                yield from (verdict._replace(scope=(grid.table, (name, start))) for verdict in verdicts)
            start = end


def breakdown_verdicts(grid: Grid) -> Iterator[Verdict]:
    """The percentages under one subheading. Less than 100 may lack a category, and much more may allow several."""
    for section, group in itertools.groupby(grid.main_lines, key=lambda line: line.section):
        lines = list(group)
        are_shares = ("%" in section and len(lines) > 2) or _is_yes_and_no(lines)
        for column in lines[0].values if are_shares and len(lines) <= _MOST_SHARES else ():
            entries = (line.values[column] for line in lines if column in line.values)
            shares = [entry.numbers[0] for entry in entries if len(entry.numbers) == 1]
            if len(shares) == len(lines) and all(
                share.value >= 0 if share.digits else not share.value for share in shares
            ):
                verdict = _verdict(shares, 100.0)._replace(note=None)
                if verdict.holds() or 100 < sum(share.value for share in shares) < 115:
                    yield verdict


def _is_yes_and_no(lines: list[Line]) -> bool:
    openings = sorted(re.split(r"\W", line.stub.lower(), maxsplit=1)[0] for line in lines)
    return openings in (["no", "yes"], ["female", "male"]) and all("%" in line.sentence.text for line in lines)


def listed_share_verdicts(sentence: Sentence) -> Iterator[Verdict]:
    """A sentence's list of percentages. It may allow several, and may lack a category unless it names the rest."""
    shares = [number for number in sentence.numbers if number.percent]
    # A semicolon may part two lists, of which one shows what the other adds up to.
    parts = itertools.groupby(
        shares[: 4 * _MOST_SHARES], lambda share: sentence.between(sentence.start, share.start).count(";")
    )
    lists = [_verdict(own, 100.0)._replace(note=None) for own in (list(part) for _, part in parts) if len(own) > 2]
    if len(lists) > 1 and any(verdict.holds() for verdict in lists):
        yield from (v for v in lists if abs(v.subject.value + sum(share.value for share in v.inputs) - 100) < 12)
        return
    ends_on_rest = _ENDS_ON_REST.search(sentence.shape)
    fewest = 3 if ends_on_rest or _SPLIT.search(sentence.text) else 4
    is_list = fewest <= len(shares) <= _MOST_SHARES and not _OVERLAPPING.search(sentence.text)
    sexes = None if is_list and ends_on_rest else _SEXES.search(sentence.shape)
    if sexes:
        shares = [sentence.slots[sexes.start(name)] for name in ("one", "other")]
    elif not is_list:
        return
    if all(share.percent and not share.bound and 0 <= share.value < 100 for share in shares):
        verdict = _verdict(shares, 100.0)._replace(note=f"These add up to {sum(s.value for s in shares):g}.")
        least = 90 if _REST.search(sentence.around(shares[-1].start)) and not sexes else 100
        if verdict.holds() or least < sum(share.value for share in shares) < (200 if sexes else 112):
            yield verdict


def _adds_up(series: list[Series], start: int, end: int, whole: float) -> bool:
    if end > len(series):
        return False
    verdicts = list(itertools.islice(_verdicts(series[start:end], whole), _SAMPLE))
    # A one among zeros adds up whatever the numbers are.
    fitting = [v for v in verdicts if v.holds() and all(share.value < whole for share in (v.subject, *v.inputs))]
    verdicts = [verdict for verdict in verdicts if verdict in fitting or not verdict.holds()]
    # Coarse numbers add up to anything, and one row may do so by chance.
    is_fine = all(verdict.subject.step * (end - start) <= whole / 12 for verdict in fitting)
    least = 2 if all(verdict.subject.percent for verdict in fitting) else 3
    distinct = {tuple(share.value for share in verdict.inputs) for verdict in fitting}
    return is_fine and len(distinct) >= least and len(fitting) >= 0.65 * len(verdicts)


def _verdicts(series: Sequence[Series], whole: float) -> Iterator[Verdict]:
    for place in series[0]:
        shares = [each[place] for each in series if place in each]
        is_alike = len({(share.step, share.percent) for share in shares if share.value}) == 1
        if len(shares) == len(series) and is_alike and all(0 <= share.value <= whole for share in shares):
            yield _verdict(shares, whole)


def _verdict(shares: list[Printed], whole: float) -> Verdict:
    *others, last = shares

    def allowed(cut: bool) -> list[Range]:
        ranges = [share.range(cut) for share in others]
        return [(whole - sum(high for _, high in ranges), whole - sum(low for low, _ in ranges))]

    note = f"These add up to {sum(share.value for share in shares):g}, and those like them to {whole:g}."
    return Verdict("shares against their whole", last, tuple(others), allowed, note, failure="doubtful")
