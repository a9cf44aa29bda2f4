"""The Symbol font, which keeps Greek letters and signs at the codes of other characters."""

_PLAIN = "abcdefghiklmnpqrstuvwxyzCDFGLPQSWY-*\xa3\xb3\xb1\xb4\xb9\xbb\xd7\xa5\xb8\xa2"
_MEANT = "αβχδεφγηικλμνπθρστυϖωξψζΧΔΦΓΛΠΘΣΩΨ−*≤≥±×≠≈·∞÷′"
_BY_CODE = str.maketrans(_PLAIN, _MEANT)
#: Word and many PDFs give the font's codes from U+F020 on, in the private use area.
_PRIVATE = {0xF000 + code: chr(code).translate(_BY_CODE) for code in range(0x20, 0x100)}


def from_symbol_font(text: str, *, every_character: bool = False) -> str:
    """With `every_character`, the text is known to be set in that font."""
    return (text.translate(_BY_CODE) if every_character else text).translate(_PRIVATE)
