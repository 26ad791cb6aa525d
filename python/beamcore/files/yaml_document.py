"""A YAML file of settings, checked against a pydantic model, with errors that give the line."""

import io
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError

from beamcore.common.settings import SettingError, suggestion
from beamcore.files.disk import PathLike, read_text

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[str, ...]

_MAX_CHARACTERS = 200_000
_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number, with a decimal point if any",
    "string_type": "text",
    "list_type": "a list",
    "model_type": "a section of keys",
}


class YamlDocument:
    """Keys match in any letter case, and a key with no value is unset."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self._places: dict[KeyPath, tuple[int, str]] = {}
        text = read_text(path)
        if len(text) > _MAX_CHARACTERS:
            raise ValueError(
                f"{path}: over {_MAX_CHARACTERS} characters is not a file of settings."
            )
        try:
            self._root = YAML(typ="rt").load(text)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            tabs = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
            raise ValueError(f"{path}:{line}: not valid YAML: {error.problem}.{tabs}") from None
        except Exception as error:  # ruamel raises all kinds on a tag that does not suit its value
            raise ValueError(f"{path}: not valid YAML: {error}") from None

    def validate(self, model: type[Model], *, passed_over: Collection[str] = ()) -> Model:
        root = self._root if self._root is not None else {}
        if not isinstance(root, Mapping):
            sections = ", ".join(model.model_fields)
            raise ValueError(f"{self.path}:1: expected sections of keys, such as {sections}.")
        try:
            return model.model_validate(self._plain(root, model, (), passed_over))
        except ValidationError as error:
            raise self._explain(error.errors()[0]) from None

    def where(self, key: KeyPath) -> str:
        """The file, the line and the key as it was written."""
        if key not in self._places:
            return f"{self.path}: {'.'.join(key)}"
        line, written = self._places[key]
        return f"{self.path}:{line}: {'.'.join([*key[:-1], written])}"

    def error(self, key: KeyPath, problem: str) -> ValueError:
        return ValueError(f"{self.where(key)} {problem}")

    def _plain(
        self, node: Any, model: type[BaseModel], parents: KeyPath, passed_over: Collection[str] = ()
    ) -> dict[str, Any]:
        fields = _fields_by_spelling(model)
        plain: dict[str, Any] = {}
        for written, value in node.items():
            spelling = str(written).lower()
            line = _line_of(node, written)
            if spelling in passed_over and not isinstance(value, str | int | float):
                continue
            if spelling not in fields:
                raise self._unknown(line, parents, str(written), model)
            name = fields[spelling]
            if name in plain and value is not None:
                raise self.error((*parents, name), f"is set again on line {line}, as {written!r}.")
            if value is None:
                continue
            self._places[(*parents, name)] = (line, str(written))
            section = model.model_fields[name].annotation
            if (
                isinstance(section, type)
                and issubclass(section, BaseModel)
                and isinstance(value, Mapping)
            ):
                value = self._plain(value, section, (*parents, name))
            plain[name] = (
                [_scalar(item) for item in value] if isinstance(value, list) else _scalar(value)
            )
        return plain

    def _unknown(
        self, line: int, parents: KeyPath, written: str, model: type[BaseModel]
    ) -> ValueError:
        kind = "key" if parents else "section"
        hint = suggestion(written, model.model_fields)
        hint = hint or f" The {kind}s here are {', '.join(model.model_fields)}."
        return ValueError(
            f"{self.path}:{line}: unknown {kind} {'.'.join([*parents, written])!r}.{hint}"
        )

    def _explain(self, error: ErrorDetails) -> ValueError:
        key = tuple(str(part) for part in error["loc"])
        while len(key) > 1 and key not in self._places:
            key = key[:-1]
        return self.error(key, problem_of(error))


def problem_of(error: ErrorDetails) -> str:
    """What is wrong with a value, as the rest of a sentence that starts with its name."""
    if isinstance(cause := error.get("ctx", {}).get("error"), SettingError):
        return cause.problem
    expected = _EXPECTED.get(error["type"])
    rule = f"must be {expected}" if expected else error["msg"].replace("Input should", "must")
    given = error["input"]
    if (
        isinstance(given, str)
        and error["type"] in _EXPECTED
        and given.replace(".", "", 1).isdecimal()
    ):
        return f"{rule}, but is the text {given!r}. Remove the quotes."
    return (
        f"{rule}, but is {repr(given) if isinstance(given, str | int | float) else _kind(given)}."
    )


def yaml_text(content: dict[str, Any]) -> str:
    text = io.StringIO()
    YAML(typ="rt").dump(content, text)
    return text.getvalue()


def _kind(value: object) -> str:
    """Containers are never printed: aliases can make a small file hold a huge one."""
    return (
        "a section"
        if isinstance(value, Mapping)
        else f"a {'list' if isinstance(value, list) else type(value).__name__}"
    )


def _scalar(value: Any) -> Any:
    """Without the subclasses that ruamel.yaml uses to remember a value's spelling."""
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    return value


def _line_of(node: Any, key: object) -> int:
    place = (node.lc.data or {}).get(key)  # a merged key has none of its own
    return int(place[0] if place else node.lc.line) + 1


def _fields_by_spelling(model: type[BaseModel]) -> dict[str, str]:
    fields = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        for spelling in alias.choices if isinstance(alias, AliasChoices) else [name]:
            fields[str(spelling).lower()] = name
    return fields
