"""Whole searches against the plain implementation."""

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from beamcore import BeamClassifier
from plain import beam as plain
from support import found_by

METRICS = ["auc", "mcc", "f1_score", "g_mean", "sensitivity", "specificity", "ppv", "npv"]
INTERVALS = ["wald", "wald_continuity", "wilson", "agresti_coull", "clopper_pearson"]
KINDS = ["sparse", "counts", "tenths", "signed", "nearly_tied", "tiny", "huge"]


def make_table(kind, n_controls, n_cases, n_features, seed, n_unknown=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation([0] * n_controls + [1] * n_cases + [2] * n_unknown)
    shape = (len(y), n_features)
    shift = np.outer(y == 1, rng.normal(0, 0.7, n_features))
    present = rng.random(shape) < rng.uniform(0.3, 0.9, n_features) + 0.15 * shift
    counts = rng.poisson(np.exp(shift)).astype(float)
    sparse = present * rng.lognormal(shift - 8, 2.5)
    tables = {
        "sparse": sparse,
        "counts": counts,
        "tenths": counts / 10,
        "signed": rng.normal(shift),
        "nearly_tied": counts * (1 + 1e-9 * rng.random(shape)),
        "tiny": sparse * 1e-11,
        "huge": sparse * 1e60,
    }
    return tables[kind], y


def assert_matches_plain_search(X, y, **settings):
    classifier = BeamClassifier(unknown_class=2, feature_maximal_adj_pvalue=1.0, **settings)
    try:
        classifier.fit(X, y)
    except ValueError as error:
        assume(not any(text in str(error) for text in ("No model of", "be tested", "Raise k_stop")))
        raise
    selected = classifier.features_.query("selected")
    assert not selected["column"].isin(classifier.exclude_features or ()).any()
    selected = selected.iloc[
        np.argsort(~selected["column"].isin(classifier.include_features or ()), kind="stable")
    ]
    penalties = [
        (classifier.feature_penalties or {}).get(column, 0) for column in selected["column"]
    ]
    values = plain.as_fractions(X) if classifier.normalize else X
    search = plain.Search(
        values[:, selected["column"]],
        y,
        selected["sign"].tolist(),
        penalties,
        classifier.get_params(),
    )
    levels = search.run()

    assert classifier.levels_["n_scored"].tolist() == [len(level) for level in levels]
    assert set(classifier.levels_["device"]) == {
        "cpu" if classifier.overfit_penalty else classifier.device
    }
    levels = levels if classifier.keep_trace else levels[-1:]
    best = sorted((model for level in levels for model in level), key=plain.Model.order)
    expected = set(best[: classifier.n_models_kept]) | {level[0] for level in levels}
    expected = sorted(expected, key=plain.Model.order)
    rank = {name: rank for rank, name in enumerate(selected.index)}
    found = classifier.models_
    assert [
        (tuple(rank[name] for name in model.coefficients), model.language, model.data_type)
        for model in found["model"]
    ] == [model[:3] for model in expected]
    figures = found[["fit", "threshold", "auc", "sensitivity", "specificity"]]
    np.testing.assert_allclose(figures, [model[3:] for model in expected], rtol=1e-12, atol=1e-15)


def some_of(names):
    return st.sets(st.sampled_from(names), min_size=1, max_size=2).map(sorted).map(",".join)


@st.composite
def searches(draw):
    kind = draw(st.sampled_from(KINDS))
    sizes = [draw(st.integers(2, 40)), draw(st.integers(2, 40)), draw(st.integers(3, 10))]
    table = (kind, *sizes, draw(st.integers(0, 9999)), draw(st.sampled_from([0, 0, 3])))
    weight = draw(st.sampled_from([0, 0, 0, 0.7]))
    metric = draw(st.sampled_from(["auc", "auc", *METRICS]))
    k_start = draw(st.sampled_from([1, 1, 1, 2, 3]))
    return table, {
        "method": draw(st.sampled_from(["LimitedExhaustive", "ParallelForward"])),
        "language": draw(some_of(["ter", "ratio", "bin"])),
        "data_type": draw(some_of(plain.DATA_TYPES)),
        "normalize": None if kind == "signed" else draw(st.sampled_from([None, None, "total"])),
        "epsilon": draw(st.sampled_from([1e-5, 1e-5, 0.1, 1.0])),
        "metric": metric,
        "fr_penalty": draw(st.sampled_from([0.5, 1.0])),
        "bias_penalty": 0.25 if metric in ("ppv", "npv") else draw(st.sampled_from([0, 0, 0.25])),
        "k_penalty": draw(st.sampled_from([0, 0.001, 0.2])),
        "k_start": k_start,
        "k_stop": k_start + draw(st.integers(0, 4)),
        "best_models_criterion": draw(st.sampled_from([0.01, 0.5, 10, 45, 100])),
        "fbm_ci_method": draw(st.sampled_from(INTERVALS)),
        "max_nb_of_models": draw(st.sampled_from([0, 4, 12, 40])),
        "min_beam_width": draw(st.sampled_from([1, 3, 50])),
        "n_models_kept": draw(st.sampled_from([1, 7, 1000])),
        "keep_trace": draw(st.sampled_from([True, True, True, False])),
        "include_features": draw(st.sampled_from([None, None, None, [0], [2, 1]])),
        "exclude_features": draw(st.sampled_from([None, None, [sizes[2] - 1] * (sizes[2] > 3)])),
        "feature_penalties": {0: 0.31, 1: -1, 2: 0.07} if weight else None,
        "user_penalties_weight": weight,
        "overfit_penalty": draw(st.sampled_from([0, 0, 0, 0.37])),
    }


@given(search=searches())
@example(search=(("counts", 9, 9, 9, 0), {"language": "bin,ter,ratio", "max_nb_of_models": 12}))
@example(search=(("sparse", 13, 2, 6, 2), {"normalize": None, "max_nb_of_models": 12}))
def test_search_equals_brute_force(search, device):
    table, settings = search
    X, y = make_table(*table)
    inner_folds = np.argsort(np.argsort(y, kind="stable")) % 2
    assert_matches_plain_search(X, y, **settings, inner_folds=inner_folds, device=device)


# Either side of a vector, a sorting block, a word of bits, a block of words, a chunk
# and the short keys.
CLASS_SIZES = [(1, 2), (3, 4), (4, 4), (8, 7), (8, 8), (9, 8), (31, 33), (32, 33), (64, 64)]
CLASS_SIZES += [
    (65, 3),
    (128, 129),
    (192, 193),
    (256, 256),
    (5, 257),
    (513, 520),
    (1024, 1024),
    (1025, 1024),
]


def check_every_kernel(sizes, kind, device="cpu"):
    X, y = make_table(kind, *sizes, n_features=5, seed=sum(sizes))
    for metric in ("auc", "mcc"):
        settings = {"language": "ter,ratio", "data_type": "prev,log", "normalize": None}
        assert_matches_plain_search(X, y, **settings, k_stop=3, metric=metric, device=device)


@pytest.mark.parametrize("kind", ["sparse", "counts"])
@pytest.mark.parametrize("sizes", CLASS_SIZES, ids=str)
def test_each_cpu_target_is_exact_at_awkward_sizes(sizes, kind, cpu_target):
    check_every_kernel(sizes, kind)


@pytest.mark.parametrize("metric", ["auc", "mcc"])
@pytest.mark.parametrize("sizes", [(9, 8), (64, 65), (130, 20)], ids=str)
def test_inner_folds_are_counted_exactly(sizes, metric, cpu_target):
    X, y = make_table("sparse", *sizes, n_features=6, seed=sum(sizes))
    assert_matches_plain_search(
        X,
        y,
        language="ter,ratio",
        data_type="prev,raw",
        metric=metric,
        bias_penalty=0.25,
        overfit_penalty=0.37,
        inner_folds=np.argsort(np.argsort(y, kind="stable")) % 3,
        k_stop=3,
        n_models_kept=9,
    )


@pytest.mark.parametrize("metric", ["auc", "mcc"])
def test_scores_that_only_double_precision_tells_apart_are_ranked_exactly(metric, cpu_target):
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(size=(600, 6)), np.arange(600) % 2
    X[1:40:2] = X[:40:2] * (1 + 1e-12 * rng.normal(size=(20, 6)))
    X[41, :2] = X[40, :2]
    settings = {"data_type": "raw", "normalize": None, "k_stop": 2, "k_penalty": 0}
    assert_matches_plain_search(X, y, **settings, metric=metric)
    found = BeamClassifier(**settings, metric=metric).fit(X, y)
    assert found.levels_["best_fit"].tolist() == found.models_.groupby("k")["fit"].max().tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", ["auc", "mcc", "npv"])
def test_counting_many_samples_into_buckets_loses_no_survivor(kind, metric, cpu_target):
    X, y = make_table(kind, 301, 502, n_features=12, seed=len(kind))
    X[:, 6:] = X[:, :6] * (1 + 1e-4 * (X[:, 6:] > X[:, 6:].mean()))  # so that fits are close
    search = BeamClassifier(
        language="ter,ratio",
        data_type="raw,log,zscore",
        normalize=None,
        metric=metric,
        bias_penalty=0.25 * (metric == "npv"),
        feature_maximal_adj_pvalue=1.0,
        k_start=3,
        k_stop=3,
    )
    every = found_by(search.set_params(n_models_kept=10_000).fit(X, y))[0]
    for n_kept in (1, 20, 150):
        assert found_by(search.set_params(n_models_kept=n_kept).fit(X, y))[0] == every[:n_kept]


@pytest.mark.gpu
@pytest.mark.parametrize("sizes", CLASS_SIZES, ids=str)
def test_the_gpu_is_exact_at_awkward_sizes(sizes, gpu):
    check_every_kernel(sizes, "sparse", "cuda")


@pytest.mark.parametrize("k", [7, 8, 12, 13, 16, 33])
def test_large_models_equal_brute_force(k, device):
    X, y = make_table("sparse", 40, 30, n_features=k + 2, seed=k)
    assert_matches_plain_search(
        X, y, language="ter,ratio", data_type="prev,raw", k_start=k, k_stop=k, device=device
    )
