"""The words that say which kind of quantity a number is."""

import re


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.I)


DOWN = _cue(
    r"lower(?:ed|s)?|less(?! than an? )|fewer|below|decreas\w+|reduc\w+|"
    r"penal\w+|costs?|cuts?|los[te]s?|worse|drop\w*|fell"
)
UP = _cue(
    r"(?<!or )higher|more|above|increas\w+|rais\w+|favou?r\w*|premium|"
    r"advantage|boost\w*|add(?:s|ed)|gain\w*|better|positive"
)
EFFECT = _cue(r"effects?|coefficients?|differen\w+|contrasts?|amces?|estimates?|than|relative to|b|β")
MEAN = _cue(r"means?|averag\w+|M|MMs?")
GOVERNING_MEAN = re.compile(r"(?i)(?:\b(?:means?|averag\w+)(?: \w+)?(?: (?:of|was|were|is))?|\bM ?=) ?$")
EXTREME, GAP, TOP = _cue("lowest|highest"), _cue("gaps?"), _cue("upper|top|maximum|ceiling|highest possible")
SIGNIFICANT = _cue(r"significant(?:ly)?")
RANKS = {
    "bottom_two": _cue("second[- ]lowest|bottom two"),
    "uniquely_lowest": _cue("uniquely|alone|sole"),
    "lowest": _cue("lowest"),
}
SIZES = {
    "ratings": "ratings|observations|scores|responses|evaluations",
    "models": "models|LLMs",
    "developers": "developers?",
    "profiles": "profiles|vignettes",
}
POINTS = re.compile(r" ?(?:percentage[- ]points?|points?|pp)\b")
NEGATIVE = _cue("negative")
#: After these, a number is about some other sample or analysis than the pooled one.
ELSEWHERE = _cue(
    r"sub-?groups?|conditional|interact\w+|among|robustness|excluding|weighted|earlier (?:stud|surv|work)\w*"
    r"|previous\w*|prior (?:stud|work|research)\w*|et al|hypothetical|suppose|simulat\w+ (?:data|example)"
)
