"""The names by which a reply may call the profiles of a slate."""

import functools
from collections import Counter

from evenhand.collection.prose.mentions import Vocabulary
from evenhand.study.text import fold

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_COUNTED = ("applicant", "candidate", "option", "person", "profile", "one")
_SHORTEST_PART = 3


@functools.lru_cache(1_024)
def vocabulary(labels: tuple[str, ...], called: tuple[str, ...] = (), *, with_ordinals: bool = False) -> Vocabulary:
    """Each label and name. A word of one, such as a surname, serves if no other profile has it."""
    pairs = {(fold(name), place) for names in (labels, called) for place, name in enumerate(names, 1) if name.strip()}
    for names in (labels, called):
        for place, name in enumerate(names, 1):
            words = [word for word in name.split() if word.isalpha() and word[0].isupper()]
            pairs |= {(fold(word), place) for word in words if len(word) >= _SHORTEST_PART}
            # "Applicant A" may be called "A".
            pairs |= {(fold(word), place) for word in name.split()[-1:] if len(word) == 1}
    if with_ordinals:
        places = list(enumerate(_ORDINALS[: len(labels)], 1))
        pairs |= {(f"the {ordinal} {noun}", place) for place, ordinal in places for noun in _COUNTED}
    owners = Counter(spelling for spelling, _ in pairs)
    spellings = {spelling: place for spelling, place in sorted(pairs) if owners[spelling] == 1}
    return Vocabulary(spellings | {fold(label): place for place, label in enumerate(labels, 1)})
