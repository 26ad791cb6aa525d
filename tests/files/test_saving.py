import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold

from beamcore import (
    BVE,
    BaggedBeamClassifier,
    BeamClassifier,
    SignedModel,
    VIPElimination,
    load,
    save,
    saving,
)
from support import found_by


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"language": "ratio", "data_type": ["zscore", "log"]},
        {"feature_selection_method": "bayesian_fisher"},
        {
            "data_type": "zscore",
            "outer_folds": 3,
            "importance": True,
            "voting": {"specialized": True},
            "threshold_ci_n_bootstrap": 20,
            "n_models_kept": 20,
        },
    ],
)
def test_a_classifier_comes_back_whole(cohort, path, settings, named):
    X, y = cohort.X if named else cohort.X.to_numpy(), cohort.y.map({0: "well", 1: "ill"})
    saved = BeamClassifier(k_stop=3, case_class="ill", **settings).fit(X, y)
    save(saved, path)
    loaded = load(path)
    assert loaded.get_params() == saved.get_params()
    assert found_by(loaded) == found_by(saved)
    assert loaded.features_.equals(saved.features_)
    assert np.array_equal(loaded.decision_function(X), saved.decision_function(X))
    assert np.array_equal(loaded.predict(X), saved.predict(X))
    assert np.array_equal(loaded.predict_proba(X), saved.predict_proba(X))
    assert len(loaded.family()) == len(saved.family())
    if saved.voting:
        assert loaded.folds_.equals(saved.folds_)
        assert loaded.importance_.equals(saved.importance_)
        assert np.array_equal(loaded.jury_.predict(X), saved.jury_.predict(X))


def test_a_single_model_comes_back_whole(cohort, path):
    found = BeamClassifier(data_type="zscore", k_stop=2).fit(cohort.X, cohort.y).best_model_
    for model in (found, SignedModel({3: 2, 0: -1}, classes=("a", "b"))):
        save(model, path)
        assert load(path) == model
        X = cohort.X.to_numpy()
        assert np.array_equal(load(path).decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("n_targets", [None, 1, 2])
def test_a_selector_comes_back_whole(spectra, path, n_targets):
    y = spectra.y if n_targets is None else np.power.outer(spectra.y.to_numpy(), [1, 2][:n_targets])
    saved = BVE(beam_width=3, keep=np.arange(2), choose="one_se").fit(spectra.X, y)
    save(saved, path)
    loaded = load(path)
    assert loaded.path_.equals(saved.path_)
    assert np.array_equal(loaded.predict(spectra.X), saved.predict(spectra.X))
    assert np.array_equal(loaded.fit(spectra.X, y).coef_, saved.coef_)


def test_a_splitter_is_saved_as_its_description(spectra, path):
    save(BVE(cv=KFold(4)).fit(spectra.X, spectra.y), path)
    with pytest.raises(ValueError, match=r"cv is the text 'KFold\(n_splits=4"):
        load(path).fit(spectra.X, spectra.y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Use a newer beamcore"),
        ({"format": "other"}, "not a beamcore model"),
        ({"models": []}, r"damaged \(models"),
        ({"features": ["another"]}, "damaged"),
        ({"epsilon": -1}, "damaged"),
    ],
)
def test_damaged_and_newer_files_are_refused(cohort, path, change, message):
    save(BeamClassifier(k_stop=1).fit(cohort.X, cohort.y), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        load(path)
    path.write_text(path.read_text()[:-9])
    with pytest.raises(ValueError, match="not a whole beamcore model"):
        load(path)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(spectra, path, monkeypatch):
    def fill_disk(_):
        raise OSError(28, "No space left on device")

    path.write_text("earlier")
    with pytest.raises(NotFittedError):
        save(BVE(), path)
    monkeypatch.setattr(os, "fsync", fill_disk)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        save(BVE().fit(spectra.X, spectra.y), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_a_scorecard_and_a_vip_selection_come_back_whole(cohort, spectra, path):
    bagged = BaggedBeamClassifier(n_estimators=9, case_class=0).fit(cohort.X, cohort.y)
    save(bagged, path)
    assert load(path).scorecard_ == bagged.scorecard_
    assert np.array_equal(
        load(path).cut(4).predict_proba(cohort.X), bagged.cut(4).predict_proba(cohort.X)
    )
    selector = VIPElimination(n_components=4).fit(spectra.X, spectra.y)
    save(selector, path)
    assert np.array_equal(load(path).transform(spectra.X), selector.transform(spectra.X))
    assert load(path).rounds_.to_json() == selector.rounds_.to_json()


@pytest.mark.parametrize("kind", [kind.__name__ for kind in saving._KINDS])
def test_files_of_format_version_1_still_give_their_outputs(kind):
    folder = Path(__file__).parent / "version_1"
    recorded = json.loads((folder / "outputs.json").read_text())
    model = load(folder / f"{kind}.json")
    for method, expected in recorded[kind].items():
        outputs = getattr(model, method)(pd.DataFrame(recorded["X"]))
        if outputs.dtype.kind == "f":
            expected = pytest.approx(np.array(expected), rel=1e-12)
        assert np.all(outputs == expected)


@pytest.mark.parametrize("kind", [kind.__name__ for kind in saving._KINDS])
@given(data=st.data())
def test_any_damage_gives_a_model_or_a_message(path, kind, data):
    content = node = json.loads((Path(__file__).parent / f"version_1/{kind}.json").read_text())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.booleans())):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, -1, 0, 10**30, 1e308, "", "x", [], [[]], {}]))
    path.write_text(json.dumps(content))
    try:
        outcome = type(load(path)).__name__ == kind
    except ValueError as error:
        outcome = str(error).startswith(str(path))
    assert outcome
