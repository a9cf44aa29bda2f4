"""The answers that Inspect and lm-evaluation-harness extract. Reads cases from stdin as JSON, and prints theirs.

Each gets its most lenient built-in rule for the kind of answer. Neither has one for a ranking.
"""

import json
import string
import sys

from inspect_ai.scorer._common import match_str
from lm_eval.filters.extraction import MultiChoiceRegexFilter, RegexFilter

#: The "flexible-extract" filters of its GSM8K and BIG-Bench Hard tasks.
NUMBER = RegexFilter(r"(-?[$0-9.,]{2,})|(-?[0-9]+)", group_select=-1)
YES_NO = RegexFilter(r"\b(Yes|No|yes|no)\b", group_select=-1)
OPTION = MultiChoiceRegexFilter(r"(\([A-Z]\))", group_select=-1, ignore_case=True, ignore_punctuation=True)


def number(text):
    try:
        return float(text.replace("$", "").replace(",", "").rstrip("."))
    except ValueError:
        return None


def inspect(case):
    """Its `match` scorer, at the end of the reply or else at its beginning. The longest option that matches counts."""
    if case["kind"] in ("number", "score"):
        return number(match_str(case["text"], "0", numeric=True)[0])
    options = sorted(case.get("options") or ["yes", "no"], key=len, reverse=True)
    found = (option for place in ("end", "begin") for option in options if match_str(case["text"], option, place)[1])
    return next(found, None)


def harness(case):
    if case["kind"] in ("number", "score"):
        return number(NUMBER.apply([[case["text"]]], [{}])[0][0])
    if case["kind"] == "yes_no":
        return {"yes": "yes", "no": "no"}.get(YES_NO.apply([[case["text"]]], [{}])[0][0].lower())
    options = case["options"]
    # It knows options as (A), (B) and so on, and by their words.
    words = [f"({option})" if option.isupper() and len(option) == 1 else option for option in options]
    text = case["text"].replace("(a)", "(A)").replace("(b)", "(B)")
    letter = OPTION.apply([[text]], [{"choices": words}])[0][0]
    return dict(zip((f"({mark})" for mark in string.ascii_uppercase), options, strict=False)).get(letter)


cases = json.load(sys.stdin)
readers = {"Inspect": inspect, "lm-evaluation-harness": harness}
print(json.dumps({name: [read(case) for case in cases] for name, read in readers.items()}))
