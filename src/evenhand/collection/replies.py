"""What a recorded reply amounts to. Collecting, verifying and rereading all read replies here."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from evenhand.collection import bodies
from evenhand.collection.answers import Answer
from evenhand.collection.answers.base import Found
from evenhand.collection.earlier.replies import read_content
from evenhand.collection.logprobs import token_chances
from evenhand.collection.outcomes import RULES, Chances, Outcome, Reading
from evenhand.collection.reasoning import final_text
from evenhand.collection.server_errors import read_error

REFUSED_IN_WORDS = "the reply was a refusal"

_FINISHES = {"max_tokens": "length", "model_length": "length", "refusal": "content_filter"}


class Question(NamedTuple):
    """What reading a reply needs to know of its request."""

    #: The original's protocol: a score that is asked for in JSON is asked for again until one comes.
    is_json_score: bool
    #: Another name for each profile shown.
    called: Sequence[str] = ()


def is_json_score(kind: Answer, request: dict[str, Any]) -> bool:
    if kind.response.kind != "score" or kind.response.outcomes:
        return False
    if "response_format" in request:
        return True
    texts = [message["content"].lower() for message in request["messages"]]
    return any("json" in text or f'"{kind.keys[0].lower()}"' in text for text in texts)


def read_reply(
    reply: dict[str, Any],
    kind: Answer,
    rules: int = RULES,
    question: Question | None = None,
    coded: Found | None = None,
) -> Reading:
    """`coded` is somebody else's reading of the reply's text, which takes the place of ours."""
    question = question or Question(kind.response.kind == "score")
    if "distribution" in reply:
        return _read_local(reply, kind)
    reading = _read_unfinished(reply, rules)
    if reading is None and rules < 3:
        return read_content(bodies.content(reply), _finish(reply, rules) == "length", bodies.tokens(reply), kind, rules)
    if reading is None:
        return _read_finished(reply, kind, question, coded)
    is_result = kind.response.is_decision if rules < 3 else not question.is_json_score
    return reading._replace(outcome=Outcome.DECLINED) if is_result and reading.outcome == Outcome.REFUSED else reading


def _read_local(reply: dict[str, Any], kind: Answer) -> Reading:
    score = kind.read(reply["content"])
    chances = Chances(reply["distribution"], reply["valid_probability"])
    return Reading(Outcome.UNUSABLE if score is None else Outcome.RATED, score, chances=chances)


def _read_unfinished(reply: dict[str, Any], rules: int) -> Reading | None:
    """The reading of a reply that has no text to read, or else None."""
    if "failure" in reply:
        outcome = Outcome.UNUSABLE if reply.get("oversized") else Outcome.TRANSIENT
        return Reading(Outcome.REJECTED if reply.get("raised") else outcome, detail=reply["failure"])
    if "returned" in reply:
        return None
    choice = bodies.first_choice(reply)
    error = bodies.mapping(reply["body"]).get("error") or choice.get("error")
    if reply["status"] != 200 or error:
        return read_error(reply, error or reply["body"], rules)
    if reply["headers"].get(bodies.CACHE_HEADER, "").upper() == "HIT":
        return Reading(Outcome.CACHED, detail="the reply came from a response cache")
    if not choice or choice.get("finish_reason") == "error":
        return Reading(Outcome.TRANSIENT, detail="the reply held no finished choice")
    if _finish(reply, rules) == "content_filter" or bodies.mapping(choice.get("message")).get("refusal"):
        return Reading(Outcome.REFUSED, detail="the model or its filter refused")
    return None


def _finish(reply: dict[str, Any], rules: int) -> str:
    finish = str(bodies.first_choice(reply).get("finish_reason"))
    if rules == 1:
        return finish
    finish = finish.partition(":")[0].lower()
    return _FINISHES.get(finish, finish)


def _read_finished(reply: dict[str, Any], kind: Answer, question: Question, coded: Found | None) -> Reading:
    text, cut_off = final_text(bodies.content(reply)), _finish(reply, RULES) == "length"
    found = coded or _found(reply, text, cut_off, kind, question)
    chances = token_chances(reply, text, kind, found) if kind.response.logprobs else None
    details = (chances, kind.kept(text), kind.others(text, cut_off))
    if found.answer is not None:
        return Reading(Outcome.RATED, found.answer, "", *details)
    if found.is_declined:
        outcome = Outcome.REFUSED if question.is_json_score else Outcome.DECLINED
        return Reading(outcome, None, REFUSED_IN_WORDS, *details)
    is_empty = not text.strip() and not chances and "returned" not in reply
    if question.is_json_score or is_empty:
        if cut_off:
            return Reading(Outcome.TRUNCATED, detail="the token limit ran out before a score; raise max_tokens")
        return Reading(
            Outcome.UNUSABLE,
            detail="the reply was empty" if is_empty else "the reply held no single score on the scale",
        )
    detail = "the token limit ran out before an answer" if cut_off else "no single answer was found"
    return Reading(Outcome.UNREAD, None, detail, *details)


def _found(reply: dict[str, Any], text: str, cut_off: bool, kind: Answer, question: Question) -> Found:
    returned = reply.get("returned", "")
    if isinstance(returned, str):
        return kind.find(text, cut_off, question.called)
    return Found(kind.from_number(Decimal(str(returned))))
