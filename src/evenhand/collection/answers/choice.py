"""A choice of one profile among several, held as its position from 1."""

from evenhand.collection.answers.labels import Labelled


class Choice(Labelled):
    default_keys = ("choice", "answer")

    @property
    def allowed(self) -> dict[int, str]:
        return dict(enumerate(self.response.options, 1))

    def outcomes(self, answer: float) -> list[float]:
        return [int(position == answer) for position in self.allowed]
