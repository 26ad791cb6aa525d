import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from beamcore import AbsentFeaturesWarning, BaggedBeamClassifier, BeamClassifier, datasets
from beamcore.beam.problem import Problem
from beamcore.scorecard.bagging import Bag, search_member


@pytest.fixture(scope="module")
def fitted(cohort):
    return BaggedBeamClassifier(n_estimators=30).fit(cohort.X, cohort.y)


def test_the_table_of_steps_gives_the_scores_by_hand(fitted, cohort):
    card = fitted.scorecard_
    shares = cohort.X.div(cohort.X.sum(axis=1), axis=0)
    steps = card.table()
    by_hand = sum(row.points * (shares[row.feature] > row.above) for row in steps.itertuples())
    assert steps["points"].dtype.kind == "i"
    assert np.array_equal(card.decision_function(cohort.X), by_hand)
    assert np.array_equal(fitted.predict(cohort.X), by_hand >= card.threshold)
    assert np.array_equal(fitted.predict_proba(cohort.X)[:, 1] > 0.5, by_hand >= card.threshold)
    assert fitted.explain(cohort.X.iloc[3])["points"].sum() == by_hand.iloc[3]
    assert f"add up to {card.threshold} or more" in str(card)


def test_it_beats_the_single_model_and_is_calibrated_on_new_samples():
    data = datasets.simulate_cohort(n_samples=1200, n_features=200, n_planted=40, effect=0.8)
    (X, y), (new_X, new_y) = (
        (data.X[part], data.y[part]) for part in (slice(200), slice(200, None))
    )
    bagged, single = BaggedBeamClassifier().fit(X, y), BeamClassifier().fit(X, y)
    areas = [roc_auc_score(new_y, model.decision_function(new_X)) for model in (single, bagged)]
    assert areas[0] + 0.02 < areas[1]
    sureness = bagged.predict_proba(new_X).max(axis=1).mean()
    assert sureness == pytest.approx(bagged.score(new_X, new_y), abs=0.06)


def test_cutting_equals_fitting_with_fewer_features(fitted, cohort):
    shorter = fitted.cut(7)
    assert shorter.scorecard_ == clone(shorter).fit(cohort.X, cohort.y).scorecard_
    assert shorter.scorecard_.features == fitted.scorecard_.features[:7]
    assert len(fitted.scorecard_.features) > 7


def test_order_units_threads_and_workers_change_nothing(fitted, cohort):
    X = cohort.X.iloc[::-1, ::-1]
    percent = 100 * X.div(X.sum(axis=1), axis=0)
    for table, settings in [(X, {"n_threads": 1}), (percent, {"n_threads": 3}), (X, {"n_jobs": 2})]:
        other = clone(fitted).set_params(**settings).fit(table, cohort.y[::-1])
        assert str(other.scorecard_) == str(fitted.scorecard_)


def test_subsamples_are_stratified_and_keep_groups_whole(cohort):
    groups = np.argsort(np.argsort(cohort.y.to_numpy(), kind="stable")) // 3
    problem = Problem.of(cohort.X, cohort.y, None, groups, vars(BeamClassifier()))
    bag = Bag.of(problem, 3, sample_fraction=0.5, feature_fraction=1, k_stop=2, seed=0)
    for number in range(5):
        rows = search_member(bag, number, 1).rows
        assert np.bincount(cohort.y[rows]).tolist() == [30, 30]
        assert not set(groups[rows]) & set(groups[~rows])


def test_absent_features_count_as_zero_and_excluded_ones_are_unused(fitted, cohort):
    name = fitted.scorecard_.features[0]
    with pytest.warns(AbsentFeaturesWarning, match=name):
        scores = fitted.decision_function(cohort.X.drop(columns=name))
    assert np.array_equal(scores, fitted.decision_function(cohort.X.assign(**{name: 0})))
    without = clone(fitted).set_params(exclude_features=[name]).fit(cohort.X, cohort.y)
    assert name not in without.scorecard_.features


def test_an_interrupted_fit_sums_the_finished_searches(fitted, cohort):
    def stop(progress):
        if progress.stage == 30:
            raise KeyboardInterrupt

    stopped = BaggedBeamClassifier(on_progress=stop)
    with pytest.raises(KeyboardInterrupt):
        stopped.fit(cohort.X, cohort.y)
    assert stopped.scorecard_ == fitted.scorecard_


@pytest.mark.parametrize(
    "setting",
    [
        {"n_estimators": 0},
        {"max_features": 0},
        {"sample_fraction": 2},
        {"k_stop": 0},
        {"n_cuts": 1.5},
    ],
    ids=str,
)
def test_faulty_settings_are_named(cohort, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        BaggedBeamClassifier(**setting).fit(cohort.X, cohort.y)
