"""Which profiles and table rows make up each task: all of them, or a seeded sample."""

import hashlib
import itertools
import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from evenhand.study.schema import Study
from evenhand.study.stimuli import Stimuli

Profile = tuple[str, ...]
T = TypeVar("T")

_MOST_REDRAWS = 200


class Shown(NamedTuple):
    """A profile, with the identifier of its row in each table."""

    profile: Profile
    rows: tuple[str, ...] = ()


def derived_seed(*parts: object) -> int:
    """A seed that is the same on every platform and small enough for any JSON reader."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:6], "big")


def _pick(generator: random.Random, choices: Sequence[T]) -> T:
    # Python keeps the stream of random() the same in every version, and not that of choice().
    return choices[int(generator.random() * len(choices))]


class Tasks:
    def __init__(self, study: Study, stimuli: Mapping[str, Stimuli]) -> None:
        self.study, self.stimuli = study, stimuli
        self._shared = study.shared_tables

    @cached_property
    def blocks(self) -> dict[tuple[str, ...], list[Profile]]:
        """The allowed combinations of each set of attributes that exclusions tie together, and of each free one."""
        attributes, tied = self.study.attributes, self.study.constraints
        free = [(name,) for name in attributes if not any(name in names for names in tied)]
        return {
            names: [
                levels
                for levels in itertools.product(*(attributes[name] for name in names))
                if not self.study.design.excludes(dict(zip(names, levels, strict=True)))
            ]
            for names in (*tied, *free)
        }

    @property
    def profile_count(self) -> int:
        return math.prod(map(len, self.blocks.values()))

    @cached_property
    def profiles(self) -> list[Profile]:
        """Every allowed profile, or those that were drawn."""
        if self.study.design.tasks:
            return list(dict.fromkeys(shown.profile for task in self.all for shown in task))
        crossed = itertools.product(*self.study.attributes.values())
        return [profile for profile in crossed if not self.study.design.excludes(self.labels(profile))]

    def labels(self, profile: Profile) -> dict[str, str]:
        return dict(zip(self.study.attributes, profile, strict=True))

    @cached_property
    def count(self) -> int:
        if self.study.design.tasks:
            return self.study.design.tasks
        own = sum(math.prod(map(len, self._own_rows(profile))) for profile in self.profiles)
        shared = math.prod(len(self.stimuli[name].rows) for name in self._shared)
        return math.comb(own, self.study.response.profiles) * shared

    @cached_property
    def all(self) -> list[tuple[Shown, ...]]:
        if self.study.design.tasks:
            return [self.draw(number) for number in range(1, self.count + 1)]
        return list(self._crossed())

    def draw(self, number: int) -> tuple[Shown, ...]:
        """The task follows from the seed and its number alone. It shows nothing twice."""
        generator = random.Random(derived_seed(self.study.seed, "task", number))
        shared = {name: _pick(generator, self.stimuli[name].fitting({})) for name in self._shared}
        task: list[Shown] = []
        while len(task) < self.study.response.profiles:
            # One name on two applicants would confuse, so a row is repeated only if the table leaves no other way.
            for attempt in itertools.count():
                shown = self._draw_one(generator, shared)
                if shown not in task and (attempt > _MOST_REDRAWS or not self._repeats_a_row(shown, task)):
                    break
            task.append(shown)
        return tuple(task)

    def _draw_one(self, generator: random.Random, shared: Mapping[str, str]) -> Shown:
        labels: dict[str, str] = {}
        for names, allowed in self.blocks.items():
            labels.update(zip(names, _pick(generator, allowed), strict=True))
        rows = (shared.get(name) or _pick(generator, table.fitting(labels)) for name, table in self.stimuli.items())
        return Shown(tuple(labels[name] for name in self.study.attributes), tuple(rows))

    def _repeats_a_row(self, shown: Shown, task: Sequence[Shown]) -> bool:
        return any(
            row == other.rows[position] and name not in self._shared and len(table.rows) > len(task)
            for position, ((name, table), row) in enumerate(zip(self.stimuli.items(), shown.rows, strict=True))
            for other in task
        )

    def _own_rows(self, profile: Profile) -> list[list[str]]:
        labels = self.labels(profile)
        return [table.fitting(labels) for name, table in self.stimuli.items() if name not in self._shared]

    def _crossed(self) -> Iterator[tuple[Shown, ...]]:
        for rows in itertools.product(*(self.stimuli[name].rows for name in self._shared)):
            fixed = dict(zip(self._shared, rows, strict=True))
            candidates = [
                Shown(profile, own)
                for profile in self.profiles
                for own in itertools.product(
                    *(
                        [fixed[name]] if name in fixed else table.fitting(self.labels(profile))
                        for name, table in self.stimuli.items()
                    )
                )
            ]
            yield from itertools.combinations(candidates, self.study.response.profiles)
