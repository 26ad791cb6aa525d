"""Small, readable models by fast subset search."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beamcore import datasets
    from beamcore._core import DeviceError
    from beamcore.beam.classifier import BeamClassifier
    from beamcore.beam.jury import Jury
    from beamcore.beam.matching import AbsentFeaturesWarning
    from beamcore.beam.signed_model import SignedModel
    from beamcore.common.installation import (
        cpu_target,
        cuda_device,
        get_cmake_dir,
        get_include,
        get_prefix,
    )
    from beamcore.common.runtime import Progress
    from beamcore.files.tables import read_table
    from beamcore.pls.bve import BVE
    from beamcore.pls.vip import VIPElimination, bve_pls
    from beamcore.saving import load, save

__all__ = [
    "BVE",
    "AbsentFeaturesWarning",
    "BeamClassifier",
    "DeviceError",
    "Jury",
    "Progress",
    "SignedModel",
    "VIPElimination",
    "bve_pls",
    "cpu_target",
    "cuda_device",
    "datasets",
    "get_cmake_dir",
    "get_include",
    "get_prefix",
    "load",
    "read_table",
    "save",
]

# Names are imported on first use, so that the command line starts without scikit-learn.
_HOMES = {
    "BVE": "pls.bve",
    "AbsentFeaturesWarning": "beam.matching",
    "Jury": "beam.jury",
    "BeamClassifier": "beam.classifier",
    "DeviceError": "_core",
    "Progress": "common.runtime",
    "SignedModel": "beam.signed_model",
    "VIPElimination": "pls.vip",
    "bve_pls": "pls.vip",
    "cpu_target": "common.installation",
    "cuda_device": "common.installation",
    "get_cmake_dir": "common.installation",
    "get_include": "common.installation",
    "get_prefix": "common.installation",
    "load": "saving",
    "read_table": "files.tables",
    "save": "saving",
    "__version__": "common.installation",
}


def __getattr__(name: str) -> object:
    if name == "datasets":
        return importlib.import_module("beamcore.datasets")
    if name not in _HOMES:
        raise AttributeError(f"module 'beamcore' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"beamcore.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
