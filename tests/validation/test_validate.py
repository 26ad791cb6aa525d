import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from beamcore import BVE, BaggedBeamClassifier, BeamClassifier, VIPElimination, datasets, validate
from beamcore.validation import statistics
from beamcore.validation.permutations import shuffled_rows

SMALL = BeamClassifier(k_stop=3, max_nb_of_models=300)


def test_a_calibration_is_judged_as_a_plain_loop_judges_it(spectra):
    selector, folds = BVE(n_components=4), KFold(4, shuffle=True, random_state=1)
    result = validate(selector, spectra.X, spectra.y, cv=folds)
    expected = cross_val_predict(selector, spectra.X, spectra.y, cv=folds)
    assert np.array_equal(result.predictions, expected)
    assert result.score == pytest.approx(np.sqrt(np.mean((expected - spectra.y) ** 2)))
    whole = cross_val_predict(PLSRegression(4, scale=False), spectra.X, spectra.y, cv=folds)
    assert result.baseline_score == pytest.approx(np.sqrt(np.mean((whole - spectra.y) ** 2)))
    assert result.interval[0] < result.score < result.interval[1]


@pytest.mark.parametrize("case", [0, 1])
def test_a_classifier_is_judged_as_a_plain_loop_judges_it(cohort, case):
    X, y, estimator = cohort.X, cohort.y, clone(SMALL).set_params(case_class=case)
    folds = list(KFold(4).split(X))
    result = validate(estimator, X, y, cv=iter(folds))
    models = [clone(estimator).fit(X.iloc[rows], y.iloc[rows]).best_model_ for rows, _ in folds]
    areas = [
        m.evaluate(X.iloc[rows], y.iloc[rows])["auc"]
        for m, (_, rows) in zip(models, folds, strict=True)
    ]
    assert result.folds["score"].tolist() == pytest.approx(areas)
    assert result.score == pytest.approx(roc_auc_score(y == case, result.predictions))
    for name, row in result.stability.iterrows():
        signs = np.array([model.coefficients.get(name, 0) for model in models])
        assert row.tolist() == [np.mean(signs != 0), np.mean(signs > 0), np.mean(signs < 0)]


def test_folds_whose_models_score_on_other_scales_pool_without_loss(cohort):
    class Rescaled(LogisticRegression):
        def decision_function(self, X):
            shift = np.random.default_rng(int(abs(self.coef_.sum()) * 1e6)).uniform(1, 100, 2)
            return shift[0] * super().decision_function(X) + 100 * shift[1]

    X = np.log1p(cohort.X)
    plain, rescaled = (
        validate(kind(C=0.01), X, cohort.y) for kind in (LogisticRegression, Rescaled)
    )
    assert rescaled.score == pytest.approx(plain.score)


def test_shuffled_labels_average_one_half_and_noise_is_not_predicted(cohort, spectra):
    result = validate(SMALL, cohort.X, cohort.y, n_permutations=40)
    assert result.permutation_scores.mean() == pytest.approx(0.5, abs=0.035)
    assert result.p_value == 1 / 41
    noise = np.random.default_rng(0).normal(size=45)
    result = validate(BVE(n_components=5, n_steps=None), spectra.X, noise, n_permutations=9)
    assert result.selection_score < noise.std() < result.score
    assert result.p_value > 0.1


@pytest.mark.parametrize(
    "estimator",
    [
        BeamClassifier(k_stop=2, overfit_penalty=0.5, inner_folds=3),
        BeamClassifier(k_stop=2, outer_folds=3),
        BaggedBeamClassifier(n_estimators=10),
    ],
)
def test_copies_of_a_sample_leak_unless_they_are_grouped(estimator):
    noise = datasets.simulate_cohort(n_samples=40, n_features=300, n_planted=0, seed=2)
    groups = np.arange(160) // 4
    X, y = noise.X.to_numpy()[groups], noise.y.to_numpy()[groups]
    grouped = validate(estimator, X, y, groups=groups)
    assert grouped.table.groupby(groups[grouped.table["sample"]])["fold"].nunique().max() == 1
    assert grouped.interval[0] < 0.5
    assert validate(estimator, X, y).score > grouped.score + 0.1


def test_groups_reach_the_inner_folds_of_a_pipeline_and_of_a_grid_search(spectra):
    groups, folds = np.arange(45) // 5, GroupKFold(3)
    for estimator in [
        make_pipeline(StandardScaler(), BVE(n_components=4)),
        GridSearchCV(BVE(n_steps=3), {"n_components": [2, 4]}, cv=GroupKFold(2)),
    ]:
        result = validate(estimator, spectra.X, spectra.y, cv=folds, groups=groups)
        for rows, held_out in folds.split(spectra.X, groups=groups):
            with config_context(enable_metadata_routing=True):
                model = clone(estimator).fit(
                    spectra.X.iloc[rows], spectra.y.iloc[rows], groups=groups[rows]
                )
            assert np.allclose(
                model.predict(spectra.X.iloc[held_out]), result.predictions.iloc[held_out]
            )


def test_inner_folds_by_group_shrink_to_the_groups_of_a_training_part(spectra):
    groups = np.arange(45) // 9
    given, fewer = (
        validate(BVE(cv=GroupKFold(n)), spectra.X, spectra.y, 5, groups) for n in (5, 4)
    )
    assert given.score == fewer.score


def test_strata_that_would_do_nothing_are_refused(spectra):
    with pytest.raises(ValueError, match="strata act only on a classifier's folds"):
        validate(BVE(), spectra.X, spectra.y, strata=np.arange(45) % 2)


def test_two_groups_serve_for_the_outer_folds_alone(spectra):
    with pytest.warns(UserWarning, match="only one group"):
        assert len(validate(BVE(), spectra.X, spectra.y, 2, np.arange(45) % 2).folds) == 2


def test_the_result_depends_on_neither_the_order_of_rows_nor_on_workers(cohort):
    expected = validate(SMALL, cohort.X, cohort.y, n_repeats=2, n_permutations=2)
    X = cohort.X.sample(frac=1, random_state=0)
    result = validate(SMALL, X, cohort.y[X.index], n_repeats=2, n_permutations=2, n_jobs=2)
    assert result.predictions.sort_index().equals(expected.predictions)
    assert np.array_equal(result.permutation_scores, expected.permutation_scores)
    assert len(result.table) == 240


def test_unknown_samples_train_but_are_not_scored(cohort):
    y = cohort.y.mask(np.arange(120) < 10, 2)
    for cv in (4, KFold(4)):
        result = validate(clone(SMALL).set_params(unknown_class=2), cohort.X, y, cv)
        assert result.predictions.isna().tolist() == (y == 2).tolist()


def test_every_kind_of_estimator_and_target_is_served(spectra):
    X, y = spectra.X, spectra.y
    assert validate(VIPElimination(n_components=6), X, y).score < y.std() / 2
    assert validate(VIPElimination(n_components=6), X, y > 10).score > 0.9
    assert validate(PLSRegression(6), X, y, cv=LeaveOneOut()).stability.empty
    own_folds = list(KFold(3).split(X))
    both = validate(BVE(n_components=6, cv=own_folds), X, pd.DataFrame({"a": y, "b": -y}))
    assert np.allclose(both.predictions["a"], -both.predictions["b"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cv": 61}, "there are 60 controls and 60 cases. Use cv=60 or fewer"),
        ({"groups": np.arange(120) % 3}, "needs 5 groups, but there are 3"),
        (
            {"cv": [(np.arange(60), np.arange(60, 120))], "groups": np.arange(120) % 3},
            "puts group 0 in both parts",
        ),
        ({"cv": [(np.arange(70), np.arange(60, 120))]}, "row 60 in both parts"),
        ({"cv": KFold(3), "n_repeats": 2}, "needs cv to be a count"),
        ({"n_permutations": -1}, "at least 0"),
        ({"n_jobs": 0}, "cannot be 0"),
    ],
)
def test_faulty_arguments_are_refused(cohort, arguments, message):
    with pytest.raises(ValueError, match=message):
        validate(SMALL, cohort.X, cohort.y, **arguments)


@given(st.lists(st.integers(0, 5), min_size=4, max_size=30), st.booleans(), st.integers(0, 99))
def test_permutations_keep_what_groups_share(groups, is_constant, seed):
    groups, rng = np.array(groups), np.random.default_rng(seed)
    y = groups * 1.0 if is_constant else np.arange(len(groups))
    donors = shuffled_rows(y, groups, rng)
    sources = pd.Series(groups[donors]).groupby(groups).unique()
    assert sorted(np.concatenate(sources.to_numpy())) == sorted(set(groups))
    assert is_constant or sorted(donors) == list(range(len(y)))


def test_one_mixed_group_does_not_pin_the_others():
    groups = np.repeat(np.arange(12), np.arange(3, 15))
    y = groups % 2
    y[0] = 1
    rng = np.random.default_rng(0)
    assert np.mean([y[shuffled_rows(y, groups, rng)] == y for _ in range(50)]) < 0.6


def test_a_count_of_inner_folds_in_another_librarys_estimator_keeps_groups_whole(spectra):
    groups = np.arange(45) % 9
    by_count, by_group = (
        validate(RidgeCV([1e-4, 1e-2], cv=cv), spectra.X, spectra.y, 3, groups)
        for cv in (3, GroupKFold(3))
    )
    assert by_count.predictions.equals(by_group.predictions)


def test_steps_before_a_search_change_neither_its_names_nor_its_baseline(cohort):
    alone, wrapped = (validate(one, cohort.X, cohort.y) for one in (SMALL, make_pipeline(SMALL)))
    assert (alone.baseline_score, alone.stability_index) == (
        wrapped.baseline_score,
        wrapped.stability_index,
    )
    X = cohort.X.loc[:, (cohort.X > 0).mean() > 0.3]
    screened = validate(make_pipeline(SelectKBest(k=20), SMALL), X, cohort.y)
    assert screened.stability.index[0] in cohort.planted


def test_steps_may_work_in_place_and_fill_in_missing_values(spectra):
    X, y = spectra.X.to_numpy(), spectra.y.to_numpy()
    first, second = (
        validate(make_pipeline(StandardScaler(copy=copy), Ridge()), X, y) for copy in (True, False)
    )
    assert str(first) == str(second)
    gappy = spectra.X.mask(X[0, 0] == spectra.X)
    assert (
        validate(make_pipeline(SimpleImputer(), StandardScaler(), VIPElimination()), gappy, y).score
        < y.std()
    )


def test_repeating_the_same_folds_leaves_the_stability_as_it_is(cohort):
    once, thrice = (
        validate(SMALL, cohort.X, cohort.y, 4, np.arange(120) % 4, n_repeats=n) for n in (1, 3)
    )
    assert thrice.stability_index == pytest.approx(once.stability_index)


def test_the_stability_index_is_one_for_equal_selections_and_zero_for_random_ones():
    assert statistics.stability_index(np.array([9, 9, 9]), 9, 50) == 1
    chosen = np.random.default_rng(0).random((20, 2000)) < 0.1
    assert statistics.stability_index(chosen.sum(axis=0), 20, 2000) == pytest.approx(0, abs=0.01)


def test_intervals_of_independent_predictions_cover_the_truth():
    rng, is_case, rows = np.random.default_rng(0), np.arange(120) < 50, np.arange(120)
    covered = []
    for _ in range(400):
        noise = rng.normal(size=120)
        area = statistics.auc_interval(noise + is_case, is_case, rows, is_out_of_fold=False)
        error = statistics.rmse_interval(noise[:, None], rows, is_out_of_fold=False)
        covered.append([area[0] < 0.76025 < area[1], error[0] < 1 < error[1]])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)
