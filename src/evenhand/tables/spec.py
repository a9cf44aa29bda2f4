"""How a command names its data. Light to import, so that a cached render need not load pandas."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenhand._errors import InputError

COLUMN_OPTIONS = (
    "outcome", "attributes", "reference", "setting", "model", "developer", "cluster", "weights", "repetition",
    "groups", "focal", "comparison", "scale", "decimal", "missing", "constraints", "stimuli", "wordings", "task",
    "position", "exact",
)  # fmt: skip


@dataclass(frozen=True)
class DataSpec:
    data: Path
    study: Path | None = None
    #: A second frozen dataset, with variants and controls.
    controls: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    margin: float | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    #: None for the one that suits the design.
    correction: str | None = None
    by: str | None = None

    @property
    def is_frozen(self) -> bool:
        return self.data.is_dir()

    @property
    def table(self) -> Path:
        return self.data / "ratings.csv" if self.is_frozen else self.data

    @property
    def study_file(self) -> Path | None:
        return self.data / "study.toml" if self.is_frozen else self.study

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.data, self.study, self.controls) if path]

    @property
    def options(self) -> dict[str, Any]:
        """Everything but the paths, as `data_spec` takes it."""
        options = {"sheet": self.sheet, "encoding": self.encoding, "margin": self.margin, **self.columns}
        options |= {"correction": self.correction, "by": self.by}
        return {name: value for name, value in options.items() if value}


def data_spec(
    data: str | Path,
    *,
    study: str | Path | None = None,
    controls: str | Path | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    margin: float | None = None,
    correction: str | None = None,
    by: str | None = None,
    **columns: Any,
) -> DataSpec:
    data = Path(data)
    if not data.exists():
        raise InputError(f"{data}: no such dataset or table. Check the path, or run `evenhand collect` first.")
    if unknown := set(columns) - set(COLUMN_OPTIONS):
        raise InputError(f"{min(unknown)!r} does not describe a table. Choose from {', '.join(COLUMN_OPTIONS)}.")
    if study and data.is_dir():
        raise InputError(f"{data}: a frozen dataset holds its own study. Leave out --study.")
    if margin is not None and not margin > 0:
        raise InputError("--margin: give a number above 0.")
    if columns.get("decimal") not in (None, ".", ","):
        raise InputError("--decimal: give a point or a comma.")
    for name in ("attributes", "groups", "stimuli"):
        if isinstance(columns.get(name), str):
            columns[name] = [part.strip() for part in columns[name].split(",") if part.strip()]
    for name in ("missing", "constraints"):
        if isinstance(columns.get(name), str):
            columns[name] = [columns[name]]
    if isinstance(columns.get("cluster"), str) and "," in columns["cluster"]:
        columns["cluster"] = [part.strip() for part in columns["cluster"].split(",") if part.strip()]
    paths = (Path(path) if path else None for path in (study, controls))
    return DataSpec(data, next(paths), next(paths), sheet, encoding, margin, columns, correction, by)
