"""Every option of BVE against a plain refit of every candidate."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import LeaveOneOut, RepeatedKFold, ShuffleSplit

from beamcore import BVE
from plain import pls as plain
from support import make_regression

KINDS = [
    "normal",
    "smooth",
    "dominant",
    "graded",
    "low_rank",
    "offset",
    "degenerate",
    "tiny",
    "huge",
]
PLS = ["n_components", "solver", "center_x", "scale_x", "center_y", "scale_y"]


def assert_matches_refits(X, Y, **settings):
    selector = BVE(**settings).fit(X, Y)
    given = selector.get_params()
    n, p = X.shape
    folds = plain.contiguous_folds(n, selector.n_folds)
    if selector.cv is not None:
        folds = selector.cv if isinstance(selector.cv, list) else list(selector.cv.split(X))
    pls = {name: given[name] for name in PLS}
    judge = functools.cache(
        lambda columns: plain.cross_validate(
            X, Y, columns, folds, choose_components=selector.choose_components, **pls
        )
    )
    size = selector.interval_size or 1
    groups = [frozenset(range(first, min(first + size, p))) for first in range(0, p, size)]
    subsets = plain.eliminate(
        lambda columns: judge(columns)[0],
        p,
        [group for group in groups if group.isdisjoint(selector.keep or ())],
        n_steps=selector.n_steps or p,
        min_features=1 if selector.choose_components else selector.n_components,
        beam_width=selector.beam_width,
        removals_per_step=selector.removals_per_step,
    )
    path = selector.path_
    assert len(path) == len(subsets) + 1
    columns = set(range(p))
    for (_, row), subset in zip(path.iterrows(), [frozenset(columns), *subsets], strict=True):
        columns = columns.difference(row["removed"]).union(row["restored"])
        rmse, n_components, fold_rmse = judge(subset)
        assert columns == subset
        assert row["rmse"] == pytest.approx(rmse, rel=1e-8, abs=0)
        assert row["n_components"] == n_components
        found = row.filter(like="fold_").astype(float)
        np.testing.assert_allclose(found, fold_rmse, rtol=1e-7, atol=1e-8 * rmse)
        deviation = np.std(np.array(fold_rmse) / rmse, ddof=1) / np.sqrt(len(folds))
        assert row["standard_error"] / rmse == pytest.approx(deviation, abs=1e-7)

    chosen = X[:, selector.support_]
    expected = plain.predictions(chosen, Y, chosen, **pls)[selector.n_components_ - 1]
    np.testing.assert_allclose(
        selector.predict(X), expected.astype(float), atol=1e-7 * np.ptp(Y), rtol=1e-11
    )


@st.composite
def problems(draw):
    kind = draw(st.sampled_from(KINDS))
    data = (
        kind,
        draw(st.integers(12, 30)),
        draw(st.integers(5, 22)),
        draw(st.sampled_from([1, 1, 2, 3])),
    )
    splitters = [
        RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        ShuffleSplit(3, train_size=0.6, test_size=0.3, random_state=0),
    ]
    rarely = st.sampled_from([False, False, False, True])
    return (*data, draw(st.integers(0, 9999))), {
        "n_components": draw(st.integers(1, 5)),
        "n_steps": draw(st.sampled_from([2, 4, 7])),
        "n_folds": draw(st.integers(2, 4)),
        "cv": draw(st.sampled_from([None, None, None, *splitters])),
        "solver": draw(st.sampled_from(["simpls", "nipals"])),
        "center_x": kind == "offset" or not draw(rarely),
        "center_y": kind == "offset" or not draw(rarely),
        "scale_x": draw(rarely),
        "scale_y": draw(rarely),
        "choose_components": draw(rarely),
        "beam_width": draw(st.sampled_from([1, 1, 2, 4])),
        "removals_per_step": draw(st.sampled_from([1, 1, 1, 3])),
        "interval_size": draw(st.sampled_from([None, None, 2, 3])),
        "keep": draw(st.sampled_from([None, None, [4], [0, 3]])),
    }


@given(problem=problems())
def test_path_equals_refitting_every_candidate(problem):
    data, settings = problem
    assert_matches_refits(*make_regression(*data), **settings)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "p", "q"), [(15, 17, 1), (70, 7, 1), (14, 13, 2), (50, 6, 3)])
def test_each_target_is_right_on_hard_data(kind, n, p, q, cpu_target):
    assert_matches_refits(*make_regression(kind, n, p, q, seed=n), n_components=4, n_steps=3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [18, 75])
def test_each_target_is_right_on_longer_vectors(kind, n, cpu_target):
    assert_matches_refits(*make_regression(kind, n, 42, 1, seed=n), n_components=3, n_steps=2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "beam_width"), [(39, 1), (39, 2), (150, 1)])
def test_enough_candidates_to_be_screened(kind, n, beam_width):
    X, Y = make_regression(kind, n, 84, 1, seed=n)
    assert_matches_refits(X, Y, n_components=2, n_steps=2, beam_width=beam_width)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [48, 150])
def test_every_count_of_components_is_screened(kind, n):
    X, Y = make_regression(kind, n, 76, 1, seed=n)
    assert_matches_refits(X, Y, n_components=3, n_steps=2, choose_components=True)


@pytest.mark.parametrize("kind", KINDS)
def test_each_target_screens_wide_data_soundly(kind, cpu_target):
    assert_matches_refits(*make_regression(kind, 27, 78, 1, seed=3), n_components=6, n_steps=3)


@pytest.mark.parametrize("exponent", [40, 44, 57, 79, 80, 120])
def test_a_huge_constant_column_does_not_mislead_the_screen(exponent):
    X, Y = make_regression("smooth", 30, 90, 1, seed=2)
    selector = BVE(n_components=2, n_steps=6)
    X[:, 0] = 1
    expected = selector.fit(X, Y).removed_indices_.tolist()
    X[:, 0] = 10.0**exponent
    assert selector.fit(X, Y).removed_indices_.tolist() == expected


@pytest.mark.parametrize("rows", [slice(4, 5), slice(4, None)])
def test_a_fill_value_that_would_hide_the_others_is_refused(rows):
    X, Y = make_regression("smooth", 30, 20, 1, seed=2)
    X[rows, 3] = 1e300
    with pytest.raises(ValueError, match=r"X at row 4, column 3 is 1e\+300"):
        BVE().fit(X, Y)


@pytest.mark.parametrize("n_components", [1, 3])
def test_screening_takes_uneven_groups_and_folds_of_both_forms(n_components):
    X, Y = make_regression("smooth", 130, 115, 1, seed=1)
    groups = np.r_[np.repeat(np.arange(20), 3), np.arange(20, 75)]
    folds = [(np.arange(40), np.arange(40, 130)), (np.arange(10, 130), np.arange(10))]
    selector = BVE(n_components=n_components, n_steps=3, cv=folds, column_groups=groups)
    unscreened = selector.fit(X, np.c_[Y, Y]).removed_indices_.tolist()
    assert selector.fit(X, Y).removed_indices_.tolist() == unscreened


@pytest.mark.parametrize("seed", range(4))
def test_a_removal_that_spares_a_component_is_found(seed, cpu_target):
    """Without column 7, y is orthogonal to the strongest direction. Rounding can hide that."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(45, 7)) * [10, *np.geomspace(1, 0.3, 6)]
    X = factors @ rng.normal(size=(7, 80)) + 0.01 * rng.normal(size=(45, 80))
    y = (factors / factors.std(axis=0))[:, 1:].sum(axis=1)
    rest = np.delete(X - X[:30].mean(axis=0), 7, axis=1)
    strongest = rest @ np.linalg.svd(rest[:30])[2][0]
    y -= strongest * (strongest[:30] @ y[:30]) / (strongest[:30] @ strongest[:30])
    fold = (np.arange(30), np.arange(30, 45))
    selector = BVE(n_components=5, n_steps=1, cv=[fold]).fit(X, y)
    assert selector.removed_indices_.tolist() == [7]


@pytest.mark.parametrize("offset", [1e2, 1e4, 1e7])
def test_an_offset_that_is_not_centred_away(offset):
    X, Y = make_regression("normal", 20, 70, 1, seed=0)
    selector = BVE(center_x=False, n_steps=2).fit(X + offset, Y)
    folds, columns = plain.contiguous_folds(20, 3), frozenset(range(70))
    pls = {name: selector.get_params()[name] for name in PLS} | {"choose_components": False}
    for removed in selector.removed_indices_:
        assert removed == min(
            columns,
            key=lambda j: plain.cross_validate(X + offset, Y, columns - {j}, folds, **pls)[0],
        )
        columns -= {removed}


@pytest.mark.parametrize("scale_x", [False, True])
@pytest.mark.parametrize("p", [8, 25, 40])
@pytest.mark.parametrize("spike", [1e6, 1e12, 1e30, "rounding"])
def test_a_column_that_is_huge_only_where_it_is_held_out(spike, p, scale_x, cpu_target):
    X, Y = make_regression("normal", 30, p, 1, seed=p)
    if spike == "rounding":  # so that scaling makes the first fold's rows huge
        X[10:, 5] = np.resize([0.3, 0.1 + 0.2], 20)
    else:
        X[3, 5] = spike
    folds = [(np.arange(10, 30), np.arange(10)), (np.arange(12, 30), np.arange(12))]
    assert_matches_refits(X, Y, n_components=3, n_steps=4, scale_x=scale_x, cv=folds)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [1, 2])
def test_wide_folds_stay_right_as_their_columns_are_taken_out(kind, q):
    X, Y = make_regression(kind, 15, 240, q, seed=q)
    assert_matches_refits(X, Y, n_components=4, n_steps=None, interval_size=30)


@pytest.mark.parametrize(("rows", "size"), [(slice(0, 1), 1e13), (slice(6, None), 1e6)])
def test_huge_values_that_have_left_leave_no_rounding_behind(rows, size):
    X, Y = make_regression("normal", 18, 480, 1, seed=4)
    X[rows, 300:304] = size * np.random.default_rng(0).normal(size=X[rows, 300:304].shape)
    folds = [(np.arange(6, 18), np.arange(6)), (np.arange(7, 18), np.arange(6))]
    assert_matches_refits(
        X, Y, n_components=4, n_steps=6, interval_size=40, cv=folds, center_x=False
    )


def test_a_step_that_must_pass_over_large_groups_ranks_the_small_ones_exactly():
    rng = np.random.default_rng(29)
    X, y = rng.normal(size=(60, 220)), rng.normal(size=60)
    groups = np.r_[np.repeat(np.arange(60), 3), np.arange(60, 100)]
    selector = BVE(n_steps=1, removals_per_step=2, min_features=216, column_groups=groups)
    unscreened = selector.fit(X, np.c_[y, y]).removed_indices_.tolist()
    assert selector.fit(X, y).removed_indices_.tolist() == unscreened


@pytest.mark.parametrize(("n", "p"), [(1200, 1250), (9000, 1100)])
def test_factorisations_that_go_in_parts(n, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    y = X[:, :40].sum(axis=1) + rng.normal(size=n)
    train, test = np.split(np.arange(n), [1130 if n < p else 6000])
    selector = BVE(n_components=3, n_steps=1, cv=[(train, test)]).fit(X, y)
    kept = X[:, selector.support_]
    pls = PLSRegression(3, scale=False).fit(kept[train], y[train])
    expected = np.sqrt(np.mean((pls.predict(kept[test]) - y[test]) ** 2))
    assert selector.rmse_by_step_[0] == pytest.approx(expected, rel=1e-9)


def test_leave_one_out_down_to_the_last_column():
    X, Y = make_regression("smooth", 9, 11, 1, seed=0)
    assert_matches_refits(
        X, Y, n_components=3, n_steps=None, cv=LeaveOneOut(), choose_components=True
    )
