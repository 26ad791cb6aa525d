"""Gpredomics's pre-selections and whole searches on Qin2014."""

import json

import numpy as np
import pytest

from beamcore import BeamClassifier, read_cohort
from support import found_by, reference_cases


def from_text(text, tmp_path):
    (tmp_path / "param.yaml").write_text(text)
    return BeamClassifier.from_config(tmp_path / "param.yaml")


def config_text(reference, name):
    return (reference / f"cases/beam/configs/{name}.yaml").read_text()


@reference_cases("beam/selection_*.json")
def test_feature_tests_match_gpredomics(case, qin):
    classifier = BeamClassifier(**case["data_params"], normalize=None, k_stop=1).fit(*qin)
    expected = {row[0]: dict(zip(case["columns"], row, strict=True)) for row in case["tested"]}
    assert set(classifier.features_.index) == set(expected)
    for name, found in classifier.features_.iterrows():
        row = expected[name]
        assert found["sign"] == row.get("sign_by_ranks", row["sign"])
        if "p" in row:
            assert found["p_value"] == pytest.approx(row["p"], rel=1e-6, abs=1e-15)
            assert found["q_value"] == pytest.approx(row["q"], rel=1e-6, abs=1e-12)
        else:
            assert found["statistic"] == pytest.approx(row[case["columns"][2]], rel=1e-6, abs=1e-12)


@reference_cases("beam/selection_*.json")
def test_selections_match_gpredomics(case, qin):
    for selection in case["selections"]:
        settings = selection["data_params"]
        classifier = BeamClassifier(**settings, normalize=None, k_stop=1).fit(*qin)
        selected = classifier.features_.query("selected")
        if classifier.too_few_features_passed_:  # where Gpredomics relaxes the level
            assert selected.index.tolist() == classifier.features_.index[:10].tolist()
            assert (selected["q_value"] <= settings["feature_maximal_adj_pvalue"]).sum() < 10
        else:
            assert set(selected.index) == {*selection["kept_negative"], *selection["kept_positive"]}


@reference_cases("beam/search_*.json")
def test_search_reaches_the_fit_of_gpredomics(case, qin, tmp_path):
    classifier = from_text(case["param_yaml"], tmp_path).fit(*qin)
    assert classifier.best_fit_ >= case["best"]["fit"] - 0.002


def test_searches_beat_gpredomics_on_average(reference, qin, tmp_path):
    cases = [json.loads(path.read_text()) for path in reference.glob("cases/beam/search_*.json")]
    gains = [
        from_text(c["param_yaml"], tmp_path).fit(*qin).best_fit_ - c["best"]["fit"] for c in cases
    ]
    assert np.mean(gains) > 0


@pytest.mark.gpu
@reference_cases("beam/search_*.json")
def test_search_on_the_gpu_equals_the_cpu(case, qin, tmp_path, gpu):
    classifier = from_text(case["param_yaml"], tmp_path)
    on_cpu = found_by(classifier.fit(*qin))
    assert found_by(classifier.set_params(device="cuda").fit(*qin)) == on_cpu
    assert set(classifier.levels_["device"]) == {"cuda"}


@pytest.mark.parametrize("interval", ["wilson", "Binomial"])
def test_the_first_documented_example_runs_every_level(reference, qin, tmp_path, interval):
    text = config_text(reference, "page_example").replace("wilson", interval)
    classifier = from_text(text, tmp_path).fit(*qin)
    assert classifier.levels_["k"].tolist() == list(range(1, 16))
    assert classifier.best_fit_ > 0.947


def test_the_quick_example_finds_the_model_of_gpredomics(reference, qin, qin_test, tmp_path):
    classifier = from_text(config_text(reference, "page_quick"), tmp_path).fit(*qin)
    assert classifier.best_fit_ == pytest.approx(0.9657794062849)
    assert classifier.best_model_.evaluate(*qin_test)["auc"] == pytest.approx(0.8666666666667)


@pytest.mark.parametrize("name", ["page_quick", "ter_raw_20k", "ratio_log_20k"])
def test_real_searches_repeat_to_the_bit(reference, qin, tmp_path, name, cpu_target, monkeypatch):
    classifier = from_text(config_text(reference, name), tmp_path)
    results = [found_by(classifier.set_params(n_threads=n).fit(*qin)) for n in (1, 3, 10)]
    monkeypatch.delenv("BEAMCORE_CPU_TARGET")
    assert results == [found_by(classifier.fit(*qin))] * 3


def test_counts_percentages_and_fractions_give_one_model(reference):
    folder = reference / "data/examples/crohn"
    study = read_cohort(folder / "X.tsv.gz", folder / "y.tsv")
    counts, y = study.X, study.y
    fractions = counts.div(counts.sum(axis=1), axis=0)
    shuffled = counts.iloc[::-1, np.random.default_rng(0).permutation(counts.shape[1])]
    results = [
        found_by(BeamClassifier(k_stop=5).fit(X, y[X.index]))
        for X in (counts, fractions, 100 * fractions, shuffled)
    ]
    assert results == [results[0]] * 4
