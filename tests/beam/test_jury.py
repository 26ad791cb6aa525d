import itertools

import numpy as np
import pytest

from beamcore import BeamClassifier


def fit(cohort, voting, **settings):
    return BeamClassifier(**{"k_stop": 4, "n_models_kept": 80, **settings}, voting=voting).fit(
        cohort.X, cohort.y
    )


def plain_shares(jury, X):
    """Each group of experts shares one vote, and a specialist's other votes are ignored."""
    for_class = np.zeros((2, len(X)))
    for role, group in jury.experts.groupby("role"):
        for model, label in itertools.product(group["model"], (0, 1)):
            if role in ("both", ("control", "case")[label]):
                for_class[label] += (model.predict(X) == label) / len(group)
    with np.errstate(invalid="ignore"):
        return for_class[1] / for_class.sum(axis=0)


@pytest.mark.parametrize("specialized", [False, True])
@pytest.mark.parametrize("n_bootstrap", [0, 20])
@pytest.mark.parametrize(
    ("method", "threshold", "window"),
    [("Majority", 0.5, 0), ("Majority", 0.41, 12), ("consensus", 0.83, 0)],
)
def test_verdicts_equal_a_plain_count(cohort, method, threshold, window, n_bootstrap, specialized):
    keys = {"method": method, "method_threshold": threshold, "threshold_windows_pct": window}
    keys |= {
        "specialized": specialized,
        "specialized_sensitivity_threshold": 0.85,
        "specialized_specificity_threshold": 0.85,
    }
    jury = fit(cohort, keys, threshold_ci_n_bootstrap=n_bootstrap).jury_
    shares = plain_shares(jury, cohort.X)
    np.testing.assert_allclose(jury.decision_function(cohort.X), shares, atol=1e-11)
    decided = abs(shares - threshold) >= max(window / 100, 1e-9)
    if method == "consensus":
        decided = np.maximum(shares, 1 - shares) >= threshold
    expected = np.where(decided, 1 * (shares >= threshold), None)
    assert jury.predict(cohort.X).tolist() == expected.tolist()
    metrics = jury.evaluate(cohort.X, cohort.y)
    assert metrics["rejection_rate"] == pytest.approx(1 - decided.mean())
    assert metrics["accuracy"] == pytest.approx((expected == cohort.y)[decided].mean())


def test_experts_are_the_best_able_and_diverse_members_of_the_family(cohort):
    classifier = fit(
        cohort,
        {"min_perf": 0.8, "min_diversity": 50, "fbm_ci_alpha": 0.3},
        language="ter,ratio",
        n_models_kept=500,
    )
    seated = []
    for _, row in classifier.family(0.3, "wilson").iterrows():
        own = set(row["model"].coefficients.items())
        peers = [
            set(m.coefficients.items())
            for m in seated
            if (m.language == "ratio") == (row["language"] == "ratio")
        ]
        if min(row["sensitivity"], row["specificity"]) >= 0.8 and all(
            len(own & p) <= len(own | p) / 2 for p in peers
        ):
            seated.append(row["model"])
    assert classifier.jury_.experts["model"].tolist() == seated
    assert len(seated) > 3


@pytest.mark.parametrize(("most", "size"), [(1, 1), (4, 3), (5, 5)])
def test_a_capped_jury_is_odd(cohort, most, size):
    assert len(fit(cohort, {"max_experts": most}).jury_.experts) == size


def test_a_threshold_of_zero_picks_the_best_on_a_grid(cohort):
    def youden_index(threshold):
        metrics = fit(cohort, {"method_threshold": threshold}).jury_.evaluate(cohort.X, cohort.y)
        return metrics["sensitivity"] + metrics["specificity"]

    assert youden_index(0) == pytest.approx(max(youden_index(step / 20) for step in range(1, 20)))


def test_a_lopsided_metric_gives_way_to_balanced_thresholds(cohort):
    jury = fit(cohort, True, metric="sensitivity", fr_penalty=0.1).jury_
    for model in jury.experts["model"]:
        assert model == model.with_threshold(cohort.X, cohort.y)


def test_pruning_drops_harmful_features_but_leaves_ten_and_the_included(cohort):
    features = BeamClassifier(k_stop=1).fit(cohort.X, cohort.y).features_
    settings = {
        "k_start": 14,
        "k_stop": 14,
        "max_nb_of_models": 20,
        "include_features": features.index[-6:].tolist(),
    }
    classifier = fit(cohort, {"prune_before_voting": True, "use_fbm": False}, **settings)
    experts = classifier.jury_.experts
    assert experts["k"].between(10, 14).all()
    assert all(
        set(settings["include_features"]) <= set(model.coefficients) for model in experts["model"]
    )

    settings = {"k_start": 45, "k_stop": 45, "max_nb_of_models": 1, "feature_maximal_adj_pvalue": 1}
    pruned = fit(cohort, {"prune_before_voting": True}, **settings)
    assert 10 <= pruned.jury_.experts["k"][0] < 45
    assert pruned.jury_.experts["auc"][0] > pruned.models_["auc"][0]


def test_a_section_that_switches_itself_off_is_off(cohort):
    classifier = fit(
        cohort, {"vote": False, "min_perf": 0.6}, importance={"compute_importance": False}
    )
    assert classifier.jury_ is classifier.importance_ is None


def test_too_few_experts_give_a_warning_and_none_give_no_jury(cohort):
    with pytest.warns(UserWarning, match="fewer than min_experts"):
        assert fit(cohort, {"min_experts": 500}).jury_ is not None
    with pytest.warns(UserWarning, match="There is no jury"):
        assert fit(cohort, {"min_perf": 1}).jury_ is None


@pytest.mark.parametrize(
    ("voting", "message"),
    [
        ({"min_pref": 1}, "Did you mean 'min_perf'"),
        ({"min_perf": 80}, r"voting\['min_perf'\] must be less"),
        ("yes", "or a dict"),
    ],
)
def test_bad_keys_are_refused_before_the_search(cohort, voting, message):
    with pytest.raises(ValueError, match=message):
        fit(cohort, voting, on_progress=pytest.fail)
