"""Wavelengths and wavenumbers, as they appear in the names of columns."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from beamcore.common.arrays import Floats

Affixes = tuple[str, str]

_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)")
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")
_BEFORE_UNIT = re.compile(rf"{_NUMBER.pattern}(?= ?(nm|cm))")
_WAVENUMBER = re.compile(r"cm|wavenumber|raman|^wn", re.IGNORECASE)
_WAVELENGTH = re.compile(
    r"(?<![a-z])(nm|wl|wave\w*|lambda|nir|mir|spc|spec(tr\w*)?)(?![a-z])", re.I
)
_LONGEST_NIR = 2700  # nm
_LEAST_BANDS = 5


def numbered_series(names: Sequence[str]) -> dict[Affixes, dict[int, float]]:
    """For each prefix and suffix, the place and the number of each name such as ``X950.5 nm``."""
    series: dict[Affixes, dict[int, float]] = defaultdict(dict)
    for place, name in enumerate(names):
        if found := _BEFORE_UNIT.search(name) or _NUMBER.search(name):
            prefix, suffix = name[: found.start()].lower(), name[found.end() :].lower()
            affixes = _NUMBER.sub("", prefix) if prefix else "", suffix
            series[affixes][place] = float(found[0].replace(",", "."))
    return series


def spectral_axis(names: Sequence[str] | None) -> Floats | None:
    """The number in each name, if all are alike."""
    series = list(numbered_series(names or []).values())
    if len(series) != 1 or len(series[0]) < len(names or []):
        return None
    return np.array(list(series[0].values()))


def are_wavelengths(affixes: Affixes, numbers: dict[int, float]) -> bool:
    """They run one way, but for the seams of detectors, and are not a count of samples."""
    axis = np.array(list(numbers.values()))
    if len(axis) < _LEAST_BANDS or abs(np.sign(np.diff(axis)).mean()) < 0.9:
        return False
    if any(_WAVELENGTH.search(affix) or _WAVENUMBER.search(affix) for affix in affixes):
        return True
    is_count = axis.min() < 50 and not (axis % 1).any()
    return affixes in (("", ""), ("x", "")) and not is_count and axis.max() < 1e5


def axis_unit(names: Sequence[str], axis: Floats) -> str | None:
    """Either "nm" or "cm-1": as the names say, or else as the range and the order suggest."""
    if _WAVENUMBER.search(names[0]):
        return "cm-1"
    if "nm" in names[0].lower():
        return "nm"
    if axis.min() < 50 and axis.max() - axis.min() < max(len(axis), 50):
        return None
    return "cm-1" if axis.max() > _LONGEST_NIR or axis[0] > axis[-1] else "nm"


def plain_spelling(name: str, decimal: str = ".") -> str:
    """One spelling for ``950``, ``950.0`` and ``950,00``. `decimal` is the mark of the values."""
    if not _NUMBER.fullmatch(name):
        return name
    if _THOUSANDS.fullmatch(name) and decimal not in name:
        return name[:-4] + name[-3:]
    return repr(float(name.replace(",", "."))).removesuffix(".0")
