"""From verdicts to outcomes: a rule that most rows break is ours and is wrong, and one cause is reported once."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.findings import Status

ALARMS = ("differing", "doubtful")
#: A rule is borne out where this many checks hold, and at most this share of all do not.
_LEAST_SUPPORT, _MOST_MISFITS = 4, 0.2


@dataclass(eq=False)
class Outcome:
    verdict: Verdict
    status: Status
    note: str | None
    #: The reading that it fits, if it fits only an unusual one.
    cause: str | None = None
    #: Whether it would be a fault, but for the many like it.
    is_withdrawn: bool = False

    @property
    def is_misfit(self) -> bool:
        return self.status not in ("matching", "truncated")


def weigh(verdicts: Iterable[Verdict]) -> list[Outcome]:
    outcomes = [_outcome(v) for v in verdicts if not any(number.is_unsure for number in (v.subject, *v.inputs))]
    tables: dict[tuple[str, Hashable], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        scope = outcome.verdict.scope
        tables[outcome.verdict.kind, scope and scope[0]].append(outcome)
    for own in tables.values():
        if own[0].verdict.scope:
            _weigh_table(own)
        else:
            _raise_if_borne_out(own)
    for kind in {kind for kind, _ in tables}:
        _report_causes_once([outcome for outcome in outcomes if outcome.verdict.kind == kind])
    _spare_consequences(outcomes)
    return outcomes


def _outcome(verdict: Verdict) -> Outcome:
    if verdict.holds():
        return Outcome(verdict, "matching", verdict.note)
    excuses = [reading for reading in verdict.otherwise if verdict.fits(reading.allowed)]
    if (
        verdict.holds(cut=True)
        and verdict.failure != "unchecked"
        and not (excuses and excuses[0].status == "unchecked")
    ):
        return Outcome(verdict, "truncated", verdict.note)
    if not excuses:
        return Outcome(verdict, verdict.failure, verdict.note, "cut" if verdict.holds(cut=True) else None)
    status = (
        verdict.failure if verdict.failure == "unchecked" or excuses[0].status == "differing" else excuses[0].status
    )
    return Outcome(verdict, status, " ".join(filter(None, (verdict.note, excuses[0].note))), excuses[0].note)


def _weigh_table(outcomes: list[Outcome]) -> None:
    columns: dict[Hashable, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        columns[outcome.verdict.scope].append(outcome)
    broken = [own for own in columns.values() if _is_broken(own)]
    kept = [outcome for own in columns.values() if not _is_broken(own) for outcome in own]
    if _is_broken(kept):
        broken, kept = [*broken, kept], []
    _raise_if_borne_out(kept)
    withdrawn = [outcome for own in broken for outcome in own]
    misfits = sum(outcome.is_misfit for outcome in withdrawn)
    # Where a good many rows keep the rule, those that break it are worth one look.
    alarms = (outcome for outcome in withdrawn if outcome.status == "differing" and misfits <= 0.6 * len(withdrawn))
    first = next(alarms, None)
    note = f"{misfits} of the {len(withdrawn)} like it in this table do not fit, so the table may follow another rule."
    for outcome in withdrawn:
        outcome.is_withdrawn = outcome.status == "differing"
        outcome.status, outcome.note, outcome.cause = "doubtful" if outcome is first else "unchecked", note, None


def _is_broken(outcomes: list[Outcome]) -> bool:
    misfits = sum(outcome.is_misfit for outcome in outcomes)
    return (misfits >= 2 and misfits > len(outcomes) / 2) or (misfits >= 3 and misfits > len(outcomes) / 4)


def _raise_if_borne_out(outcomes: list[Outcome]) -> None:
    misfits = [outcome for outcome in outcomes if outcome.is_misfit]
    if len(outcomes) - len(misfits) >= _LEAST_SUPPORT and len(misfits) <= _MOST_MISFITS * len(outcomes):
        for outcome in misfits:
            if outcome.verdict.if_borne_out and not outcome.cause:
                outcome.status = outcome.verdict.if_borne_out


def _report_causes_once(outcomes: list[Outcome]) -> None:
    """Two numbers may fit one unusual reading by chance. Where three do, that reading is the author's."""
    alarms = [outcome for outcome in outcomes if outcome.status in ALARMS]
    causes = {outcome: outcome.cause or _same_value(outcome) for outcome in alarms}
    counts, seen = Counter(causes.values()), set()
    for outcome, cause in causes.items():
        if cause and counts[cause] >= (3 if outcome.cause else 2):
            if cause in seen:
                outcome.status, outcome.note = (
                    "involved",
                    f"{outcome.note or ''} It has the cause of an earlier finding.",
                )
            else:
                outcome.status = "doubtful" if outcome.cause else outcome.status
                outcome.note = f"{outcome.note or ''} The same holds for {counts[cause] - 1} more."
            outcome.note = outcome.note.strip()
            seen.add(cause)


def _same_value(outcome: Outcome) -> str:
    """One slip may be printed again and again."""
    return " ".join(number.text for number in (outcome.verdict.subject, *outcome.verdict.inputs))


def _spare_consequences(outcomes: list[Outcome]) -> None:
    """One wrong number breaks every check that it is part of. The likeliest is reported, and the rest point to it."""
    alarms = [outcome for outcome in outcomes if outcome.status in ALARMS]
    uses = Counter(number.start for o in alarms for number in {o.verdict.subject, *o.verdict.inputs})
    reported: set[int] = set()
    for outcome in sorted(alarms, key=lambda o: (o.status != "differing", -uses[o.verdict.subject.start])):
        own = {number.start for number in (outcome.verdict.subject, *outcome.verdict.inputs)}
        if own & reported:
            outcome.status, outcome.note = "involved", "It shares a number with another finding."
        else:
            reported |= own if len(own) < 5 else {outcome.verdict.subject.start}
