"""What printed numbers imply for each other, allowing for the rounding of every one."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

from evenhand.auditing.findings import Status
from evenhand.auditing.numbers import Printed, Range

#: What some numbers allow another to be, with rounding and, given True, with cutting too.
Allowed = Callable[[bool], Iterable[Range]]


class Reading(NamedTuple):
    """Another way to take the numbers, and what a number that fits only this way is."""

    allowed: Allowed
    status: Status
    note: str


class Verdict(NamedTuple):
    """One check. `subject` is the number that is held against the others."""

    kind: str
    subject: Printed
    inputs: tuple[Printed, ...]
    allowed: Allowed
    note: str | None = None
    otherwise: tuple[Reading, ...] = ()
    #: What a number that fits no reading is. "unchecked" where the rule is only our guess.
    failure: Status = "differing"
    #: What it is instead where the document's other numbers show that the rule holds.
    if_borne_out: Status | None = None
    #: The table and the column, or whatever else shares a convention with it.
    scope: tuple[Hashable, Hashable] | None = None

    def fits(self, allowed: Allowed, cut: bool = False) -> bool:
        low, high = self.subject.range(cut)
        return any(least <= high and low <= most for least, most in allowed(cut))

    def holds(self, cut: bool = False) -> bool:
        return self.fits(self.allowed, cut)


def anything(cut: bool) -> list[Range]:
    return [(-math.inf, math.inf)]


def over_corners(function: Callable[..., float], *ranges: Range) -> Range:
    """The range of a function that is monotonic in each argument."""
    values = [value for corner in itertools.product(*ranges) if not math.isnan(value := function(*corner))]
    return (min(values), max(values)) if values else (-math.inf, math.inf)


def size(values: Range) -> Range:
    low, high = values
    return (0.0 if low <= 0 <= high else min(abs(low), abs(high))), max(abs(low), abs(high))


def either_sign(values: Range) -> list[Range]:
    return [values, (-values[1], -values[0])]


def quotient(top: Range, bottom: Range) -> Range:
    """For a numerator that is not negative."""
    return top[0] / bottom[1] if bottom[1] > 0 else 0.0, top[1] / bottom[0] if bottom[0] > 0 else math.inf


def quotients(one: Range, other: Range) -> list[Range]:
    """Of two positive numbers, each over the other."""
    return [quotient(one, other), quotient(other, one)]


def overlap(one: Range, other: Range) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def exact(number: Printed) -> Printed:
    """The number as it stands, with nothing allowed for rounding."""
    return replace(number, step=0.0, bound="")


def rounded_twice(printed: Printed, allowed: Allowed) -> Reading:
    def near(cut: bool) -> list[Range]:
        return [(low - printed.step / 2, high + printed.step / 2) for low, high in allowed(cut)]

    return Reading(near, "doubtful", "It is off by one in its last digit, as if rounded twice.")


def percentage(printed: Printed, part: Printed, whole: Printed) -> Verdict:
    share = 100 * part.value / whole.value
    twice = rounded_twice(printed, lambda cut: [(share, share)])
    kind = "a count against its percentage"
    return Verdict(kind, printed, (part, whole), lambda cut: [(share, share)], otherwise=(twice,))


def difference(printed: Printed, one: Printed, other: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return either_sign(over_corners(lambda a, b: a - b, one.range(cut), other.range(cut)))

    return Verdict("a difference against its two means", printed, (one, other), allowed)


def total(printed: Printed, value: float, parts: Iterable[Printed] = ()) -> Verdict:
    return Verdict("a size against its parts", exact(printed), tuple(parts), lambda cut: [(value, value)])


def centre(estimate: Printed, low: Printed, high: Printed) -> Verdict:
    def allowed(cut: bool) -> list[Range]:
        return [over_corners(lambda a, b: (a + b) / 2, low.range(cut), high.range(cut))]

    return Verdict("an estimate against the middle of its interval", estimate, (low, high), allowed)


def within(printed: Printed, kind: str, low: float, high: float) -> Verdict:
    return Verdict(kind, exact(printed), (), lambda cut: [(low, high)])
