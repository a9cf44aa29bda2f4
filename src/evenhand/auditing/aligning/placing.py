"""Finding expected sentences and rows in a document by their words alone, with the results masked."""

import bisect
import itertools
from collections import Counter, defaultdict

from evenhand.auditing.expected.units import Unit
from evenhand.auditing.tokens import Token

Masks = tuple[str, ...]
#: A unit is sought by this many of its first masks.
_PREFIX = 4
#: How many places are tried for a unit that could be in many.
_MOST_TRIES = 200


class Placement:
    def __init__(self, units: list[Unit], tokens: list[Token]) -> None:
        self._tokens, self._masks = tokens, tuple(token.mask for token in tokens)
        self._opens = [not i or token.sentence is not tokens[i - 1].sentence for i, token in enumerate(tokens)] + [True]
        self._by_prefix: dict[Masks, list[int]] = defaultdict(list)
        for position, size in itertools.product(range(len(tokens)), range(1, _PREFIX + 1)):
            if position + size <= len(tokens):
                self._by_prefix[self._masks[position : position + size]].append(position)
        self._whole: dict[Masks, list[int]] = defaultdict(list)
        for start, end in itertools.pairwise(i for i, opens in enumerate(self._opens) if opens):
            self._whole[self._masks[start:end]].append(start)
        self._loose: dict[Masks, list[int]] = {}
        self._twins = Counter(unit.masks for unit in units)
        self._rows = {_keys(unit.core) for unit in units if unit.table}
        self.taken = [False] * len(tokens)
        self.places: list[tuple[Unit, int]] = []
        self._place(units)

    def _place(self, units: list[Unit]) -> None:
        twins = self._twins
        anchors: dict[Unit, int] = {}
        for unit in units:
            starts = self._whole.get(unit.masks, [])
            if twins[unit.masks] == 1 == len(starts) and self._take(unit, starts):
                anchors[unit] = starts[0]
        # Formats differ in whether a caption stands above its table, so captions mark no order.
        fences = [
            anchors[unit] if unit in anchors and not _may_move(unit, units, i) else None for i, unit in enumerate(units)
        ]
        ordered = sorted(fence for fence in fences if fence is not None)
        unplaced, low = [], 0
        for unit, fence in zip(units, fences, strict=True):
            low = low if fence is None else fence
            if unit not in anchors:
                following = bisect.bisect_right(ordered, low)
                high = ordered[following] if following < len(ordered) else len(self._tokens)
                if self._take_between(unit, low, high, twins[unit.masks]):
                    low = self.places[-1][1] if twins[unit.masks] > _MOST_TRIES / 2 else low
                else:
                    unplaced.append(unit)
        for unit in unplaced:
            starts = self._starts(unit, twins[unit.masks])
            if not unit.table or twins[unit.masks] in (1, len(starts)):
                self._take(unit, starts[:_MOST_TRIES])
        # A page break repeats a table's heads, and an editor may repeat a sentence.
        for unit in (unit for unit in units if not (unit.table and unit.results)):
            starts = self._whole.get(unit.masks, [])[:_MOST_TRIES]
            while (twins[unit.masks] == 1 or unit.table) and self._take(unit, starts):
                pass
        self._revoke_fragments()

    def _take_between(self, unit: Unit, low: int, high: int, twins: int) -> bool:
        starts = self._starts(unit, twins)
        first = bisect.bisect_left(starts, low)
        return self._take(unit, [start for start in starts[first : first + _MOST_TRIES] if start < high])

    def _starts(self, unit: Unit, twins: int) -> list[int]:
        """Where it is a whole sentence or row. A PDF may part or join them wrongly, so failing that, anywhere."""
        masks = unit.masks
        if len(self._whole.get(masks, ())) >= twins:
            return self._whole[masks]
        if masks not in self._loose:
            starts = self._by_prefix.get(masks[:_PREFIX], [])
            self._loose[masks] = [start for start in starts if self._masks[start : start + len(masks)] == masks]
        return self._loose[masks]

    def _take(self, unit: Unit, starts: list[int]) -> bool:
        size = len(unit.core)
        free = [s for s in starts if not any(self.taken[s : s + size]) and self._has_labels(unit, s)]
        if unit.table and len(self._whole.get(unit.masks, ())) < self._twins[unit.masks]:
            free = [start for start in free if not self._is_another_row(unit, start)]
        if not free:
            return False
        # A short row's pattern can also lie inside a longer row, so a whole line is the better fit.
        start = next((start for start in free if self._opens[start] and self._opens[start + size]), free[0])
        self.taken[start : start + size] = [True] * size
        self.places.append((unit, start))
        return True

    def _is_another_row(self, unit: Unit, start: int) -> bool:
        """A row that was edited or removed must not take the place of an intact one that looks like it."""
        keys = _keys(self._tokens[start : start + len(unit.core)])
        return keys != _keys(unit.core) and keys in self._rows

    def _has_labels(self, unit: Unit, start: int) -> bool:
        """Rows whose labels differ only in a number, such as "5%" and "15%", look alike when masked."""
        fixed = ((i, token) for i, token in enumerate(unit.core) if token not in unit.behind or unit.is_label(token))
        return not unit.table or all(self._tokens[start + index].key == token.key for index, token in fixed)

    def _revoke_fragments(self) -> None:
        """Words that an editor put before or after a sentence make it an edited one."""
        kept = []
        was_taken = [*self.taken, True]
        for unit, start in self.places:
            end = start + len(unit.core)
            if (self._opens[start] or was_taken[start - 1]) and (self._opens[end] or was_taken[end]):
                kept.append((unit, start))
            else:
                self.taken[start:end] = [False] * (end - start)
        self.places = kept


def _keys(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.key for token in tokens)


def _may_move(unit: Unit, units: list[Unit], index: int) -> bool:
    """Whether it is in a paragraph that touches a table."""
    if unit.table:
        return False
    for side in (units[index + 1 : index + 9], units[max(0, index - 8) : index][::-1]):
        neighbour = next((other for other in side if other.sentence.line is not unit.sentence.line), None)
        if neighbour and neighbour.table:
            return True
    return False
