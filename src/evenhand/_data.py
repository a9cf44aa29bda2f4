"""The step that joins collection to analysis: no frozen dataset is analysed unverified."""

from pathlib import Path
from typing import Any

from evenhand.tables.spec import DataSpec, data_spec


def verify_spec(spec: DataSpec) -> None:
    from evenhand.collection.verifying import verify

    for directory in filter(None, (spec.data if spec.is_frozen else None, spec.controls)):
        verify(directory)


def verified(data: str | Path, **options: Any) -> DataSpec:
    spec = data_spec(data, **options)
    verify_spec(spec)
    return spec
