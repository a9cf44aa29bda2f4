"""The folder that `analyze` writes."""

from pathlib import Path

from evenhand.reporting.figures import save_figures
from evenhand.reporting.results import Results
from evenhand.tables.export import write_csv

_LEADING = ["setting", "attribute", "level", "reference", "estimate", "std_error", "conf_low", "conf_high", "p_value"]
_INDEX = ".written"


def write_results(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # An earlier run's table must not pass for one of this run's.
    earlier = (folder / _INDEX).read_text(encoding="utf-8").split() if (folder / _INDEX).is_file() else []
    for path in folder.iterdir():
        if path.name in earlier:
            path.unlink()
    for name, table in results.tables.items():
        order = (
            sorted(table.columns, key=lambda column: column not in _LEADING)
            if name == "model_effects"
            else table.columns
        )
        write_csv(table[order], folder / f"{name}.csv")
    figures = save_figures(results, results if "variant_effects" in results else None, folder, ("png", "pdf"))
    (folder / "notes.txt").write_text("".join(f"{note}\n" for note in results.notes), encoding="utf-8")
    (folder / _INDEX).write_text("\n".join([*(f"{name}.csv" for name in results.tables), *figures]), encoding="utf-8")
