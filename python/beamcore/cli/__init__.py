"""The ``beamcore`` command. Each subcommand imports its work late, so that help is quick."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import beamcore

_EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    """Warnings become notes, and a user's mistake one message."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: click.echo(
                f"note: {message}", err=True
            )
            try:
                return super().invoke(ctx)
            except (BrokenPipeError, click.exceptions.Exit, click.ClickException):
                raise
            except OSError as error:
                message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            except (ValueError, MemoryError, beamcore.DeviceError) as error:
                message = str(error) or "out of memory."
            except KeyboardInterrupt:
                click.echo("Interrupted.", err=True)
                raise SystemExit(_EXIT_INTERRUPTED) from None
        click.echo(f"error: {message}", err=True)
        raise SystemExit(1)


def _output_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--force", is_flag=True, help="Replace an earlier run's results.")(
        command
    )
    return click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="Folder for the results.  [default: a new one, beamcore-results]",
    )(command)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="beamcore", prog_name="beamcore")
def main() -> None:
    """Find small, readable models: signed classifiers and PLS wavelength subsets."""


@main.command(epilog="Example: beamcore demo --out demo")
@_output_options
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the data."
)
def demo(out: Path | None, force: bool, seed: int) -> None:
    """Run both searches on simulated data."""
    from beamcore.cli.simulated import run_demo

    run_demo(out, force, seed)


@main.command(epilog="Example: beamcore run param.yaml --out results")
@click.argument("config", type=click.Path(dir_okay=False, path_type=Path))
@_output_options
def run(config: Path, out: Path | None, force: bool) -> None:
    """Run the beam search that a Gpredomics param.yaml describes.

    Prints the levels and the best models. Writes model.json, and settings.yaml, which reruns it.
    """
    from beamcore.cli.configured import run_config

    run_config(config, out, force)
