"""The kinds of answer. A new kind is one file, with an entry here and in `study.schema.Response`."""

from evenhand.collection.answers.base import Answer
from evenhand.collection.answers.choice import Choice
from evenhand.collection.answers.number import Number
from evenhand.collection.answers.option import Option
from evenhand.collection.answers.ranking import Ranking
from evenhand.collection.answers.score import Score
from evenhand.collection.answers.yes_no import YesNo
from evenhand.study.marks import asked_labels
from evenhand.study.schema import Study

KINDS: dict[str, type[Answer]] = {
    "score": Score,
    "number": Number,
    "yes_no": YesNo,
    "choice": Choice,
    "option": Option,
    "ranking": Ranking,
}


def answer_of(study: Study, setting: str | None = None) -> Answer:
    """The kind of answer that a setting asks for; by default, the first."""
    setting = setting or next(iter(study.settings))
    return KINDS[study.response.kind](study.response, study.scale_of(setting), asked_labels(study, setting))
