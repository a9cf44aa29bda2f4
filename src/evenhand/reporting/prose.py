"""Small helpers with which a manuscript's sentences print their results."""

import io
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from evenhand._errors import CheckFailed, InputError, suggestion
from evenhand.reporting.ledger import NUMBER_WORDS, decimal, escape
from evenhand.reporting.whereabouts import whereabouts

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Markdown(str):
    """Text that Quarto reads as Markdown."""

    def _repr_markdown_(self) -> str:
        # Jupyter drops an empty representation and would print the object instead.
        return str(self) or " "


class Picture(bytes):
    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return "<figure>"


def number(value: float, digits: int = 2) -> str:
    """A number at a chosen precision, with thousands separators and a true minus sign.

    Args:
        value: The number. A missing one raises CheckFailed, so that no sentence prints "nan".
        digits: The decimal places.

    Examples:
        >>> eh.number(-1234.567, 1), eh.number(-0.001)
        ('−1,234.6', '0.00')
    """
    return decimal(_known(value), digits)


def magnitude(value: float, digits: int = 2) -> str:
    """A number's size without its sign, to stand before a word of `direction`.

    Args:
        value: The number.
        digits: The decimal places.

    Examples:
        >>> eh.magnitude(-6.372)
        '6.37'
    """
    return number(abs(_known(value)), digits)


def direction(value: float, up: str = "higher", down: str = "lower") -> str:
    """The word for a number's sign. Zero has none, and raises CheckFailed.

    Args:
        value: The number.
        up: The word for a positive one.
        down: The word for a negative one.

    Examples:
        >>> eh.direction(-6.372), eh.direction(2, "more", "less")
        ('lower', 'more')
    """
    if not _known(value):
        raise CheckFailed(f"A sentence calls a difference of zero {up} or {down}. Reword it.{whereabouts()}")
    return up if value > 0 else down


def interval(row: Mapping[str, Any], digits: int = 2, *, directed: bool = False) -> str:
    """An estimate's interval.

    Args:
        row: A result's row, such as `pick` gives, with `estimate`, `conf_low` and `conf_high`.
        digits: The decimal places.
        directed: Agree in sign with `magnitude` and `direction`, so that "6.37 lower" has "5.60 to 7.14". An
            interval that holds zero says of each end which way it lies.

    Examples:
        >>> row = {"estimate": -6.37, "conf_low": -7.14, "conf_high": -5.6}
        >>> eh.interval(row), eh.interval(row, directed=True)
        ('−7.14 to −5.60', '5.60 to 7.14')
        >>> eh.interval({"estimate": -0.1, "conf_low": -0.4, "conf_high": 0.2}, directed=True)
        '0.40 lower to 0.20 higher'
    """
    if directed and _known(row["conf_low"]) < 0 < _known(row["conf_high"]):
        return f"{magnitude(row['conf_low'], digits)} lower to {number(row['conf_high'], digits)} higher"
    sign = -1 if directed and row["estimate"] < 0 else 1
    low, high = sorted(sign * _known(row[end]) for end in ("conf_low", "conf_high"))
    return f"{number(low, digits)} to {number(high, digits)}"


def p_value(value: float, digits: int = 3) -> str:
    """What follows the letter p, with its sign of equality or inequality.

    Args:
        value: The probability.
        digits: The decimal places.

    Examples:
        >>> eh.p_value(0.0312), eh.p_value(2e-9)
        ('= 0.031', '< 0.001')
    """
    least = 10.0**-digits
    return f"< {number(least, digits)}" if _known(value) < least else f"= {number(value, digits)}"


def percent(share: float, digits: int = 0) -> str:
    """A share as a percentage.

    Args:
        share: The share, where 1 is all.
        digits: The decimal places.

    Examples:
        >>> eh.percent(46 / 54, 1)
        '85.2%'
    """
    return f"{number(100 * _known(share), digits)}%"


def count(value: float, noun: str = "", plural: str | None = None) -> str:
    """A count, in words up to ten, with its noun in the right number.

    Args:
        value: A whole number.
        noun: The singular, if a noun is to follow.
        plural: The plural, unless it is the singular with an s.

    Examples:
        >>> eh.count(1, "model"), eh.count(0, "study", "studies"), eh.count(4800, "rating"), eh.count(0)
        ('one model', 'no studies', '4,800 ratings', 'none')
    """
    if _known(value) != int(value) or value < 0:
        raise InputError(f"{value} is not a count. Print it with `number`.{whereabouts()}")
    word = NUMBER_WORDS[int(value)] if 0 < value <= 10 else number(value, 0) if value else "no" if noun else "none"
    return f"{word} {noun if value == 1 else plural or noun + 's'}" if noun else word


def listing(items: Iterable[str], separator: str = ", ") -> str:
    """Items as a list in a sentence.

    Args:
        items: The texts.
        separator: What stands between all but the last two.

    Examples:
        >>> eh.listing(["a", "b", "c"])
        'a, b and c'
    """
    *first, last = list(items) or [""]
    return f"{separator.join(first)}{';' if ';' in separator else ''} and {last}" if first else last


def pick(table: "pd.DataFrame", **names: Any) -> "pd.Series":
    """The one row of a result that has these labels. No row, or several, raises InputError.

    Args:
        table: Any result.
        names: A value for each column that it takes to tell the rows apart.

    Returns:
        The row, with the table's columns.

    Examples:
        >>> float(eh.pick(eh.amce(table, "score", ["gender"]), level="woman").estimate)
        2.0
    """
    for column, value in names.items():
        if column not in table:
            raise InputError(
                f"pick: no column {column!r}. {suggestion(column, map(str, table.columns))}{whereabouts()}"
            )
        if not (rows := table[column] == value).any():
            hint = suggestion(str(value), map(str, table[column]))
            raise InputError(f"pick: no row has {column} {value!r}. {hint}{whereabouts()}")
        table = table[rows]
    if len(table) != 1:
        differing = [
            str(name) for name, column in table.select_dtypes(exclude="number").items() if column.nunique() > 1
        ]
        raise InputError(
            f"pick: {len(table)} rows fit {names}. Also name one of: {', '.join(differing)}.{whereabouts()}"
        )
    return table.iloc[0]


def require(holds: Any, sentence: str) -> None:
    """Stop the render, naming the sentence, unless the data bear it out. Call it in a code cell.

    Args:
        holds: A truth value, or several, such as a column of comparisons. A number holds unless it is zero.
            None at all, or a missing one, fails.
        sentence: The sentence as the manuscript has it.

    Examples:
        >>> eh.require(table["score"] > 0, "Every score is positive.")
    """
    if isinstance(holds, str):
        raise InputError("require takes the condition first, and then the sentence.")
    values = holds.to_numpy() if hasattr(holds, "to_numpy") else holds
    values = list(values.flat if hasattr(values, "flat") else values if isinstance(values, Iterable) else [values])
    if not values or any(_is_missing(value) or not value for value in values):
        raise CheckFailed(f"The data no longer bear out this sentence: {sentence}")


def markdown_table(table: "pd.DataFrame", digits: int = 2, *, widths: Sequence[int] | None = None) -> Markdown:
    """A table for a code cell to show, the same in every format. Its text stays text.

    Args:
        table: The columns to show, under their headings. The index is left out.
        digits: The decimal places of columns of fractions. A missing value is left blank.
        widths: The columns' relative widths. By default they follow their contents.

    Examples:
        >>> print(eh.markdown_table(table[["gender", "score"]].head(1)).splitlines()[-1])
        | man | 4 |
    """

    def text(cell: Any) -> str:
        if not isinstance(cell, str) and _is_missing(cell):
            return ""
        if isinstance(cell, bool) or not isinstance(cell, numbers.Real):
            return escape(str(cell))
        return number(float(cell), 0 if isinstance(cell, numbers.Integral) else digits)

    columns = [[text(cell) for cell in column.tolist()] for _, column in table.items()]
    header, rule = [escape(str(name)) for name in table.columns], []
    for index, (name, cells) in enumerate(zip(header, columns, strict=True)):
        longest = max(len(cell.replace("\\", "")) for cell in (*cells, *name.split(), ""))
        dashes = "-" * (4 * widths[index] if widths else min(longest, 30) + 2)
        rule.append(f"{dashes}:" if all(cell[:1] in "0123456789−\\" for cell in cells) else f":{dashes}")
    return Markdown("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *zip(*columns, strict=True))))


def picture(figure: "Figure", dpi: int = 250) -> Picture:
    """A figure as a PNG for a code cell to show, the same in every format, and small enough to be `cached`.

    Args:
        figure: A Matplotlib figure, such as `plot` gives.
        dpi: Its resolution.

    Examples:
        >>> eh.picture(eh.plot(eh.amce(table, "score", ["gender"])))[1:4]
        b'PNG'
    """
    import matplotlib

    from evenhand.reporting.panels import STYLE

    image = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        figure.savefig(image, format="png", dpi=dpi, metadata={"Software": None})
    return Picture(image.getvalue())


def _is_missing(value: Any) -> bool:
    return value is None or str(value) in ("nan", "<NA>", "NaT", "--")


def _known(value: float) -> float:
    if _is_missing(value):
        raise CheckFailed(f"A sentence prints a result that the data do not give. Reword it.{whereabouts()}")
    return float(value)
