import numpy as np
import pandas as pd
import pytest
from scipy import stats

from beamcore import AbsentFeaturesWarning, BeamClassifier, _core, datasets
from beamcore.beam.options import beam_options
from support import found_by


@pytest.fixture(scope="module")
def fitted(cohort):
    return BeamClassifier(k_stop=5).fit(cohort.X, cohort.y)


def test_python_and_c_have_the_same_defaults():
    in_python, in_c = beam_options(BeamClassifier().get_params()), _core.BeamOptions()
    fields = [name for name in dir(in_c) if not name.startswith("_") and name != "check"]
    assert {f: getattr(in_python, f) for f in fields} == {f: getattr(in_c, f) for f in fields}


def test_planted_taxa_are_found_with_their_signs(cohort, fitted):
    assert fitted.best_model_.coefficients.items() <= cohort.planted.items()


@pytest.mark.parametrize("language", ["ter", "ratio"])
@pytest.mark.parametrize("data_type", ["raw", "prev", "log", "zscore"])
def test_reported_metrics_are_those_of_the_predictions(cohort, language, data_type):
    classifier = BeamClassifier(language=language, data_type=data_type, k_stop=4, n_models_kept=15)
    classifier.fit(cohort.X, cohort.y)
    for _, row in classifier.models_.iterrows():
        metrics = row["model"].evaluate(cohort.X, cohort.y)
        assert metrics["auc"] == pytest.approx(row["auc"])
        assert (metrics["sensitivity"], metrics["specificity"]) == (
            row.sensitivity,
            row.specificity,
        )
    assert np.array_equal(classifier.predict(cohort.X), classifier.best_model_.predict(cohort.X))


def test_order_and_units_of_a_named_table_do_not_matter(cohort):
    X = cohort.X.assign(twin=cohort.X[next(iter(cohort.planted))])
    shuffled = X.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    percent = 100 * X.div(X.sum(axis=1), axis=0)
    classifier = BeamClassifier(data_type="log,zscore,prev", k_stop=4)
    expected = found_by(classifier.fit(X, cohort.y))
    for table in (shuffled, percent):
        assert found_by(classifier.fit(table, cohort.y[table.index])) == expected


@pytest.mark.parametrize("method", ["LimitedExhaustive", "ParallelForward"])
def test_threads_and_targets_change_no_bit(method, cpu_target, monkeypatch):
    cohort = datasets.simulate_cohort(n_samples=800, n_features=300, n_planted=60)  # worth threads
    classifier = BeamClassifier(method=method, language="ter,ratio", data_type="log,prev", k_stop=6)
    results = [
        found_by(classifier.set_params(n_threads=n).fit(cohort.X, cohort.y)) for n in (1, 3, 10)
    ]
    monkeypatch.delenv("BEAMCORE_CPU_TARGET")
    assert results == [found_by(classifier.fit(cohort.X, cohort.y))] * 3


def test_swapping_the_classes_mirrors_the_result(cohort):
    y = cohort.y.map({0: "well", 1: "ill"})
    ill, well = (
        BeamClassifier(case_class=case, k_stop=3, max_nb_of_models=0).fit(cohort.X, y)
        for case in ("ill", "well")
    )
    assert well.best_model_.coefficients == {f: -s for f, s in ill.best_model_.coefficients.items()}
    assert well.best_fit_ == ill.best_fit_
    for classifier in (ill, well):
        assert np.array_equal(
            classifier.predict(cohort.X), classifier.best_model_.predict(cohort.X)
        )
        assert classifier.score(cohort.X, y) > 0.75


@pytest.mark.parametrize("method", ["wilcoxon", "studentt"])
def test_feature_tests_equal_scipy(cohort, method):
    classifier = BeamClassifier(feature_selection_method=method, normalize=None, k_stop=1)
    features = classifier.fit(cohort.X, cohort.y).features_
    cases, controls = (cohort.X.loc[cohort.y == label, features.index] for label in (1, 0))
    if method == "wilcoxon":
        expected = stats.mannwhitneyu(cases, controls, method="asymptotic")
        excess = expected.statistic - len(cases) * len(controls) / 2
    else:
        expected = stats.ttest_ind(cases, controls)
        excess = expected.statistic
    clear = excess != 0
    np.testing.assert_allclose(features["p_value"][clear], expected.pvalue[clear], rtol=1e-9)
    assert np.array_equal(features["sign"][clear], np.sign(excess[clear]))
    np.testing.assert_allclose(
        features["q_value"], stats.false_discovery_control(features["p_value"])
    )


def test_constant_features_are_never_tested_and_p_values_keep_their_tails():
    y = np.arange(400) % 2
    X = pd.DataFrame({"constant": 0.5, "strong": y + np.linspace(0, 0.5, 400), "stronger": y})
    features = BeamClassifier(normalize=None).fit(X, y).features_
    assert features.index.tolist() == ["stronger", "strong"]
    assert 0 < features["p_value"].min() < features["p_value"].max() < 1e-50


def test_the_ten_best_features_are_searched_if_too_few_pass(cohort):
    classifier = BeamClassifier(feature_maximal_adj_pvalue=1e-30).fit(cohort.X, cohort.y)
    assert classifier.too_few_features_passed_
    assert classifier.features_["selected"].sum() == 10


def test_a_ratio_search_goes_on_when_all_survivors_have_one_sign(cohort):
    classifier = BeamClassifier(
        language="ratio", min_beam_width=1, best_models_criterion=1.1, k_stop=2
    )
    assert classifier.fit(cohort.X, cohort.y).levels_["k"].tolist() == [1, 2]


def test_the_best_of_each_size_is_returned(cohort):
    classifier = BeamClassifier(k_stop=6, n_models_kept=1).fit(cohort.X, cohort.y)
    by_size = classifier.models_.sort_values("k")
    assert by_size["fit"].tolist() == classifier.levels_["best_fit"].tolist()


def test_prediction_is_by_name(cohort, fitted):
    expected = fitted.decision_function(cohort.X)
    assert np.array_equal(fitted.decision_function(cohort.X.iloc[:, ::-1]), expected)
    assert np.array_equal(fitted.decision_function(cohort.X.to_numpy()), expected)
    assert fitted.decision_function(cohort.X.iloc[3]) == expected[3]


def test_absent_taxa_count_as_zero_and_are_named(cohort, fitted):
    taxon = next(iter(fitted.best_model_.coefficients))
    with pytest.warns(AbsentFeaturesWarning, match=taxon):
        scores = fitted.decision_function(cohort.X.drop(columns=taxon))
    assert np.array_equal(scores, fitted.decision_function(cohort.X.assign(**{taxon: 0})))


def test_tables_that_cannot_be_scored_are_refused(cohort, fitted):
    with pytest.raises(ValueError, match="shares no feature"):
        fitted.predict(cohort.X.add_prefix("s__"))
    with pytest.raises(ValueError, match="only the model's own features"):
        fitted.predict(cohort.X[list(fitted.best_model_.coefficients)])
    with pytest.raises(ValueError, match="expecting 150 features"):
        fitted.predict(cohort.X.to_numpy()[:, 1:])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "ParalelForward"}, "Did you mean 'ParallelForward'"),
        ({"language": "pow2"}, "no beam search builds"),
        ({"metric": "spearman"}, "does not regress"),
        ({"metric": "sensitivity"}, "fr_penalty must be above 0"),
        ({"metric": "npv"}, "bias_penalty must be above 0"),
        ({"k_start": 5, "k_stop": 4}, "k_stop must be between 5 and 1000, but is 4"),
        ({"k_start": 400, "k_stop": 400}, "No model of k_start=400"),
        ({"k_penalty": float("nan")}, "k_penalty must be between"),
        ({"best_models_criterion": 0}, "alpha above 0"),
        ({"case_class": "ill"}, "the classes are 0 and 1"),
        ({"n_threads": -1}, "n_threads must be at least 1, or None"),
        ({"feature_minimal_feature_value": 2}, "None of the 150 feature"),
    ],
)
def test_bad_settings_are_refused_by_name(cohort, settings, message):
    with pytest.raises(ValueError, match=message):
        BeamClassifier(**settings).fit(cohort.X, cohort.y)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (-1.0, r"row 2, column 'taxon_004' is -1.*normalize=None"),
        (np.nan, "sample 'sample_003', column 'taxon_004'"),
        (1e200, "beyond the limit"),
    ],
)
def test_bad_values_are_refused_with_their_place(cohort, value, message):
    X = cohort.X.astype(float)
    X.iloc[2, 3] = value
    with pytest.raises(ValueError, match=message):
        BeamClassifier().fit(X, cohort.y)


def test_levels_too_large_to_hold_or_to_finish_are_refused_at_once(cohort):
    wide = BeamClassifier(max_nb_of_models=0, feature_maximal_adj_pvalue=1, k_start=9)
    with pytest.raises(MemoryError, match=r"\d{11,} models of level 9.*max_nb_of_models"):
        wide.fit(cohort.X, cohort.y)
    with pytest.raises(ValueError, match="Level 30 would hold over"):
        wide.set_params(k_start=30, k_stop=30).fit(cohort.X, cohort.y)


def test_a_single_feature_wins_if_size_costs_enough(cohort):
    assert BeamClassifier(k_penalty=0.2).fit(cohort.X, cohort.y).best_model_.k == 1


def test_the_first_level_is_capped_and_has_every_language_and_data_type(cohort):
    settings = {"language": "ter,ratio", "data_type": "raw,prev,log", "max_nb_of_models": 28}
    classifier = BeamClassifier(**settings, k_start=2, k_stop=2).fit(cohort.X, cohort.y)
    assert classifier.levels_["n_scored"].tolist() == [3 * (28 + 4 * 4)]


def test_listing_bin_beside_ter_scores_no_model_twice(cohort):
    both, ter = (
        BeamClassifier(language=name, k_stop=3, max_nb_of_models=0) for name in ("bin, ter", "ter")
    )
    assert found_by(both.fit(cohort.X, cohort.y)) == found_by(ter.fit(cohort.X, cohort.y))


@pytest.mark.parametrize("criterion", [1, 0.05, 1.5])
def test_a_narrow_criterion_starves_no_search(cohort, criterion):
    classifier = BeamClassifier(best_models_criterion=criterion, max_features_per_class=4, k_stop=8)
    assert classifier.fit(cohort.X, cohort.y).levels_["k"].max() == 8


def test_wilcoxon_takes_its_sign_from_ranks_and_not_from_an_outlier():
    y = np.arange(40) % 2
    X = np.c_[np.r_[1000.0, y[1:]], np.arange(40) % 3]
    assert BeamClassifier(normalize=None).fit(X, y).features_.loc["x0", "sign"] == 1


def test_a_stricter_false_discovery_rate_never_keeps_more(cohort):
    counts = [
        BeamClassifier(feature_maximal_adj_pvalue=level, k_stop=1)
        .fit(cohort.X, cohort.y)
        .features_["selected"]
        .sum()
        for level in (1e-9, 1e-4, 0.001, 0.05, 0.5, 1)
    ]
    assert counts == sorted(counts)
    assert counts[0] == 10 < counts[-1]


def test_penalties_without_a_weight_are_pointed_out(cohort):
    with pytest.warns(UserWarning, match="only together"):
        BeamClassifier(feature_penalties={"taxon_001": 1}, k_stop=1).fit(cohort.X, cohort.y)


def test_included_and_excluded_features_hold_for_every_model(cohort, fitted):
    noise, best = fitted.features_.index[-1], fitted.features_.index[0]
    classifier = BeamClassifier(include_features=[noise], exclude_features=[best], k_stop=4)
    for model in classifier.fit(cohort.X, cohort.y).models_["model"]:
        assert noise in model.coefficients
        assert best not in model.coefficients
    assert classifier.levels_["k"].tolist() == [1, 2, 3, 4]
    assert classifier.best_fit_ > 0.8
    with pytest.raises(ValueError, match="column 'none', which does not vary"):
        BeamClassifier(include_features=["none"]).fit(cohort.X.assign(none=0), cohort.y)
    with pytest.raises(ValueError, match="both hold"):
        classifier.set_params(exclude_features=[noise]).fit(cohort.X, cohort.y)


@pytest.mark.parametrize("k", [1, 3])
def test_a_pruned_pool_that_lacks_positives_is_filled_with_negatives(k):
    X = np.random.default_rng(0).random((40, 6)) + (np.arange(40) < 20)[:, None]
    X[:, : k // 2] = 2 - X[:, : k // 2]
    settings = {"normalize": None, "k_start": k, "k_stop": k, "max_nb_of_models": 1}
    assert BeamClassifier(**settings).fit(X, np.arange(40) >= 20).n_models_scored_ == 1


def test_a_pool_that_is_not_narrowed_offers_every_selected_feature(cohort):
    settings = {"method": "ParallelForward", "k_stop": 2, "min_beam_width": 1}
    classifier = BeamClassifier(**settings, best_models_criterion=1.01, narrow_pool=False)
    first, second = classifier.fit(cohort.X, cohort.y).levels_["n_scored"]
    assert second == first - 1
