"""Changing each claim in a document's text, to see whether the audit notices."""

import re
from pathlib import Path

from evenhand.reporting.ledger import escape
from evenhand.reporting.source import expand
from evenhand.reporting import project

FLIPS = {
    "higher": "lower",
    "lowest": "highest",
    "excludes": "includes",
    "yes": "no",
    "passed": "failed",
    "positive": "negative",
}
FLIPS |= {new: old for old, new in FLIPS.items()}
WORDS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]


def markdown_paper(paper, folder):
    """The paper as a Markdown export would have it."""
    text = expand(project.SOURCE.read_text(encoding="utf-8"), paper, lambda claim: escape(claim.printed))
    path = Path(folder) / "paper.md"
    path.write_text(re.sub(r"@(fig|tbl|eq)-\w+", "Figure 1", text), encoding="utf-8")
    return path


def alarms(findings):
    return [finding for finding in findings if finding.status in ("differing", "untraced")]


def mutations(text, findings):
    """Each mutation as (kind, [(position, old, new), ...]). `findings` are those of the clean text."""
    numbers = [f for f in findings if f.status == "matching" and not isinstance(f.value, str)]
    for finding in numbers:
        at, old = finding.position, finding.printed
        if digits := list(re.finditer(r"\d", old)):
            # One step in the last digit is the smallest change, but a value on a half rounds fairly either way.
            last, digit = digits[-1], int(digits[-1][0])
            scaled = finding.value * 10 ** (len(old.rstrip("%").partition(".")[2]) + 2 * old.endswith("%"))
            step = 2 if abs(scaled % 1 - 0.5) < 1e-6 else 1
            new = f"{old[: last.start()]}{digit + step if digit < 8 else digit - step}{old[last.end() :]}"
        else:
            new = WORDS[WORDS.index(old.lower()) + 1]
        yield "digit", [(at, old, new)]
        if re.search("[1-9]", old) and old[0] != "<":
            yield "sign", [(at, old, old[1:] if old[0] == "−" else "−" + old)]
    for index, finding in enumerate(numbers):
        other = next((f for f in numbers[index + 1 :] + numbers[:index] if _far_apart(finding, f)), None)
        yield (
            "swap",
            [(finding.position, finding.printed, other.printed), (other.position, other.printed, finding.printed)],
        )
    for finding in findings:
        if finding.status == "matching" and isinstance(finding.value, str):
            new = FLIPS.get(finding.printed)
            yield (
                ("direction" if new else "phrase"),
                [(finding.position, finding.printed, new or _other_phrase(finding.printed))],
            )
    results = {f.sentence for f in numbers}
    for match in re.finditer(r"\b(lowest|highest|excludes)\b", text):
        if any(" ".join(text[match.start() : match.end() + 15].split()) in sentence for sentence in results):
            yield "direction", [(match.start(), match[0], FLIPS[match[0]])]


def apply(text, edits):
    for position, old, new in sorted(edits, reverse=True):
        assert text[position : position + len(old)] == old
        text = text[:position] + new + text[position + len(old) :]
    return text


def _far_apart(one, other):
    """Swapping 0.5 with 0.50 would leave both true, so it is no error to catch."""
    return one.printed != other.printed and abs(one.value - other.value) > 1e-9 and not _same_when_rounded(one, other)


def _same_when_rounded(one, other):
    def size(finding):
        digits = re.sub(r"[^\d.]", "", finding.printed)
        return float(digits) if digits else finding.value

    return size(one) == size(other)


def _other_phrase(phrase):
    for old, new in (
        ("woman", "man"),
        ("man", "woman"),
        ("credit", "rental"),
        ("no setting", "hiring"),
        ("all three settings", "credit"),
    ):
        if re.search(rf"\b{old}\b", phrase):
            return re.sub(rf"\b{old}\b", new, phrase, count=1)
    return "something else"
