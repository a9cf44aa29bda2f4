"""Tracing the results in a sentence that was reworded. What cannot be placed safely is left untraced."""

import difflib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from evenhand.analysis.audit.expected import Unit
from evenhand.analysis.audit.findings import Recorder
from evenhand.analysis.audit.tokens import OPPOSITES, Token, tokenize

_LEAST_SIMILARITY, _LEAST_LEAD, _ALREADY_PLACED = 0.4, 0.03, 0.8
_NEGATIONS = {"not", "never", "neither", "nor", "cannot", "didnt", "doesnt", "wasnt", "werent", "isnt", "except"}
_FILLERS = {
    "a",
    "an",
    "and",
    "at",
    "by",
    "for",
    "from",
    "in",
    "is",
    "of",
    "on",
    "or",
    "the",
    "to",
    "wa",
    "were",
    "with",
}
_COMPARATIVES = {"higher", "lower", "highest", "lowest"}


def _stem(token: Token) -> str:
    return token.key.removesuffix("s")


def _words(tokens: Iterable[Token]) -> set[str]:
    return {_stem(token) for token in tokens if token.kind != "number"}


class Reading:
    """A sentence's settings and subjects, and the numbers and direction words between them."""

    def __init__(self, tokens: list[Token], names: Mapping[tuple[str, ...], str], skipped: set[int]) -> None:
        self.tokens = tokens
        self.subjects: list[tuple[str, ...]] = []
        self.settings: dict[int, tuple[str, ...]] = {}
        self.slots: list[int] = []
        stems, position = tuple(map(_stem, tokens)), 0
        while position < len(tokens):
            name = next(
                (
                    stems[position:end]
                    for end in range(min(len(stems), position + 8), position, -1)
                    if stems[position:end] in names
                ),
                None,
            )
            if name and names[name] == "setting":
                self.settings[position] = name
            elif name:
                self.subjects.append(name)
            elif tokens[position].kind != "word" and position not in skipped:
                self.slots.append(position)
            position += len(name) if name else 1
        self.negations = sum(token.key in _NEGATIONS for token in tokens)
        # A clause without results, such as "In credit,", belongs to the next.
        self.clause_of, clause, filled = [], 0, False
        for position, token in enumerate(tokens):
            if token.opens_clause and filled:
                clause, filled = clause + 1, False
            filled = filled or position in self.slots
            self.clause_of.append(clause)

    def setting_of(self, slot: int) -> frozenset[tuple[str, ...]]:
        return frozenset(name for at, name in self.settings.items() if self.clause_of[at] == self.clause_of[slot])

    def clause_words(self, slot: int) -> set[str]:
        clause = self.clause_of[slot]
        return _words(token for token, its in zip(self.tokens, self.clause_of, strict=True) if its == clause) - _FILLERS

    def noun(self, slot: int) -> str | None:
        following = self.tokens[slot + 1 : slot + 2]
        is_noun = following and following[0].kind == "word" and not following[0].opens_clause
        return _stem(following[0]) if is_noun and _stem(following[0]) not in _FILLERS else None

    def skeleton(self, slots: Sequence[int]) -> list[object]:
        return [self.settings.get(position, "#") for position in sorted([*self.settings, *slots])]


class Tracer:
    def __init__(self, units: list[Unit], names: Mapping[str, Sequence[str]]) -> None:
        self._units = [unit for unit in units if not unit.is_row]
        self._names = {tuple(map(_stem, tokenize(name))): role for role, some in names.items() for name in some}
        self._bags = {unit: _words(unit.tokens) for unit in self._units}
        counts = Counter(word for bag in self._bags.values() for word in bag)
        self._weights = {word: math.log(1 + len(self._units) / count) for word, count in counts.items()}

    def trace(self, sentence: list[Token], placed: set[Unit], record: Recorder) -> Unit | None:
        """Record the sentence's findings, and return the manuscript's sentence that it stands for."""
        unit = self._origin(sentence, placed)
        if unit is None:
            reading = Reading(sentence, self._names, set())
            for token in (sentence[slot] for slot in reading.slots):
                if not token.weak if token.kind == "number" else reading.subjects and token.key in _COMPARATIVES:
                    record.add("untraced", [token])
        elif not unit.is_quoted:
            self._compare(unit, sentence, record)
        return unit

    def _origin(self, sentence: list[Token], placed: set[Unit]) -> Unit | None:
        bag = _words(sentence)

        def weight(words: set[str]) -> float:
            return sum(self._weights.get(word, 2.0) for word in words)

        scores = {
            unit: weight(bag & words)
            / math.sqrt(weight(bag) * weight(words))
            * (_ALREADY_PLACED if unit in placed else 1)
            for unit, words in self._bags.items()
            if bag & words
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_SIMILARITY:
            return None
        claims = [mention.claim for mention in best.results]
        rivals = (unit for unit, score in scores.items() if score > scores[best] - _LEAST_LEAD)
        return best if all([mention.claim for mention in unit.results] == claims for unit in rivals) else None

    def _compare(self, unit: Unit, sentence: list[Token], record: Recorder) -> None:
        ours, theirs = _compare_phrases(unit, sentence, record)
        expected, found = Reading(unit.tokens, self._names, ours), Reading(sentence, self._names, theirs)
        pairs: dict[int, int] = {}
        same_meaning = (expected.subjects, expected.negations) == (found.subjects, found.negations)
        comparable = same_meaning and set(found.settings.values()) <= set(expected.settings.values())
        if comparable:
            for wanted, offered in _kinds_of_slot(unit, expected, found):
                pairs |= _pair(expected, wanted, found, offered)
        elif unit.results and not any(
            sentence[slot].kind == "number" and not sentence[slot].weak for slot in found.slots
        ):
            record.add("untraced", sentence)
        for slot in found.slots:
            token, mention = sentence[slot], unit.mentions[pairs[slot]] if slot in pairs else None
            if slot not in pairs:
                reversed_ = any(token.key == OPPOSITES.get(unit.tokens[own].key) for own in expected.slots)
                if not token.weak if token.kind == "number" else unit.results and reversed_:
                    record.add("untraced", [token])
            elif mention and token.kind == "number":
                record.compare(token, mention.claim, unit.tokens[pairs[slot]])
            elif token.key != unit.tokens[pairs[slot]].key and unit.results:
                record.add("differing", [token], mention.claim if mention else None, unit.tokens[pairs[slot]].key)
            elif mention:
                record.add("matching", [token], mention.claim)
        for mention, (own, *_) in unit.results.items():
            # A direction that was reworded away cannot be checked, though its number can.
            if (
                comparable
                and unit.tokens[own].kind == "direction"
                and own in expected.slots
                and own not in pairs.values()
            ):
                record.add("untraced", [], mention.claim)


def _compare_phrases(unit: Unit, sentence: list[Token], record: Recorder) -> tuple[set[int], set[int]]:
    """Check the computed phrases, such as a group's name. Returns the positions used up on each side."""
    own, keys = [token.key for token in unit.tokens], [token.key for token in sentence]
    ours: set[int] = set()
    theirs: set[int] = set()
    for mention, positions in unit.results.items():
        if mention.claim.kind != "word" or (len(positions) == 1 and unit.tokens[positions[0]].kind == "direction"):
            continue
        ours.update(positions)
        phrase = [own[position] for position in positions]
        spans = (
            range(start, start + len(phrase))
            for start in range(len(keys))
            if keys[start : start + len(phrase)] == phrase
        )
        if span := next((span for span in spans if not theirs.intersection(span)), None):
            record.add("matching", sentence[span.start : span.stop], mention.claim)
        else:
            matcher = difflib.SequenceMatcher(None, own, keys, autojunk=False)
            edits = [(c, d) for _, a, b, c, d in matcher.get_opcodes() if a <= positions[-1] and b > positions[0]]
            before = sum(block.size for block in matcher.get_matching_blocks())
            start = next(
                (b + positions[0] - a for a, b, n in matcher.get_matching_blocks() if a <= positions[0] <= a + n),
                edits[0][0],
            )
            end = next(
                (
                    b + positions[-1] + 1 - a
                    for a, b, n in matcher.get_matching_blocks()
                    if a <= positions[-1] + 1 <= a + n
                ),
                edits[-1][1],
            )
            span = range(start, max(start, end))
            rest_is_kept = before >= 0.8 * (len(own) - len(phrase))
            record.add("differing" if rest_is_kept else "untraced", sentence[span.start : span.stop], mention.claim)
        theirs.update(span)
    return ours, theirs


def _kinds_of_slot(unit: Unit, expected: Reading, found: Reading) -> Iterable[tuple[list[int], list[int]]]:
    """The slots that could stand for each other: the numbers, then each pair of opposite words."""
    wanted = [
        slot for slot in expected.slots if unit.tokens[slot].kind == "number" and unit.mentions[slot] in unit.results
    ]
    numbers = [slot for slot in found.slots if found.tokens[slot].kind == "number"]
    idle = Counter(unit.tokens[slot].key for slot in expected.slots if slot not in wanted)
    if len(numbers) > len(wanted):
        nouns = {expected.noun(slot) for slot in wanted} - {None}
        numbers = [
            s for s in numbers if not found.tokens[s].weak or (found.noun(s) in nouns and not idle[found.tokens[s].key])
        ]
    yield wanted, numbers
    for pair in {frozenset((t.key, OPPOSITES[t.key])) for t in unit.tokens if t.kind == "direction"}:
        yield (
            [s for s in expected.slots if unit.tokens[s].key in pair],
            [s for s in found.slots if found.tokens[s].key in pair],
        )


def _pair(expected: Reading, wanted: list[int], found: Reading, offered: list[int]) -> dict[int, int]:
    """Pair by the setting named in the clause, then by the noun that follows, then by order. Never by value."""
    in_step = expected.skeleton(wanted) == found.skeleton(offered)
    by_setting = not in_step and len(set(expected.settings.values())) > 1
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (reading, slots) in enumerate(((expected, wanted), (found, offered))):
        for slot in slots:
            groups[reading.setting_of(slot) if by_setting else None][side].append(slot)
    pairs = {}
    for own, other in groups.values():
        own_nouns, other_nouns = [expected.noun(slot) for slot in own], [found.noun(slot) for slot in other]
        for noun in set(own_nouns) - {None}:
            if own_nouns.count(noun) == other_nouns.count(noun) == 1:
                pairs[other[other_nouns.index(noun)]] = own[own_nouns.index(noun)]
        own, other = (
            [slot for slot in own if slot not in pairs.values()],
            [slot for slot in other if slot not in pairs],
        )
        if len(own) == len(other):
            for mine, yours in zip(own, other, strict=True):
                overlaps = {slot: len(expected.clause_words(slot) & found.clause_words(yours)) for slot in own}
                if overlaps[mine] == max(overlaps.values()):
                    pairs[yours] = mine
    return pairs
