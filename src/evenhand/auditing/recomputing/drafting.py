"""The quantity that each number seems to report. Only the words around it count, and never its value."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.auditing.printed.checking import all_statements
from evenhand.auditing.printed.numbers import Printed, Sentence
from evenhand.auditing.printed.statements import Statement
from evenhand.auditing.recomputing.clauses import Clause, prose_clauses, table_clause
from evenhand.auditing.recomputing.quantities import ALL, Key, Quantities
from evenhand.auditing.recomputing.vocabulary import Vocabulary
from evenhand.estimation.groups import Grouping

_MOST_CANDIDATES = 8


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.I)


_DOWN = _cue(
    r"lower(?:ed|s)?|less(?! than an? )|fewer|below|decreas\w+|reduc\w+|"
    r"penal\w+|costs?|cuts?|los[te]s?|worse|drop\w*|fell"
)
_UP = _cue(
    r"(?<!or )higher|more|above|increas\w+|rais\w+|favou?r\w*|premium|"
    r"advantage|boost\w*|add(?:s|ed)|gain\w*|better|positive"
)
_EFFECT = _cue(r"effects?|coefficients?|differen\w+|contrasts?|amces?|estimates?|than|relative to|b|β")
_MEAN = _cue(r"means?|averag\w+|M")
_GOVERNING_MEAN = re.compile(r"(?i)(?:\b(?:means?|averag\w+)(?: \w+)?(?: (?:of|was|were|is))?|\bM ?=) ?$")
_EXTREME, _GAP, _TOP = _cue("lowest|highest"), _cue("gaps?"), _cue("upper|top|maximum|ceiling|highest possible")
_SIGNIFICANT = _cue(r"significant(?:ly)?")
_RANKS = {
    "bottom_two": _cue("second[- ]lowest|bottom two"),
    "uniquely_lowest": _cue("uniquely|alone|sole"),
    "lowest": _cue("lowest"),
}
_SIZES = {
    "ratings": "ratings|observations|scores|responses|evaluations",
    "models": "models|LLMs",
    "developers": "developers?",
    "profiles": "profiles|vignettes",
}
_POINTS = re.compile(r" ?(?:percentage[- ]points?|points?|pp)\b")


class Draft(NamedTuple):
    sentence: Sentence
    number: Printed
    #: The one quantity that the words allow, or else the several.
    keys: list[Key]
    is_settled: bool = False
    #: Whether the text prints the quantity's opposite, as "0.4 lower" does for −0.4.
    is_reversed: bool = False


class _Reading(NamedTuple):
    keys: list[Key]
    #: Whether the words say that the first-named level is lower, and whether that level is the reference.
    is_down: bool = False
    is_turned: bool = False
    is_sure: bool = True


class Drafter:
    def __init__(self, quantities: Quantities) -> None:
        self._values, self._ratings = quantities.values, quantities.ratings
        self._vocabulary = Vocabulary(quantities.results.source)
        self._levels = {factor.name: factor.levels for factor in self._ratings.attributes}
        self._group = [f.name for f in Grouping(self._ratings).factors] if "group_means" in quantities.results else []
        self._is_share = bool(self._ratings.outcome.min() >= 0 and self._ratings.outcome.max() <= 1)

    def draft(self, sentences: Sequence[Sentence]) -> list[Draft]:
        by_sentence: dict[int, list[Statement]] = {}
        for statement in all_statements(sentences):
            by_sentence.setdefault(statement.sentence.start, []).append(statement)
        found: dict[int, Draft] = {}
        for index, sentence in enumerate(sentences):
            own = [statement for statement in by_sentence.get(sentence.start, []) if statement.estimate]
            earlier = [s for s in sentences[max(0, index - 12) : index] if s.line == sentence.line]
            for is_estimate, read in ((True, self._estimate), (False, self._count)):
                some = [s for s in own if self._is_estimate(s) == is_estimate and not _is_denominator(s)]
                clauses = (
                    [table_clause(s, self._vocabulary) for s in some]
                    if sentence.is_row
                    else prose_clauses(some, earlier, self._vocabulary)
                )
                for statement, clause in zip(some, clauses, strict=True):
                    found |= {d.number.start: d for d in self._parts(statement, read(statement, clause))}
        return [
            found[number.start]._replace(sentence=sentence) if number.start in found else Draft(sentence, number, [])
            for sentence in sentences
            for number in sentence.numbers
            if not number.is_word or (number.start in found and found[number.start].is_settled)
        ]

    def _is_estimate(self, statement: Statement) -> bool:
        number = statement.estimate
        assert number is not None
        if number.percent:
            return self._is_share or bool(_TOP.search(statement.heads or statement.sentence.text))
        return not number.is_word and (number.step < 1 or bool(_POINTS.match(_after(statement))))

    def _estimate(self, statement: Statement, clause: Clause) -> _Reading:
        assert statement.estimate is not None
        settings = clause.settings or self._ratings.setting.levels
        says = clause.nearest_cue({"gap": [_GAP], "effect": [_EFFECT, _UP, _DOWN], "mean": [_MEAN, _EXTREME]})
        if says == "mean" and not statement.heads and not _GOVERNING_MEAN.search(clause.before):
            says = "effect" if clause.has(_EFFECT, _UP, _DOWN) and not clause.has(_EXTREME) else says
        attributes = list(dict.fromkeys(mention.attribute for mention in clause.subjects))
        named = {
            name: list(dict.fromkeys(m.name for m in clause.subjects if m.role == "level" and m.attribute == name))
            for name in attributes
        }
        if statement.estimate.percent and not (self._is_share and attributes):
            return _Reading([("share_at_top", setting) for setting in settings], is_sure=clause.has(_TOP))
        if says == "gap" and len(attributes) != 1:
            return _Reading([("gap", setting) for setting in settings], is_sure=not clause.models)
        if says == "mean" or (says is None and statement.estimate.percent):
            return self._mean(clause, settings, named)
        if says is None and not (statement.error or statement.low):
            return _Reading(
                [
                    ("effect", s, a, level)
                    for s in settings
                    for a in attributes
                    for level in named[a] or self._levels[a][1:]
                ],
                is_sure=False,
            )
        keys: list[Key] = []
        is_turned, is_sure = False, len(attributes) == 1
        for attribute in attributes or self._levels:
            (reference, *others), levels = self._levels[attribute], named.get(attribute, [])
            is_turned = levels[:1] == [reference]
            compared = [level for level in levels if level != reference] or others
            is_sure &= len(levels) < 2 or reference in levels
            models: list[Key] = [("model_effect", s, model) for s in settings for model in clause.models]
            keys += [
                (*start, attribute, level)
                for start in models or [("effect", s) for s in settings]
                for level in compared
            ]
        is_down = clause.nearest_cue({"down": [_DOWN], "up": [_UP]}) == "down" and not statement.heads
        return _Reading(keys, is_down, is_turned, is_sure)

    def _mean(self, clause: Clause, settings: list[str], named: dict[str, list[str]]) -> _Reading:
        levels = {attribute: some for attribute, some in named.items() if some}
        is_sure = not clause.models and all(len(some) == 1 for some in levels.values())
        if clause.models and not levels:
            return _Reading(
                [("model_mean", model) for model in clause.models],
                is_sure=len(self._ratings.setting.levels) == 1 or not clause.settings,
            )
        if len(levels) > 1:
            keys: list[Key] = [
                ("group_mean", s, *(levels.get(name, [""])[0] for name in self._group)) for s in settings
            ]
            return _Reading(keys, is_sure=is_sure and set(levels) == set(self._group))
        if levels:
            return _Reading(
                [("level_mean", s, a, level) for s in settings for a, some in levels.items() for level in some],
                is_sure=is_sure,
            )
        return _Reading([("mean", setting) for setting in settings], is_sure=is_sure and not clause.has(_EXTREME))

    def _count(self, statement: Statement, clause: Clause) -> _Reading:
        number, after = statement.estimate, _after(statement)
        assert number is not None
        settings = clause.settings or self._ratings.setting.levels
        is_part = bool(re.match(r" (?:out )?of (?:the )?\d", after)) or number.percent
        is_by_setting = bool(clause.settings) and bool(re.match(r"(?: \w+){0,2}? (?:models|in)\b", after))
        if (rank := next((name for name, cue in _RANKS.items() if clause.has(cue)), None)) and (
            is_part or is_by_setting
        ):
            return _Reading(
                [(rank + "_share" * number.percent, setting) for setting in clause.own_settings or [ALL]],
                is_sure=not number.is_word,
            )
        attributes = {mention.attribute for mention in clause.subjects}
        if (is_part or is_by_setting) and not number.percent and not number.is_word:
            if not attributes:
                return _Reading(
                    [("significant", setting) for setting in settings], is_sure=clause.has(_SIGNIFICANT) and is_part
                )
            first = clause.subjects[0]
            reference, *others = self._levels[first.attribute]
            is_down = (clause.nearest_cue({"down": [_DOWN, _cue("negative")], "up": [_UP]}) == "down") != (
                first.name == reference
            )
            kind = f"models_{'significant_' * clause.has(_SIGNIFICANT)}{'negative' if is_down else 'positive'}"
            keys: list[Key] = [
                (kind, s, first.attribute, level)
                for s in settings
                for level in others
                if first.name not in others or level == first.name
            ]
            return _Reading(
                keys, is_sure=len(attributes) == 1 and clause.has(_UP, _DOWN) and "model" in statement.sentence.text
            )
        for name, nouns in _SIZES.items():
            if re.match(rf" (?:\w+ )?(?:{nouns})\b", after):
                is_whole = name != "ratings" or not re.search(r"(?i)\b(each|per|every)\b", clause.text)
                keys = [key for key in self._values if key[0].startswith(name) and len(key) == 1]
                return _Reading([(name,)] if is_whole else keys, is_sure=not number.is_word)
        return _Reading([])

    def _parts(self, statement: Statement, reading: _Reading) -> Iterator[Draft]:
        """The estimate, and the error, interval and p-value that go with it."""
        assert statement.estimate is not None
        is_unsigned = reading.is_down and not _has_sign(statement.estimate)
        is_reversed, ends_reversed, ends_are_clear = reading.is_turned != is_unsigned, reading.is_turned, True
        if is_unsigned and statement.low and statement.high:
            # After "lower", an interval may keep its signs or drop them. With one sign it could be either.
            signs = _has_sign(statement.low) + _has_sign(statement.high)
            ends_reversed, ends_are_clear = reading.is_turned != (signs == 0), signs != 1
        low, high = ("conf_high", "conf_low") if ends_reversed else ("conf_low", "conf_high")
        for number, statistic, reverse, is_clear in (
            (statement.estimate, "estimate", is_reversed, True),
            (statement.error, "std_error", False, True),
            (statement.low, low, ends_reversed, ends_are_clear),
            (statement.high, high, ends_reversed, ends_are_clear),
            (statement.p, "p_value", False, True),
        ):
            keys = [(*key, statistic) for key in reading.keys] + reading.keys * (statistic == "estimate")
            keys = [key for key in keys if key in self._values]
            if number:
                is_settled = reading.is_sure and is_clear and len(reading.keys) == len(keys) == 1
                yield Draft(statement.sentence, number, keys[:_MOST_CANDIDATES], is_settled, reverse and is_settled)


def _after(statement: Statement) -> str:
    assert statement.estimate is not None
    return statement.sentence.text[statement.estimate.start - statement.sentence.start + len(statement.estimate.text) :]


def _is_denominator(statement: Statement) -> bool:
    assert statement.estimate is not None
    return bool(
        re.search(
            r"\d (?:out )?of (?:the )?$|\bout of $",
            statement.sentence.text[: statement.estimate.start - statement.sentence.start],
        )
    )


def _has_sign(number: Printed) -> bool:
    return number.text.strip()[0] in "-−–‐‑"
