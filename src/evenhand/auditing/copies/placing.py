"""Finding the manuscript's sentences and rows in a document by their words alone, with the results masked."""

import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from evenhand.auditing.copies.expected import Unit
from evenhand.auditing.copies.tokens import Token


class Placement:
    def __init__(self, units: list[Unit], tokens: list[Token]) -> None:
        self._tokens, self._masks = tokens, tuple(token.mask for token in tokens)
        self._starts_of: dict[str, list[int]] = defaultdict(list)
        for position, mask in enumerate(self._masks):
            self._starts_of[mask].append(position)
        self.taken = [False] * len(tokens)
        self.places: list[tuple[Unit, int]] = []
        self._place(units)

    def _place(self, units: list[Unit]) -> None:
        twins = Counter(unit.masks for unit in units)
        candidates = {unit: self._occurrences(unit) for unit in units}
        anchors: dict[Unit, int] = {}
        for unit in sorted(units, key=lambda unit: -len(unit.tokens)):
            is_unique = not unit.is_row and twins[unit.masks] == 1 == len(candidates[unit])
            if is_unique and self._take(unit, candidates[unit]):
                anchors[unit] = candidates[unit][0]

        # What could be in several places is sought in order, first between the sentences around it.
        fences = deque(unit for unit in _without_captions(units) if unit in anchors)
        unplaced, low = [], 0
        for unit in units:
            if fences and unit is fences[0]:
                low = anchors[fences.popleft()]
            elif unit not in anchors:
                high = next((anchors[fence] for fence in fences if anchors[fence] > low), len(self._tokens))
                if not self._take(unit, [start for start in candidates[unit] if low <= start < high]):
                    unplaced.append(unit)
        for unit in unplaced:
            if not unit.is_row or twins[unit.masks] in (1, len(candidates[unit])):
                self._take(unit, candidates[unit])
        # A page break repeats a table's header, and an editor may repeat a sentence.
        for unit in units:
            while twins[unit.masks] == 1 and not (unit.is_row and unit.results) and self._take(unit, candidates[unit]):
                pass

    def _occurrences(self, unit: Unit) -> list[int]:
        size = len(unit.masks)
        found = [
            start
            for start in self._starts_of[unit.masks[0]]
            if self._masks[start : start + size] == unit.masks
            and (unit.is_row or self._is_sentence(start, start + size))
        ]
        if unit.is_row:
            # Rows whose labels differ only in a number, such as "5%" and "15%", look alike when masked.
            fixed = [i for i, m in enumerate(unit.mentions) if not m or m.claim.kind == "label"]
            found = [s for s in found if all(self._tokens[s + i].key == unit.tokens[i].key for i in fixed)]
        return found

    def _is_sentence(self, start: int, end: int) -> bool:
        return self._tokens[start].opens_sentence and (end == len(self._tokens) or self._tokens[end].opens_sentence)

    def _take(self, unit: Unit, starts: list[int]) -> bool:
        size = len(unit.tokens)
        free = [start for start in starts if not any(self.taken[start : start + size])]
        if not free:
            return False
        # A short row's pattern can also lie inside a longer row, so a whole line is the better fit.
        start = next((start for start in free if self._is_sentence(start, start + size)), free[0])
        self.taken[start : start + size] = [True] * size
        self.places.append((unit, start))
        return True


def _without_captions(units: list[Unit]) -> Iterator[Unit]:
    """The paragraph after a table may be its caption, which some formats print above it."""
    follows_row = False
    for _, group in itertools.groupby(units, key=lambda unit: unit.text):
        paragraph = list(group)
        if not follows_row:
            yield from paragraph
        follows_row = paragraph[0].is_row
