"""libn4m's C ABI, against the real library and its recorded results."""

import ctypes
import itertools
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bench import libn4m

import beamcore
from support import lacking, load_pls_case, reference_cases, run, run_python

OURS = Path(beamcore.get_prefix()) / "libn4m"
LIBRARY = str(OURS / "lib/libn4m.so.2")
X = np.random.default_rng(0).normal(size=(12, 6))
Y = X[:, :2] + X[:, 2:4]
HALVES = [(range(6), range(6, 12)), (range(6, 12), range(6))]


@pytest.fixture(scope="session")
def real():
    try:
        return libn4m.real_n4m()
    except subprocess.CalledProcessError:
        lacking("nirs4all-methods from PyPI")


@pytest.fixture(scope="session")
def both(real):
    return str(real / "n4m/lib/libn4m.so.2"), LIBRARY


@pytest.mark.parametrize("built_against", ["our headers", "the real library"])
def test_the_reference_client_prints_what_it_should(reference, real, tmp_path, built_against):
    flags = ["-DUSE_N4M_HEADER", f"-I{OURS}/include", f"-L{OURS}/lib"]
    if built_against == "the real library":
        flags = [f"-L{real}/n4m/lib", "-Wl,--allow-shlib-undefined"]
    source = reference / "cases/bve/abi_client.c"
    run("cc", "-std=c99", "-Wall", "-Werror", source, *flags, "-ln4m", "-o", tmp_path / "client")
    assert "N4M_2" in run("objdump", "-p", tmp_path / "client").stdout
    printed = run(tmp_path / "client", env={"LD_LIBRARY_PATH": OURS / "lib"}).stdout
    assert printed == source.with_suffix(".expected").read_text()


@reference_cases("bve/greedy_*.json")
def test_every_candidate_of_the_first_step_matches_n4m(case):
    X, Y = load_pls_case(case)
    config = {
        name: int(value) for name, value in case["config"].items() if name[-2:] in ("_x", "_y")
    }
    config["solver"] = {"nipals": 0, "simpls": 1, "svd": 5}[case["config"]["solver"]]
    count = case["params"]["n_components"]
    selector = libn4m.Selector(
        LIBRARY, 1, count, case["params"]["n_folds"], n_components=count, **config
    )
    # With several targets, n4m's NIPALS stops iterating early.
    tolerance = 1e-4 if config["solver"] == 0 and Y.shape[1] > 1 else 1e-6
    scores = selector.fit(X, Y).result_["candidate_rmse"][0]
    np.testing.assert_allclose(scores, case["first_step_candidate_rmse"], rtol=tolerance)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"X": np.asfortranarray(X, dtype=np.float32), "Y": Y[:, :1]},
        {"X": X.astype(np.int32)},
        {"X": X[::-1]},
        {"X": np.where(X > 1, np.nan, X)},
        {"Y": Y[:11]},
        {"Y": Y[:, :0]},
        {"n_steps": 0},
        {"n_steps": 5},
        {"min_features": 1},
        {"min_features": 6},
        {"folds": []},
        {"folds": HALVES[:1]},
        {"folds": HALVES * 2},
        {"folds": [(range(3), range(6, 12)), HALVES[1]]},
        {"folds": [(range(7), range(6, 12)), HALVES[1]]},
        {"folds": [(range(1), range(6, 12)), HALVES[1]]},
        {"folds": [([0, 0, 1], range(6, 12)), HALVES[1]]},
        {"folds": [(range(6), range(7, 13)), HALVES[1]]},
        {"algorithm": 8},
        {"deflation": 2},
    ],
)
def test_selections_and_statuses_equal_the_real_library(both, change):
    given = {"X": X, "Y": Y, "n_steps": 3, "min_features": 2, "solver": 1} | change
    data = given.pop("X"), given.pop("Y")
    theirs, ours = (libn4m.Selector(library, **given).fit(*data) for library in both)
    assert ours.status_ == theirs.status_
    assert bool(ours.message_) == (ours.status_ != 0)
    assert list(ours.result_) == list(theirs.result_)
    for key, value in theirs.result_.items():
        np.testing.assert_allclose(ours.result_[key], value, rtol=1e-9)


def test_other_algorithms_are_unsupported_with_a_message():
    selector = libn4m.Selector(LIBRARY, 1, 2, algorithm=3).fit(X, Y)
    assert selector.status_ == 10
    assert "N4M_ALGO_PLS_REGRESSION" in selector.message_


def test_fields_names_and_views_equal_the_real_library(both):
    fields = "n_components max_iter center_x scale_x center_y scale_y algorithm solver deflation"
    fields = [
        ("config", field) for field in f"{fields} store_scores store_diagnostics dtype".split()
    ]

    def answers(path):
        n4m = ctypes.CDLL(path)
        n4m.n4m_status_to_string.restype = n4m.n4m_get_version_string.restype = ctypes.c_char_p
        yield n4m.n4m_get_version_string(), n4m.n4m_get_abi_version_int()
        yield [n4m.n4m_status_to_string(status) for status in range(-1, 257)]
        yield [n4m.n4m_check_abi_compatibility(*v) for v in itertools.product((1, 2, 3), (20, 21))]
        for kind, field in [*fields, ("context", "backend"), ("context", "num_threads")]:
            handle, kept = ctypes.c_void_p(), ctypes.c_int32()
            getattr(n4m, f"n4m_{kind}_create")(ctypes.byref(handle))
            setter, getter = (getattr(n4m, f"n4m_{kind}_{verb}_{field}") for verb in ("set", "get"))
            yield field, setter(None, 1), getter(handle, None)
            for value in range(-1, 13):
                getter(handle, ctypes.byref(kept))
                yield field, kept.value, value, setter(handle, value)
            getattr(n4m, f"n4m_{kind}_destroy")(handle)
        for view in itertools.product((None, X.ctypes.data), *[(-1, 0, 1, 2)] * 4, (0, 1, 4)):
            yield view[1:], n4m.n4m_matrix_view_validate(ctypes.byref(libn4m.View(*view)))

    for theirs, ours in zip(*map(answers, both), strict=True):
        assert ours == theirs


def test_the_real_python_package_is_neither_shadowed_nor_overwritten(real):
    code = f"import sys; sys.path.append({str(real)!r}); import n4m; print(n4m.__file__)"
    assert run_python(code).stdout.startswith(str(real))
    assert not (Path(beamcore.get_prefix()).parent / "n4m").exists()
