"""Small, readable models by fast subset search."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beamcore import datasets, plots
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
    from beamcore.files.reading import read_metadata, read_table
    from beamcore.pls.bve import BVE
    from beamcore.pls.vip import VIPElimination, bve_pls
    from beamcore.saving import load, save
    from beamcore.scorecard.card import Scorecard
    from beamcore.scorecard.classifier import BaggedBeamClassifier
    from beamcore.studies.cohort import read_cohort
    from beamcore.studies.spectra import read_spectra
    from beamcore.studies.study import Study
    from beamcore.validation.result import Validation
    from beamcore.validation.run import validate

__all__ = [
    "BVE",
    "AbsentFeaturesWarning",
    "BaggedBeamClassifier",
    "BeamClassifier",
    "DeviceError",
    "Jury",
    "Progress",
    "Scorecard",
    "SignedModel",
    "Study",
    "VIPElimination",
    "Validation",
    "bve_pls",
    "cpu_target",
    "cuda_device",
    "datasets",
    "get_cmake_dir",
    "get_include",
    "get_prefix",
    "load",
    "plots",
    "read_cohort",
    "read_metadata",
    "read_spectra",
    "read_table",
    "save",
    "validate",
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
    "read_table": "files.reading",
    "read_metadata": "files.reading",
    "read_cohort": "studies.cohort",
    "read_spectra": "studies.spectra",
    "Study": "studies.study",
    "BaggedBeamClassifier": "scorecard.classifier",
    "Scorecard": "scorecard.card",
    "Validation": "validation.result",
    "validate": "validation.run",
    "save": "saving",
    "__version__": "common.installation",
}


def __getattr__(name: str) -> object:
    if name in ("datasets", "plots"):
        return importlib.import_module(f"beamcore.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'beamcore' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"beamcore.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
