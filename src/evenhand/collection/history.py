"""collection.json: the provider pins, and the circumstances of each wave."""

import platform
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from evenhand._errors import CheckFailed
from evenhand.collection.files import read_json, write_json
from evenhand.collection.layout import HISTORY_FILE
from evenhand.collection.records import now


@dataclass
class History:
    pins: dict[str, dict[str, str | None]] = field(default_factory=dict)
    waves: list[dict[str, Any]] = field(default_factory=list)
    #: Models that could not be asked at all in their latest wave, and why.
    unavailable: dict[str, str] = field(default_factory=dict)
    #: Older ratings that this version of the rules reads differently are set aside, and were asked for again.
    reread_under: int = 1
    #: Whether a 403 that older rules took for the model's refusal is set aside, to be asked for again.
    asks_forbidden_again: bool = False
    #: In a dataset that `reread` made: the `rules` that read its first so many `waves`, and its source's hash.
    reread: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, directory: Path) -> "History":
        path = directory / HISTORY_FILE
        try:
            return cls(**read_json(path)) if path.exists() else cls()
        except TypeError as error:
            raise CheckFailed(f"{path}: not a collection history. Restore the file from a copy.") from error

    def write(self, directory: Path) -> None:
        write_json(directory / HISTORY_FILE, asdict(self))

    def begin_wave(self, servers: list[str], packages: list[str]) -> int:
        software = {"python": platform.python_version()} | {
            name: metadata.version(name) for name in ("evenhand", *packages)
        }
        self.waves.append({"wave": len(self.waves) + 1, "started": now(), "servers": servers, "software": software})
        return len(self.waves)
