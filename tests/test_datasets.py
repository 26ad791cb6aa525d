import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from beamcore.datasets import simulate_cohort, simulate_spectra


def test_a_cohort_is_sparse_heavy_tailed_and_overlapping():
    cohort = simulate_cohort(n_samples=400, case_fraction=0.25)
    assert cohort.y.sum() == 100
    assert 0.6 < (cohort.X == 0).mean(axis=None) < 0.9
    assert cohort.X.max(axis=None) > 100 * np.median(cohort.X.to_numpy()[cohort.X > 0])
    for taxon, sign in cohort.planted.items():
        assert 0.6 < roc_auc_score(cohort.y, sign * cohort.X[taxon]) < 0.9


def test_the_planted_bands_follow_the_analyte():
    spectra = simulate_spectra(n_samples=2000)
    correlation = spectra.X.corrwith(spectra.y)
    assert correlation[spectra.planted].mean() > 0.1
    assert correlation.drop(spectra.planted).abs().mean() < 0.03


@pytest.mark.parametrize("simulate", [simulate_cohort, simulate_spectra])
@pytest.mark.parametrize("shape", [(4, 10), (7, 20_000)])
def test_any_size_repeats_by_seed(simulate, shape):
    first, again, other = (
        simulate(n_samples=shape[0], n_features=shape[1], seed=s) for s in (1, 1, 2)
    )
    assert first.X.shape == shape
    assert first.X.columns.is_unique
    assert first.X.equals(again.X)
    assert not first.X.equals(other.X)
