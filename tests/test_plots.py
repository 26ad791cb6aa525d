import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import auc

from beamcore import BVE, BaggedBeamClassifier, BeamClassifier, plots, validate


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def classifier(cohort):
    return BeamClassifier(k_stop=4, case_class=0).fit(cohort.X, cohort.y)


def test_the_roc_curve_has_the_models_area(classifier, cohort, ax):
    assert plots.plot_roc(classifier, cohort.X, cohort.y, ax=ax) is ax
    area = classifier.best_model_.evaluate(cohort.X, cohort.y)["auc"]
    assert auc(*ax.lines[-1].get_data()) == pytest.approx(area)


def test_scores_are_drawn_with_the_threshold(classifier, cohort, ax):
    plots.plot_scores(classifier, cohort.X, cohort.y, ax=ax)
    x, scores = ax.collections[0].get_offsets().T
    assert np.array_equal(scores, classifier.best_model_.decision_function(cohort.X))
    assert np.array_equal(x > 0.5, cohort.y == 0)
    assert ax.lines[0].get_ydata()[0] == classifier.best_model_.threshold


def test_the_barcode_has_each_features_share_of_each_sample(classifier, cohort, ax):
    table = plots.barcode_table(classifier, cohort.X, cohort.y)
    shares = cohort.X.div(cohort.X.sum(axis=1), axis=0)
    assert np.allclose(table, shares.loc[table.columns, table.index].T)
    assert cohort.y[table.columns].is_monotonic_decreasing
    image = plots.plot_barcode(classifier, cohort.X, cohort.y, ax=ax).images[0]
    assert image.get_array().shape == (classifier.best_model_.k, 120)


def test_shares_count_the_best_models(classifier, ax):
    table = plots.shared_features_table(classifier, 10)
    for name, share in table["share"].items():
        assert share == np.mean([name in m.coefficients for m in classifier.models_["model"][:10]])
    plots.plot_shared_features(classifier, n_models=10, ax=ax)
    assert sorted(bar.get_width() for bar in ax.patches) == sorted(table["share"])


def test_the_scorecards_bars_add_up_to_its_points(cohort, ax):
    model = BaggedBeamClassifier(n_estimators=9, max_features=5).fit(cohort.X, cohort.y)
    plots.plot_scorecard(model, ax=ax)
    assert sum(bar.get_width() for bar in ax.patches) == sum(model.scorecard_.coefficients.values())


@pytest.mark.parametrize(
    ("rename", "label", "is_inverted"),
    [
        (str, "Wavelength (nm)", False),
        (lambda nm: f"{1e7 / float(nm):.1f}", "Wavenumber", True),
        (lambda nm: f"{nm} cm-1", "Wavenumber", True),
        (lambda nm: f"x{int(nm) // 20 - 55}", "Column", False),
    ],
)
def test_bands_are_drawn_in_real_units(spectra, ax, rename, label, is_inverted):
    X = spectra.X.rename(columns=rename)
    selector = BVE(n_components=4, interval_size=5, n_steps=6).fit(X, spectra.y)
    plots.plot_bands(selector, X, ax=ax)
    assert ax.get_xlabel().startswith(label)
    assert ax.xaxis_inverted() == is_inverted
    table = plots.bands_table(selector, X)
    spans = [patch.get_path().get_extents(patch.get_patch_transform()) for patch in ax.patches]
    covered = [any(span.x0 < x < span.x1 for span in spans) for x in table["position"]]
    assert covered == selector.support_.tolist()


def test_the_path_and_the_predictions_are_drawn_from_their_tables(spectra, ax):
    selector = BVE(n_components=4).fit(spectra.X, spectra.y)
    plots.plot_error_by_size(selector, ax=ax)
    assert np.array_equal(ax.lines[0].get_ydata(), selector.path_["rmse"])
    result = validate(selector, spectra.X, spectra.y)
    dots = plots.plot_predicted(result, ax=Figure().subplots()).collections[0].get_offsets()
    assert np.sqrt(np.mean(np.diff(dots) ** 2)) == pytest.approx(result.score)
