import numpy as np
import pandas as pd
import pytest

from beamcore import VIPElimination, bve_pls
from plain import pls as plain
from support import load_pls_case, make_regression, reference_cases


def arguments_of(case):
    X, Y = load_pls_case(case)
    y = pd.Categorical(Y[:, 0]) if case["task"] == "classification" else Y[:, 0]
    parameters = dict(case["params"])
    return X, y, {"n_components": parameters.pop("ncomp"), **parameters}


@reference_cases("bve/vip_*.json")
def test_bve_pls_gives_the_mask_of_r(case):
    X, y, parameters = arguments_of(case)
    if case["selected_indices"]:
        assert bve_pls(X, y, **parameters).tolist() == case["selected_indices"]
    else:
        with pytest.warns(UserWarning, match="no column is left"):
            assert len(bve_pls(X, y, **parameters)) == 0


@reference_cases("bve/vip_*.json")
def test_the_selector_has_the_rounds_of_r_and_keeps_the_best_scored_set(case):
    X, y, parameters = arguments_of(case)
    selector = VIPElimination(**parameters).fit(X, y)
    rounds = selector.rounds_[: len(case["scored_sets"])]
    assert selector.calibration_rows_.tolist() == case["calibration_rows"]
    assert [columns.tolist() for columns in rounds["columns"]] == case["scored_sets"]
    assert rounds["n_components"].tolist() == case["components_by_round"]
    n_test = len(X) - len(case["calibration_rows"]) if case["task"] == "regression" else 1
    np.testing.assert_allclose(rounds["error"] * np.sqrt(n_test), case["error_by_round"], rtol=1e-8)
    np.testing.assert_allclose(rounds["vip"][0], case["first_round_vip"], rtol=1e-7, atol=1e-12)
    best = selector.rounds_.loc[selector.rounds_["error"].idxmin()]
    assert selector.selected_indices_.tolist() == best["columns"].tolist() != []


@pytest.mark.parametrize(
    ("n", "seed", "start"),
    [
        (10, 11, [9, 1, 7, 0, 6, 4, 3]),
        (200, 11, [33, 183, 152, 143]),
        (6, -5, [0, 5, 3, 1]),
        (70_000, 11, [65569, 66456, 19003]),
    ],
)
def test_the_split_is_that_of_r(n, seed, start):
    X = np.random.default_rng(0).normal(size=(n, 2))
    selector = VIPElimination(n_components=1, seed=seed).fit(X, X[:, 0])
    assert selector.calibration_rows_[: len(start)].tolist() == start


@pytest.mark.parametrize(
    "kind", ["smooth", "dominant", "graded", "low_rank", "offset", "degenerate"]
)
@pytest.mark.parametrize("shape", [(20, 30), (30, 12), (40, 8)])
def test_rounds_equal_plain_refits_on_hard_data(kind, shape):
    X, Y = make_regression(kind, *shape, 1, seed=3)
    selector = VIPElimination(n_components=4).fit(X, Y)
    rows = selector.calibration_rows_
    test = np.setdiff1d(np.arange(len(X)), rows)
    leave_one_out = [(np.delete(rows, i), rows[i : i + 1]) for i in range(len(rows))]
    for _, found in selector.rounds_.iterrows():
        columns = found["columns"]
        most = max(1, min(4, len(columns) - 1))
        count = plain.cross_validate(
            X, Y, columns, leave_one_out, n_components=most, choose_components=True
        )[1]
        assert found["n_components"] == count
        error = plain.cross_validate(X, Y, columns, [(rows, test)], n_components=count)[0]
        assert found["error"] == pytest.approx(error, rel=1e-7)


def test_text_booleans_and_a_stated_task_all_mean_classes(spectra):
    high = spectra.y > 10
    expected = VIPElimination().fit(spectra.X, pd.Categorical(high)).rounds_["error"]
    for y, task in [
        (high, "auto"),
        (high.map({False: "a", True: "b"}), "auto"),
        (1 * high, "classification"),
    ]:
        assert VIPElimination(task=task).fit(spectra.X, y).rounds_["error"].equals(expected)


def test_the_selector_clips_components_and_is_never_empty(spectra):
    assert VIPElimination().fit(spectra.X.iloc[:12, :5], spectra.y[:12]).support_.any()
    assert VIPElimination(vip_threshold=100).fit(spectra.X, spectra.y).support_.all()


def test_threads_change_no_bit():
    X, Y = make_regression("smooth", 120, 200, 1, seed=0)  # worth threads
    one, ten = (VIPElimination(n_threads=n).fit(X, Y[:, 0]).rounds_["error"] for n in (1, 10))
    assert one.equals(ten)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X.iloc[:, :5], y), "too many for 5 columns.*n_components=5 or fewer"),
        (lambda X, y: (X[:12], y[:12]), "9 calibration samples.*n_components=8 or fewer"),
        (lambda X, y: (X, np.c_[y, y]), "takes one target"),
        (lambda X, y: (X, y.astype(str)), "pandas.Categorical"),
        (lambda X, y: (X, y.mask(y == y.iloc[4])), "sample_05"),
        (lambda X, y: (X, (y > 10).mask(y == y.iloc[4]).astype("category")), "sample_05"),
        (lambda X, y: (X, 0 * y), "same value"),
        (lambda X, y: (X, y, 10, 1.0), "ratio must be above 0 and below 1"),
        (lambda X, y: (X, pd.Categorical(np.arange(45) == 7)), "class of row 7 has 1 sample"),
    ],
)
def test_input_that_r_mishandles_is_refused(spectra, change, message):
    with pytest.raises(ValueError, match=message):
        bve_pls(*change(spectra.X, spectra.y))
