"""The threshold interval, folds, importance and probabilities."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from beamcore import BeamClassifier, SignedModel, _core, datasets
from plain import beam as plain
from support import found_by


def assess_column(scores, y, **settings):
    return BeamClassifier(**settings).assess([SignedModel({0: 1})], scores[:, None], y).iloc[0]


def every_model_of(classifier):
    signs = classifier.features_.query("selected")["sign"].items()
    return [
        SignedModel(dict(terms), data_type=classifier.data_type, normalize="total")
        for terms in itertools.combinations(signs, classifier.k_stop)
    ]


@pytest.mark.parametrize("metric", ["auc", "mcc", "npv"])
@pytest.mark.parametrize("fraction", [1, 0.6])
def test_the_interval_is_that_of_a_plain_bootstrap(metric, fraction, cpu_target):
    rng = np.random.default_rng(0)
    y = np.arange(50) % 2
    scores = np.round(rng.normal(y), 1)
    row = assess_column(
        scores,
        y,
        metric=metric,
        threshold_ci_n_bootstrap=5001,
        threshold_ci_alpha=0.4,
        threshold_ci_frac_bootstrap=fraction,
    )
    thresholds = []
    for _ in range(600):
        drawn = np.concatenate(
            [
                rng.choice(np.flatnonzero(y == c), round(25 * fraction), fraction == 1)
                for c in (0, 1)
            ]
        )
        thresholds.append(plain.judge(scores[drawn], y[drawn], metric, 0)[1])
    ends = np.array([row["threshold_lower"], row["threshold_upper"]])
    if fraction < 1:
        ends = row["threshold"] - (ends[::-1] - row["threshold"]) / np.sqrt(fraction)
    for end, share in zip(ends, (0.2, 0.8), strict=True):
        assert (
            np.mean(thresholds < end - 1e-9) - 0.06
            < share
            < np.mean(thresholds <= end + 1e-9) + 0.06
        )


@pytest.mark.parametrize(
    "metric", ["auc", "mcc", "f1_score", "g_mean", "ppv", "npv", "specificity"]
)
def test_resamples_of_every_sample_give_the_threshold_itself(metric, cpu_target):
    for seed in range(10):
        y = np.arange(21) % 2
        scores = np.random.default_rng(seed).poisson(2 + y * (seed - 3) / 3) / 10
        row = assess_column(
            scores, y, metric=metric, threshold_ci_n_bootstrap=9, threshold_ci_frac_bootstrap=0.999
        )
        assert row["threshold_lower"] == row["threshold"] == row["threshold_upper"]


@pytest.mark.parametrize("n_resamples", [0, 30])
def test_a_search_by_inner_folds_keeps_the_best_of_all_prevalence_models(cohort, n_resamples):
    classifier = BeamClassifier(
        data_type="prev",
        k_start=3,
        k_stop=3,
        n_models_kept=10,
        max_features_per_class=12,
        overfit_penalty=0.5,
        threshold_ci_n_bootstrap=n_resamples,
    ).fit(cohort.X, cohort.y)
    fits = classifier.assess(every_model_of(classifier), cohort.X, cohort.y)["fit"]
    assert classifier.models_["fit"].tolist() == sorted(fits, reverse=True)[:10]


@pytest.mark.parametrize("data_type", ["prev", "log"])
def test_a_search_with_rejection_keeps_the_best_of_all_models(cohort, data_type, device):
    y = cohort.y.mask(np.arange(120) % 10 == 0, 2)
    classifier = BeamClassifier(
        data_type=data_type,
        k_start=3,
        k_stop=3,
        k_penalty=0.001,
        n_models_kept=10,
        max_features_per_class=12,
        threshold_ci_n_bootstrap=50,
        bias_penalty=0.3,
        unknown_class=2,
        device=device,
    ).fit(cohort.X, y)
    fits = classifier.assess(every_model_of(classifier), cohort.X, y)["fit"]
    assert classifier.models_["fit"].tolist() == sorted(fits, reverse=True)[:10]

    best, found = classifier.models_.iloc[0], classifier.best_model_.evaluate(cohort.X, y)
    assert found["rejection_rate"] == np.mean(classifier.predict(cohort.X) == 2) > 0
    for name in ("auc", "sensitivity", "specificity", "rejection_rate"):
        assert best[name] == pytest.approx(found[name])
    assert best["fit"] == pytest.approx(found["auc"] - 0.003 - 0.5 * found["rejection_rate"])


def test_folds_are_balanced_in_size_class_and_stratum():
    rng = np.random.default_rng(0)
    labels, strata = rng.choice(3, 203, p=[0.6, 0.3, 0.1]), rng.integers(0, 7, 203)
    folds = _core.split_folds(labels, strata, 5, 1)
    assert np.array_equal(folds == -1, labels == 2)
    assert not np.array_equal(folds, _core.split_folds(labels, strata, 5, 2))
    known = labels != 2
    for groups in (0 * labels, labels, labels * 7 + strata):
        counts = pd.crosstab(groups[known], folds[known])
        assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 1


def test_draws_depend_on_the_seed_and_not_on_threads_or_row_order(cohort):
    def outcome(X, **changes):
        settings = {
            "outer_folds": 3,
            "overfit_penalty": 0.5,
            "threshold_ci_n_bootstrap": 30,
            "importance": True,
        }
        classifier = BeamClassifier(k_stop=3, n_models_kept=30, **settings, **changes)
        classifier.fit(X, cohort.y[X.index], strata=X.index.str[-1])
        return found_by(classifier), classifier.importance_.to_dict()

    expected = outcome(cohort.X, n_threads=1)
    assert outcome(cohort.X[::-1], n_threads=3) == expected
    assert outcome(cohort.X, seed=1) != expected


def test_with_an_overfit_penalty_training_metrics_cover_all_samples(cohort):
    classifier = BeamClassifier(k_stop=3, overfit_penalty=1).fit(cohort.X, cohort.y)
    best = classifier.models_.iloc[0]
    assert best["auc"] == pytest.approx(
        roc_auc_score(cohort.y, classifier.decision_function(cohort.X))
    )
    assert best["fit"] < best["auc"] - 0.01


@pytest.mark.parametrize("fit_on_valid", [False, True])
def test_outer_folds_pool_each_family_once(cohort, fit_on_valid):
    X, y = cohort.X, cohort.y
    settings = {"k_stop": 3, "n_models_kept": 50}
    pooled = BeamClassifier(
        **settings, outer_folds=3, fit_on_valid=fit_on_valid, cv_best_models_ci_alpha=0.5
    ).fit(X, y)
    folds, expected, n_scored = _core.split_folds(y, None, 3, 0), set(), 0
    for fold in range(3):
        trains = folds != fold
        part = BeamClassifier(**settings).fit(X[trains], y[trains])
        judges = ~trains if fit_on_valid else trains
        ranked = part.assess(part.models_["model"], X[judges], y[judges])
        family = ranked[
            ranked["fit"] > plain.lower_bound("wilson", ranked["fit"].max(), judges.sum(), 0.5)
        ]["model"]
        expected |= {frozenset(model.coefficients.items()) for model in family}
        n_scored += part.n_models_scored_
        aucs = [roc_auc_score(y[~trains], model.decision_function(X[~trains])) for model in family]
        assert pooled.folds_.loc[fold, "validation_auc"] == pytest.approx(np.mean(aucs))
    found = [frozenset(model.coefficients.items()) for model in pooled.models_["model"]]
    assert (len(found), set(found), pooled.n_models_scored_) == (len(expected), expected, n_scored)
    assert pooled.models_["fit"].round(6).is_monotonic_decreasing
    assert pooled.best_fit_ == pytest.approx(
        pooled.best_model_.evaluate(X, y)["auc"] - pooled.k_penalty * pooled.best_model_.k
    )


def test_ctrl_c_in_a_later_fold_keeps_the_finished_ones(cohort):
    finished = []

    def stop(progress):
        finished.extend([progress.stage] * (progress.fraction == 1))
        if len(finished) == 4:
            raise KeyboardInterrupt

    classifier = BeamClassifier(k_stop=3, outer_folds=5, on_progress=stop)
    with pytest.raises(KeyboardInterrupt):
        classifier.fit(cohort.X, cohort.y)
    assert len(classifier.folds_) == 2


@pytest.mark.parametrize(
    "method", ["wald", "wald_continuity", "wilson", "agresti_coull", "clopper_pearson"]
)
def test_the_family_counts_samples_and_widens_as_alpha_falls(cohort, method):
    classifier = BeamClassifier(k_stop=3).fit(cohort.X, cohort.y)
    sizes = [len(classifier.family(alpha, method)) for alpha in (0.5, 0.05, 0.001)]
    bound = plain.lower_bound(method, classifier.best_fit_, 120, 0.05)
    assert sizes[0] < sizes[1] == (classifier.models_["fit"] > bound).sum() < sizes[2]


@pytest.mark.parametrize("language", ["ter", "ratio"])
@pytest.mark.parametrize(
    "keys", [{}, {"importance_aggregation": "median", "scaled_importance": True}]
)
def test_importance_equals_plain_shuffling(cohort, language, keys):
    X = cohort.X.div(cohort.X.sum(axis=1), axis=0)
    classifier = BeamClassifier(
        language=language,
        normalize=None,
        k_start=3,
        k_stop=3,
        n_models_kept=3,
        importance={"n_permutations_mda": 600, **keys},
    ).fit(X, cohort.y)
    family, rng, y = (
        classifier.family(0.05, "wilson")["model"],
        np.random.default_rng(0),
        cohort.y.to_numpy(),
    )

    def loss(model, feature):
        if feature not in model.coefficients:
            return 0
        columns = {name: plain.transformed(X[name], "log", 1e-5) for name in model.coefficients}

        def auc(values):
            scores = plain.scores_of(
                list((columns | {feature: values}).values()),
                model.coefficients.values(),
                language,
                1e-5,
            )
            return plain.judge(scores, y, "auc", 0)[0]

        return auc(columns[feature]) - np.mean(
            [auc(rng.permutation(columns[feature])) for _ in range(150)]
        )

    assert set(classifier.importance_.index) == {f for model in family for f in model.coefficients}
    for feature, row in classifier.importance_.iterrows():
        losses = np.array([loss(model, feature) for model in family])
        expected = [losses.mean(), losses.std()]
        if keys:
            expected = row["share"] * np.array(
                [np.median(losses), 1.4826 * np.median(abs(losses - np.median(losses)))]
            )
        assert row["share"] == np.mean(losses != 0)
        assert row[["importance", "dispersion"]].tolist() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("case_class", [0, 1])
@pytest.mark.parametrize(
    ("language", "data_type"), [("ter", "log"), ("ter", "prev"), ("ratio", "raw")]
)
def test_probabilities_agree_with_predictions_and_hold_on_new_samples(
    language, data_type, case_class
):
    data = datasets.simulate_cohort(n_samples=4000, n_features=40)
    classifier = BeamClassifier(
        language=language, data_type=data_type, k_stop=5, case_class=case_class
    )
    classifier.fit(data.X[:1000], data.y[:1000])
    X, y = data.X[1000:], data.y[1000:]
    probabilities = classifier.predict_proba(X)
    assert np.array_equal(probabilities.argmax(axis=1), classifier.predict(X))
    assert brier_score_loss(y, probabilities[:, 1]) < 0.21
    for side in (probabilities[:, 1] < 0.5, probabilities[:, 1] > 0.5):
        assert probabilities[side, 1].mean() == pytest.approx(y[side].mean(), abs=0.05)
