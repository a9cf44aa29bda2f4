"""What an audit finds, and when a printed number counts as right."""

from dataclasses import dataclass
from typing import Literal

from evenhand.auditing.tokens import Token
from evenhand.reporting.ledger import Claim

Status = Literal["matching", "differing", "untraced", "absent"]

_CONVENTIONAL_BOUNDS = {0.1, 0.05, 0.01, 0.001, 0.0001}


@dataclass(frozen=True)
class Finding:
    status: Status
    printed: str
    sentence: str
    #: Where `printed` is in the document's text, or its line in a source.
    position: int | None = None
    line: int | None = None
    computed: str | None = None
    value: float | str | None = None
    key: str | None = None
    function: str | None = None


@dataclass(frozen=True)
class Audit:
    document: str
    dataset_sha256: str | None
    findings: list[Finding]

    def having(self, *statuses: Status) -> list[Finding]:
        return [finding for finding in self.findings if finding.status in statuses]

    @property
    def counts(self) -> dict[str, int]:
        statuses: tuple[Status, ...] = ("matching", "differing", "untraced", "absent")
        return {status: len(self.having(status)) for status in statuses}

    @property
    def ok(self) -> bool:
        """A document in which none of the results appears has not been checked, so it does not pass."""
        return not self.having("differing", "untraced") and bool(self.having("matching") or not self.findings)


def prints(token: Token, claim: Claim, expected: Token) -> bool:
    """Whether the token is the claim's value, to the precision with which the token is printed."""
    value = float(claim.value)
    if token.bound:
        holds = value < token.value if token.bound == "<" else value > token.value
        return holds and token.value in _CONVENTIONAL_BOUNDS
    if token.percent and not expected.percent:
        return False
    # A share may be retyped as a fraction, or lose its sign in a column of percentages.
    scales = (100,) if token.percent else (1, 100) if expected.percent else (1,)
    return any(
        abs(value * scale - token.value) <= 0.5 * 10**-token.digits + 1e-11 * abs(token.value) + 1e-12
        for scale in scales
    )


class Recorder:
    """Makes the findings for one sentence or row of a document."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text, self._tokens = text, tokens
        self.findings: list[Finding] = []

    def add(self, status: Status, tokens: list[Token], claim: Claim | None = None, computed: str | None = None) -> None:
        first = (tokens or self._tokens)[0].start
        start, end = max(self._tokens[0].start, first - 400), min(self._tokens[-1].end, first + 400)
        closing = self._text[end : end + 2]
        self.findings.append(
            Finding(
                status,
                self._text[first : tokens[-1].end] if tokens else "",
                " ".join((self._text[start:end] + closing[: len(closing) - len(closing.lstrip(").”"))]).split()),
                position=first,
                computed=claim.printed if claim else computed,
                value=claim.value if claim else None,
                key=claim.key if claim else None,
                function=claim.function if claim else None,
            )
        )

    def compare(self, token: Token, claim: Claim, expected: Token) -> None:
        self.add("matching" if prints(token, claim, expected) else "differing", [token], claim)
