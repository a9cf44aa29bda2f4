"""What an attempt can come to."""

from enum import StrEnum
from typing import Any, NamedTuple

#: The version of the rules that build a request and read its reply. A record is always replayed under its own.
#: Version 1 took any answer outside <think> tags, cut off or not, and read an error by its status alone.
#: Version 2 read a label only in a reply's first clause, knew no unread replies, and sent one seed with every request.
RULES = 3


class Outcome(StrEnum):
    RATED = "rated"
    DECLINED = "declined"
    UNREAD = "unread"
    UNUSABLE = "unusable"
    TRUNCATED = "truncated"
    #: A refusal of a JSON score, which is asked for again.
    REFUSED = "refused"
    CACHED = "cached"
    WRONG_PROVIDER = "wrong_provider"
    TRANSIENT = "transient"
    REJECTED = "rejected"
    FORBIDDEN = "forbidden"
    UNAUTHORIZED = "unauthorized"
    #: A request that tested how much of a prompt the server reads.
    PROBE = "probe"


#: Results. A slot that has one is not asked again.
SETTLED = (Outcome.RATED, Outcome.DECLINED, Outcome.UNREAD)
#: The model replied, and the slot is asked again.
RETRIED = (Outcome.UNUSABLE, Outcome.TRUNCATED, Outcome.REFUSED)


class Chances(NamedTuple):
    #: For each allowed answer in order; they sum to 1. Empty if they cannot be trusted.
    probabilities: list[float]
    #: The share of all probability that fell on an allowed answer.
    valid_probability: float
    #: Whether they follow text that was sampled, and so vary from one reply to the next.
    after_reasoning: bool = False


class Reading(NamedTuple):
    outcome: Outcome
    #: The answer, as its kind holds it.
    score: Any = None
    detail: str = ""
    chances: Chances | None = None
    #: The text under each key of `keep`.
    kept: tuple[str, ...] = ()
    #: The answer under each of `outcomes` but the first.
    others: tuple[Any, ...] = ()
