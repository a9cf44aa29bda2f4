"""The words that change how a result is to be read. Each counts only as a whole word."""

import re
from functools import cache
from typing import Literal

from evenhand.auditing.consistency.statements import Statement
from evenhand.auditing.text import REACH


def _words(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{text})(?!\w)", re.I)


ONE_SIDED = _words(
    r"(?:one|1)[- ‐]?(?:sided|tailed)|directional (?:test|hypothes)\w+"
    r"|(?:equivalence|minimal effects?) tests?|statistically equivalent|TOST|non-?inferiority"
)
ADJUSTED = _words(
    r"bonferroni|holm(?:[’']s)?|tukey(?:[’']s)?|fdr|false[- ]discovery|benjamini|scheff[eé]|dunnett|[sš]id[aá]k"
    r"|greenhouse[-–]geisser|huynh|mauchly(?:[’']s)?|sphericity|ε|romano|(?:adjusted|corrected) (?:p|for multipl\w+)"
    r"|p[_ .]?(?:adj|corr|holm|bonf|tukey|fdr)\w*"
    r"|multiple (?:comparisons?|testing|hypothes\w+)"
)
RESAMPLED = _words(
    r"bootstrap\w*|permutations?|randomi[sz]ation inference|exact|credible|posterior|profile[- ]likelihood|wilson"
    r"|CrI|HDI|HPDI?|monte carlo|likelihood[- ]ratio tests?"
)
DOWNWARD = _words(r"lower|less|fewer|below|decreas\w+|reduc\w+|declin\w+|drop\w*|fell|penal\w+|smaller|loss|shorter")

Nearness = Literal["clause", "nearby", "document", "nowhere"]


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text
        self._anywhere = cache(lambda words: bool(words.search(text)))

    def nearness(self, words: re.Pattern[str], statement: Statement) -> Nearness:
        """Only in the statement's own clause, or its table's heads and notes, do words settle how it is read."""
        if words.search(statement.words):
            return "clause"
        if words.search(self._text, max(0, statement.position - REACH), statement.position):
            return "nearby"
        return "document" if self._anywhere(words) else "nowhere"
