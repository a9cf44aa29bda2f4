"""Tracing the results in a sentence that was reworded. What cannot be placed safely is left untraced."""

import difflib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from evenhand.auditing.copies.clauses import Reading, pair_slots, stem, words_of
from evenhand.auditing.copies.expected import Unit
from evenhand.auditing.copies.recording import Recorder
from evenhand.auditing.copies.tokens import OPPOSITES, Token, tokenize

_LEAST_SIMILARITY, _LEAST_LEAD, _ALREADY_PLACED = 0.4, 0.03, 0.8
_NEW_WORD = 2.0
_COMPARATIVES = {"higher", "lower", "highest", "lowest"}


class Tracer:
    def __init__(self, units: list[Unit], names: Mapping[str, Sequence[str]]) -> None:
        self._units = [unit for unit in units if not unit.is_row]
        self._names = {tuple(map(stem, tokenize(name))): role for role, some in names.items() for name in some}
        self._bags = {unit: words_of(unit.tokens) for unit in self._units}
        counts = Counter(word for bag in self._bags.values() for word in bag)
        self._weights = {word: math.log(1 + len(self._units) / count) for word, count in counts.items()}
        self._sizes = {unit: self._weigh(words) for unit, words in self._bags.items()}

    def _weigh(self, words: set[str]) -> float:
        """Rare words count for more."""
        return math.fsum(self._weights.get(word, _NEW_WORD) for word in words)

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
        bag = words_of(sentence)
        size = self._weigh(bag)
        scores = {
            unit: self._weigh(shared) / math.sqrt(size * self._sizes[unit]) * (_ALREADY_PLACED if unit in placed else 1)
            for unit, words in self._bags.items()
            if (shared := bag & words)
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
                pairs |= pair_slots(expected, wanted, found, offered)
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
            span, rest_is_kept = _replacement(own, positions, keys)
            record.add("differing" if rest_is_kept else "untraced", sentence[span.start : span.stop], mention.claim)
        theirs.update(span)
    return ours, theirs


def _replacement(own: list[str], positions: list[int], keys: list[str]) -> tuple[range, bool]:
    """What stands where a phrase should be, and whether the words around it are still the manuscript's."""
    before, after = own[: positions[0]], own[positions[-1] + 1 :]
    blocks = difflib.SequenceMatcher(None, [*before, "", *after], keys, autojunk=False).get_matching_blocks()
    start = max((block.b + block.size for block in blocks if block.size and block.a < len(before)), default=0)
    end = min(block.b for block in blocks if block.a > len(before))
    return range(start, end), sum(block.size for block in blocks) >= 0.8 * (len(before) + len(after))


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
