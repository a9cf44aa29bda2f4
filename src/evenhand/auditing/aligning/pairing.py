"""Which numbers of an edited passage stand for which expected ones.

A number pairs with the same value in a like passage, unless the words around it fit another number better.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from evenhand.auditing.aligning.passages import WINDOW, Passage, Slot

#: The likeness of two passages, from 0 to 1, at which they can be one anywhere in the document.
ALIKE = 0.3
#: How much better the words must fit two numbers the other way round, for them to count as swapped.
SWAP_MARGIN = 0.5
#: In characters: how far outside the gap between its unedited neighbours a passage may stand.
_NEAR = 300
#: How many tokens on each side of two numbers must be unchanged, for their places to be the same.
_FRAME = 2
#: These keep the time linear: how many passages are tried for each, how many may hold a word that is to count,
#: and how far a number may move among those of its passage.
_MOST_ALIKE, _MOST_HOLDERS, _BAND = 12, 200, 16


class Pairing:
    def __init__(self, ours: list[Passage], theirs: list[Passage]) -> None:
        #: For each expected passage, those of the document that it could be.
        self.likeness = _likenesses(ours, theirs)
        self.pairs: dict[Slot, Slot] = {}
        self._pair(by_value=True)
        swapped = self._swapped()
        self._pair(by_value=False)
        self.pairs |= swapped

    def homes(self, ours: Passage) -> list[Passage]:
        """The passages of the document that an expected one has become, in their order."""
        found = {self.pairs[slot].passage for slot in ours.slots if slot in self.pairs and slot.is_result}
        others = self.likeness[ours]
        if not found and others and others[best := max(others, key=others.__getitem__)] >= ALIKE:
            found.add(best)
        return sorted(found, key=lambda passage: passage.span)

    def _fit(self, ours: Slot, theirs: Slot) -> float:
        likeness = self.likeness[ours.passage].get(theirs.passage, 0.0)
        return 3 * likeness + ours.fit(theirs) - 0.01 * abs(ours.rank - theirs.rank)

    def _reachable(self, ours: Slot) -> Iterator[tuple[Slot, float]]:
        for other, likeness in self.likeness[ours.passage].items():
            first = max(0, ours.rank - _BAND) if len(other.slots) > 4 * _BAND else 0
            size = 2 * _BAND if len(other.slots) > 4 * _BAND else len(other.slots)
            yield from ((theirs, likeness) for theirs in other.slots[first : first + size])

    def _pair(self, *, by_value: bool) -> None:
        taken = set(self.pairs.values())
        waiting = (slot for passage in self.likeness for slot in passage.slots if slot not in self.pairs)
        candidates = [
            (self._fit(ours, theirs), ours, theirs)
            for ours in waiting
            if by_value or ours.is_result
            for theirs, likeness in self._reachable(ours)
            if theirs not in taken and (ours.is_said_by(theirs) if by_value else likeness >= ALIKE and theirs.is_result)
        ]
        for _, ours, theirs in sorted(candidates, key=lambda candidate: -candidate[0]):
            if ours not in self.pairs and theirs not in taken:
                self.pairs[ours] = theirs
                taken.add(theirs)

    def _swapped(self) -> dict[Slot, Slot]:
        """Pairs of right values that stand in each other's place."""
        owners = {theirs: ours for ours, theirs in self.pairs.items()}
        swapped: dict[Slot, Slot] = {}
        for one, first in self.pairs.items():
            for second, _ in self._reachable(one) if one.is_result else ():
                other = owners.get(second)
                if not other or not other.is_result or {one, other} & swapped.keys() or one.is_said_by(second):
                    continue
                if _is_run(first, second):
                    is_swapped = _is_reversed(one, other, first, second)
                elif _is_in_place(one, other, second, first):
                    is_swapped = True
                else:
                    kept = self._fit(one, first) + self._fit(other, second)
                    is_swapped = self._fit(one, second) + self._fit(other, first) > kept + SWAP_MARGIN
                if is_swapped:
                    swapped |= {one: second, other: first}
        return swapped


def _likenesses(ours: list[Passage], theirs: list[Passage]) -> dict[Passage, dict[Passage, float]]:
    counts = Counter(word for passage in (*ours, *theirs) for word in passage.bag)
    weight = {word: 1 / math.sqrt(max(2, count)) for word, count in counts.items()}
    size = {passage: sum(map(weight.__getitem__, passage.bag)) for passage in (*ours, *theirs)}
    holders = defaultdict(list)
    for passage in theirs:
        for word in passage.bag:
            holders[word].append(passage)
    found: dict[Passage, dict[Passage, float]] = {}
    for own in ours:
        shared: dict[Passage, float] = defaultdict(float)
        for word in own.bag:
            for other in holders[word] if len(holders[word]) <= _MOST_HOLDERS else ():
                shared[other] += weight[word]
        scores = {}
        for other, amount in shared.items():
            likeness = amount / math.sqrt(size[own] * size[other])
            is_near = own.span[0] - _NEAR <= other.span[1] and other.span[0] <= own.span[1] + _NEAR
            if is_near or likeness >= ALIKE:
                scores[other] = likeness + (0.1 if is_near else 0.0)
        found[own] = dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0].span))[:_MOST_ALIKE])
    return found


def _is_run(a: Slot, b: Slot) -> bool:
    between = a.passage.tokens[min(a.index, b.index) : max(a.index, b.index)]
    return a.passage is b.passage and all(token.number or token.key == "and" for token in between)


def _is_in_place(one: Slot, other: Slot, at_one: Slot, at_other: Slot) -> bool:
    """Whether two numbers of the document stand, word for word, where two expected ones did."""

    def frame(a: Slot, b: Slot) -> list[str]:
        low, high = sorted((a.index, b.index))
        return [token.mask for token in a.passage.tokens[max(0, low - _FRAME) : high + _FRAME + 1]]

    if one.passage is not other.passage or at_one.passage is not at_other.passage:
        return False
    gap = other.index - one.index
    return gap == at_other.index - at_one.index and abs(gap) <= WINDOW and frame(one, other) == frame(at_one, at_other)


def _is_reversed(one: Slot, other: Slot, first: Slot, second: Slot) -> bool:
    """In an interval, a row or a list only order tells numbers apart: that of their names, or else the original's."""
    near = first.passage.tokens[max(0, first.index - 60) : first.index + 60]
    words = [token.stem for token in near]
    places = [
        [words.index(name) for name in a.names - b.names if name in words] for a, b in ((one, other), (other, one))
    ]
    if all(places):
        return (min(places[0]) < min(places[1])) != (first.index < second.index)
    is_kept = (one.index < other.index) == (first.index < second.index)
    return _is_run(one, other) and not is_kept and "respectively" not in words
