"""The step that joins collection to analysis: no frozen dataset is analysed unverified."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evenhand._errors import DataWarning, InputError
from evenhand.reporting.background import Background
from evenhand.tables.spec import DataSpec, data_spec

if TYPE_CHECKING:
    from evenhand.auditing.recomputing.quantities import Quantities
    from evenhand.reporting.computing import Computation
    from evenhand.reporting.extension import Extension
    from evenhand.reporting.results import Results
    from evenhand.tables.sources import Source


def extensions() -> list["Extension"]:
    from evenhand.chupilkin.extension import EXTENSION

    return [EXTENSION]


def background(*, needed: bool = True) -> Background:
    """A second process pays only while this one has yet to import the engines."""
    return Background(separate=needed and "pyfixest" not in sys.modules)


def start_verifying(directory: Path | None, beside: Background) -> Callable[[], object]:
    if directory and directory.is_dir():
        return beside.start(("evenhand.collection.verifying", "verify"), directory)
    return lambda: None


def verified_source(spec: DataSpec, verification: Callable[[], object] | None = None) -> "Source":
    from evenhand.tables.sources import load_source

    verification = verification or start_verifying(spec.data if spec.is_frozen else None, Background(separate=False))
    try:
        return load_source(spec)
    finally:
        # A dataset that cannot be read is best explained by what verifying finds.
        verification()


def with_controls(data: Any, **options: Any) -> DataSpec:
    """DATA with its dataset of controls: the one that is named, or else the one beside it, if that belongs to it."""
    spec = data_spec(data, **options)
    beside = spec.data.resolve().with_name(f"{spec.data.resolve().name}-controls")
    controls = spec.controls or (beside if spec.is_frozen and (beside / "manifest.json").is_file() else None)
    if controls is None:
        return spec
    from evenhand.study.kinship import difference
    from evenhand.study.loading import load_study

    if spec.study_file is None:
        raise InputError("--controls: give --study too, so that the controls can be checked against it.")
    if problem := difference(load_study(spec.study_file), load_study(controls / "study.toml")):
        message = f"{controls} does not belong to the study of {spec.data}: {problem}."
        if spec.controls:
            raise InputError(f"{message} Give other controls.")
        warnings.warn(f"{message} It is left out.", DataWarning, stacklevel=2)
        return spec
    return replace(spec, controls=controls)


def analyse_with_controls(spec: DataSpec, *, check: bool = True) -> tuple["Results", "Results | None"]:
    """The main results, and those of whichever dataset has variants or controls."""
    specs = [spec, *([DataSpec(spec.controls, correction=spec.correction)] if spec.controls else [])]
    with background(needed=check or bool(spec.controls)) as beside:
        # The controls are the larger, so they go to the other process.
        verifications = [None, *(start_verifying(each.data, beside) for each in specs[1:])]
        if check:
            beside.start(("evenhand.estimation.engines", "load"))
        computations = [
            begin(each, verified, beside, check) for each, verified in zip(specs, verifications, strict=True)
        ]
        for computation in computations:
            computation.compute_tables()
        for computation in computations:
            computation.finish_crosscheck()
    edits = computations[-1].results
    return computations[0].results, edits if "effects_against_controls" in edits else None


def quantities_of(data: str | Path, **options: Any) -> "Quantities":
    from evenhand.auditing.recomputing.quantities import Quantities

    return Quantities(begin(data_spec(data, **options), None, Background(separate=False), False).compute_tables())


def begin(spec: DataSpec, verification: Callable[[], object] | None, beside: Background, check: bool) -> "Computation":
    from evenhand.reporting.computing import Computation

    computation = Computation(verified_source(spec, verification), spec.correction, spec.by)
    if check:
        computation.start_crosscheck(beside)
    return computation
