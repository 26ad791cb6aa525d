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
        (", features_in_rows: false", "Set features_in_rows: true"),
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
