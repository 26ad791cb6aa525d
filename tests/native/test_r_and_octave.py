"""The R package and the MEX function, built against the installed library."""

import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from bench import bindings, libn4m

import beamcore
from support import lacking, run

PREFIX = beamcore.get_prefix()


class R:
    load = 'library(beamcore, lib.loc = "."); D <- read.csv("{}"); X <- D[, -1]; y <- D[, 1];'
    show = 'r <- {}; cat(sprintf("%.17g", c(r$best_rmse, r$selected_indices)))'
    catch = "tryCatch({}, error = function(e) cat(conditionMessage(e)))"
    endless = "X <- matrix(rnorm(3e6), 300); message('go'); bve_select(X, X[, 1], 5, Inf)"
    command, build = bindings.R, staticmethod(bindings.build_r)


class Octave:
    load = 'D = csvread("{}", 1, 0); X = D(:, 2:end); y = D(:, 1);'
    show = 'r = {}; printf("%.17g ", [r.best_rmse, r.selected_indices])'
    catch = "try, {}; catch e, disp(e.message), end"
    endless = 'X = randn(300, 1e4); fputs(stderr, "go\\n"); bve_select(X, X(:, 1), 5, Inf)'
    command, build = bindings.OCTAVE, staticmethod(bindings.build_octave)


@pytest.fixture(scope="module", params=[R, Octave])
def language(request, tmp_path_factory, spectra):
    language = request.param()
    if not shutil.which(language.command[0]):
        lacking(language.command[0])
    language.folder = tmp_path_factory.mktemp(request.param.__name__)
    language.build(language.folder, PREFIX)
    spectra.y.to_frame().join(spectra.X).to_csv(language.folder / "spectra.csv", index=False)
    return language


def evaluate(language, code, data="spectra.csv"):
    return run(*language.command, language.load.format(data) + code, cwd=language.folder).stdout


def selection(language, call, **options):
    rmse, *columns = map(float, evaluate(language, language.show.format(call), **options).split())
    return pytest.approx(rmse, rel=1e-9), [int(column) - 1 for column in columns]


def in_python(X, y, **settings):
    selector = beamcore.BVE(**settings).fit(X, y)
    return selector.rmse_by_step_.min(), selector.selected_indices_.tolist()


def test_gasoline_gives_one_selection_in_every_language(language, reference):
    path = reference / "data/pls/gasoline.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    X, y = table[:, 1:], table[:, 0]
    in_c = libn4m.Selector(
        f"{PREFIX}/libn4m/lib/libn4m.so.2", 40, 5, n_components=5, solver=1, scale_x=0
    )
    in_c = in_c.fit(X, y).result_
    found = selection(language, "bve_select(X, y, 5, 40)", data=path)
    assert found == in_python(X, y, n_components=5, n_steps=40)
    assert found == (in_c["best_rmse"], in_c["selected_indices"].tolist())


def test_defaults_whole_paths_several_targets_and_few_rows(language, spectra):
    X, y = spectra.X, spectra.y
    both, few = ("cbind(y, y^2)", "X[1:5, ], y[1:5]")
    if isinstance(language, Octave):
        both, few = ("[y, y.^2]", "X(1:5, :), y(1:5)'")
    assert selection(language, "bve_select(X, y, 3)") == in_python(X, y, n_components=3)
    expected = in_python(X, np.c_[y, y**2], n_steps=None, min_features=9)
    assert selection(language, f"bve_select(X, {both}, 2, Inf, 9)") == expected
    assert selection(language, f"bve_select({few}, 1)") == in_python(
        X[:5], y[:5], n_components=1, n_folds=2
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("bve_select(X, y, 6)", "Use min_features=6 or more"),
        ("bve_select(X, y, 2.5)", "n_components must be one whole number"),
        ("bve_select(X, y, 2, 0)", "n_steps must be one whole number"),
        ("bve_select('text', y, 2)", "X must be a"),
        ("bve_select(X, y * NaN, 2)", "y at row 0, column 0 is NaN"),
        ("bve_select(X, 1:3, 2)", "X has 45 rows but y has 3"),
    ],
)
def test_errors_arrive_as_the_errors_of_the_language(language, call, message):
    assert message in evaluate(language, language.catch.format(call))


def test_swapped_arguments_are_refused(language):
    assert "X must" in evaluate(language, language.catch.format("bve_select(y, X, 3)"))


def test_ctrl_c_stops_a_long_search(language):
    command = [*language.command, language.load.format("spectra.csv") + language.endless]
    with subprocess.Popen(
        command, cwd=language.folder, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline() == "go\n"
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=15) >= 0  # the whole search takes minutes
        finally:
            process.kill()
