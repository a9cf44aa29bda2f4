"""The numbers of the sentences and rows that were edited.

A number pairs with the same value in a like sentence, unless the words around it fit another number better.
What is then left over was changed, dropped or typed by hand.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from evenhand.auditing.copies.clauses import FILLERS, stem
from evenhand.auditing.copies.expected import Unit
from evenhand.auditing.copies.recording import Recorder, judge, same_number
from evenhand.auditing.copies.tokens import OPPOSITES, Token
from evenhand.auditing.findings import Finding
from evenhand.reporting.ledger import Claim

#: The likeness of two sentences, from 0 to 1, at which they can be one anywhere in the document.
_ALIKE = 0.3
#: How much better the words must fit two numbers the other way round, for them to count as swapped.
_SWAP_MARGIN = 0.5
#: How much more a word counts when the expression has it too.
_NAMED = 16
#: In characters: how far outside the gap between its unedited neighbours a sentence may stand.
_NEAR = 300


@dataclass(eq=False)
class _Sentence:
    tokens: list[Token]
    #: Where it is in the copy, or for one of the source, the gap in which it should be.
    span: tuple[int, int]
    unit: Unit | None = None

    @cached_property
    def bag(self) -> set[str]:
        return {stem(token) for token in self.tokens} - FILLERS

    @cached_property
    def slots(self) -> list["_Slot"]:
        positions = [index for index, token in enumerate(self.tokens) if token.kind == "number"]
        return [_Slot(self, index, rank) for rank, index in enumerate(positions)]

    @cached_property
    def clauses(self) -> list[int]:
        return list(itertools.accumulate(token.opens_clause for token in self.tokens))


@dataclass(eq=False)
class _Slot:
    sentence: _Sentence
    index: int
    rank: int

    @property
    def token(self) -> Token:
        return self.sentence.tokens[self.index]

    @property
    def claim(self) -> Claim | None:
        mention = self.sentence.unit.mentions[self.index] if self.sentence.unit else None
        return mention.claim if mention else None

    @property
    def is_result(self) -> bool:
        return self.claim.kind != "label" if self.claim else not self.token.weak

    @cached_property
    def context(self) -> dict[str, float]:
        """The words around it, weighted by nearness."""
        weights: dict[str, float] = defaultdict(float)
        for index, token in enumerate(self.sentence.tokens):
            if token.kind != "number" and (word := stem(token)) not in FILLERS:
                apart = 1 if self.sentence.clauses[index] == self.sentence.clauses[self.index] else 4
                weights[word] = max(weights[word], 1 / (apart * math.sqrt(abs(index - self.index))))
        return {word: weight * (_NAMED if word in self.names else 1) for word, weight in weights.items()}

    @cached_property
    def names(self) -> set[str]:
        """The words that its expression quotes, as means["north"] does. They say whose number this is."""
        quoted = re.findall(r"""['"]([a-z]+)['"]""", self.claim.key.lower()) if self.claim else []
        return {word.removesuffix("s") for word in quoted}


class Pairing:
    def __init__(
        self,
        text: str,
        units: list[Unit],
        placed: Mapping[Unit, tuple[int, int]],
        leftover: list[list[Token]],
        references: int,
    ) -> None:
        self._text, self._references = text, references
        rows = {tuple(token.key for token in unit.tokens) for unit in placed if unit.is_row}
        # A page break repeats a table's header.
        leftover = [tokens for tokens in leftover if tuple(token.key for token in tokens) not in rows]
        self._theirs = [_Sentence(tokens, (tokens[0].start, tokens[-1].end)) for tokens in leftover]
        self._ours, low = [], 0
        for is_placed, run in itertools.groupby(enumerate(units), key=lambda pair: pair[1] in placed):
            indices, some = zip(*run, strict=True)
            if is_placed:
                low = placed[some[-1]][1]
                continue
            high = placed[units[indices[-1] + 1]][0] if indices[-1] + 1 < len(units) else len(text)
            self._ours += [_Sentence(unit.tokens, (min(low, high), max(low, high)), unit) for unit in some]
        self._likeness = self._likenesses()
        self._pairs: dict[_Slot, _Slot] = {}

    def findings(self, excerpt: bool) -> list[Finding]:
        self._pair(by_value=True)
        swapped = self._swapped()
        self._pair(by_value=False)
        records = {sentence: Recorder(self._text, sentence.tokens) for sentence in self._theirs}
        for ours, theirs in self._pairs.items():
            theirs = swapped.get(ours, theirs)
            judge(records[theirs.sentence], theirs.token, ours.token, ours.claim)
        taken = set(self._pairs.values())
        for slot in (slot for sentence in self._theirs for slot in sentence.slots):
            if slot not in taken and slot.is_result and not self._is_reference(slot):
                records[slot.sentence].add("untraced", [slot.token])
        missing = [finding for sentence in self._ours for finding in self._missing(sentence, records, excerpt)]
        return [finding for record in records.values() for finding in record.findings] + missing

    def _likenesses(self) -> dict[_Sentence, dict[_Sentence, float]]:
        """For each sentence of the source, those of the copy that it could be."""
        counts = Counter(word for sentence in (*self._ours, *self._theirs) for word in sentence.bag)
        weight = {word: 1 / math.sqrt(max(2, count)) for word, count in counts.items()}
        size = {sentence: sum(map(weight.__getitem__, sentence.bag)) for sentence in (*self._ours, *self._theirs)}
        holders = defaultdict(list)
        for sentence in self._theirs:
            for word in sentence.bag:
                holders[word].append(sentence)
        found: dict[_Sentence, dict[_Sentence, float]] = {}
        for ours in self._ours:
            shared: dict[_Sentence, float] = defaultdict(float)
            for word in ours.bag:
                for theirs in holders[word]:
                    shared[theirs] += weight[word]
            found[ours] = {}
            for theirs, amount in shared.items():
                likeness = amount / math.sqrt(size[ours] * size[theirs])
                is_near = ours.span[0] - _NEAR <= theirs.span[1] and theirs.span[0] <= ours.span[1] + _NEAR
                if is_near or likeness >= _ALIKE:
                    found[ours][theirs] = likeness + 0.1 * is_near
        return found

    def _fit(self, ours: _Slot, theirs: _Slot) -> float:
        words = sum(math.sqrt(weight * theirs.context.get(word, 0.0)) for word, weight in ours.context.items())
        likeness = self._likeness[ours.sentence].get(theirs.sentence, 0.0)
        return 3 * likeness + words - 0.01 * abs(ours.rank - theirs.rank)

    def _pair(self, *, by_value: bool) -> None:
        taken = set(self._pairs.values())
        candidates = [
            (self._fit(ours, theirs), ours, theirs)
            for sentence, others in self._likeness.items()
            for ours in sentence.slots
            if ours not in self._pairs and (by_value or ours.is_result)
            for other, likeness in others.items()
            for theirs in other.slots
            if theirs not in taken
            and (same_number(theirs.token, ours.token) if by_value else likeness >= _ALIKE and theirs.is_result)
        ]
        for _, ours, theirs in sorted(candidates, key=lambda candidate: -candidate[0]):
            if ours not in self._pairs and theirs not in taken:
                self._pairs[ours] = theirs
                taken.add(theirs)

    def _swapped(self) -> dict[_Slot, _Slot]:
        """Pairs of right values that stand in each other's place."""
        by_sentence = defaultdict(list)
        for pair in self._pairs.items():
            by_sentence[pair[1].sentence].append(pair)
        swapped: dict[_Slot, _Slot] = {}
        for one, first in self._pairs.items():
            for other, second in (pair for theirs in self._likeness[one.sentence] for pair in by_sentence[theirs]):
                if (
                    {one, other} & swapped.keys()
                    or same_number(second.token, one.token)
                    or not (one.is_result and other.is_result)
                ):
                    continue
                gain = (
                    self._fit(one, second) + self._fit(other, first) - self._fit(one, first) - self._fit(other, second)
                )
                if _is_reversed(one, other, first, second) if _is_run(first, second) else gain > _SWAP_MARGIN:
                    swapped |= {one: second, other: first}
        return swapped

    def _is_reference(self, slot: _Slot) -> bool:
        """Journals restyle a list of references, whose whole numbers are volumes and pages."""
        is_dated = any(token.weak and 1800 < token.value < 2100 for token in slot.sentence.tokens)
        return (
            slot.token.start > self._references and not slot.token.digits and (is_dated or len(slot.sentence.bag) < 2)
        )

    def _missing(self, ours: _Sentence, records: Mapping[_Sentence, Recorder], excerpt: bool) -> Iterator[Finding]:
        """The source's claims that no number of the copy stands for."""
        assert ours.unit is not None
        others = self._likeness[ours]
        homes = [self._pairs[slot].sentence for slot in ours.slots if slot in self._pairs and slot.is_result]
        homes += [best] if others and others[best := max(others, key=others.__getitem__)] >= _ALIKE else []
        paired = {slot.index for slot in ours.slots if slot in self._pairs}
        for mention, (index, *_) in ours.unit.results.items():
            claim, token = mention.claim, ours.tokens[index]
            if index in paired or (claim.kind == "cited" and not homes):
                continue
            if token.kind != "number":
                seen = {
                    t.key: (home, t)
                    for home in (*others, *homes)
                    for t in home.tokens
                    if home in homes or token.kind == "word"
                }
                if found := seen.get(token.key) or seen.get(OPPOSITES.get(token.key, "")):
                    judge(records[found[0]], found[1], token, claim)
                    continue
                if token.kind == "direction" and homes:
                    records[homes[0]].add("unchecked", [], claim)
                    continue
            record = Recorder(ours.unit.text, ours.tokens)
            record.add("absent" if excerpt and not homes else "dropped", [], claim)
            # Rows look so much alike that the gap is the surer guide to where one was.
            spans = [each.span for each in (*homes, *[ours] * (ours.unit.is_row or not homes))]
            span = min(low for low, _ in spans), max(high for _, high in spans)
            yield replace(record.findings[0], position=span[0], span=span)


def _is_run(a: _Slot, b: _Slot) -> bool:
    between = a.sentence.tokens[min(a.index, b.index) : max(a.index, b.index)]
    return a.sentence is b.sentence and all(token.kind == "number" or token.key == "and" for token in between)


def _is_reversed(one: _Slot, other: _Slot, first: _Slot, second: _Slot) -> bool:
    """In an interval, a row or a list only order tells numbers apart: that of their names, or else the source's."""
    words = [stem(token) for token in first.sentence.tokens]
    places = [
        [words.index(name) for name in a.names - b.names if name in words] for a, b in ((one, other), (other, one))
    ]
    if all(places):
        return (min(places[0]) < min(places[1])) != (first.index < second.index)
    is_kept = (one.index < other.index) == (first.index < second.index)
    return _is_run(one, other) and not is_kept and "respectively" not in {token.key for token in first.sentence.tokens}
