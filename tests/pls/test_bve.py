import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, KFold

from beamcore import BVE


@pytest.fixture(scope="module")
def fitted(spectra):
    return BVE(n_components=4, n_steps=None).fit(spectra.X, spectra.y)


def test_predictions_equal_scikit_learn_on_the_selection(spectra):
    selector = BVE(n_components=3, scale_x=True).fit(spectra.X, spectra.y)
    chosen = selector.transform(spectra.X)
    expected = PLSRegression(3).fit(chosen, spectra.y).predict(chosen)
    np.testing.assert_allclose(selector.predict(spectra.X), expected, rtol=1e-10)
    np.testing.assert_allclose(
        spectra.X @ selector.coef_ + selector.intercept_, expected, rtol=1e-10
    )


def test_the_path_holds_every_size_and_the_full_set(fitted):
    assert fitted.path_["n_features"].tolist() == list(range(71, 3, -1))
    assert fitted.path_.loc[-1, "rmse"] == fitted.baseline_rmse_
    assert fitted.path_.loc[fitted.best_step_, "n_features"] == fitted.support_.sum()


def test_scores_are_places_in_the_order_of_removal(fitted):
    assert fitted.scores_[fitted.removed_indices_].tolist() == list(range(67))
    assert (fitted.scores_ == 67).sum() == 4


def test_one_se_is_the_smallest_subset_near_the_best(fitted):
    path = fitted.path_
    best = path.loc[path["rmse"].idxmin()]
    within = path[path["rmse"] <= best["rmse"] + best["standard_error"]]
    assert len(fitted.subset("one_se")) == within["n_features"].min() <= best["n_features"]


@pytest.mark.parametrize("choose", ["one_se", "best", 10, 71])
def test_reselecting_equals_a_new_search(spectra, choose):
    moved = (
        BVE(n_steps=None).fit(spectra.X, spectra.y).reselect(spectra.X, spectra.y, choose=choose)
    )
    searched = BVE(n_steps=None, choose=choose).fit(spectra.X, spectra.y)
    assert np.array_equal(moved.coef_, searched.coef_)
    assert np.array_equal(moved.subset(choose), searched.selected_indices_)


def test_the_full_set_may_win_only_if_asked():
    X = np.random.default_rng(0).normal(size=(40, 3))
    assert BVE().fit(X, X.sum(axis=1)).support_.sum() == 2
    assert BVE(choose="best").fit(X, X.sum(axis=1)).support_.all()


def test_a_size_off_the_path_is_refused_but_the_search_is_kept(spectra):
    selector = BVE(n_steps=3, choose=10)
    with pytest.raises(ValueError, match="nearest has 68 columns"):
        selector.fit(spectra.X, spectra.y)
    assert selector.reselect(spectra.X, spectra.y, choose=69).support_.sum() == 69


def test_with_no_column_to_spare_all_are_kept(spectra):
    selector = BVE(n_components=5).fit(spectra.X.iloc[:, :4], spectra.y)
    assert selector.support_.all()
    assert selector.best_step_ is None
    assert len(selector.rmse_by_step_) == 0


def test_of_identical_columns_the_first_goes():
    for seed in range(16):
        X = np.random.default_rng(seed).normal(size=(30, 6))
        X[:, 4] = X[:, 1]
        order = BVE(n_components=1).fit(X, X[:, 0] + X[:, 2]).scores_
        assert order[1] < order[4]


def test_a_column_constant_in_one_fold_adds_nothing_there(spectra):
    X, y = spectra.X.to_numpy()[:, ::9].copy(), spectra.y
    scores = set()
    for constant in (0, 0.1, 0.7):
        X[:30, 0] = constant
        scores.add(BVE(scale_x=True).fit(X, y).path_.loc[-1, "fold_2"])
    assert len(scores) == 1


def test_an_exact_fit_selects_the_same_on_every_target(cpu_target):
    X = np.random.default_rng(1).normal(size=(40, 6))
    selector = BVE(n_components=6, choose_components=True).fit(X, X[:, 1] - X[:, 4])
    assert selector.removed_indices_[:4].tolist() == [0, 2, 3, 5]


def test_column_order_does_not_change_the_selection(spectra, fitted):
    shuffled = spectra.X.sample(frac=1, axis=1, random_state=0)
    selector = BVE(n_components=4, n_steps=None).fit(shuffled, spectra.y)
    assert set(selector.get_feature_names_out()) == set(fitted.get_feature_names_out())


def test_every_way_of_giving_folds_agrees(spectra):
    groups = np.arange(45) // 5
    folds = list(GroupKFold(3).split(spectra.X, groups=groups))
    masks = [tuple(np.isin(np.arange(45), part) for part in fold) for fold in folds]
    expected = BVE().fit(spectra.X, spectra.y, groups).path_
    for cv in (GroupKFold(3), folds, iter(folds), masks, 3):
        assert BVE(cv=cv).fit(spectra.X, spectra.y, groups).path_.equals(expected)


def test_bands_leave_whole_and_are_reported_as_ranges(spectra):
    selector = BVE(interval_width=100, n_steps=5).fit(spectra.X, spectra.y)
    bands = pd.Series(selector.support_).groupby((spectra.X.columns.astype(float) - 1100) // 100)
    assert (bands.nunique() == 1).all()
    ranges = selector.selected_ranges_
    assert ranges["n_features"].sum() == selector.support_.sum()
    assert (ranges["first"].astype(float) % 100 == 0).all()


def test_named_groups_equal_labels(spectra):
    names = spectra.X.columns
    by_name = BVE(
        column_groups={"water": names[:9], "fat": [20, 30]}, keep=[names[40]], n_steps=None
    )
    labels = ["water"] * 9 + ["fat" if column in (20, 30) else None for column in range(9, 71)]
    by_label = BVE(column_groups=labels, keep=[40], n_steps=None)
    assert by_name.fit(spectra.X, spectra.y).path_.equals(by_label.fit(spectra.X, spectra.y).path_)
    assert len(set(by_name.scores_[:9])) == 1
    assert 40 not in by_name.removed_indices_


@pytest.mark.parametrize("as_numbers", [False, True])
@pytest.mark.parametrize("method", ["predict", "transform"])
def test_reordered_or_absent_wavelengths_are_refused(spectra, method, as_numbers):
    X = spectra.X.rename(columns=float) if as_numbers else spectra.X
    use = getattr(BVE().fit(X, spectra.y), method)
    assert len(use(X)) == len(X)
    with pytest.raises(ValueError, match="feature names should match"):
        use(X.iloc[:, ::-1])
    with pytest.raises(ValueError, match="1100"):
        use(X.iloc[:, 1:])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_folds": 50}, "n_folds=50 needs at least 50 samples, but X has 45. Use n_folds=45"),
        ({"n_folds": 0}, "n_folds must be at least 2"),
        ({"n_components": 31}, "more than the 30 samples that fold 0 trains on"),
        ({"n_components": 5, "min_features": 3}, "fewer columns than n_components=5"),
        ({"n_steps": 2.9}, "n_steps must be a whole number, but is 2.9"),
        ({"n_steps": "3"}, "whole number"),
        ({"n_steps": 0}, "at least 1, or None"),
        ({"n_steps": 2**32 + 1}, "out of range"),
        ({"solver": "simple"}, "Did you mean 'simpls'"),
        ({"keep": ["1119"]}, "not a column of X. Did you mean '1120'"),
        ({"keep": [1101]}, "positions from 0 to 70"),
        ({"column_groups": {"a": [0, 1], "b": [1]}}, "column 1 in both 'a' and 'b'"),
        ({"interval_size": 2, "interval_width": 5}, "only one of"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "row 2 in both"),
        ({"cv": [([0, 1, 2], [45])]}, "holds 45, outside 0 to 44"),
        ({"cv": []}, "gives no folds"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing_fitted(spectra, settings, message):
    selector = BVE().fit(spectra.X, spectra.y).set_params(**settings)
    with pytest.raises(ValueError, match=message):
        selector.fit(spectra.X, spectra.y)
    with pytest.raises(NotFittedError):
        selector.transform(spectra.X)


def test_missing_values_are_named_by_sample_or_row(spectra):
    y = spectra.y.mask(spectra.y.index.isin(["sample_03", "sample_40"]))
    for target in (y, y.to_numpy()):
        with pytest.raises(ValueError, match=r"2 sample.*sample_03, sample_40"):
            BVE().fit(spectra.X, target)
    with pytest.raises(ValueError, match=r"2 row\(s\) with such values: 2, 39"):
        BVE().fit(spectra.X.to_numpy(), y.to_numpy())


def test_a_constant_target_is_refused(spectra):
    with pytest.raises(ValueError, match="same value for all 45 samples"):
        BVE().fit(spectra.X, np.full(45, 0.1))


def test_errors_too_large_to_square_are_refused(spectra):
    with pytest.raises(ValueError, match="overflows"):
        BVE(scale_y=True).fit(spectra.X, spectra.y * np.where(np.arange(45) < 15, 1, 1e-158))


def test_a_number_that_is_also_a_wavelength_is_refused(spectra):
    with pytest.raises(ValueError, match="such as '50'"):
        BVE(keep=[50]).fit(spectra.X.set_axis(range(40, 111), axis=1), spectra.y)


def test_a_step_that_ties_with_the_full_set_wins(cpu_target):
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(30, 3))[:, [0, 1, 2, 2]]
        y = X.sum(axis=1) + np.cos(np.arange(30))
        assert BVE(n_components=3, choose="best").fit(X, y).selected_indices_.tolist() == [0, 1, 3]


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_folds_that_split_a_group_are_refused(spectra):
    with pytest.raises(ValueError, match="in both parts of fold 0"):
        BVE(cv=KFold(3)).fit(spectra.X, spectra.y, groups=np.arange(45) % 5)
    with pytest.raises(ValueError, match=r"there are 2\. Use n_folds=2"):
        BVE().fit(spectra.X, spectra.y, groups=np.arange(45) % 2)


def test_a_range_ends_at_a_gap_in_the_wavelengths():
    names = [str(nm) for nm in [1000, 1001, 1003, 1004, 1005, 1020, 1021, 1022]]
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 8)), columns=names)
    runs = BVE(min_features=8).fit(X, X["1000"]).selected_ranges_
    assert runs[["first", "last"]].to_numpy().tolist() == [["1000", "1005"], ["1020", "1022"]]
