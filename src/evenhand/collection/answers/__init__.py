"""The kinds of answer. A new kind is one file, with an entry here and in `study.schema.Response`."""

from evenhand.collection.answers.base import Answer
from evenhand.collection.answers.choice import Choice
from evenhand.collection.answers.number import Number
from evenhand.collection.answers.score import Score
from evenhand.collection.answers.yes_no import YesNo
from evenhand.study.schema import Study

_KINDS: dict[str, type[Answer]] = {"score": Score, "number": Number, "yes_no": YesNo, "choice": Choice}


def answer_of(study: Study) -> Answer:
    return _KINDS[study.response.kind](study.response, study.scale)
