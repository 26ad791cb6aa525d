"""The import path ``n4m.feature_selection.wrapper.BVE``, served by beamcore.

If the real n4m is installed anywhere, it takes this package's place.
"""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def _is_ours(package: Path) -> bool:
    return (package / "_beamcore.py").exists()


def _find_real_n4m() -> importlib.machinery.ModuleSpec | None:
    elsewhere = [entry for entry in sys.path if not _is_ours(Path(entry, __name__))]
    for finder in sys.meta_path:
        path = elsewhere if finder is importlib.machinery.PathFinder else None
        spec = finder.find_spec(__name__, path)
        if spec and spec.origin and not _is_ours(Path(spec.origin).parent):
            return spec
    return None


def _hand_over() -> None:
    spec = _find_real_n4m()
    if spec and spec.loader:
        sys.modules[__name__] = real = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(real)


_hand_over()
