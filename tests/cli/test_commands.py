import importlib
import io
import os
import pty
import re
import subprocess
import sys
import termios

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import beamcore
from beamcore.cli import main
from support import run_python

QUICK = ["--k-stop", "3", "--scorecard", "0", "--no-validate"]


@pytest.fixture
def invoke(cohort, spectra, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort.X.T.to_csv("X.tsv", sep="\t")
    cohort.y.map({0: "healthy", 1: "cancer"})[::-1].to_csv("y.csv")
    spectra.y.to_frame().assign(batch=np.arange(45) // 15).join(spectra.X).to_csv("spectra.csv")
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def printed(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), sep="\t", index_col=0)


def test_beam_gives_what_python_does_and_predict_applies_it(invoke, cohort):
    result = invoke("beam", "X.tsv", "--labels", "y.csv", "--k-stop", "4", "--out", "out")
    y = cohort.y.map({0: "healthy", 1: "cancer"})
    expected = beamcore.BeamClassifier(k_stop=4, case_class="cancer")
    assert f"{beamcore.validate(expected, cohort.X, y).score:.3f}" in result.stdout
    assert "Scorecard: out-of-fold AUC" in result.stdout
    assert "120 samples by 150 features" in result.stderr

    cohort.X.iloc[::-1, ::-1].assign(crp=1e7).to_excel("new.xlsx")
    table = printed(invoke("predict", "out/model.json", "new.xlsx"))[::-1]
    model = expected.fit(cohort.X, y).best_model_
    assert table["score"].tolist() == pytest.approx(model.decision_function(cohort.X), rel=1e-12)
    assert ((table["probability"] > 0.5) == (table["prediction"] == "cancer")).all()

    scores = printed(invoke("predict", "out/scorecard.json", "X.tsv"))["score"]
    points = printed(invoke("predict", "out/scorecard.json", "X.tsv", "--explain", "sample_007"))
    assert (len(points), points["points"].sum()) == (40, scores["sample_007"])


def test_one_sample_that_lacks_taxa_is_scored_and_they_are_named(invoke, cohort):
    invoke("beam", "X.tsv", "--labels", "y.csv", *QUICK, "--out", "out")
    model = beamcore.load("out/model.json").best_model_
    taxon = next(iter(model.coefficients))
    sample = cohort.X[cohort.X[taxon] == 0][:1]
    sample.T[sample.iloc[0] > 0].to_csv("one.csv")
    result = invoke("predict", "out/model.json", "one.csv")
    assert printed(result)["score"].tolist() == pytest.approx(
        model.decision_function(sample), rel=1e-12
    )
    assert result.stderr.count(taxon) == 1


def test_bve_validates_by_group_and_predict_takes_wavelengths_by_value(invoke, spectra):
    arguments = "bve spectra.csv --target analyte --groups batch --out out --keep 1100-1140"
    result = invoke(*arguments.split(), "--exclude", "2400-2500")
    assert "Validating in 3 folds, since there are 3 groups" in result.stderr
    assert pd.read_csv("out/predictions.csv").groupby("fold").size().tolist() == [15] * 3
    model = beamcore.load("out/model.json")
    assert model.support_[:3].all()
    assert model.feature_names_in_[-1] == "2380"

    spectra.X.iloc[:, ::-1].add_prefix("X").to_csv("new.csv")
    table = printed(invoke("predict", "out/model.json", "new.csv"))
    assert np.allclose(table["analyte"], model.predict(spectra.X[model.feature_names_in_]))
    spectra.X.drop(columns="1120").to_csv("new.csv")
    assert (
        "lacks 1 of the model's 65 columns: 1120"
        in invoke("predict", "out/model.json", "new.csv").stderr
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("beam absent.tsv --labels y.csv", "absent.tsv: No such file"),
        ("beam X.tsv --labels absent.csv", "absent.csv: No such file"),
        ("beam X.tsv --labels y.csv --case canser", "Did you mean 'cancer'"),
        ("beam X.tsv --labels y.csv --folds 61", "has 60 samples. Use --folds 60"),
        ("beam X.tsv --labels y.csv --language tre", "Did you mean 'ter'"),
        ("beam X.tsv --labels y.csv --include taxon_1000", "names no single feature"),
        ("beam X.tsv --labels y.csv --sheet A", "has no sheets"),
        ("bve spectra.csv --target analite", "Did you mean 'analyte'"),
        ("bve spectra.csv --target analyte --keep 5-7", "The columns run from 1100 to 2500"),
        ("predict y.csv X.tsv", "not a whole beamcore model"),
    ],
)
def test_a_mistake_is_one_message_and_no_output(invoke, tmp_path, command, message):
    result = invoke(*command.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines()[-1].startswith("error: ")
    assert message in result.stderr
    assert not (tmp_path / "beamcore-results").exists()


def test_force_replaces_all_of_an_earlier_run_and_nothing_else(invoke, tmp_path):
    command = ["beam", "X.tsv", "--labels", "y.csv", *QUICK, "--force", "--out"]
    invoke("bve", "spectra.csv", "--target", "analyte", "--out", "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    invoke(*command, "out")
    names = {file.name for file in (tmp_path / "out").iterdir()}
    assert names == {"model.json", "report.html", "models.csv", "features.csv", "notes.txt"}
    (tmp_path / "features.csv").write_text("mine")
    assert "would be lost" in invoke(*command, ".").stderr


def test_a_full_disk_leaves_the_earlier_run_whole(invoke, tmp_path, monkeypatch):
    def fill_disk(_):
        if len(list((tmp_path / "out").glob(".*"))) == 3:
            raise OSError(28, "No space left on device")

    def contents():
        return {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}

    command = ["beam", "X.tsv", "--labels", "y.csv", *QUICK, "--force", "--out", "out"]
    invoke(*command)
    before = contents()
    monkeypatch.setattr(os, "fsync", fill_disk)
    assert "No space left" in invoke(*command, "--data-type", "prev").stderr
    assert contents() == before


def test_a_run_that_is_killed_while_writing_leaves_no_result(invoke, tmp_path):
    command = ["beam", "X.tsv", "--labels", "y.csv", *QUICK, "--out", "out"]
    code = f"""
import os, signal, beamcore.cli
os.fsync = lambda _: len(os.listdir("out")) < 2 or os.kill(os.getpid(), signal.SIGKILL)
beamcore.cli.main({command})"""
    assert run_python(code, check=False).returncode == -9
    assert list((tmp_path / "out").glob("[!.]*")) == []
    assert invoke(*command).exit_code == 0


@pytest.mark.parametrize(
    ("command", "estimator"),
    [("beam", beamcore.BeamClassifier()), ("bve", beamcore.BVE.recommended(100, 100))],
)
def test_the_defaults_in_the_help_are_the_estimators(command, estimator):
    settings = estimator.get_params()
    shown = {
        option.name: match[1]
        for option in main.commands[command].params
        if option.name in settings
        and (match := re.search(r"\[default: (\S+)\]", getattr(option, "help", None) or ""))
    }
    assert len(shown) > 1
    assert shown == {name: str(settings[name]) for name in shown}


def test_ctrl_c_during_validation_keeps_the_model(invoke, tmp_path, monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("beamcore.cli.fitting.validate", stop)
    assert invoke("beam", "X.tsv", "--labels", "y.csv", "--out", "out").exit_code == 130
    assert beamcore.load("out/model.json").best_model_.k > 0
    assert "Nothing was validated" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("search", "data"),
    [("beam", ["X.tsv", "--labels", "y.csv"]), ("bve", ["spectra.csv", "--target", "analyte"])],
)
def test_ctrl_c_during_the_report_keeps_the_model(search, data, invoke, tmp_path, monkeypatch):
    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(importlib.import_module(f"beamcore.cli.{search}"), f"{search}_report", stop)
    assert invoke(search, *data, "--no-validate", "--out", "out").exit_code == 130
    assert beamcore.load("out/model.json").n_features_in_ > 0
    assert not (tmp_path / "out/report.html").exists()


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(invoke):
    command = [sys.executable, "-m", "beamcore", "bve", "spectra.csv", "--target", "analyte"]
    command += ["--permutations", "60"]
    assert "validation" not in subprocess.run(command, capture_output=True, text=True).stderr
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown:
        termios.tcsetwinsize(terminal, (24, 80))
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.close(terminal)
        assert b"of 65 |" in shown.read(1 << 16)


@pytest.mark.parametrize("command", main.commands)
def test_help_has_examples(invoke, command):
    assert f"  beamcore {command} " in invoke(command, "--help").stdout


def test_small_test_sets_get_the_scores_that_they_can_bear(invoke, cohort):
    pd.DataFrame({"class": cohort.y, "part": (cohort.y == 0) & (np.arange(120) < 30)}).to_csv(
        "y.csv"
    )
    shown = invoke("beam", "X.tsv", "--labels", "y.csv", "--test", "part=true", *QUICK).stdout
    assert "Test specificity" in shown
    shown = invoke(
        "bve", "spectra.csv", "--target=analyte", "--groups=batch", "--test=batch=0"
    ).stdout
    lower, upper = re.search(r"Test RMSE.*interval (\S+) to (\S+)\)", shown).groups()
    assert float(lower) < float(upper)
