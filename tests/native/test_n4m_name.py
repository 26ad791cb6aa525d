"""The import path that beamcore shares with the real n4m."""

import inspect

import pytest

from n4m.feature_selection.wrapper import BVE
from support import run_python


def test_the_class_takes_exactly_the_arguments_of_n4m():
    defaults = {name: p.default for name, p in inspect.signature(BVE).parameters.items()}
    assert defaults == {"n_components": 2, "n_steps": 10, "min_features": None, "n_folds": 3}


@pytest.mark.parametrize("place", ["insert(0, {!r})", "append({!r})"])
def test_a_real_n4m_wins_wherever_it_is_on_the_path(tmp_path, place):
    package = tmp_path / "n4m/feature_selection"
    package.mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    (package / "__init__.py").touch()
    (package / "wrapper.py").write_text("BVE = 'the real one'")
    code = f"import sys; sys.path.{place.format(str(tmp_path))}\n"
    code += "from n4m.feature_selection.wrapper import BVE; print(BVE)"
    assert run_python(code).stdout.strip() == "the real one"
