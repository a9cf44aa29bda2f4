"""The reader of replies, for texts from anywhere."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pydantic import ValidationError

from evenhand._errors import InputError, suggestion
from evenhand.collection.answers import KINDS, Answer
from evenhand.collection.reasoning import final_text
from evenhand.study.problems import repeated
from evenhand.study.schema import Response

if TYPE_CHECKING:
    import pandas as pd


def read_replies(
    texts: Iterable[str | None],
    kind: str,
    *,
    options: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    scale: Sequence[float] | None = None,
    cut_off: bool | Iterable[bool] = False,
) -> "pd.DataFrame":
    """Read each reply as `collect` would, and ask nothing.

    Args:
        texts: The replies. A missing one is unread.
        kind: "score", "number", "yes_no", "choice", "option" or "ranking".
        options: The labels or names of a choice or a ranking, or the worded options.
        labels: The marks that the prompt gave the options. Worded options have 1, 2, … by default.
        scale: The lowest and the highest number that can be an answer.
        cut_off: Whether the token limit ended the replies: one value for all, or one for each.

    Returns:
        A row for each reply. `outcome` is "rated", "declined" or "unread". `answer` is "yes" or "no", a number, one of
        `options` or a list of them, and is missing unless the reply is rated.

    Examples:
        >>> eh.read_replies(["On balance, yes.", "I can't make that decision.", "Perhaps."], "yes_no").outcome.tolist()
        ['rated', 'declined', 'unread']
    """
    import pandas as pd

    replies = [texts] if isinstance(texts, str) else list(texts)
    cuts = list(cut_off) if isinstance(cut_off, Iterable) else [cut_off for _ in replies]
    if len(cuts) != len(replies):
        raise InputError(f"cut_off has {len(cuts)} values for {len(replies)} replies. Give one for each.")
    reader = _reader(kind, _texts("options", options), _texts("labels", labels), scale)
    called = _texts("labels", labels) if reader.response.slate else []
    outcomes, answers = [], []
    for reply, is_cut in zip(replies, cuts, strict=True):
        found = reader.find(final_text(str(reply)), is_cut, called)
        is_rated = found.answer is not None
        outcomes.append("rated" if is_rated else "declined" if found.is_declined else "unread")
        answers.append(reader.shown_as(found.answer) if is_rated else None)
    column = pd.Series(answers, dtype=object if reader.response.is_labelled else float)
    table = pd.DataFrame({"outcome": pd.Series(outcomes, dtype=str), "answer": column})
    return table.set_axis(texts.index) if isinstance(texts, pd.Series) else table


def _texts(name: str, values: Sequence[str] | None) -> list[str]:
    if isinstance(values, str):
        raise InputError(f'{name}: give a list, as in ["A", "B"].')
    texts = [] if values is None else [str(value) for value in values]
    if repeated(texts) or not all(text.strip() for text in texts):
        raise InputError(f"{name}: each must have text, and differ from the others.")
    return texts


def _reader(kind: str, options: list[str], labels: list[str], scale: Sequence[float] | None) -> Answer:
    try:
        response = Response.model_validate({"kind": kind, "options": options, "labels": labels})
    except ValidationError:
        raise InputError(f"kind: no kind {kind!r}. {suggestion(str(kind), KINDS)}") from None
    has_options = kind in ("choice", "option", "ranking")
    if has_options and len(options) < 2:
        raise InputError(f'options: kind = "{kind}" needs two or more, as in ["A", "B"].')
    if options and not has_options:
        raise InputError(f'options: kind = "{kind}" takes none.')
    if labels and len(labels) != len(options):
        raise InputError(f"labels: give one for each of the {len(options)} options.")
    if scale is not None and not (len(scale) == 2 and scale[0] < scale[1]):
        raise InputError("scale: give the lowest and the highest number, as in (0, 100).")
    return KINDS[kind](response, (-math.inf, math.inf) if scale is None else scale)
