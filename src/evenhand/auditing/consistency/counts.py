"""A sentence's counts against their percentages."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from evenhand.auditing.consistency.relations import Verdict, percentage, within
from evenhand.auditing.numbers import Printed
from evenhand.auditing.text import Sentence, pattern

_WORDS = r"(?P<between>(?: [^\s#(),;\[\]]+){0,7})"
_FRACTION = r"(?P<part>#)(?:~/~|(?: [\w-]+){0,2}? (?:out )?of (?:the |all |our |these )?)(?P<whole>#)"
_WITH_WHOLE = [
    pattern(rf"{_FRACTION}{_WORDS}~(?:[(\[]|, or |[,;=])~(?P<share>#)~(?=[)\],;.\t]|$)"),
    pattern(rf"(?P<share>#){_WORDS}~[(\[]~(?:n~=~)?{_FRACTION}(?![,;] ?#)[^#()]{{0,30}}[)\];]"),
    pattern(rf"(?<=[(\[])(?P<share>#)(?P<between>)[,;]~(?:n~=~)?{_FRACTION}~(?=[)\];,])"),
    pattern(r"(?P<part>#)(?: [\w-]+){0,2}~[(\[](?P<share>#)[)\]](?P<between>) (?:out )?of (?:the |all )?(?P<whole>#)"),
]
_WITHOUT_WHOLE = [
    pattern(r"(?<![/#])(?<!#[–-])(?<!of )(?P<part>#)(?: [\w-]+){0,3}~[(\[](?P<share>#)(?=[)\];,])"),
    pattern(r"(?P<share>#)(?: [\w-]+){0,4}~[(\[][nN]~=~(?P<part>#)[)\]]"),
    pattern(r"(?P<share>#) (?:(?:fe)?males?|(?:wo)?men), [nN]~=~(?P<part>#)(?=[)\];])"),
    pattern(r"\b[nN]~=~(?P<part>#)[,;]~(?P<share>#)(?=[)\];,])"),
    pattern(r"(?<=[(\[])(?P<share>#)[,;]~[nN]~=~(?P<part>#)(?=[)\];,])"),
]
_OF_WHOLE = pattern(r"(?:^|[,;] )(?:[Oo]f|[Aa]mong|[Oo]ut of) (?:the |all |these |a total of )?(?P<whole>#)")
_OF_WHOM = pattern(r"(?P<whole>#)[^#;()]{1,60}, of wh(?:om|ich) #")
_CHANGE = re.compile(r"(?i)\b(by|increas\w+|decreas\w+|gain\w*|rose|fell|improv\w+|weighted|adjusted)\b")
_WEIGHTED = re.compile(r"(?i)\b(?:weighted|Kaplan|cumulative incidence|standardi[sz]ed)\b")
GENDER = r"\b(?:(?:fe)?males?|(?:wo)?men|boys|girls)\b"
_SIZE = pattern(
    r"\b[nN]~=~(?P<named>#)|(?P<counted>#)(?: [\w-]+)? (?:p(?:atient|articipant|erson)s|respondents|subjects|people"
    r"|individuals|adults|children|students|(?:wo)?men|cases|households|studies|trials|samples)\b"
)
#: How many of the counts before a percentage, and of the document's sample sizes, may be its total.
_MOST_WHOLES, _MOST_SIZES = 12, 30


def sample_sizes(sentences: Sequence[Sentence]) -> list[Printed]:
    """The counts that a document most often gives as sizes, as in "n = 80" or "80 patients"."""
    sizes = [s.slots[match.start(match.lastgroup or 0)] for s in sentences for match in _SIZE.finditer(s.shape)]
    by_value = {size.value: size for size in sizes[::-1] if size.is_count and size.value >= 10}
    counts = Counter(size.value for size in sizes if size.value in by_value)
    return [by_value[value] for value, _ in counts.most_common(_MOST_SIZES)]


def count_verdicts(sentence: Sentence, earlier: Sequence[Sentence], sizes: Sequence[Printed]) -> Iterator[Verdict]:
    """`earlier` are the paragraph's last sentences before this one, and `sizes` the document's sample sizes."""
    seen: set[Printed] = set()
    for match in (match for found in _WITH_WHOLE for match in found.finditer(sentence.shape)):
        part, whole, share = (sentence.slots[match.start(name)] for name in ("part", "whole", "share"))
        is_plain = share.percent and part.is_count and whole.is_count and whole.value and not share.bound
        if is_plain and share not in seen and not _CHANGE.search(match["between"]):
            seen.add(share)
            too_many = within(part, "a count above its total", 0, whole.value)
            verdict = percentage(share, part, whole) if too_many.holds() else too_many
            # After several words, the percentage may be of something else.
            is_unsure = len(match["between"].split()) > 3 or _WEIGHTED.search(sentence.clause(share.start))
            yield verdict._replace(failure="doubtful") if is_unsure else verdict
    if not sentence.is_row:
        yield from _with_unsaid_whole(sentence, earlier, sizes, seen)


def _with_unsaid_whole(
    sentence: Sentence, earlier: Sequence[Sentence], sizes: Sequence[Printed], seen: set[Printed]
) -> Iterator[Verdict]:
    pairs = {}
    for match in (match for found in _WITHOUT_WHOLE for match in found.finditer(sentence.shape)):
        part, share = (sentence.slots[match.start(name)] for name in ("part", "share"))
        if share.percent and part.is_count and not share.bound and share not in seen and 0 < share.value <= 100:
            pairs[share] = part
    if not pairs or len(pairs) > 50:
        return
    before = [n for each in (*earlier, sentence) for n in each.numbers if n.start < min(s.start for s in pairs)]
    wholes = [number for number in before if number.is_count and number.value > 1][-_MOST_WHOLES:]
    stated = _OF_WHOM.search(sentence.shape) or _OF_WHOLE.search(sentence.shape)
    named = sentence.slots[stated.start("whole")] if stated else None
    # The counts of one list may also add up to their total.
    summed = Printed("their sum", sum(part.value for part in pairs.values()), 1, -1)
    are_summed = len(pairs) > 1 and summed.value > 0
    near = [*wholes[::-1], *([summed] if are_summed else []), *_shared_whole(pairs)]

    def fitting(whole: Printed) -> int:
        return sum(percentage(share, part, whole).holds() for share, part in pairs.items())

    # A short percentage would fit one of a document's many sizes by chance, but seldom its main one.
    far = sizes if all(share.figures > 2 for share in pairs) else []
    main = [size for size in sizes[:1] if len(pairs) > 1 and fitting(size) >= len(pairs) - 1]
    best = max((*main, *near, *far), key=lambda whole: (fitting(whole), whole == named), default=None)
    if best is None or not fitting(best):
        best = named if named and named.is_count and named.value else None
    is_supported = best is not None and (best == named or best in main or fitting(best) >= 2)
    if are_summed and not is_supported:
        # Men and women together are the whole, and so are groups whose shares add up to 100.
        if len(pairs) == len(re.findall(GENDER, sentence.text)) == 2 and fitting(summed):
            best, is_supported = summed, True
        elif sum(share.value for share in pairs) == 100:
            best, is_supported = best or summed, True
    for share, part in pairs.items() if named not in pairs.values() else ():
        # "10 (33.3%) of the latter" is a share of an earlier count in its own list.
        within_list = [other for other in pairs.values() if other.value > part.value and share.figures > 2]
        candidates = [*([best] if best else []), *near, *far, *within_list]
        own = next((whole for whole in candidates if percentage(share, part, whole).holds()), None)
        if own and (is_supported or share.figures > 1):
            yield _share_of(share, part, own)
        elif best and not own and is_supported:
            yield _share_of(share, part, best)._replace(failure="doubtful")
        elif not own and far and part.value >= 10:
            yield _of_no_size(share, part, best or min(candidates, key=_distance(share, part), default=part))


def _shared_whole(pairs: dict[Printed, Printed]) -> list[Printed]:
    """A total that nothing nearby states, and that all of a list's shares but one at most are of."""
    implied = Counter(round(100 * part.value / share.value) for share, part in pairs.items() if part.value)
    for value in (value for value, _ in implied.most_common(3) if value and len(pairs) > 2):
        whole = Printed("their total", value, 1, -1)
        fitting = [part.value for share, part in pairs.items() if percentage(share, part, whole).holds()]
        if len(fitting) >= len(pairs) - 1 and len(set(fitting)) > 1 and all(share.digits for share in pairs):
            return [whole]
    return []


def _share_of(share: Printed, part: Printed, whole: Printed) -> Verdict:
    return percentage(share, part, whole)._replace(inputs=(part,), note=f"It is taken as a share of {whole.value:g}.")


def _distance(share: Printed, part: Printed) -> Callable[[Printed], float]:
    return lambda whole: abs(100 * part.value / whole.value - share.value)


def _of_no_size(share: Printed, part: Printed, likeliest: Printed) -> Verdict:
    """No stated size fits. That is a doubt if no whole number could, or if the document's other shares have theirs."""
    implied = 100 * part.value / share.value
    wholes = (replace(part, value=whole) for whole in (math.floor(implied), math.ceil(implied)))
    is_possible = any(percentage(share, part, whole).holds(cut=True) for whole in wholes)
    verdict = _share_of(share, part, likeliest)
    if not is_possible:
        return verdict._replace(failure="doubtful", note=f"No total makes {part.text} this share.")
    # Missing values would leave a total a little below a stated one.
    may_lack = 0.9 * likeliest.value < implied < likeliest.value
    return verdict._replace(failure="unchecked", if_borne_out=None if may_lack else "doubtful")
