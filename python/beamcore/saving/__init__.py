"""Fitted estimators as versioned JSON. Loading runs no code from the file."""

import json
from typing import Any

from pydantic import ValidationError

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.signed_model import SignedModel
from beamcore.common.installation import __version__
from beamcore.files.disk import PathLike, read_text, write_text
from beamcore.pls.bve import BVE
from beamcore.pls.vip import VIPElimination
from beamcore.saving.beam import SavedBeam
from beamcore.saving.bve import SavedBve
from beamcore.saving.schema import Saved
from beamcore.saving.scorecard import SavedScorecard
from beamcore.saving.signed_model import SavedSignedModel
from beamcore.saving.vip import SavedVip
from beamcore.scorecard.classifier import BaggedBeamClassifier

FORMAT = "beamcore-model"
FORMAT_VERSION = 1

_KINDS: dict[type, type[Saved]] = {
    BeamClassifier: SavedBeam,
    BaggedBeamClassifier: SavedScorecard,
    BVE: SavedBve,
    VIPElimination: SavedVip,
    SignedModel: SavedSignedModel,
}


def save(estimator: Any, path: PathLike) -> None:
    """Write a fitted estimator or a SignedModel as JSON, whole or not at all."""
    write_text(path, model_text(estimator))


def model_text(estimator: Any) -> str:
    kind = next((kind for kind in _KINDS if isinstance(estimator, kind)), None)
    if kind is None:
        names = ", ".join(kind.__name__ for kind in _KINDS)
        raise TypeError(f"Cannot save a {type(estimator).__name__}. These can be saved: {names}.")
    heading = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "beamcore_version": __version__,
        "kind": kind.__name__,
    }
    content = _KINDS[kind].of(estimator).model_dump(mode="json", exclude_defaults=True)
    return _readable(heading | content)


def load(path: PathLike) -> Any:
    """Read what :func:`save` wrote. Predictions are then the same to the bit."""
    try:
        content = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{path}: not a whole beamcore model. It is not JSON: {error}.") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise ValueError(f'{path}: not a beamcore model. It lacks "format": "{FORMAT}".')
    version = content.pop("format_version", None)
    writer = content.pop("beamcore_version", "unknown")
    kind = content.pop("kind", None)
    schema = next((saved for known, saved in _KINDS.items() if known.__name__ == kind), None)
    if version != FORMAT_VERSION or schema is None:
        raise ValueError(
            f"{path}: a {kind} in format version {version}, from beamcore {writer}, cannot be read "
            f"by beamcore {__version__} (format version {FORMAT_VERSION}). Use a newer beamcore."
        )
    try:
        return schema.model_validate(content).restore()
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        problem = str(error)
    raise ValueError(f"{path}: the model is damaged ({problem}). Save it again.")


def _readable(content: dict[str, Any]) -> str:
    """One line for each entry, setting and table row."""

    def compact(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def entry(value: Any) -> str:
        if isinstance(value, dict) and value:
            lines = [f"{compact(name)}: {compact(item)}" for name, item in value.items()]
            return "{\n    " + ",\n    ".join(lines) + "\n  }"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(compact, value)) + "\n  ]"
        return compact(value)

    entries = [f"  {compact(name)}: {entry(value)}" for name, value in content.items()]
    return "{\n" + ",\n".join(entries) + "\n}\n"
