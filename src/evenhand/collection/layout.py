"""The files of a dataset."""

from pathlib import Path

FORMAT_VERSION = 2
STUDY_FILE, HISTORY_FILE, RATINGS_FILE, MANIFEST_FILE = "study.toml", "collection.json", "ratings.csv", "manifest.json"
TABLES_FOLDER = "tables"


def sealed_files(directory: Path) -> list[str]:
    found = [path for pattern in (f"{TABLES_FOLDER}/*.csv", "raw/*.jsonl*") for path in sorted(directory.glob(pattern))]
    names = [f"{path.parent.name}/{path.name}" for path in found if path.name[0] != "."]
    return [STUDY_FILE, HISTORY_FILE, RATINGS_FILE, *names]
