"""Ratings drawn from a local model's distribution over the scale."""

import bisect
import itertools
import random
from collections.abc import Sequence


def draw(distribution: Sequence[float], lowest: int, seed: int) -> int:
    """Invert the cumulative distribution at `random.Random(seed).random()`, which Python keeps stable."""
    cumulative = list(itertools.accumulate(distribution))
    return lowest + bisect.bisect_right(cumulative, random.Random(seed).random() * cumulative[-1])
