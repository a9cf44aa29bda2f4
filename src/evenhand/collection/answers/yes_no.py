"""A decision: 1 for yes and 0 for no."""

from typing import Any

from evenhand.collection.answers.labels import Labelled


class YesNo(Labelled):
    default_keys = ("answer", "decision")

    @property
    def allowed(self) -> dict[int, str]:
        return {0: "no", 1: "yes"}

    def from_json(self, value: Any) -> float | None:
        return int(value) if isinstance(value, bool) else super().from_json(value)
