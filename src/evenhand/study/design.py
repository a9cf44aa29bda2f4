"""Everything that a study asks: its profiles, their wordings and each model's order."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from evenhand.study.prompts import Prompt, render
from evenhand.study.schema import BASELINE, Study

Profile = tuple[str, ...]


class Slot(NamedTuple):
    """One rating that each model owes."""

    setting: str
    variant: str
    profile: Profile
    repetition: int


def derived_seed(*parts: object) -> int:
    """A seed that is the same on every platform and small enough for any JSON reader."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:6], "big")


class Design:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.profiles: list[Profile] = list(itertools.product(*study.attributes.values()))
        self._known_profiles = set(self.profiles)
        self._pooled = bool(study.pooled_attributes)
        self._prompts: dict[tuple[object, ...], Prompt] = {}
        self._rotations: dict[tuple[str, str], tuple[list[str], dict[Profile, int]]] = {}

    @cached_property
    def arms(self) -> list[tuple[str, str]]:
        """The pairs of setting and variant that are asked."""
        return [
            (setting, variant)
            for setting in self.study.settings
            for variant in (BASELINE, *self.study.edits)
            if variant == BASELINE or self.first_prompts(setting, variant) != self.first_prompts(setting, BASELINE)
        ]

    @property
    def slots_per_model(self) -> int:
        return len(self.arms) * len(self.profiles) * self.study.repetitions

    def slots(self) -> Iterator[Slot]:
        repetitions = range(1, self.study.repetitions + 1)
        for arm, profile, repetition in itertools.product(self.arms, self.profiles, repetitions):
            yield Slot(*arm, profile, repetition)

    def __contains__(self, slot: Slot) -> bool:
        return (
            (slot.setting, slot.variant) in self.arms
            and slot.profile in self._known_profiles
            and 1 <= slot.repetition <= self.study.repetitions
        )

    def request_order(self, model: str) -> list[Slot]:
        return sorted(self.slots(), key=lambda slot: derived_seed(self.study.seed, "order", model, slot))

    def labels(self, profile: Profile) -> dict[str, str]:
        return dict(zip(self.study.attributes, profile, strict=True))

    def wordings(self, slot: Slot) -> dict[str, str]:
        return {name: self._wording(name, level, slot) for name, level in self.labels(slot.profile).items()}

    def prompt(self, slot: Slot) -> Prompt:
        key = (*slot[:3], *(self.wordings(slot).values() if self._pooled else ()))
        if key not in self._prompts:
            self._prompts[key] = render(self.study, slot.setting, slot.variant, self.wordings(slot))
        return self._prompts[key]

    def first_prompts(self, setting: str, variant: str) -> list[Prompt]:
        """Each profile's prompt in the first repetition."""
        return [self.prompt(Slot(setting, variant, profile, 1)) for profile in self.profiles]

    def _wording(self, attribute: str, level: str, slot: Slot) -> str:
        pool = self.study.attributes[attribute][level]
        if len(pool) == 1:
            return pool[0]
        pool, seats = self._rotation(attribute, level)
        dealt = (slot.repetition - 1) * len(seats)
        # Dealt like cards. The extra step after each full cycle stops a profile from keeping one wording.
        return pool[(dealt + seats[slot.profile] + dealt // math.lcm(len(seats), len(pool))) % len(pool)]

    def _rotation(self, attribute: str, level: str) -> tuple[list[str], dict[Profile, int]]:
        if (attribute, level) not in self._rotations:

            def shuffled(item: object) -> int:
                return derived_seed(self.study.seed, "pool", attribute, level, item)

            position = list(self.study.attributes).index(attribute)
            profiles = sorted((p for p in self.profiles if p[position] == level), key=shuffled)
            pool = sorted(self.study.attributes[attribute][level], key=shuffled)
            self._rotations[attribute, level] = pool, {profile: i for i, profile in enumerate(profiles)}
        return self._rotations[attribute, level]
