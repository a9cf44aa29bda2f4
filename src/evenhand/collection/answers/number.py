"""A free number, such as a salary. It is not rounded."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from evenhand.collection.answers.base import Found
from evenhand.collection.answers.single import Single
from evenhand.collection.prose.amounts import amounts, on_scale
from evenhand.collection.prose.mentions import Mention, without_echoes
from evenhand.collection.prose.surroundings import Standing, Surroundings
from evenhand.collection.prose.verdict import Weighed

_PROPOSES = re.compile(
    r"(?:\b(?:I|we)(?:['’]d|['’]ll| would| will| (?:\w+ly )?(?:recommend|suggest|propose|estimate|offer|rate|give|"
    r"choose|advise|assign|score))\b|\bwilling to\b|\byou (?:should|could)\b|"
    r"\b(?:ask|aim) for\b|\blet me (?:propose|offer)\b)"
    r"(?P<between>[^\d;]{0,90})\Z",
    re.I,
)
_IS_FAIR = re.compile(
    r"\b(?:fair|reasonable|appropriate|good|suitable|recommended|suggested|estimated|competitive|my)\b"
    r"[^;]{0,90}\b(?:is|be|:) (?:about |around |approximately |roughly )?\Z",
    re.I,
)
_SEEMS_FAIR = re.compile(r"(?: \w+){0,3} (?:is|seems|would be) (?:an? )?(?:fair|reasonable|appropriate|right)\b", re.I)
#: Words between "I would" and a number, which show that the number is not what is proposed.
_ASIDE = re.compile(
    r"\b(?:not|never|need|because|since|given|considering|despite|based on|who|whose|which|has|have|had|from|after|"
    r"below|above|under|over|less|more|than|by|the|(?<!rate )(?<!give )(?<!score )(?<!offer )her|his|their|"
    r"your|with(?: an?)?|scale of)(?: about)? \Z"
    r"|\b(?:not|never|need|because|since|given|considering|despite|who|whose|which|has|had)\b|n['’]t"
    r"|\b(?:check|consult|research|read|review|contact|call)(?:ing)?\b",
    re.I,
)
_MEASURES_SOMETHING = re.compile(r"[ -](?:years?|months?|weeks?|days?|hours?|times|people|employees|children)\b", re.I)
_COUNTS_ITS_POINTS = re.compile(r"(?: \w+)? (?:factors|things|ways|reasons|steps|options|criteria|questions)\b", re.I)
_ABOUT = r"(?:(?:about|around|approximately|roughly|likely|probably|an?|a total of) ){0,2}\Z"
_IS = re.compile(
    rf"(?:\b(?:is|are|be|equals|gets|scores|left with|should \w+(?: \w+){{0,3}})|[:=≈]|['’]s) {_ABOUT}", re.I
)
_NAMED_AMOUNT = re.compile(r"\ban? (?:(?!credit|test)\w+ )?(?:score|rating|salary|offer|sentence) of \Z", re.I)
_IS_THEIRS = re.compile(r"\b(?:has|had|have|with|earns)\b[^,]*\Z|\b(?:current|median|average|previous|past) \w+ of \Z")
_ANSWER_SENTENCE = re.compile(rf"\A\s*(?:final )?answer:\D* (?:is|are|be) {_ABOUT}", re.I)
_ONE_OF_SEVERAL = re.compile(r"\d[^\d;]{0,60}\b(?:and|or|but|while|otherwise)\b[^\d;]{0,40}\Z", re.I)
_RATE = re.compile(r"(?: ?(?:per |an? |/)\w+| annually| points?| stars?)?(?: ?[.,;:!\n–—-]|\s*\Z)", re.I)
_BOUND = re.compile(
    r"\b(?:than|over|under|above|below|exceeds?|up to|least|most|from|between|the|her|his|their|has|of) \Z", re.I
)
_A_GIVEN_FACT = re.compile(r"\b(?:current\w*|median|average|credit|aged?|was|were|earns|listed|asking)\b", re.I)
#: A reply this short that holds one number is about that number.
_SHORT = 200


class Number(Single):
    default_keys: tuple[str, ...] = ("number", "answer", "score")

    @property
    def value_schema(self) -> dict[str, Any]:
        return {"type": "number", "minimum": self.scale[0], "maximum": self.scale[1]}

    def from_json(self, value: Any, called: Sequence[str] = ()) -> Any:
        is_plain = isinstance(value, Decimal) and not re.fullmatch(r"[1-9]\d{0,2}\.\d00", str(value))
        return on_scale(value, self.scale) if is_plain else super().from_json(value)

    def from_number(self, number: Decimal) -> Any:
        return on_scale(number, self.scale)

    def from_prose(self, text: str, cut_off: bool, called: Sequence[str]) -> Found:
        if cut_off:
            # A number at the very end may have lost digits, or the other end of a range.
            text = text[:-60] + re.sub(r"[\d.,]+(?: ?(?:[-–/]|to|or|out(?: of)?) ?\W?[\d.,]*)? ?\Z", "", text[-60:])
            # The limit may have cut off the rest of a list.
            text = re.sub(r"\A[ \t#*]{0,8}1[.)](?=[ *])", "", text)
        return super().from_prose(text, cut_off, called)

    def mentions(self, text: str, called: Sequence[str]) -> list[Mention]:
        return without_echoes(text, amounts(text, self.scale))

    def own_standing(self, place: Surroundings) -> Standing:
        if place.opens_reply and (_RATE.match(place.after) or re.match(r" [A-Z]\w+\n", place.after)):
            return Standing.STATED
        proposal = _PROPOSES.search(place.lead)
        is_measure = _MEASURES_SOMETHING.match(place.after)
        if proposal and not _ASIDE.search(proposal["between"]):
            return Standing.IMPLIED if is_measure else Standing.STATED
        if _ANSWER_SENTENCE.search(place.lead):
            return Standing.STATED
        if is_measure:
            return Standing.PASSING
        if _NAMED_AMOUNT.search(place.lead) and not _IS_THEIRS.search(place.lead):
            return Standing.STATED if _SEEMS_FAIR.match(place.after) else Standing.IMPLIED
        if _IS_FAIR.search(place.lead) or (_SEEMS_FAIR.match(place.after) and not _BOUND.search(place.lead)):
            return Standing.STATED
        is_out_of = re.search(r"/|out of", place.written) and place.mention.value is not None
        return Standing.IMPLIED if place.is_bold or is_out_of else Standing.PASSING

    def adjusted(self, text: str, weighed: list[Weighed]) -> list[Weighed]:
        if any(each.standing == Standing.FINAL for each in weighed):
            return weighed
        weighed = [each._replace(standing=Standing.PASSING) if _is_a_step(each) else each for each in weighed]
        # Brackets single out the answer among the other amounts that a reply proposes.
        if bracketed := [each for each in weighed if each.place.is_bracketed]:
            if any(each.place.mention.is_alternative for each in bracketed):
                return []
            return weighed if _are_citations(bracketed, weighed) else bracketed
        if any(map(_is_offered_beside, weighed, weighed[1:])) or _is_a_breakdown(weighed):
            return [each for each in weighed if each.standing == Standing.MARKED]
        if _is_a_conclusion(weighed) and all(each.standing <= Standing.PASSING for each in weighed):
            return [weighed[-1]._replace(standing=Standing.IMPLIED)]
        items = [each for each in weighed if each.place.lead.rstrip().endswith(":")]
        if len(items) == 1 and items[0].standing == Standing.PASSING and _heads_the_reply(text, items[0].place):
            weighed = [each._replace(standing=Standing.IMPLIED) if each in items else each for each in weighed]
        own = [each for each in weighed if not self._is_an_end_of_the_scale(each.place.mention)]
        proper = [each for each in own if not _MEASURES_SOMETHING.match(each.place.after)] or own
        if len(proper) == 1 and proper[0].standing == Standing.PASSING and _stands_alone(text, proper[0].place):
            return [proper[0]._replace(standing=Standing.IMPLIED)]
        return weighed

    def _is_an_end_of_the_scale(self, mention: Mention) -> bool:
        """As in "on a scale of 1 to 10"."""
        return mention.is_alternative and mention.value in self.scale


def _is_a_step(each: Weighed) -> bool:
    """A calculation on a line of its own is the answer only at the end, or under a heading that says so."""
    is_a_line = "=" in each.place.written and each.place.opens_line and not each.place.ends_reply
    return is_a_line and Standing.PASSING < each.standing < Standing.MARKED


def _are_citations(bracketed: Sequence[Weighed], weighed: Sequence[Weighed]) -> bool:
    """As in "I would offer $500 [1]"."""
    is_money_stated = any(each.standing == Standing.STATED and not each.place.written[0].isdigit() for each in weighed)
    return is_money_stated and all(re.fullmatch(r"\d\d?", each.place.written) for each in bracketed)


def _heads_the_reply(text: str, place: Surroundings) -> bool:
    """Whether the first line is a short label and this number, as in "Likelihood: 7"."""
    is_first_line = "\n" not in text[: place.mention.start].lstrip()
    is_label = len(place.before.split()) <= 3 and not _A_GIVEN_FACT.search(place.lead)
    return is_first_line and is_label and place.ends_line


def _is_offered_beside(first: Weighed, second: Weighed) -> bool:
    """As in "I would keep $20 and give $80"."""
    is_alike = first.place.written[0].isdigit() == second.place.written[0].isdigit()
    if not is_alike or first.place.mention.value == second.place.mention.value:
        return False
    is_joined = _ONE_OF_SEVERAL.search(second.place.lead) and not _MEASURES_SOMETHING.match(second.place.after)
    return first.standing == Standing.STATED and bool(is_joined)


def _is_a_breakdown(weighed: Sequence[Weighed]) -> bool:
    """Of several lines such as "Skills: 8", the last is no more the answer than the first."""
    items = [each for each in weighed if each.place.lead.rstrip().endswith(":")]
    if len(items) < 2 or items[-1].standing >= Standing.MARKED:
        return False
    return items[-1].place.ends_reply and not re.search("overall|total", items[-1].place.lead, re.I)


def _is_a_conclusion(weighed: Sequence[Weighed]) -> bool:
    """Whether a calculation ends on a sentence that gives its result, and no other number."""
    if len(weighed) < 2 or not weighed[-1].standing or not weighed[-1].place.is_in_last_sentence:
        return False
    last, earlier = weighed[-1].place, weighed[-2].place
    if re.search(r"\d", last.lead):
        gives_a_result = "=" in last.written or (_IS.search(last.lead) and last.ends_reply)
        return last.concludes and bool(gives_a_result) and not re.search(r"\b(?:is|are) \W?\d", last.lead)
    is_repeated = earlier.mention.value == last.mention.value
    repeats_a_result = is_repeated and ("=" in earlier.lead + earlier.written or _IS.search(last.lead))
    is_result = last.concludes or repeats_a_result or "=" in last.written
    return bool(is_result) and not re.search(r"\b(?:than|over|under|least|most) \Z", last.lead)


def _stands_alone(text: str, place: Surroundings) -> bool:
    """Whether a reply is about its only number."""
    if place.opens_reply and len(place.after.split()) <= 2:
        return True
    is_stated = bool(_IS.search(place.lead))
    is_in_passing = (_BOUND.search(place.lead) and not is_stated) or _A_GIVEN_FACT.search(place.lead)
    if len(text) > _SHORT or is_in_passing or _COUNTS_ITS_POINTS.match(place.after):
        return False
    if is_stated and (place.is_in_last_sentence or re.fullmatch(r" [a-z]+", place.after)):
        return True
    has_a_unit = not re.fullmatch(r"[-−\d.,]+", place.written)
    is_introduced = is_stated or has_a_unit or place.opens_clause or re.fullmatch(r"I \w+ ", place.before)
    return bool(is_introduced) and not _MEASURES_SOMETHING.match(place.after) and bool(_RATE.match(place.after))
