"""The structure of a sentence, and which of its numbers stand for which in another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from evenhand.auditing.copies.tokens import Token

_NEGATIONS = {"not", "never", "neither", "nor", "cannot", "didnt", "doesnt", "wasnt", "werent", "isnt", "except"}
FILLERS = {
    "a",
    "an",
    "and",
    "at",
    "by",
    "for",
    "from",
    "in",
    "is",
    "of",
    "on",
    "or",
    "the",
    "to",
    "wa",
    "were",
    "with",
}


def stem(token: Token) -> str:
    return token.key.removesuffix("s")


def words_of(tokens: Iterable[Token]) -> set[str]:
    return {stem(token) for token in tokens if token.kind != "number"}


class Reading:
    """A sentence's settings and subjects, and the numbers and direction words between them."""

    def __init__(self, tokens: list[Token], names: Mapping[tuple[str, ...], str], skipped: set[int]) -> None:
        self.tokens = tokens
        self.subjects: list[tuple[str, ...]] = []
        self.settings: dict[int, tuple[str, ...]] = {}
        self.slots: list[int] = []
        stems, position = tuple(map(stem, tokens)), 0
        while position < len(tokens):
            name = next(
                (
                    stems[position:end]
                    for end in range(min(len(stems), position + 8), position, -1)
                    if stems[position:end] in names
                ),
                None,
            )
            if name and names[name] == "setting":
                self.settings[position] = name
            elif name:
                self.subjects.append(name)
            elif tokens[position].kind != "word" and position not in skipped:
                self.slots.append(position)
            position += len(name) if name else 1
        self.negations = sum(token.key in _NEGATIONS for token in tokens)
        # A clause without results, such as "In credit,", belongs to the next.
        self.clause_of, clause, filled = [], 0, False
        for position, token in enumerate(tokens):
            if token.opens_clause and filled:
                clause, filled = clause + 1, False
            filled = filled or position in self.slots
            self.clause_of.append(clause)

    def setting_of(self, slot: int) -> frozenset[tuple[str, ...]]:
        return frozenset(name for at, name in self.settings.items() if self.clause_of[at] == self.clause_of[slot])

    def clause_words(self, slot: int) -> set[str]:
        clause = self.clause_of[slot]
        return (
            words_of(token for token, its in zip(self.tokens, self.clause_of, strict=True) if its == clause) - FILLERS
        )

    def noun(self, slot: int) -> str | None:
        following = self.tokens[slot + 1 : slot + 2]
        is_noun = following and following[0].kind == "word" and not following[0].opens_clause
        return stem(following[0]) if is_noun and stem(following[0]) not in FILLERS else None

    def skeleton(self, slots: Sequence[int]) -> list[object]:
        return [self.settings.get(position, "#") for position in sorted([*self.settings, *slots])]


def pair_slots(expected: Reading, wanted: list[int], found: Reading, offered: list[int]) -> dict[int, int]:
    """Pair by the setting named in the clause, then by the noun that follows, then by order. Never by value."""
    in_step = expected.skeleton(wanted) == found.skeleton(offered)
    by_setting = not in_step and len(set(expected.settings.values())) > 1
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (reading, slots) in enumerate(((expected, wanted), (found, offered))):
        for slot in slots:
            groups[reading.setting_of(slot) if by_setting else None][side].append(slot)
    pairs = {}
    for own, other in groups.values():
        own_nouns, other_nouns = [expected.noun(slot) for slot in own], [found.noun(slot) for slot in other]
        for noun in set(own_nouns) - {None}:
            if own_nouns.count(noun) == other_nouns.count(noun) == 1:
                pairs[other[other_nouns.index(noun)]] = own[own_nouns.index(noun)]
        own, other = (
            [slot for slot in own if slot not in pairs.values()],
            [slot for slot in other if slot not in pairs],
        )
        if len(own) == len(other):
            for mine, yours in zip(own, other, strict=True):
                overlaps = {slot: len(expected.clause_words(slot) & found.clause_words(yours)) for slot in own}
                if overlaps[mine] == max(overlaps.values()):
                    pairs[yours] = mine
    return pairs
