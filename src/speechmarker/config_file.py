"""Reading `config.yaml`, with messages that name the line and the cure."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.events import AliasEvent

from speechmarker.config import Analysis, Config, Section
from speechmarker.errors import InputError, suggestion
from speechmarker.files import read_text

MOST_MEGABYTES = 1
_MOST_ALIASES = 20
# A key that is itself a mapping, as in {{name}}, raises TypeError, and an impossible date ValueError.
_UNREADABLE = (YAMLError, RecursionError, ValueError, TypeError)


def read_settings(path: Path) -> dict[str, Any]:
    """The file's keys and values, not yet checked."""
    text = read_text(path, MOST_MEGABYTES)
    try:
        if sum(isinstance(event, AliasEvent) for event in YAML().parse(text)) > _MOST_ALIASES:
            raise InputError(f"{path}: has over {_MOST_ALIASES} aliases (*name), the limit. Write the values out.")
        settings = YAML().load(text)
    except _UNREADABLE as error:
        if isinstance(error, InputError):
            raise
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: is not valid YAML "
            f"({getattr(error, 'problem', error)}). Indent with spaces, give each key once, and put single "
            "quotes round a value that has a colon, a backslash or a bracket."
        ) from None
    if not isinstance(settings, dict):
        raise InputError(f"{path}: must hold keys and values, starting with `corpus:`.")
    return settings


def parse_options(options: Iterable[str]) -> dict[str, Any]:
    """From `name=value`, each value being YAML."""
    parsed = {}
    for option in options:
        name, equals, value = option.partition("=")
        try:
            parsed[name.strip()] = YAML(typ="safe").load(value if equals else "[")
        except _UNREADABLE:
            raise InputError(f"The option '{option}' cannot be read. Write it as name=value.") from None
    return parsed


def overridden(settings: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in overrides.items():
        both_sections = isinstance(value, Mapping) and isinstance(settings.get(key), dict)
        settings[key] = overridden(settings[key], value) if both_sections else value
    return settings


def validate(settings: dict[str, Any], path: Path) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise InputError(*(_explain(fault, settings, path) for fault in error.errors())) from None


def _explain(fault: Any, settings: Any, path: Path) -> str:
    keys = [key for key in fault["loc"] if key != "[key]"]
    line = _line_of(keys, settings)
    name = ".".join(key for key in keys if isinstance(key, str))
    place = f"{path}, line {line}" if line else str(path)
    if fault["type"] == "extra_forbidden":
        return f"{place}: unknown key '{name}'. {_nearest_key(keys)}"
    if fault["type"] == "missing":
        return f"{place}: '{name}' is missing. Add it."
    if fault["type"] == "value_error":
        return f"{place}: {name or 'the config'}: {fault['ctx']['error']}"
    expected = "should hold keys and values" if fault["type"] in ("model_type", "dict_type") else fault["msg"]
    return f"{place}: {name}: {expected.removeprefix('Input ')}, not {str(fault['input'])[:60]!r}."


def _line_of(keys: list, node: Any) -> int | None:
    line = None
    for key in keys:
        if not isinstance(node, CommentedMap | CommentedSeq) or key not in (node.lc.data or {}):
            break
        line, node = node.lc.data[key][0] + 1, node[key]
    return line


def _nearest_key(keys: list) -> str:
    sections = {"": Config} | {
        name: field.annotation
        for name, field in Config.model_fields.items()
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section)
    }
    unknown = str(keys[-1])
    for name, section in sections.items():
        if unknown in section.model_fields and keys[0] != "analyses":
            return f"It belongs {f'under `{name}:`' if name else 'at the top level'}."
    return suggestion(unknown, sections.get(keys[0] if len(keys) > 1 else "", Analysis).model_fields)
