"""Making findings, and when a printed number counts as right."""

from evenhand.auditing.copies.tokens import Token
from evenhand.auditing.findings import Finding, Status
from evenhand.reporting.ledger import Claim

_CONVENTIONAL_BOUNDS = {0.1, 0.05, 0.01, 0.001, 0.0001}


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
                span=(self._tokens[0].start, self._tokens[-1].end),
            )
        )

    def compare(self, token: Token, claim: Claim, expected: Token) -> None:
        self.add("matching" if prints(token, claim, expected) else "differing", [token], claim)


def same_number(token: Token, expected: Token) -> bool:
    """Whether a copy's number says what the source printed, perhaps with fewer digits."""
    if expected.bound:
        return token.bound == expected.bound and token.value == expected.value
    if token.digits < expected.digits and (token.digits <= 0 and abs(expected.value) < 10):
        return token.value == expected.value
    return prints(token, Claim("", expected.value / (100 if expected.percent else 1), "", "", "number"), expected)


def judge(record: Recorder, token: Token, expected: Token, claim: Claim | None) -> None:
    """Record what a copy has where the source has `expected`, which `claim` says the origin of."""
    if claim is None and expected.kind == "number" and not token.weak:
        # It was typed into the manuscript, so no code stands behind it.
        record.add("untraced", [token])
    elif claim and claim.kind != "label":
        is_same = same_number(token, expected) if expected.kind == "number" else token.key == expected.key
        record.add("differing" if not is_same else "cited" if claim.kind == "cited" else "matching", [token], claim)
