import pandas as pd
import pytest
from click.testing import CliRunner

import beamcore
from beamcore.cli import main
from support import gpu_name, run, run_python

CONFIG = """
general: {language: ter, data_type: log, k_penalty: 0.001, n_model_to_display: 2%s}
beam: {k_stop: 3}
data: {X: X.tsv, y: y.tsv%s}
"""


@pytest.fixture
def invoke(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort.X[:80].T.to_csv("X.tsv", sep="\t")
    cohort.X[80:].T[::-1].to_csv("test.csv")
    cohort.y[::-1].to_csv("y.tsv", sep="\t")

    def run_config(*arguments, general="", data=", Xtest: test.csv, ytest: y.tsv"):
        (tmp_path / "param.yaml").write_text(CONFIG % (general, data))
        return CliRunner().invoke(main, ["run", "param.yaml", *arguments], catch_exceptions=False)

    return run_config


def test_run_prints_levels_and_metrics_and_saves_the_model(invoke, cohort):
    result = invoke("--out", "out")
    expected = beamcore.BeamClassifier.from_config("param.yaml").fit(cohort.X[:80], cohort.y[:80])
    assert beamcore.load("out/model.json").best_model_ == expected.best_model_
    test_auc = expected.best_model_.evaluate(cohort.X[80:], cohort.y[80:])["auc"]
    for text in (
        str(expected.best_model_),
        f"AUC {test_auc:.3f}",
        f"{expected.n_models_scored_:,}",
    ):
        assert text in result.stdout
    assert "80 samples" in result.stderr


def test_earlier_results_are_replaced_only_if_asked(invoke, tmp_path):
    assert [invoke().exit_code for _ in range(2)] == [0, 0]
    assert (tmp_path / "beamcore-results-2/model.json").exists()
    assert "--force" in invoke("--out", "beamcore-results").stderr
    assert invoke("--out", "beamcore-results", "--force").exit_code == 0


def test_without_a_test_table_a_balanced_share_is_held_out(invoke, cohort):
    n_cases = round(cohort.y[:80].sum() * 0.25 + 1e-9)
    result = invoke(data=", holdout_ratio: 0.25")
    assert f"Cases (label 1): {n_cases}," in result.stderr.split("held out")[1]
    assert result.stdout == invoke(data=", holdout_ratio: 0.25").stdout
    assert result.stdout != invoke(data=", holdout_ratio: 0.25", general=", seed: 1").stdout


@pytest.mark.parametrize("key", ["", "cv: {stratify_by: pair}"])
def test_small_strata_do_not_shrink_the_holdout(invoke, cohort, key):
    pd.DataFrame({"sample": cohort.X.index, "pair": [n // 2 for n in range(120)]}).to_csv(
        "samples.csv"
    )
    result = invoke(data=f", sample_annotations: samples.csv}}\n{key}\nvoting: {{")
    assert "held out from data.X): 16 samples by 150 features" in result.stderr


def test_classes_can_be_named_and_inverted(invoke):
    assert "ill if" in invoke(data=", classes: [well, ill]").stdout
    assert "well if" in invoke(data=", classes: [well, ill], inverse_classes: true").stdout


def test_unlabelled_samples_are_named(invoke, cohort):
    cohort.y[2:].to_csv("y.tsv", sep="\t")
    assert "count as unknown: sample_001, sample_002" in invoke().stderr


@pytest.mark.skipif(gpu_name() is not None, reason="there is a GPU")
def test_gpu_true_without_one_says_so_in_one_line(invoke):
    result = invoke(general=", gpu: true")
    assert result.stdout == invoke().stdout
    assert sum("on the CPU" in line for line in result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            ", Xtest: absent.tsv, ytest: y.tsv",
            "param.yaml:4: data.Xtest is 'absent.tsv', but there is no",
        ),
        (", Xtest: test.csv", "data.ytest is not set"),
        (", features_in_rows: false", "the other way round: change features_in_rows"),
        (", Xtest: test.csv, ytest: test.csv", "names none of the samples"),
    ],
)
def test_a_mistake_is_one_message_and_no_output(invoke, tmp_path, data, message):
    result = invoke(data=data)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("error: ")
    assert message in result.stderr
    assert not (tmp_path / "beamcore-results").exists()


def test_the_demo_recovers_what_it_planted(tmp_path):
    shown = run("beamcore", "demo", "--out", tmp_path).stdout
    assert "simulated" in shown
    assert "Recovered 6 of the 6 planted taxa" in shown
    assert beamcore.load(tmp_path / "bve/model.json").support_.sum() < 60


def test_help_imports_no_heavy_library():
    code = "import sys, beamcore.cli; print({'sklearn', 'pandas', 'numpy'} & set(sys.modules))"
    assert run_python(code).stdout.strip() == "set()"


EVERYTHING = """
general:
  language: bin, ter,pow2
  data_type: prev,zscore
  cv: true
  csv_report: true
  threshold_ci_n_bootstrap: 50
  user_feature_penalties_weight: 1
data:
  X: X.tsv
  y: y.tsv
  feature_annotations: taxa.csv
  sample_annotations: samples.csv
  inverse_classes: true
  max_features_per_class: 500
beam: {k_stop: 3, max_nb_of_models: 200, n_models_kept: 40}
cv: {overfit_penalty: 0.5, inner_folds: 2, outer_folds: 3, stratify_by: Site}
voting: {vote: true, complete_display: true}
importance: {compute_importance: true, n_permutations_mda: 10}
"""


@pytest.fixture
def everything(invoke, cohort, tmp_path):
    X = cohort.X[:80].add_prefix("=")
    X.T.to_csv("X.tsv", sep="\t")
    penalties = {"Feature": X.columns, "Feature penalty": [5, 0] * 75, "Phylum": "Bacillota"}
    pd.DataFrame(penalties).to_csv("taxa.csv", index=False)
    pd.DataFrame({"sample": X.index, "site": ["a", "b", "b", "c"] * 20}).to_csv("samples.csv")
    (tmp_path / "all.yaml").write_text(EVERYTHING)
    return lambda *arguments: CliRunner().invoke(main, ["run", *arguments], catch_exceptions=False)


def test_the_written_settings_rerun_to_the_same_result_from_anywhere(
    everything, tmp_path, monkeypatch
):
    first = everything("all.yaml", "--out", "first")
    for text in (
        "Outer folds",
        "Family of Best",
        "Importance",
        "Jury:",
        "Votes on test",
        "Bacillota",
    ):
        assert text in first.stdout
    monkeypatch.chdir(tmp_path / "first")
    assert everything("settings.yaml", "--out", "../second").stdout == first.stdout
    for file in (tmp_path / "first").iterdir():
        assert file.read_text() == (tmp_path / "second" / file.name).read_text()


def test_annotated_penalties_apply_and_names_stay_text_in_tables(everything):
    everything("all.yaml", "--out", "out")
    chosen = beamcore.load("out/model.json").best_model_.coefficients
    assert all(int(name[-3:]) % 2 == 0 for name in chosen)
    assert pd.read_csv("out/features.csv")["feature"].str.startswith("'=taxon").all()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "samples.csv",
            "site",
            "sites",
            "is 'Site', which is not a column of samples.csv. Did you mean",
        ),
        ("samples.csv", "sample_002,b", "sample_002,", "samples.csv lacks sample_002"),
        (
            "taxa.csv",
            "=taxon_001,5",
            "=taxon_001,high",
            "taxa.csv:2: 'high' in column 'Feature penalty'",
        ),
        ("all.yaml", "taxa.csv", "absent.csv", "data.feature_annotations is 'absent.csv', but"),
        (
            "all.yaml",
            "outer_folds: 3",
            "outer_folds: 50",
            "outer_folds is 50, which needs 50 samples of each class",
        ),
        (
            "all.yaml",
            "vote: true",
            "method: majorty",
            "voting.method cannot be 'majorty'. Did you mean",
        ),
    ],
)
def test_faults_in_annotations_and_folds_are_named(everything, tmp_path, file, old, new, message):
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    assert message in everything("all.yaml").stderr


def test_a_test_table_in_other_units_or_of_training_samples_is_pointed_out(invoke, cohort):
    (cohort.X[70:] / 100).T.to_csv("test.csv")
    notes = invoke().stderr
    assert "give both in the same units" in notes
    assert "10 test sample(s) have the names of training samples" in notes
