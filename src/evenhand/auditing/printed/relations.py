"""What printed numbers imply for each other, allowing for the rounding of every one."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from evenhand.auditing.printed.numbers import Printed

Range = tuple[float, float]


class Verdict(NamedTuple):
    """One check. `subject` is the number that is held against the others."""

    kind: str
    subject: Printed
    inputs: tuple[Printed, ...]
    #: What the inputs allow the subject to be, with rounding and, given True, with cutting too.
    allowed: Callable[[bool], Iterable[Range]]
    note: str | None = None

    def holds(self, cut: bool = False) -> bool:
        low, high = self.subject.range(cut)
        return any(least <= high and low <= most for least, most in self.allowed(cut))


def over_corners(function: Callable[..., float], *ranges: Range) -> Range:
    """The range of a function that is monotonic in each argument."""
    values = [value for corner in itertools.product(*ranges) if not math.isnan(value := function(*corner))]
    return (min(values), max(values)) if values else (-math.inf, math.inf)


def size(values: Range) -> Range:
    low, high = values
    return (0.0 if low <= 0 <= high else min(abs(low), abs(high))), max(abs(low), abs(high))


def quotient(top: Range, bottom: Range) -> Range:
    """For a numerator that is not negative."""
    return top[0] / bottom[1] if bottom[1] > 0 else 0.0, top[1] / bottom[0] if bottom[0] > 0 else math.inf


def percentage(printed: Printed, part: Printed, whole: Printed) -> Verdict:
    share = 100 * part.value / whole.value
    return Verdict("a count against its percentage", printed, (part, whole), lambda cut: [(share, share)])


def difference(printed: Printed, one: Printed, other: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        low, high = over_corners(lambda a, b: a - b, one.range(cut), other.range(cut))
        return [(low, high), (-high, -low)]

    return Verdict("a difference against its two means", printed, (one, other), allowed)


def total(printed: Printed, value: float, parts: Iterable[Printed] = ()) -> Verdict:
    """Counts are exact, so the verdict allows nothing for cutting."""
    exact = Printed(printed.text, printed.value, 0.0, printed.start)
    return Verdict("a design's size against its parts", exact, tuple(parts), lambda cut: [(value, value)])


def centre(estimate: Printed, low: Printed, high: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return [over_corners(lambda a, b: (a + b) / 2, low.range(cut), high.range(cut))]

    return Verdict("an estimate against the middle of its interval", estimate, (low, high), allowed)


def within(printed: Printed, kind: str, low: float, high: float) -> Verdict:
    return Verdict(kind, printed, (), lambda cut: [(low, high)])
