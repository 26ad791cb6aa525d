import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from beamcore import BeamClassifier, SignedModel
from support import reference_cases

TABLE = pd.DataFrame(
    {"a": [0.0, 2e-6, 0.3, 0.02], "b": [0.1, 0.0, 0.2, 0.5], "c": [0, 0.4, 0.1, 3]}
)


@pytest.mark.parametrize("data_type", ["raw", "prev", "log", "zscore"])
@pytest.mark.parametrize(
    ("language", "coefficients"),
    [("ter", {"c": -3, "a": 1, "b": 2}), ("ratio", {"a": 1, "b": -1, "c": 1}), ("bin", {"b": 1})],
)
def test_the_printed_formula_gives_the_score(language, coefficients, data_type):
    moments = {"a": (0.1, 0.5), "b": (-0.2, 2.0), "c": (1.0, 0.3)}
    model = SignedModel(
        coefficients, language=language, data_type=data_type, standardization=moments
    )
    formula, *meanings = str(model).split("; ")
    functions = {"ln": math.log}
    for meaning in meanings:
        name, body = meaning.split("(x) = ")
        functions[name] = eval("lambda x: " + body.replace(", else", " else"), functions)
    by_hand = [eval(formula, functions, row) for row in TABLE.to_dict("records")]
    np.testing.assert_allclose(model.decision_function(TABLE), by_hand, rtol=1e-14)


def test_metrics_equal_scikit_learn(cohort):
    model = SignedModel(dict(list(cohort.planted.items())[:3]), data_type="prev", threshold=0.5)
    y, called = cohort.y, model.predict(cohort.X)
    sensitivity, specificity = (metrics.recall_score(y, called, pos_label=c) for c in (1, 0))
    assert model.evaluate(cohort.X, y) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(y, model.decision_function(cohort.X)),
            "accuracy": metrics.accuracy_score(y, called),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": metrics.precision_score(y, called),
            "npv": metrics.precision_score(y, called, pos_label=0),
            "f1_score": metrics.f1_score(y, called),
            "mcc": metrics.matthews_corrcoef(y, called),
            "g_mean": math.sqrt(sensitivity * specificity),
            "rejection_rate": 0,
        }
    )


def test_positions_serve_for_an_array():
    assert SignedModel({2: 1, 0: -1}).decision_function([[1, 5, 3]]) == 2
    with pytest.raises(ValueError, match="unnamed columns"):
        SignedModel({"a": 1}).decision_function([[1, 5, 3]])


@pytest.mark.parametrize(
    ("coefficients", "options", "message"),
    [
        ({}, {}, "at least one feature"),
        ({"a": 0}, {}, "'a' must be non-zero"),
        ({"a": 0.5}, {}, "'a' must be a whole number"),
        ({"a": -1}, {"language": "bin"}, "ter language takes any"),
        ({"a": 1}, {"language": "ratio"}, "a feature of each sign"),
        ({"a": 1}, {"threshold_interval": (2, 1)}, "must be .lower, upper."),
    ],
)
def test_invalid_models_are_refused(coefficients, options, message):
    with pytest.raises(ValueError, match=message):
        SignedModel(coefficients, **options)


def test_a_hand_written_model_gets_its_threshold_and_moments_from_data(cohort):
    model = SignedModel(cohort.planted, data_type="zscore")
    with pytest.raises(ValueError, match=r"needs the \(mean, sd\)"):
        model.decision_function(cohort.X)
    model = model.with_threshold(cohort.X, cohort.y)
    X = cohort.X[list(cohort.planted)]
    scores = ((X - X.mean()) / X.std(ddof=0)) @ pd.Series(cohort.planted)
    false_rates, true_rates, _ = metrics.roc_curve(cohort.y, scores)
    found = model.evaluate(cohort.X, cohort.y)
    np.testing.assert_allclose(model.decision_function(cohort.X), scores, atol=1e-12)
    assert found["sensitivity"] + found["specificity"] - 1 == pytest.approx(
        max(true_rates - false_rates)
    )


def test_scores_within_the_interval_are_rejected():
    model = SignedModel({"b": 1}, threshold_interval=(0.1, 0.2), classes=("well", "ill"))
    assert model.predict(TABLE).tolist() == [None, "well", None, "ill"]
    assert str(model) == "ill if b > 0.2, well if < 0.1, else rejected"
    found = model.evaluate(TABLE, ["ill", "well", "well", "ill"])
    assert (found["auc"], found["accuracy"], found["rejection_rate"]) == (0.75, 1, 0.5)


def assessed(given, qin, inner_folds):
    """The row of a model of models.json, judged by that case's settings."""
    settings = dict(given["general"])
    model = SignedModel(
        given["coef"],
        language=given["language"].replace("pow2", "ter"),
        data_type=given["data_type"],
        epsilon=settings.pop("data_type_epsilon", 1e-5),
    )
    fold_of = {sample: fold for fold, samples in enumerate(inner_folds) for sample in samples}
    classifier = BeamClassifier(
        **{"k_penalty": 0, "metric": settings.pop("fit", "auc"), **settings},
        feature_penalties=given.get("feature_penalty"),
        overfit_penalty=given.get("overfit_penalty", 0),
        inner_folds=qin[1].index.map(fold_of),
    )
    return classifier, classifier.assess([model], *qin).iloc[0]


@reference_cases("beam/models.json")
def test_fits_thresholds_and_metrics_match_gpredomics(case, qin, qin_test):
    # These two need Gpredomics's log, which has no floor at epsilon.
    for given in (one for one in case["cases"] if one["id"] not in ("m136", "m138")):
        classifier, row = assessed(given, qin, case["inner_folds"])
        expect, model, fit = given["expect"], row["model"], row["fit"]
        if "threshold_interval" in given:  # it drew other resamples, so its interval is taken
            lower, upper = given["threshold_interval"]
            model = replace(
                model, threshold_interval=(lower - 1e-12 * abs(lower), upper + 1e-12 * abs(upper))
            )
            extra = model.evaluate(*qin)["rejection_rate"] - row["rejection_rate"]
            fit -= classifier.threshold_ci_penalty * extra
        assert fit == pytest.approx(expect["fit"], rel=1e-9, abs=1e-11), given["id"]
        if "overfit_penalty" in given:
            continue
        assert model.threshold == pytest.approx(expect["threshold"], rel=1e-9, abs=1e-11), given[
            "id"
        ]
        for (X, y), part in ((qin, "train"), (qin_test, "test")):
            expected = {"rejection_rate": 0} | expect[part]
            scores = expected.pop("first_scores")
            assert model.decision_function(X)[:6] == pytest.approx(scores, rel=1e-9, abs=1e-11)
            assert model.evaluate(X, y) == pytest.approx(expected, rel=1e-9), given["id"]


def test_a_trace_below_epsilon_scores_like_absence():
    scores = SignedModel({"a": 1}, data_type="log").decision_function(TABLE)
    assert scores[0] == scores[1] == 0 < scores[2]
