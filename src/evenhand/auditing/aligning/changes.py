"""How the words of an edited passage changed, and whether that changes what its numbers are about."""

import difflib
import itertools
from collections import Counter
from collections.abc import Iterable

from evenhand.auditing.tokens import FILLERS, OPPOSITES, Token, content_words

_NEGATIONS = {"no", "not", "never", "neither", "nor", "cannot", "didnt", "doesnt", "wasnt", "werent", "isnt", "except"}
_RELATIONS = {"against", "than", "over", "compared", "relative", "minus"}
#: Of a longer passage, only so many tokens from the first change on are compared.
_MOST_TOKENS = 200
_MOST_SHOWN = 4


class Change:
    def __init__(self, ours: list[Token], theirs: list[Token]) -> None:
        same = sum(
            1 for _ in itertools.takewhile(lambda pair: _key(pair[0]) == _key(pair[1]), zip(ours, theirs, strict=False))
        )
        first = max(0, same - _MOST_TOKENS // 2)
        self.ours, self.theirs = ours[first : first + _MOST_TOKENS], theirs[first : first + _MOST_TOKENS]
        matcher = difflib.SequenceMatcher(None, [*map(_key, self.ours)], [*map(_key, self.theirs)], autojunk=False)
        self.is_slight = matcher.ratio() >= 0.75
        edits = ((self.ours[a:b], self.theirs[c:d]) for how, a, b, c, d in matcher.get_opcodes() if how != "equal")
        self.edits = [(old, new) for old, new in edits if any(map(_is_word, (*old, *new)))]

    def __str__(self) -> str:
        shown = [_show(old, new) for old, new in self.edits[:_MOST_SHOWN]]
        return f"Changed: {'; '.join(shown)}{'; …' if len(self.edits) > _MOST_SHOWN else ''}."

    @property
    def is_negated(self) -> bool:
        ours, theirs = (sum(token.key in _NEGATIONS for token in side) for side in (self.ours, self.theirs))
        return self.is_slight and ours != theirs

    def replaced_name(self, names: "Names") -> tuple[str, str] | None:
        ours, theirs = names.within(self.ours), names.within(self.theirs)
        return (min(ours - theirs), min(theirs - ours)) if ours - theirs and theirs - ours else None

    def swapped(self, names: "Names") -> tuple[Token, Token] | None:
        """Two words of the document that have changed places, while the numbers stayed where they were."""
        values = [list(dict.fromkeys(t.key for t in side if t.is_result)) for side in (self.ours, self.theirs)]
        if [value for value in values[0] if value in values[1]] != [value for value in values[1] if value in values[0]]:
            return None
        ours, theirs = _once(self.ours), _once(self.theirs)
        is_pure = Counter(map(_key, self.ours)) == Counter(map(_key, self.theirs))
        for one, other in itertools.combinations([word for word in ours if word in theirs], 2):
            (a, b), (c, d) = (ours[one], ours[other]), (theirs[other], theirs[one])
            if c > d or b - a < 2 or not any(self._is_framed(a, c, s) and self._is_framed(b, d, s) for s in (-1, 1)):
                continue
            between = {token.key for token in self.ours[a + 1 : b]} & {token.key for token in self.theirs[c + 1 : d]}
            is_list = between <= {"and", "or"} and b - a == 2
            is_telling = is_pure or between & _RELATIONS or {one, other} <= names.words
            if is_telling and not is_list:
                return self.theirs[c], self.theirs[d]
        return None

    def _is_framed(self, ours: int, theirs: int, side: int) -> bool:
        """Whether two places have the same neighbour on one side."""
        own, other = (
            tokens[i + side].mask if 0 <= i + side < len(tokens) else ""
            for tokens, i in ((self.ours, ours), (self.theirs, theirs))
        )
        return own == other


class Names:
    """What results can be about: settings, levels, models and the labels of rows."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name: words for name in names if (words := content_words(name))}
        self.words = set().union(*self._names.values()) - OPPOSITES.keys()

    def within(self, tokens: list[Token]) -> set[str]:
        stems = {token.stem for token in tokens}
        return {name for name, words in self._names.items() if words <= stems} if stems & self.words else set()


def _key(token: Token) -> str:
    return "#" if token.number else token.key


def _is_word(token: Token) -> bool:
    """A spreadsheet or a font may lose a Greek letter, which is no edit."""
    return not token.number and token.key.isascii()


def _show(old: list[Token], new: list[Token]) -> str:
    before, after = (" ".join(token.text for token in side[:12]) for side in (old, new))
    return f"“{before}” to “{after}”" if old and new else f"“{before}” removed" if old else f"“{after}” added"


def _once(tokens: list[Token]) -> dict[str, int]:
    counts = Counter(token.stem for token in tokens)
    words = ((token.stem, index) for index, token in enumerate(tokens) if token.kind == "word")
    return {word: index for word, index in words if counts[word] == 1 and word not in FILLERS}
