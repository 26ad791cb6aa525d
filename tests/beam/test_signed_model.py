import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from beamcore import SignedModel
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
        ({"a": 1}, {"data_type": "zscore"}, r"\(mean, sd\) of 'a'"),
    ],
)
def test_invalid_models_are_refused(coefficients, options, message):
    with pytest.raises(ValueError, match=message):
        SignedModel(coefficients, **options)


@reference_cases("beam/models.json")
def test_scores_and_metrics_match_gpredomics(case, qin, qin_test):
    train = qin[0]
    # These two need Gpredomics's log, which has no floor at epsilon.
    given = [one for one in case["cases"] if one["id"] not in ("m136", "m138")]
    given = [one for one in given if "train" in one["expect"] and "threshold_interval" not in one]
    assert len(given) > 120
    for one in given:
        threshold = one["expect"]["threshold"]
        model = SignedModel(
            one["coef"],
            language=one["language"].replace("pow2", "ter"),
            data_type=one["data_type"],
            epsilon=one["general"].get("data_type_epsilon", 1e-5),
            threshold=threshold - 1e-11 * abs(threshold),  # it is recorded to 13 digits
            standardization={f: (train[f].mean(), train[f].std(ddof=0) or 1) for f in one["coef"]},
        )
        for (X, y), part in ((qin, "train"), (qin_test, "test")):
            expected = dict(one["expect"][part])
            scores = expected.pop("first_scores")
            assert model.decision_function(X)[:6] == pytest.approx(scores, rel=1e-9, abs=1e-11)
            assert model.evaluate(X, y) == pytest.approx(expected, rel=1e-9), one["id"]
