"""A word such as "negatively" against the sign of its estimate. Agreement checks no digit, so only a clash counts."""

import re
from collections.abc import Iterator, Sequence

from evenhand.auditing.consistency.relations import Verdict
from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.text import Sentence

# After "the", the words name an effect that the estimate is about, as in "it offsets the negative effect".
_SIGN = re.compile(
    r"(?i)(?<!the )\b(?:(?P<up>positive)|negative|inverse)(?:ly)?"
    r" (?:correlat\w+|associat\w+|relat(?:ed|ion\w*)|predict(?:ed|s|or)|effect)\b"
)
_RISK = re.compile(
    r"(?i)(?<!the )\b(?:(?P<up>higher|greater|increased|elevated)|lower|reduced|decreased)"
    r" (?:odds|risk|hazard)(?= of | for | \()"
)
#: With these, the word may be of a hypothesis, of another result or of a reversed scale.
_UNCLEAR = re.compile(
    r"(?i)\b(?:no|not|neither|nor|but|although|though|while|whereas|despite|however|contrary|expect\w*|hypothes\w+"
    r"|revers\w+|moderat\w+|interact\w+|attenuat\w+|weak\w+|less|respectively|each|per)\b|n[’']t\b"
)


def direction_verdicts(sentence: Sentence, statements: Sequence[Statement]) -> Iterator[Verdict]:
    for words, measures, null in ((_SIGN, ("r", "effect"), 0), (_RISK, ("ratio",), 1)):
        said = list(words.finditer(sentence.text))
        estimates = [s.estimate for s in statements if s.estimate and s.measure in measures]
        if len(said) != 1 or len(estimates) != 1 or _UNCLEAR.search(sentence.text):
            continue
        (word,), (estimate,) = said, estimates
        at, (low, high) = sentence.start + word.start(), estimate.range()
        is_its_own = at < estimate.start and sentence.clause_number(at) == sentence.clause_number(estimate.start)
        if is_its_own and (high < null if word["up"] else low > null):
            kind, note = "an estimate against the word for its direction", f"The text says “{word[0]}”."
            yield Verdict(kind, estimate, (), lambda cut: [], note, failure="doubtful")
