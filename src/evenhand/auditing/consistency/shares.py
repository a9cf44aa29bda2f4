"""A table's counts against their percentages. The table's own cells show what each is a share of."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.auditing.consistency.grid import Entry, Grid, Line
from evenhand.auditing.consistency.relations import Reading, Verdict, percentage
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import pattern

_COUNT_FIRST = pattern(r"#~(?:/~#~)?[(\[]~#~[)\]]")
_FRACTION = pattern(r"#~/~#")
_PERCENT_FIRST = re.compile(r"% ?\((?:[nN]|[nN]o\.?)\)")
_SIZE = re.compile(r"\b[nN] ?= ?(\d[\d, \u2009]*\d|\d)")
_SIZE_ROW = re.compile(r"(?i)\W*(?:n|totals?|all|overall|observations|sample size|(?:no\.|number) of \w+)\b")
_DENOMINATOR = re.compile(r"(?i)\b(?:denominator|out of)\W*$")
_NOT_COUNTS = re.compile(r"(?i)\b(?:mean|median|average|sd|iqr|se|weighted)\b")
_SAYS_PERCENT = re.compile(r"(?i)%|percent|\bpct\b")
#: The most categories that one variable is taken to have.
_LONGEST_RUN = 30
_SAMPLE, _FURTHEST_WHOLE = 60, 6


class _Share(NamedTuple):
    line: Line
    entry: Entry
    part: Printed
    percent: Printed

    def fits(self, whole: float, cut: bool = False) -> bool:
        low, high = self.percent.range(cut)
        return whole > 0 and low <= 100 * self.part.value / whole <= high


def share_verdicts(grid: Grid) -> Iterator[Verdict]:
    columns: dict[int, list[_Share]] = defaultdict(list)
    rows: dict[Line, list[_Share]] = defaultdict(list)
    shown = _column_of_wholes(grid)
    for line in grid.lines:
        for entry in line.values.values():
            if len(entry.numbers) == 3 and _COUNT_FIRST.fullmatch(entry.shape):
                yield from _with_own_whole(entry.numbers, f"{line.stub[:200]} {entry.head[:200]}", grid)
            elif _FRACTION.fullmatch(entry.shape) and (beside := line.values.get(entry.column + 1)):
                if len(beside.numbers) == 1 and _is_percent(beside):
                    yield from _with_own_whole([*entry.numbers, *beside.numbers], "", grid)
            elif (share := _share(line, entry)) and (whole := _denominator(line, entry, shown.get(entry.column))):
                verdict = percentage(share.percent, share.part, whole)
                yield verdict._replace(failure="doubtful", if_borne_out="differing", scope=(grid.table, entry.column))
            elif share:
                columns[entry.column].append(share)
                rows[line].append(share)
    by_row = {share for own in rows.values() for share in _in_runs(own)}
    found = {share: v for column, own in columns.items() for share, v in _column(grid, column, own, by_row, rows)}
    for own in rows.values():
        verdicts = [found[share] for share in own if share in found]
        are_near = [_may_lack_values(verdict) for verdict in verdicts]
        # A row in which no cell fits has totals of its own, or holds no counts.
        if len(verdicts) < 2 or any(verdict.holds(cut=True) for verdict in verdicts):
            yield from verdicts
        elif are_near.count(False) == 1:
            yield verdicts[are_near.index(False)]._replace(failure="doubtful")


def _column_of_wholes(grid: Grid) -> dict[int, int]:
    """For each column of shares, the column of counts that nearly all of them are shares of."""
    shares: dict[int, list[_Share]] = defaultdict(list)
    for line in grid.main_lines[:_SAMPLE]:
        for share in filter(None, (_share(line, entry) for entry in line.values.values())):
            shares[share.entry.column].append(share)
    found = {}
    for column, own in shares.items():
        for other in range(max(0, column - _FURTHEST_WHOLE), column + _FURTHEST_WHOLE):
            wholes = {s: s.line.values[other].numbers[0].value for s in own if other in s.line.values}
            fitting = [s for s, whole in wholes.items() if s.fits(whole)]
            distinct = {(s.part.value, wholes[s]) for s in fitting if 0 < s.part.value < wholes[s]}
            if len(distinct) >= 3 and len({whole for _, whole in distinct}) > 1 and len(fitting) >= 0.75 * len(own):
                found[column] = other
    return found


def _denominator(line: Line, entry: Entry, shown: int | None) -> Printed | None:
    """The row's own total, in the column that other rows show to hold it, or the nearest that is headed so."""
    headed = [each for each in line.entries if _DENOMINATOR.search(each.head[:200]) and each is not entry]
    headed = [line.values[shown]] if shown in line.values else headed
    nearest = min(headed, key=lambda each: abs(each.column - entry.column), default=None)
    whole = nearest.numbers[0] if nearest and len(nearest.numbers) == 1 else None
    return whole if whole and whole.is_count and whole.value else None


def _may_lack_values(verdict: Verdict) -> bool:
    """Whether a percentage is only as much too high as a few missing values would make it."""
    usual, _ = next(iter(verdict.allowed(False)))
    return usual < verdict.subject.value < 1.1 * usual


def _with_own_whole(numbers: list[Printed], labels: str, grid: Grid) -> Iterator[Verdict]:
    """A fraction and its percentage. `labels` are those of a cell that holds both, and empty if each has a cell."""
    part, whole, share = numbers
    # With its sign and in one cell, it is read as prose is.
    if part.is_count and whole.is_count and whole.value and not (share.percent and labels) and not share.bound:
        verdict = percentage(share, part, whole)._replace(if_borne_out="differing", scope=(grid.table, None))
        yield verdict._replace(failure="doubtful" if not labels or _SAYS_PERCENT.search(labels) else "unchecked")


def _share(line: Line, entry: Entry) -> _Share | None:
    beside = line.values.get(entry.column + 1)
    if len(entry.numbers) == 2 and _COUNT_FIRST.fullmatch(entry.shape):
        is_reversed = entry.numbers[0].percent or _PERCENT_FIRST.search(f"{line.stub[:200]} {entry.head[:200]}")
        count, percent = entry.numbers[::-1] if is_reversed else entry.numbers
    elif len(entry.numbers) == 1 and beside and len(beside.numbers) == 1 and _is_percent(beside):
        count, percent = entry.numbers[0], beside.numbers[0]
    else:
        return None
    is_summary = _NOT_COUNTS.search(line.stub) and not percent.percent
    is_share = count.is_count and 0 <= percent.value <= 100 and not percent.bound
    return _Share(line, entry, count, percent) if is_share and not is_summary else None


def _is_percent(entry: Entry) -> bool:
    return entry.numbers[0].percent or bool(entry.heads and _SAYS_PERCENT.search(entry.heads[-1].text))


def _in_runs(shares: list[_Share]) -> Iterator[_Share]:
    """The neighbours that are all shares of their own sum."""
    for start in range(len(shares)):
        whole = shares[start].part.value
        for end in range(start + 1, min(len(shares), start + _LONGEST_RUN)):
            whole += shares[end].part.value
            if shares[end].fits(whole) and all(share.fits(whole) for share in shares[start:end]):
                yield from shares[start : end + 1]


def _column(
    grid: Grid, column: int, shares: list[_Share], by_row: set[_Share], rows: dict[Line, list[_Share]]
) -> Iterator[tuple[_Share, Verdict]]:
    stated = stated_wholes(grid, column, shares[0].entry)
    whole = _likeliest_whole(shares, stated)
    in_runs = set(_in_runs(shares))
    of_column = [share for share in shares if whole and share.fits(whole) and share.part.value]
    is_by_row = sum(share in by_row for share in shares) > max(len(of_column), len(in_runs))
    for index, share in enumerate(shares):
        beside = [e.numbers[0].value for e in share.line.values.values() if e.numbers[0].is_count][:20]
        row_sum = sum(each.part.value for each in rows[share.line])
        if whole and share.fits(whole) and not is_by_row:
            yield share, _verdict(share, whole, grid)
        elif (
            share in in_runs or share in by_row or any(share.fits(each) for each in beside if share.percent.figures > 1)
        ):
            yield (
                share,
                _verdict(share, 100 * share.part.value / (share.percent.value or 1) or 1, grid)._replace(note=None),
            )
        elif is_by_row and row_sum:
            yield share, _verdict(share, row_sum, grid)._replace(failure="doubtful")
        elif whole:
            yield share, _misfit(shares, index, whole, grid, whole in stated)


def stated_wholes(grid: Grid, column: int, entry: Entry) -> list[float]:
    """The sizes in the column's heads, in its row of totals and in the caption."""
    texts = _SIZE.findall(entry.head[:400]) or _SIZE.findall(grid.table.caption[:1000])
    sizes = [float(re.sub(r"\D", "", text)) for text in texts]
    totals = (
        line.values[column].numbers[0] for line in grid.lines if column in line.values and _SIZE_ROW.match(line.stub)
    )
    return sizes + [number.value for number in totals if number.is_count][:20]


def _likeliest_whole(shares: list[_Share], stated: list[float]) -> float | None:
    """The total that most of the column's cells fit. One that nothing states needs three cells to show it."""
    telling = [share for share in shares if share.part.value and share.percent.value][:200]
    implied = Counter(round(100 * share.part.value / share.percent.value) for share in telling)
    near = [whole + step for whole, _ in implied.most_common(8) for step in (0, -1, 1)]
    support = {whole: sum(share.fits(whole) for share in telling) for whole in (*stated, *near)}
    best = max(support, key=lambda whole: support[whole] + (1.5 if whole in stated else 0), default=None)
    return best if best and support[best] >= (1 if best in stated else 3) else None


def _verdict(share: _Share, whole: float, grid: Grid) -> Verdict:
    verdict = percentage(share.percent, share.part, Printed("", whole, 1))
    note = f"It is taken as a share of {whole:g}."
    return verdict._replace(inputs=(share.part,), note=note, scope=(grid.table, share.entry.column))


def _misfit(shares: list[_Share], index: int, whole: float, grid: Grid, is_stated: bool) -> Verdict:
    """Missing values make a row's total smaller than the column's, unless its categories add up to that."""
    share = shares[index]
    verdict = _verdict(share, whole, grid)
    for start in range(max(0, index - _LONGEST_RUN), index + 1):
        counts = percents = 0.0
        for end in range(start, min(len(shares), start + _LONGEST_RUN)):
            if end != index and not shares[end].fits(whole):
                break
            counts, percents = counts + shares[end].part.value, percents + shares[end].percent.value
            # Counts that fall a little short of the total may lack only missing values.
            adds_up = abs(percents - 100) <= share.percent.step * (end - start + 1) / 2
            is_whole = counts == whole or (adds_up and not 0.9 * whole < counts < whole)
            if is_whole and end >= index and end > start:
                return verdict
    usual = 100 * share.part.value / whole
    smaller = Reading(lambda cut: [(usual, 100.0)], "doubtful", f"It fits only if its total is less than {whole:g}.")
    is_said = share.percent.percent or _SAYS_PERCENT.search(
        f"{share.line.stub} {share.line.section} {share.entry.head}"
    )
    is_said = is_said or _SAYS_PERCENT.search(grid.table.caption + grid.table.notes)
    if not is_said:
        return verdict._replace(failure="unchecked", if_borne_out="doubtful")
    return verdict._replace(otherwise=(*verdict.otherwise, smaller), failure="differing" if is_stated else "doubtful")
