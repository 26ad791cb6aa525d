"""n4m's results."""

import numpy as np
import pytest

from beamcore import BVE
from n4m.feature_selection import wrapper
from support import load_pls_case, reference_cases

SWITCHES = ["solver", "center_x", "scale_x", "center_y", "scale_y"]


@reference_cases("bve/greedy_*.json")
def test_path_matches_n4m(case, cpu_target):
    X, Y = load_pls_case(case)
    config = case["config"]
    if case["python_class_config"]:
        selector = wrapper.BVE(**case["params"])
    else:
        selector = BVE(**case["params"], **{name: config[name] for name in SWITCHES})
    selector.fit(X, Y)

    # With several targets, n4m's NIPALS stops iterating early.
    tolerance = 1e-4 if config["solver"] == "nipals" and Y.shape[1] > 1 else 1e-8
    np.testing.assert_allclose(selector.rmse_by_step_, case["rmse_by_step"], rtol=tolerance)
    tied = [step for step, gap in enumerate(case["relative_gap_by_step"]) if gap < 1e-9]
    until = min(tied, default=None)
    assert selector.removed_indices_.tolist()[:until] == case["removed_indices"][:until]
    if not case["has_ties"]:
        assert selector.best_step_ == case["best_step"]
        assert selector.selected_indices_.tolist() == case["selected_indices"]


@pytest.mark.parametrize("name", ["gasoline", "yarn"])
def test_long_paths_repeat_on_any_threads_and_target(reference, name, cpu_target, monkeypatch):
    table = np.loadtxt(reference / f"data/pls/{name}.csv", delimiter=",", skiprows=1)

    def fit(n_threads):
        selector = BVE(n_components=8, n_steps=None, n_folds=6, n_threads=n_threads)
        return selector.fit(table[:, 1:], table[:, 0])

    first, *others = map(fit, (1, 3, 10))
    for other in others:
        assert other.path_.equals(first.path_)
        assert np.array_equal(other.coef_, first.coef_)
    monkeypatch.delenv("BEAMCORE_CPU_TARGET")
    on_best_target = fit(1)
    assert np.array_equal(on_best_target.removed_indices_, first.removed_indices_)
    np.testing.assert_allclose(on_best_target.rmse_by_step_, first.rmse_by_step_, rtol=1e-9)
