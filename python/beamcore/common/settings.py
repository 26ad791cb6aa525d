"""From Python values to the core's numbers. The core checks their ranges."""

import difflib
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

# Takes a setting's name and value.
Converter = Callable[[str, Any], int | float]


class SettingError(ValueError):
    """One setting has a value that cannot be used."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name = name
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.name} {self.problem}"


def _is_number(word: str) -> bool:
    return word.replace(".", "", 1).isdecimal()


def suggestion(given: str, valid: Iterable[str]) -> str:
    """Names the nearest valid word, if one is near."""
    by_lower_case = {word.lower(): word for word in valid}
    near = difflib.get_close_matches(given.lower(), by_lower_case, n=1)
    if _is_number(given) and (wavelengths := list(filter(_is_number, by_lower_case))):
        near = [min(wavelengths, key=lambda word: abs(float(word) - float(given)))]
    return f" Did you mean {by_lower_case[near[0]]!r}?" if near else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def whole_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise SettingError(name, f"must be a whole number, but is {value!r}.")
    return int(value)


def real_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise SettingError(name, f"must be a number, but is {value!r}.")
    return float(value)


def switch(name: str, value: object) -> int:
    if not isinstance(value, bool | np.bool_):
        raise SettingError(name, f"must be True or False, but is {value!r}.")
    return int(value)


def count(name: str, value: object, most: int = 2**31 - 1) -> int:
    number = whole_number(name, value)
    if not 1 <= number <= most:
        limit = "at least 1" if number < 1 else f"at most {most}"
        raise SettingError(name, f"must be {limit}, but is {number}.")
    return number


def optional_count(name: str, value: object) -> int:
    """The core writes None as 0."""
    if value is None:
        return 0
    number = whole_number(name, value)
    if number < 1:
        raise SettingError(name, f"must be at least 1, or None, but is {number}.")
    return number


def share(name: str, value: object) -> float:
    number = real_number(name, value)
    if not 0 < number <= 1:
        raise SettingError(name, f"must be above 0 and at most 1, but is {number}.")
    return number


class Choice:
    """A setting that takes one of a few names, in any letter case."""

    def __init__(
        self,
        codes: Mapping[str, int],
        *,
        aliases: Mapping[str, str] | None = None,
        refused: Mapping[str, str] | None = None,
    ) -> None:
        """`refused` gives the reason for names that other programs accept."""
        self.codes = codes
        self.names = {code: name for name, code in codes.items()}
        self._refused = refused or {}
        self._spellings = {name.lower(): name for name in codes} | dict(aliases or {})

    def canonical(self, name: str, value: object) -> str:
        word = value.strip().lower() if isinstance(value, str) else ""
        if word in self._spellings:
            return self._spellings[word]
        reason = f", {self._refused[word]}" if word in self._refused else ""
        hint = "" if reason else suggestion(word, self.codes)
        raise SettingError(
            name, f"cannot be {value!r}{reason}.{hint} The choices are {', '.join(self.codes)}."
        )

    def __call__(self, name: str, value: object) -> int:
        return self.codes[self.canonical(name, value)]

    def several(self, name: str, value: object) -> int:
        """The flags of a list of names, or of names joined by commas."""
        words = split_list(value)
        if not words:
            raise SettingError(name, f"is empty. The choices are {', '.join(self.codes)}.")
        return sum({self(name, word) for word in words})


def split_list(value: object) -> list[object]:
    if isinstance(value, str):
        return [word.strip() for word in value.split(",") if word.strip()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def fill(options: object, converters: Mapping[str, Converter], values: Mapping[str, Any]) -> None:
    """Sets each field of one of the core's option structs that `converters` names."""
    for name, convert in converters.items():
        number = convert(name, values[name])
        try:
            setattr(options, name, number)
        except TypeError:
            raise SettingError(name, f"is {number}, which is out of range.") from None
