"""``beamcore demo``."""

import time
from pathlib import Path

import click
import numpy as np

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.study import Labelled
from beamcore.cli.beam_summary import parts_of, print_levels, print_models
from beamcore.cli.terminal import MODEL_FILE, output_folder, write_model
from beamcore.common.settings import listing
from beamcore.datasets import simulate_cohort, simulate_spectra
from beamcore.pls.bve import BVE


def run_demo(out: Path | None, force: bool, seed: int) -> None:
    folder = output_folder(out, force, [f"beam/{MODEL_FILE}", f"bve/{MODEL_FILE}"])
    click.echo("All data here are simulated, so the right answers are known.")
    write_model(_beam_demo(seed), folder / "beam")
    write_model(_bve_demo(seed), folder / "bve")


def _beam_demo(seed: int) -> BeamClassifier:
    cohort = simulate_cohort(n_samples=600, n_features=800, seed=seed)
    trains = np.arange(len(cohort.y)) < 400
    everyone = Labelled(cohort.X, cohort.y)
    training, test = everyone.rows(trains), everyone.rows(~trains)
    _heading(f"Beam search: {len(training.y)} training and {len(test.y)} test samples")

    start = time.perf_counter()
    classifier = BeamClassifier(k_stop=8, k_penalty=0.005).fit(training.X, training.y)
    seconds = time.perf_counter() - start
    print_levels(classifier)
    print_models(classifier, 1, parts_of(training, test))

    found = classifier.best_model_.coefficients
    recovered = [taxon for taxon, sign in cohort.planted.items() if found.get(taxon) == sign]
    click.echo(
        f"\nRecovered {len(recovered)} of the {len(cohort.planted)} planted taxa, with their "
        f"signs, and {len(found) - len(recovered)} other(s), in {seconds:.2f} s."
    )
    click.echo(
        "Planted: " + " ".join(f"{'+' if s > 0 else '-'}{t}" for t, s in cohort.planted.items())
    )
    return classifier


def _bve_demo(seed: int) -> BVE:
    spectra = simulate_spectra(n_samples=250, n_features=281, seed=seed)
    X, y, test_X, test_y = spectra.X[:150], spectra.y[:150], spectra.X[150:], spectra.y[150:]
    _heading(f"BVE: {len(y)} training and {len(test_y)} test spectra")

    start = time.perf_counter()
    selector = BVE(n_components=6, n_steps=None, n_folds=5).fit(X, y)
    seconds = time.perf_counter() - start
    click.echo(f"{'wavelengths':>12} {'CV RMSE (selection score)':>27} {'test RMSE':>10}")
    for choice in (X.shape[1], "best_step"):
        selector.reselect(X, y, choose=choice)
        size = len(selector.selected_indices_)
        score = selector.path_.set_index("n_features")["rmse"][size]
        test_rmse = np.sqrt(np.mean((selector.predict(test_X) - test_y) ** 2))
        click.echo(f"{size:>12} {score:>27.3f} {test_rmse:>10.3f}")

    kept = selector.get_feature_names_out()
    runs = selector.selected_ranges_[["first", "last"]].to_numpy()
    click.echo(f"\nKept, in nm: {listing((a if a == b else f'{a}-{b}' for a, b in runs), 30)}")
    click.echo(
        f"{np.isin(kept, spectra.planted).sum()} of the {len(kept)} lie in the analyte's planted "
        f"bands, which cover {len(spectra.planted) / X.shape[1]:.0%} of the spectrum. "
        f"The {len(selector.rmse_by_step_)} steps took {seconds:.2f} s."
    )
    return selector


def _heading(text: str) -> None:
    click.echo(f"\n{text}\n{'=' * len(text)}")
