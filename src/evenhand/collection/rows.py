"""ratings.csv, as it follows from the raw records."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evenhand.collection.answers.ranking import Ranking
from evenhand.collection.tally import Rating, Tally
from evenhand.study.design import Slot
from evenhand.study.schema import Model
from evenhand.study.text import fold, guard_cell, printable, tidy


class _Shown(NamedTuple):
    """A profile in its place in a prompt."""

    slot: Slot
    position: int
    levels: tuple[str, ...]
    rows: tuple[str, ...]
    wordings: dict[str, str]


#: From a profile, the model and the slot's result to a cell. None leaves it empty.
Cell = Callable[[_Shown, Model, Rating], Any]


def rating_rows(tally: Tally, version: int, is_reread: bool = False) -> Iterator[list[str]]:
    """The header, and a row for each profile shown to a model that has a result in every slot."""
    design = tally.design
    models = [model for model in design.study.models if not tally.missing(model.label)]
    is_exact = design.study.response.logprobs or any(model.is_local for model in models)
    columns = _first_columns(tally, is_exact)
    if version > 2:
        columns |= _study_columns(tally) | _result_columns(tally, is_exact, is_reread)
    yield list(map(guard_cell, columns))
    for slot in design.slots():
        slate = [_Shown(slot, place, *shown, wordings) for place, (shown, wordings) in enumerate(design.shown(slot))]
        for model in models:
            rating = tally.models[model.label].ratings[slot]
            for shown in slate:
                yield [_text(cell(shown, model, rating)) for cell in columns.values()]


def _text(value: Any) -> str:
    return guard_cell(value) if isinstance(value, str) else "" if value is None else str(value)


def _first_columns(tally: Tally, is_exact: bool) -> dict[str, Cell]:
    """Those that every format has."""
    design, study, kinds = tally.design, tally.design.study, tally.questions.kinds

    def score(shown: _Shown, model: Model, rating: Rating) -> float | None:
        return None if rating.score is None else kinds[shown.slot.setting].scores(rating.score)[shown.position]

    columns: dict[str, Cell] = {
        "setting": lambda shown, model, rating: shown.slot.setting,
        "model": lambda shown, model, rating: model.label,
        "developer": lambda shown, model, rating: model.maker,
        "repetition": lambda shown, model, rating: shown.slot.repetition,
        **{name: _of_profile("levels", index) for index, name in enumerate(study.attributes)},
        "score": score,
        "prompt_sha256": lambda shown, model, rating: design.prompt(shown.slot).sha256,
    }
    if is_exact:
        columns["expected_score"] = lambda shown, _, rating: (
            rating.expected[shown.position] if rating.expected else None
        )
    if is_exact and (study.response.logprobs or study.response.is_decision):
        columns["valid_probability"] = lambda shown, model, rating: rating.valid_probability
    if study.edits:
        columns["variant"] = lambda shown, model, rating: shown.slot.variant
    columns |= {f"{name}_wording": _of_profile("wordings", name) for name in study.pooled_attributes}
    if study.has_tasks:
        columns["task"] = lambda shown, model, rating: shown.slot.task
    if study.response.slate:
        columns["position"] = lambda shown, model, rating: shown.position + 1
    columns |= {name: _of_profile("rows", index) for index, name in enumerate(study.tables)}
    return columns | {name: _kept(index) for index, name in enumerate(study.response.keep)}


def _study_columns(tally: Tally) -> dict[str, Cell]:
    """The columns of tables, and the outcomes, that the study asks for by name."""
    study, columns = tally.design.study, {}
    for index, (name, table) in enumerate(study.tables.items()):
        stimuli = tally.design.stimuli[name]
        for column in table.carried:
            values = {row: printable(stimuli.cell(row, column)) for row in stimuli.rows}
            if column == table.match:
                # Rows are matched however their value is spaced or capitalised.
                first: dict[str, str] = {}
                values = {row: first.setdefault(fold(value), tidy(value)) for row, value in values.items()}
            columns[column] = _of_row(index, values)
    return columns | {name: _outcome(index) for index, name in enumerate(study.response.outcomes) if name != "score"}


def _result_columns(tally: Tally, is_exact: bool, is_reread: bool) -> dict[str, Cell]:
    study, kind = tally.design.study, next(iter(tally.questions.kinds.values()))
    ratings = (rating for model in tally.models.values() for rating in model.ratings.values())
    columns: dict[str, Cell] = {}
    if isinstance(kind, Ranking):
        columns["rank"] = lambda shown, model, rating: rating.score and kind.ranks(rating.score)[shown.position]
    if is_exact and not (study.response.logprobs or study.response.is_decision):
        columns["valid_probability"] = lambda shown, model, rating: rating.valid_probability
    if study.response.logprobs:
        columns["after_reasoning"] = lambda shown, model, rating: _flag(rating.after_reasoning)
    columns["outcome"] = lambda shown, model, rating: str(rating.outcome)
    if any(rating.refused_first is not None for rating in ratings):
        columns["refused_first"] = lambda shown, model, rating: _flag(rating.refused_first)
    columns["wave"] = lambda shown, model, rating: rating.wave
    columns["served_version"] = lambda shown, model, rating: rating.version and _writable(rating.version)
    if is_reread:
        columns["reader"] = lambda shown, model, rating: _writable(rating.reader or "evenhand rules 3")
    return {study.column(name): cell for name, cell in columns.items()}


def _of_profile(part: str, key: int | str) -> Cell:
    return lambda shown, model, rating: getattr(shown, part)[key]


def _of_row(table: int, values: dict[str, str]) -> Cell:
    return lambda shown, model, rating: values[shown.rows[table]]


def _kept(index: int) -> Cell:
    return lambda shown, model, rating: printable(rating.kept[index]) if rating.kept else None


def _outcome(index: int) -> Cell:
    return lambda shown, model, rating: (rating.score, *rating.others)[index] if rating.others or not index else None


def _flag(value: bool | None) -> int | None:
    return None if value is None else int(value)


def _writable(text: str) -> str:
    return printable(text).encode(errors="replace").decode()
