from pathlib import Path

import click

from bench import accuracy, calibration, gpu, growth, interfaces, kernels, large, peers, reading
from bench.report import machine

SUITES = {
    "bve": peers.compare_bve,
    "bve_pls": peers.compare_bve_pls,
    "beam": peers.compare_beam,
    "large": large.measure_large_work,
    "options": growth.measure_options,
    "growth": growth.measure_growth,
    "kernels": kernels.compare_with_peak,
    "interfaces": interfaces.compare_interfaces,
    "reading": reading.compare_reading,
    "classifiers": accuracy.compare_classifiers,
    "selections": accuracy.compare_selections,
    "calibration": calibration.measure_calibration,
    "gpu": gpu.compare_devices,
}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option(
    "--reference",
    envvar="BEAMCORE_REFERENCE",
    show_envvar=True,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with the reference material's cases/ and data/.",
)
def main(suites: tuple[str, ...], reference: Path) -> None:
    """Print tables as Markdown. The default suites are those of the peers."""
    print(f"Machine: {machine()}")
    for suite in suites or ("bve", "bve_pls", "beam"):
        SUITES[suite](reference)


main()
