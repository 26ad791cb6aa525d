"""A Gpredomics param.yaml, read and checked."""

import copy
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from beamcore.beam.config_schema import FOREIGN_SECTIONS, Sets, Settings
from beamcore.beam.labels import CONTROL, UNKNOWN
from beamcore.beam.options import beam_options
from beamcore.common.settings import SettingError, split_list
from beamcore.files.disk import PathLike
from beamcore.files.yaml_document import KeyPath, YamlDocument, yaml_text

FILE_KEYS = ("X", "y", "Xtest", "ytest", "feature_annotations", "sample_annotations")


@dataclass(frozen=True)
class Config:
    settings: Settings
    document: YamlDocument
    _parameters: dict[str, Any]

    def estimator_parameters(self) -> dict[str, Any]:
        """The arguments of a BeamClassifier that takes the file's labels 0, 1 and 2."""
        return copy.deepcopy(self._parameters)

    def full_text(self) -> str:
        """Every key with its value, and with paths that work from any folder."""
        content = self.settings.model_dump()
        for key in FILE_KEYS:
            if content["data"][key]:
                content["data"][key] = str(Path(content["data"][key]).absolute())
        return yaml_text(content)


def read_config(path: PathLike) -> Config:
    """An error gives the line and the key. What is passed over is reported as a warning."""
    document = YamlDocument(path)
    settings = document.validate(Settings, passed_over=FOREIGN_SECTIONS)
    if settings.general.algo.strip().lower() != "beam":
        raise document.error(
            ("general", "algo"),
            f"is {settings.general.algo!r}, but beamcore has the beam search only. Use algo: beam.",
        )
    parameters: dict[str, Any] = {}
    keys: dict[str, KeyPath] = {}
    for key, field, value in each_key(settings):
        for mark in field.metadata:
            if isinstance(mark, Sets):
                parameters[mark.parameter], keys[mark.parameter] = value, key
    parameters |= {
        "language": _searchable_languages(parameters["language"], document),
        "normalize": None,
        "inner_folds": settings.cv.inner_folds if settings.cv.inner_folds >= 2 else 3,
        "outer_folds": settings.cv.outer_folds if settings.general.cv else None,
        "voting": settings.voting.vote and settings.voting.model_dump(exclude_defaults=True),
        "importance": settings.importance.compute_importance
        and settings.importance.model_dump(exclude_defaults=True),
        "n_threads": parameters["n_threads"] or None,
        "case_class": CONTROL if settings.data.inverse_classes else None,
        "unknown_class": UNKNOWN,
        "device": "auto" if settings.general.gpu else "cpu",
    }
    try:
        beam_options(parameters)
    except SettingError as error:
        raise document.error(keys[error.name], error.problem) from None
    return Config(settings, document, parameters)


def each_key(settings: Settings) -> Iterator[tuple[KeyPath, FieldInfo, Any]]:
    for section_name, section in settings:
        for name, field in type(section).model_fields.items():
            yield (section_name, name), field, getattr(section, name)


def _searchable_languages(languages: str | list[str], document: YamlDocument) -> str | list[str]:
    listed = [str(language) for language in split_list(languages)]
    others = [language for language in listed if language.lower() != "pow2"]
    if not others or others == listed:
        return languages
    where = document.where(("general", "language"))
    warnings.warn(f"{where}: pow2 is left out, since no beam search builds it.", stacklevel=4)
    return ",".join(others)
