"""``beamcore demo``."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from beamcore.cli.beam import run_beam
from beamcore.cli.bve import run_bve
from beamcore.cli.fitting import Checking
from beamcore.cli.output import output_folder
from beamcore.datasets import Cohort, Spectra, simulate_cohort, simulate_spectra
from beamcore.studies.study import Labelled, Study


def run_demo(out: Path | None, force: bool, seed: int) -> None:
    folder = output_folder(out, force, parts=["beam", "bve"])
    click.echo("All data here are simulated, so the right answers are known.")
    _beam_demo(folder / "beam", seed)
    _bve_demo(folder / "bve", seed)


def _beam_demo(folder: Path, seed: int) -> None:
    cohort = simulate_cohort(n_samples=600, n_features=800, seed=seed)
    study = _study("Beam search", cohort, 400, case_class=1)
    run = run_beam(study, folder, Checking(), 12, {"k_stop": 8, "k_penalty": 0.005})
    found = run.model.best_model_.coefficients
    recovered = [taxon for taxon, sign in cohort.planted.items() if found.get(taxon) == sign]
    click.echo(
        f"\nRecovered {len(recovered)} of the {len(cohort.planted)} planted taxa, with their "
        f"signs, and {len(found) - len(recovered)} other(s)."
    )


def _bve_demo(folder: Path, seed: int) -> None:
    spectra = simulate_spectra(n_samples=250, n_features=281, seed=seed)
    run = run_bve(
        _study("BVE", spectra, 150),
        folder,
        Checking(),
        {"interval_size": 1, "n_components": 6, "choose": "one_se"},
    )
    kept = run.model.get_feature_names_out()
    click.echo(
        f"\n{np.isin(kept, spectra.planted).sum()} of the {len(kept)} lie in the analyte's planted "
        f"bands, which cover {len(spectra.planted) / spectra.X.shape[1]:.0%} of the spectrum."
    )


def _study(title: str, data: Cohort | Spectra, n_training: int, **more: Any) -> Study:
    click.echo(f"\n{title}\n{'=' * len(title)}")
    everyone, trains = Labelled(data.X, data.y), np.arange(len(data.y)) < n_training
    notes = (f"Simulated: {n_training} training and {(~trains).sum()} test samples.",)
    return Study(*everyone.rows(trains), test=everyone.rows(~trains), notes=notes, **more)
