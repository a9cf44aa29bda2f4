"""Running every check on a document, and making one finding for each number."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evenhand.auditing.comparing import Recorder
from evenhand.auditing.consistency.arithmetic import arithmetic_verdicts
from evenhand.auditing.consistency.breakdowns import list_verdicts
from evenhand.auditing.consistency.cells import table_statements
from evenhand.auditing.consistency.changes import change_verdicts
from evenhand.auditing.consistency.citing import Tables
from evenhand.auditing.consistency.comparisons import comparison_verdicts
from evenhand.auditing.consistency.conventions import drop_padding, settle
from evenhand.auditing.consistency.conversions import conversion_verdicts
from evenhand.auditing.consistency.copies import constant_verdicts, copy_verdicts
from evenhand.auditing.consistency.correlations import correlation_verdicts
from evenhand.auditing.consistency.counts import count_verdicts, sample_sizes
from evenhand.auditing.consistency.directions import direction_verdicts
from evenhand.auditing.consistency.effect_sizes import effect_size_verdicts, model_fit_verdicts
from evenhand.auditing.consistency.errors import error_verdicts
from evenhand.auditing.consistency.exclusions import exclusion_verdicts
from evenhand.auditing.consistency.gains import gain_verdicts
from evenhand.auditing.consistency.grid import Grid, grids
from evenhand.auditing.consistency.groups import group_verdicts
from evenhand.auditing.consistency.impossible import impossible_in_prose, impossible_in_table, impossible_parts
from evenhand.auditing.consistency.intervals import interval_verdicts
from evenhand.auditing.consistency.likelihoods import likelihood_verdicts
from evenhand.auditing.consistency.neighbours import neighbour_verdicts, spread_verdicts
from evenhand.auditing.consistency.p_values import p_value_verdicts
from evenhand.auditing.consistency.pooling import pooling_verdicts
from evenhand.auditing.consistency.proportions import proportion_verdicts
from evenhand.auditing.consistency.prose import prose_statements
from evenhand.auditing.consistency.quantiles import quantiles_in_prose, quantiles_in_table
from evenhand.auditing.consistency.ratios import ratio_verdicts
from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.consistency.repeats import (
    abstract_verdicts,
    long_verdicts,
    repeat_verdicts,
    size_verdicts,
    twin_verdicts,
)
from evenhand.auditing.consistency.shares import share_verdicts
from evenhand.auditing.consistency.significance import level_verdicts, significance_verdicts
from evenhand.auditing.consistency.splits import arm_verdicts, split_verdicts
from evenhand.auditing.consistency.stars import Legend, star_verdicts, stated_levels
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.consistency.summaries import indicator_verdicts
from evenhand.auditing.consistency.totals import total_verdicts
from evenhand.auditing.consistency.weighing import ALARMS, Outcome, weigh
from evenhand.auditing.consistency.wholes import breakdown_verdicts, listed_share_verdicts, whole_verdicts
from evenhand.auditing.consistency.wording import Wording
from evenhand.auditing.document import Document, Unread
from evenhand.auditing.findings import Finding, Status
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, read_sentences

#: Of several things that checks say of one number, the first of these is reported.
_PRECEDENCE = ("differing", "doubtful", "truncated", "involved", "matching", "unchecked")
_EARLIER = 3


class Contents(NamedTuple):
    """A document with its numbers sorted into statements."""

    sentences: list[Sentence]
    in_prose: dict[Sentence, list[Statement]]
    in_tables: dict[Grid, list[Statement]]
    legends: dict[Grid, Legend]
    sizes: list[Printed]

    @property
    def statements(self) -> list[Statement]:
        return [statement for own in (*self.in_prose.values(), *self.in_tables.values()) for statement in own]


def read_contents(document: Document) -> Contents:
    sentences = read_sentences(document)
    in_prose = {sentence: _in_prose(sentence) for sentence in sentences if sentence.numbers}
    in_tables = {grid: list(table_statements(grid)) for grid in grids(document, sentences)}
    elsewhere = next(filter(None, (stated_levels(table.notes) for table in document.tables)), {})
    legends = {grid: settle(grid.table, statements, elsewhere) for grid, statements in in_tables.items()}
    return Contents(sentences, in_prose, in_tables, legends, sample_sizes(sentences))


def _in_prose(sentence: Sentence) -> list[Statement]:
    if not sentence.is_row:
        return prose_statements(sentence)
    # A cell that spells out a result, as prose would, is read as prose.
    if "=" not in sentence.text and "CI" not in sentence.text:
        return []
    return [s for s in prose_statements(sentence) if (s.test and s.p) or (s.is_labelled and not s.is_loose)]


def check_itself(document: Document) -> tuple[list[Finding], list[Unread]]:
    """A finding for each number, which may be that no check applies, and the tables that were not understood."""
    contents = read_contents(document)
    for statements in contents.in_tables.values():
        drop_padding(statements)
    said: dict[int, list[tuple[Status, Outcome, bool]]] = {}
    outcomes = weigh(_verdicts(contents, Wording(document.text)))
    for outcome in outcomes:
        said.setdefault(outcome.verdict.subject.start, []).append((outcome.status, outcome, True))
        is_broken = outcome.status in (*ALARMS, "involved", "truncated")
        for number in outcome.verdict.inputs:
            said.setdefault(number.start, []).append(("involved" if is_broken else outcome.status, outcome, False))
    record = Recorder(document)
    for sentence in contents.sentences:
        for number in sentence.numbers:
            if own := said.get(number.start):
                status, outcome, is_subject = min(own, key=lambda each: (_PRECEDENCE.index(each[0]), not each[2]))
                note = outcome.note if is_subject else f"It is part of the check on {outcome.verdict.subject.text}."
                computed = _allowed(outcome.verdict) if is_subject and status != "matching" else None
                record.number(status, number, sentence, key=outcome.verdict.kind, computed=computed, note=note)
            elif not number.is_word:
                record.number("unchecked", number, sentence)
    return record.findings, _not_understood(outcomes, document)


def _not_understood(outcomes: list[Outcome], document: Document) -> list[Unread]:
    found: dict[str, Unread] = {}
    for outcome in (outcome for outcome in outcomes if outcome.is_withdrawn):
        place = replace(document.place_at(outcome.verdict.subject.start), row=None, column=None)
        cause = f"Too many rows fail the check of {outcome.verdict.kind} for that to be the table's rule."
        found.setdefault(str(place.table), Unread("table", f"table {place.table}", cause, place))
    return list(found.values())


def _verdicts(contents: Contents, wording: Wording) -> Iterator[Verdict]:
    statements = contents.statements
    for statement in statements:
        if impossible := impossible_parts(statement):
            yield from impossible
            continue
        yield from p_value_verdicts(statement, wording)
        yield from error_verdicts(statement)
        yield from interval_verdicts(statement, wording)
        yield from effect_size_verdicts(statement)
    yield from twin_verdicts(statements)
    yield from repeat_verdicts(contents.sentences)
    yield from abstract_verdicts(contents.sentences)
    yield from size_verdicts(contents.sentences)
    yield from long_verdicts(contents.sentences)
    yield from neighbour_verdicts(contents.sentences, list(contents.in_tables))
    yield from spread_verdicts(contents.sentences)
    yield from copy_verdicts(list(contents.in_tables))
    tables = Tables(list(contents.in_tables))
    for _, paragraph in itertools.groupby(contents.sentences, key=lambda sentence: sentence.line):
        yield from _of_paragraph(list(paragraph), contents, tables, wording)
    for grid, own in contents.in_tables.items():
        yield from star_verdicts(own, contents.legends[grid])
        yield from share_verdicts(grid)
        yield from total_verdicts(grid)
        yield from ratio_verdicts(grid)
        yield from pooling_verdicts(grid)
        yield from indicator_verdicts(grid)
        yield from constant_verdicts(grid)
        yield from likelihood_verdicts(grid)
        yield from proportion_verdicts(grid)
        yield from gain_verdicts(grid)
        yield from comparison_verdicts(grid)
        yield from correlation_verdicts(grid)
        yield from quantiles_in_table(grid)
        yield from whole_verdicts(grid)
        yield from breakdown_verdicts(grid)
        yield from model_fit_verdicts(grid)
        yield from impossible_in_table(grid)


def _of_paragraph(
    sentences: Sequence[Sentence], contents: Contents, tables: Tables, wording: Wording
) -> Iterator[Verdict]:
    citations = [tables.cited_by(sentence) for sentence in sentences]
    cited = list(dict.fromkeys(name for names in citations for name in names))
    for index, sentence in enumerate(sentences):
        statements, earlier = contents.in_prose.get(sentence, []), sentences[max(0, index - _EARLIER) : index]
        if sentence.numbers:
            yield from count_verdicts(sentence, earlier, contents.sizes)
            yield from impossible_in_prose(sentence)
        if sentence.numbers and not sentence.is_row:
            yield from arithmetic_verdicts(sentence, statements)
            yield from list_verdicts(sentence, earlier)
            yield from change_verdicts(sentence)
            yield from conversion_verdicts(sentence)
            yield from exclusion_verdicts(sentence, earlier)
            yield from split_verdicts(sentence)
            yield from arm_verdicts(sentence, earlier, contents.sizes)
            yield from direction_verdicts(sentence, statements)
            yield from listed_share_verdicts(sentence)
            yield from group_verdicts(sentence, statements)
            yield from quantiles_in_prose(sentence)
            yield from level_verdicts(sentence, statements)
            yield from significance_verdicts(sentence, statements, wording)
            yield from tables.long_number_verdicts(sentence, cited)
            for statement in statements:
                yield from tables.verdicts(statement, cited, bool(citations[index]))


def _allowed(verdict: Verdict) -> str | None:
    """The allowed range that is nearest to the printed number."""
    ranges = [pair for pair in verdict.allowed(False) if not math.isnan(pair[0]) and pair != (-math.inf, math.inf)]
    if not ranges:
        return None
    low, high = min(ranges, key=lambda pair: min(abs(end - verdict.subject.value) for end in pair))
    if math.isinf(low) or math.isinf(high):
        return f"at most {high:.4g}" if math.isinf(low) else f"at least {low:.4g}"
    return f"{low:,.6g}" if low == high else f"{low:.4g} to {high:.4g}"
