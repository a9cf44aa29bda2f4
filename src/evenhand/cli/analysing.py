"""analyze and power."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import evenhand
from evenhand._errors import InputError
from evenhand.cli.table_options import with_table_options
from evenhand.cli.terminal import show, show_frame, tell, working

if TYPE_CHECKING:
    import pandas as pd

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A frozen directory or a table.")]


@with_table_options
def analyze(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the tables and figures go.")],
    crosscheck: Annotated[bool, typer.Option(help="Compare with pyfixest and linearmodels.")] = True,
    figures: Annotated[bool, typer.Option(help="Draw the figures.")] = True,
    **options: Any,
) -> None:
    """Estimate effects, and write tidy tables and figures."""
    with working("Reading and estimating") as activity:

        def show_effects(effects: "pd.DataFrame") -> None:
            activity.interrupt(lambda: show_frame(effects.loc[:, :"p_value"]))
            activity.doing = "Making the other tables" + ", and cross-checking" * crosscheck

        results = evenhand.analyze(
            data, out, crosscheck=crosscheck, figures=figures, show_effects=show_effects, **options
        )
    for note in results.notes:
        tell(note)
    tell(f"Wrote {len(results.tables)} tables{' and the figures' * figures} to {out}.")


@with_table_options
def power(
    pilot: Annotated[Path | None, typer.Argument(metavar="[PILOT]", help="Pilot DATA, or a study file.")] = None,
    between_sd: Annotated[float | None, typer.Option(help="The spread of an effect between models.")] = None,
    within_sd: Annotated[float | None, typer.Option(help="The spread of a model's ratings of one profile.")] = None,
    stimulus_sd: Annotated[
        float | None, typer.Option(help="The spread between the names that carry one level.")
    ] = None,
    models: Annotated[str, typer.Option(metavar="N,N", help="Numbers of models to try.")] = "3,5,10,18,30",
    repetitions: Annotated[str, typer.Option(metavar="N,N", help="Numbers of repetitions to try.")] = "1,3,10,30",
    target: Annotated[float, typer.Option("--power", help="The chance of detecting the effect.")] = 0.8,
    simulations: Annotated[int, typer.Option(help="Simulated studies for each row.")] = 500,
    **options: Any,
) -> None:
    """Show the smallest detectable effect by number of models and repetitions."""
    with working("Simulating"):
        table = evenhand.power(
            pilot,
            between_sd=between_sd,
            within_sd=within_sd,
            stimulus_sd=stimulus_sd,
            models=_whole_numbers("models", models),
            repetitions=_whole_numbers("repetitions", repetitions),
            target=target,
            simulations=simulations,
            **options,
        )
    between, within, stimuli = table.loc[0, "between_sd":]
    among = f", {stimuli:.3g} between stimuli" * bool(stimuli)
    show(f"Standard deviations: {between:.3g} between models, {within:.3g} within a profile{among}.\n")
    show_frame(table.loc[:, :"simulated_power"])
    show("\nNo number of repetitions gets below the floor; only more models, or more stimuli, lower it.")
    show("simulated_power comes from simulated studies whose true effect is the detectable one.")


def _whole_numbers(flag: str, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--{flag} {text}: give whole numbers with commas between them.") from None
