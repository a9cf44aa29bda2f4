"""A table's totals, averages and differences against the cells that they come from, in rows and in columns."""

import itertools
import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.derivations import AVERAGE, DIFFERENCE, RULES, TOTAL, Rule, rule_verdicts
from evenhand.auditing.consistency.grid import Grid, Line, Series
from evenhand.auditing.consistency.relations import (
    Verdict,
)
from evenhand.auditing.text import pattern

_MOST_PARTS, _SAMPLE, _LEAST_UNNAMED = 40, 30, 5
_WITH_SHARE = pattern(r"#~(?:/~#~)?\(#\)")
_NAMES_AVERAGE = re.compile(r"(?i)\b(?:mean|median)\b")
_NAMES_SPREAD = re.compile(r"(?i)(?:^| )(?:s\.?d\.?|st\w*\.? dev\w*\.?|min(?:imum)?|max(?:imum)?|quartile)$")
_SIZE = re.compile(r"(?i)\W*(?:n|(?:no\.? (?:of )?|# ?)?obs\w*|num\w*|sample|r²|adj\w*)\b")


def total_verdicts(grid: Grid) -> Iterator[Verdict]:
    lines, rows, columns, heads = grid.main_lines, grid.rows, grid.columns, list(grid.heads.values())
    measured = [{index: n for index, n in column.items() if not _SIZE.match(lines[index].stub)} for column in columns]
    shares = [_shares(grid, column, own) for column, own in zip(grid.heads, measured, strict=True)]
    spreads = {column for column, head in grid.heads.items() if _NAMES_SPREAD.search(head[-40:])}
    for series, labels in ((columns, heads), (rows, [line.stub for line in lines])):
        targets = [(i, rule) for i, label in enumerate(labels) for rule in RULES if rule.label.search(label[:200])]
        found: dict[tuple[int, Rule], list[Verdict]] = {}
        for index, rule in targets[:_MOST_PARTS]:
            own = series if rule is TOTAL or series is rows else measured
            # Beside a deviation, a mean is that of the data. Deviations do not average to their whole's.
            if rule is AVERAGE and spreads and series is columns:
                continue
            if rule is AVERAGE and spreads:
                own = [{place: n for place, n in each.items() if place not in spreads} for each in rows]
            verdicts = _derived(own, index, rule)
            if not verdicts and rule.takes_pair and series is columns and shares != measured:
                verdicts = _derived([*shares[:index], measured[index], *shares[index + 1 :]], index, rule)
            if rule is AVERAGE and "overall" in labels[index].lower():
                verdicts = [verdict for verdict in verdicts if verdict.holds() or not _may_be_weighted(verdict)]
            found[index, rule] = verdicts
        for (index, rule), verdicts in found.items():
            if not verdicts and rule is TOTAL:
                others = [own for (_, kind), own in found.items() if kind is TOTAL and own]
                verdicts = _like_the_other_totals(series, index, others)
            yield from (verdict._replace(scope=(grid.table, (series is rows, index))) for verdict in verdicts)
    for index, column in list(enumerate(grid.heads))[2:_MOST_PARTS]:
        if not any(rule.label.search(heads[index][:200]) for rule in (TOTAL, AVERAGE, DIFFERENCE)):
            verdicts = _unnamed(measured, index)
            # Groups whose counts add up have means that do not.
            kinds = {number: _kind_of(lines[place], column) for place, number in measured[index].items()}
            shown = {kinds[verdict.subject] for verdict in verdicts if verdict.holds()}
            yield from (v._replace(scope=(grid.table, (False, index))) for v in verdicts if kinds[v.subject] in shown)


def _like_the_other_totals(series: list[Series], index: int, others: list[list[Verdict]]) -> list[Verdict]:
    """A table of several panels may sum as many counts in each, and have only one column that shows it."""
    lengths = {len(verdict.inputs) for own in others for verdict in own}
    if len(others) < 2 or len(lengths) != 1 or (length := lengths.pop()) > index:
        return []
    summed = {verdict.subject.start for own in others for verdict in own}
    places = {place for each in series for place, number in each.items() if number.start in summed}
    target = {place: number for place, number in series[index].items() if place in places and number.is_count}
    verdicts = rule_verdicts(target, series[index - length : index], TOTAL)
    return [verdict._replace(failure="doubtful") for verdict in verdicts if _is_near_its_parts(verdict)]


def _is_near_its_parts(verdict: Verdict) -> bool:
    parts = sum(part.value for part in verdict.inputs)
    return abs(parts - verdict.subject.value) < 0.3 * parts


def _may_be_weighted(verdict: Verdict) -> bool:
    values = [part.value for part in verdict.inputs]
    middle, spread = sum(values) / len(values), max(values) - min(values)
    return abs(verdict.subject.value - middle) < spread / 4


def _kind_of(line: Line, column: int) -> tuple[int, bool]:
    return len(line.values[column].numbers), bool(_NAMES_AVERAGE.search(line.stub[:200]))


def _unnamed(columns: list[Series], index: int) -> list[Verdict]:
    """A column that many rows show to follow from those before it, whatever its head says."""
    pairs = list(itertools.combinations(range(max(0, index - 4), index), 2))[::-1]
    choices = [(rule, pair) for pair in pairs for rule in (DIFFERENCE, TOTAL)]
    opening = dict(itertools.islice(columns[index].items(), _LEAST_UNNAMED))
    for rule, choice in (*choices, (TOTAL, range(index)), (AVERAGE, range(index))):
        parts = [columns[place] for place in choice]
        if not any(verdict.holds() for verdict in rule_verdicts(opening, parts, rule)):
            continue
        verdicts = list(rule_verdicts(columns[index], parts, rule))
        fitting = [verdict for verdict in verdicts if verdict.holds()]
        telling = {v.subject.value for v in fitting if _is_telling(v)}
        if len(telling) >= _LEAST_UNNAMED and len(fitting) >= 0.8 * len(verdicts):
            return [verdict._replace(failure="doubtful") for verdict in verdicts]
    return []


def _is_telling(verdict: Verdict) -> bool:
    """Short numbers fit by chance, and so does the average of numbers that are nearly equal."""
    numbers = (verdict.subject, *verdict.inputs)
    spread = max(each.value for each in numbers) - min(each.value for each in numbers)
    return min(each.figures for each in numbers) > 1 and spread >= 10 * max(each.step for each in numbers)


def _shares(grid: Grid, column: int, series: Series) -> Series:
    """The column with each count replaced by the percentage that follows it in brackets."""
    entries = {index: grid.main_lines[index].values[column] for index in series}
    return {
        index: entry.numbers[-1] if series[index].is_count and _WITH_SHARE.fullmatch(entry.shape) else series[index]
        for index, entry in entries.items()
    }


def _choices(count: int, index: int, rule: Rule) -> Iterator[Sequence[int]]:
    """The sets of series that a derived one may come from. Counts may alternate with their percentages."""
    if rule.takes_pair:
        yield from itertools.combinations([i for i in range(max(0, index - 6), min(count, index + 3)) if i != index], 2)
        return
    for step in (-1, 1, -2, 2, -3, 3):
        others = range(index + step, count if step > 0 else -1, step)[:_MOST_PARTS]
        yield from (others[:length] for length in range(len(others), 1, -1))


def _derived(series: list[Series], index: int, rule: Rule) -> list[Verdict]:
    """The verdicts under the choice of parts that most cells fit, if enough of them do."""
    sample = dict(itertools.islice(series[index].items(), _SAMPLE))
    sample_figures = {number.start: number.figures for number in sample.values()}
    best: Sequence[int] = ()
    best_score = best_rank = 0.0
    for choice in _choices(len(series), index, rule):
        verdicts = list(rule_verdicts(sample, [series[i] for i in choice], rule))
        fitting = [verdict for verdict in verdicts if verdict.holds()]
        # Zeros and short numbers fit too easily to show a rule.
        figures = [(verdict.subject.value, min(sample_figures[verdict.subject.start], 3)) for verdict in fitting]
        evidence = sum(count for _, count in (figures if rule.keeps_units else set(figures)))
        least, share = (8, 0.7) if rule.takes_pair else (2 if len(fitting) == len(verdicts) else 4, 0.6)
        # The two series just before it are the likeliest parts, and need less to show it.
        is_likeliest = rule.takes_pair and tuple(choice) == (index - 2, index - 1)
        if is_likeliest:
            least, share = 4 if rule.keeps_units else 6, 0.6
        # One slip in them must not hand the choice to another pair that also fits.
        rank = len(fitting) + (1.5 if is_likeliest else 0)
        if evidence >= least and len(fitting) >= share * len(verdicts) and rank > best_rank:
            best, best_score, best_rank = choice, len(fitting), rank
    verdicts = list(rule_verdicts(series[index], [series[i] for i in best], rule)) if best else []
    if not verdicts and rule is TOTAL:
        return list(_lone_total(series, index))
    # That the counts add up does not show that the decimals beside them should.
    shown = {verdict.subject.step == 0 for verdict in verdicts if verdict.holds()}
    verdicts = [verdict for verdict in verdicts if (verdict.subject.step == 0) in shown]
    misfits = sum(not verdict.holds() for verdict in verdicts)
    is_firm = best_score >= 2 if rule is TOTAL else best_score >= 8 * misfits
    return [verdict._replace(failure="differing" if is_firm else "doubtful") for verdict in verdicts]


def _lone_total(series: list[Series], index: int) -> Iterator[Verdict]:
    """With one or two columns, nothing can show the rule, and a last row of counts that nearly adds up is a doubt."""
    if index == len(series) - 1 and 2 <= index <= _MOST_PARTS and len(series[index]) <= 2:
        for verdict in rule_verdicts(series[index], series[:index], TOTAL):
            if verdict.subject.step == 0 and _is_near_its_parts(verdict):
                yield verdict._replace(otherwise=(), failure="doubtful")
