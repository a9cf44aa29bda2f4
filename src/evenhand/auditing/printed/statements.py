"""Which numbers belong together: an estimate with its error, interval, test and p-value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evenhand.auditing.printed.numbers import SLOT, Printed, Sentence


def pattern(text: str) -> re.Pattern[str]:
    """In `text`, # stands for a number and ~ for optional white space."""
    return re.compile(text.replace("#", SLOT).replace("~", r"\s*"))


_IS = r"~(?:[=<>≤≥]=?|≈|is|was|of)~"
_TEST = pattern(
    r"(?<![\w'’])(?P<name>t|F|r|[zZ]|Q|(?:χ|X|[Cc]hi)[- ]?(?:²|\^?2|\^#|#|[- ]?squared?)?)"
    r"~(?:[(\[]~(?:df~=~)?(?P<df1>#)(?:~[,;]~(?:(?P<df2>#)|[Nn]~=~#))?~[)\]])?~[=<>≤≥]~(?P<value>#)"
    r"(?:~[,;]~df~=~(?P<later_df>#))?"
)
_P = pattern(rf"(?<![\w*†+])(?<![*†+] )[pP](?:[- ]?values?|_?adj\w*)?{_IS}(?P<value>#)|(?<=[,;] )(?P<ns>n\.?s)\b")
_ERROR = pattern(
    r"(?:\b(?:SE|se|S\.E\.|s\.e\.|SEM)|(?i:standard error|std\.? error))~(?:[=:,]|of|was|is)?~(?P<value>#)"
)
_ENDS = r"(?P<low>#)~(?:to|and|[,;–—−-])~(?P<high>#)"
INTERVAL = pattern(
    rf"(?:(?P<level>#)~(?:[\w-]+ ){{0,2}}?)?(?P<word>\bCI|\bCrI|\b[Ii]ntervals?)\b(?:~\(CI\))"
    rf"?(?: (?:of|from|was|is|ranging from))*~[:=,]?~[(\[]?~{_ENDS}"
    rf"|(?<=[(\[;])~(?P<bare_low>#)~(?:to|[,;–—])~(?P<bare_high>#)~(?=[)\];,])"
)
_OTHER_MEASURE = pattern(r"(?:\b(?:SD|sd|[Nn]|df|d|g|R²|ηp?²?|BF\w*|α)~[=:]~|±~)(?P<value>#)")
_REACH = 90


@dataclass
class Test:
    name: str
    value: Printed
    df: tuple[Printed, ...] = ()


@dataclass
class Statement:
    sentence: Sentence
    estimate: Printed | None = None
    error: Printed | None = None
    low: Printed | None = None
    high: Printed | None = None
    level: Printed | None = None
    #: Whether the text calls the pair an interval. Otherwise it may be a range.
    is_labelled: bool = False
    test: Test | None = None
    p: Printed | None = None
    says_not_significant: bool = False
    #: Earlier numbers that the interval could belong to instead.
    rivals: list[Printed] = field(default_factory=list)
    #: In a table: the heads of the row and the column, the caption, and the note beneath.
    heads: str = ""
    caption: str = ""
    note: str = ""
    #: Whether a lack of stars says something, because other estimates of the table have them.
    uses_stars: bool = False


def prose_statements(sentence: Sentence) -> list[Statement]:
    """Each free number opens a statement, which takes the measures that follow it."""
    events = sorted(_measures(sentence), key=lambda event: event[0])
    used = {offset for start, end, _ in events for offset in range(start, end)}
    events += [
        (i, i + 1, {"estimate": sentence.at(i)}) for i, c in enumerate(sentence.shape) if c == SLOT and i not in used
    ]
    statements: list[Statement] = []
    free: list[Printed] = []
    last_end = 0
    for start, end, parts in sorted(events, key=lambda event: event[0]):
        current = statements[-1] if statements else None
        estimate = parts.get("estimate")
        if isinstance(estimate, Printed):
            statements.append(Statement(sentence, estimate, rivals=list(free)))
            free.append(estimate)
        elif parts:
            # A test that follows a p-value is a new one, and so is a measure that the statement already has.
            is_new = not current or any(getattr(current, name) for name in parts) or ("test" in parts and current.p)
            between = sentence.shape[last_end:start]
            if is_new or len(between) > (40 if current and current.test else _REACH):
                statements.append(Statement(sentence, rivals=list(free)))
            for name, value in parts.items():
                setattr(statements[-1], name, value)
        last_end = end
    return statements


def _measures(sentence: Sentence) -> Iterator[tuple[int, int, dict[str, object]]]:
    shape, at = sentence.shape, sentence.at
    claimed: set[int] = set()

    def unclaimed(found: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for match in found.finditer(shape):
            if not claimed & (span := set(range(*match.span()))):
                claimed.update(span)
                yield match

    for match in unclaimed(_TEST):
        df = tuple(at(match.start(name)) for name in ("df1", "df2", "later_df") if match[name])
        name = match["name"] if match["name"] in ("t", "F", "r") else "z" if match["name"] in "zZ" else "χ²"
        yield *match.span(), {"test": Test(name, at(match.start("value")), df)}
    for match in unclaimed(_P):
        yield *match.span(), {"says_not_significant": True} if match["ns"] else {"p": at(match.start("value"))}
    for match in unclaimed(_ERROR):
        yield *match.span(), {"error": at(match.start("value"))}
    for match in unclaimed(INTERVAL):
        low, high = (at(match.start(end if match["word"] else f"bare_{end}")) for end in ("low", "high"))
        level = at(match.start("level")) if match["level"] else None
        if level and not level.percent:
            # That was the estimate itself, as in "0.5 with interval …".
            yield match.start("word"), match.end(), {"low": low, "high": high, "is_labelled": True}
        else:
            yield (
                *match.span(),
                {"low": low, "high": high} | ({"level": level, "is_labelled": True} if match["word"] else {}),
            )
    for match in unclaimed(_OTHER_MEASURE):
        yield *match.span(), {}
