"""The ``beamcore`` command. Each subcommand imports its work late, so that help is quick."""

import functools
import gc
import warnings
from pathlib import Path
from typing import Any

import click

import beamcore
from beamcore.cli import options

_EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    """Warnings become notes, and a user's mistake one message."""

    def invoke(self, ctx: click.Context) -> Any:
        note_once = functools.cache(lambda text: click.echo(f"note: {text}", err=True))
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_, **__: note_once(str(message))
            try:
                return super().invoke(ctx)
            except (BrokenPipeError, click.exceptions.Exit, click.ClickException):
                raise
            except OSError as error:
                message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            except (ValueError, ImportError, MemoryError, beamcore.DeviceError) as error:
                message = str(error) or "out of memory."
            except KeyboardInterrupt:
                click.echo("Interrupted.", err=True)
                raise SystemExit(_EXIT_INTERRUPTED) from None
        click.echo(f"error: {message}", err=True)
        raise SystemExit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="beamcore", prog_name="beamcore")
def main() -> None:
    """Find small, readable models: signed classifiers and PLS wavelength subsets."""


def run_as_program() -> None:
    # Searching the objects of the imported libraries for cycles takes a quarter of a short run.
    gc.set_threshold(100_000)
    try:
        main(prog_name="beamcore")
    finally:
        gc.freeze()


@main.command(
    epilog=options.examples(
        "beam profiles.txt --labels labels.tsv",
        "beam table.qza --labels metadata.tsv:body-site --case gut --control tongue",
        "beam study.xlsx --labels diagnosis --groups subject --permutations 200",
    )
)
@click.argument("table", type=options.FILE)
@click.option("--labels", metavar="SOURCE", required=True, help="Where the labels are.")
@click.option("--case", multiple=True, help="The cases' label. Repeat it to merge several.")
@click.option("--control", multiple=True, help="The controls' label. Repeat it likewise.")
@options.rank
@options.reading
@click.option("--language", help="ter, bin, ratio, or several joined by commas.  [default: ter]")
@click.option("--data-type", help="log, prev, raw, zscore, or several.  [default: log]")
@click.option("--as-given", is_flag=True, help="Do not divide each sample by its total.")
@click.option("--metric", help="auc, mcc, f1_score or g_mean.  [default: auc]")
@click.option("--k-stop", type=int, help="The most features in the model.  [default: 15]")
@click.option("--k-penalty", type=float, help="The cost of each feature.  [default: 0.0001]")
@click.option("--include", "include_features", multiple=True, help="A feature for the model.")
@click.option("--exclude", "exclude_features", multiple=True, help="A feature for no model.")
@click.option(
    "--scorecard",
    type=click.IntRange(0),
    default=40,
    show_default=True,
    metavar="N",
    help="Features in the scorecard. 0 makes none.",
)
@click.option("--device", help="cpu, cuda or auto.  [default: cpu]")
@options.validating
@options.output
def beam(
    table: Path,
    labels: str,
    scorecard: int,
    as_given: bool,
    out: Path | None,
    force: bool,
    **given: Any,
) -> None:
    """Find a signed classifier and a scorecard in a table of abundances.

    A SOURCE is a FILE, a COLUMN of any file that is named, or FILE:COLUMN. Samples are joined by
    id. Writes model.json, scorecard.json, report.html and tables.
    """
    from beamcore.cli import fitting
    from beamcore.cli.beam import run_beam
    from beamcore.cli.output import output_folder

    folder = output_folder(out, force, [table, labels, given["groups"]])
    reading = _taken(given, "case", "control", "groups", "test", "rank", *options.READING)
    study = beamcore.read_cohort(table, labels, **reading)
    checking = fitting.Checking.of(**_taken(given, *options.CHECKING))
    settings = fitting.given(**given) | ({"normalize": None} if as_given else {})
    run_beam(study, folder, checking, scorecard, settings)


@main.command(
    epilog=options.examples(
        "bve spectra.csv --target protein",
        "bve spectra.csv --target lab.xlsx:protein --groups batch --exclude 1900-1980",
        "bve wheat.mat --variable Xcal --target Ycal --interval-size 1 --choose one_se",
    )
)
@click.argument("table", type=options.FILE)
@click.option(
    "--target", metavar="SOURCE", required=True, multiple=True, help="Repeat it for several."
)
@options.reading
@click.option("--components", "n_components", type=int, help="The most to try.  [default: 15]")
@click.option("--scale", "scale_x", is_flag=True, help="Scale each column to unit variance.")
@click.option(
    "--interval-size", type=int, help="Columns that leave together.  [default: a 20th of them]"
)
@click.option("--interval-width", type=float, help="The same, in the wavelengths' units.")
@click.option("--min-features", type=int, help="The fewest columns to keep.")
@click.option(
    "--choose",
    type=click.Choice(["best", "one_se", "best_step"]),
    help="The lowest error, the fewest columns within a standard error of it, or the lowest after "
    "any removal.  [default: best]",
)
@click.option("--keep", multiple=True, metavar="RANGE", help="A column or LOW-HIGH that must stay.")
@click.option("--exclude", multiple=True, metavar="RANGE", help="One to leave out.")
@options.validating
@options.output
def bve(table: Path, target: tuple[str, ...], out: Path | None, force: bool, **given: Any) -> None:
    """Select the wavelengths that a PLS calibration needs.

    A SOURCE is a FILE, a COLUMN of any file that is named, or FILE:COLUMN. Samples are joined by
    id. Writes model.json, report.html and tables.
    """
    from beamcore.cli import fitting
    from beamcore.cli.bve import run_bve
    from beamcore.cli.output import output_folder

    folder = output_folder(out, force, [table, *target, given["groups"]])
    study = beamcore.read_spectra(
        table, target, **_taken(given, "groups", "test", *options.READING)
    )
    checking = fitting.Checking.of(**_taken(given, *options.CHECKING))
    ranges = _taken(given, "keep", "exclude")
    run_bve(study, folder, checking, fitting.given(**given), **ranges)


@main.command(
    epilog=options.examples(
        "predict results/model.json new.tsv > predictions.tsv",
        "predict results/scorecard.json new.tsv --explain S17",
    )
)
@click.argument("model", type=options.FILE)
@click.argument("table", type=options.FILE)
@click.option("--explain", metavar="SAMPLE", help="Print one sample's points on a scorecard.")
@options.rank
@options.reading
def predict(model: Path, table: Path, explain: str | None, **reading: Any) -> None:
    """Apply a saved model to a new table, and print the result as TSV.

    Features are matched by name. An absent taxon counts as zero, and an absent wavelength is an
    error.
    """
    from beamcore.cli.predict import run_predict
    from beamcore.files.reading import hints_of

    run_predict(model, table, hints_of(**reading), explain)


@main.command(epilog=options.examples("run param.yaml --out results"))
@click.argument("config", type=options.FILE)
@options.output
def run(config: Path, out: Path | None, force: bool) -> None:
    """Run the beam search that a Gpredomics param.yaml describes.

    Prints the levels and the best models. Writes model.json, report.html, and settings.yaml, which
    reruns it.
    """
    from beamcore.cli.configured import run_config

    run_config(config, out, force)


@main.command(epilog=options.examples("demo --out demo"))
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the data.")
@options.output
def demo(out: Path | None, force: bool, seed: int) -> None:
    """Run both searches on simulated data."""
    from beamcore.cli.simulated import run_demo

    run_demo(out, force, seed)


def _taken(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given.pop(name) for name in names}
