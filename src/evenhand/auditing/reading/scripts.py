"""Superscripts as characters of their own, so that a footnote's mark or an exponent never joins a number."""

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_RAISING = str.maketrans("0123456789-−–", RAISED + "⁻⁻")
_LOWERING = str.maketrans(RAISED, "0123456789-")


def raised(text: str) -> str:
    return text.translate(_RAISING)


def lowered(text: str) -> str:
    return text.translate(_LOWERING)
