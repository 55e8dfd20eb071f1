"""Checks a selector's or extractor's parameters against the types and ranges that its fields declare."""

import numbers
import types
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from speechmarker.errors import Problems, suggestion


@dataclass(frozen=True)
class Range:
    low: float
    high: float = float("inf")
    includes_low: bool = True

    def __contains__(self, value: float) -> bool:
        return (value >= self.low if self.includes_low else value > self.low) and value < self.high

    def __str__(self) -> str:
        lower = f"of at least {self.low:g}" if self.includes_low else f"above {self.low:g}"
        return lower if self.high == float("inf") else f"{lower} and under {self.high:.10g}"


Count = Annotated[int, Range(1)]
Positive = Annotated[float, Range(0, includes_low=False)]
NotNegative = Annotated[float, Range(0)]
Share = Annotated[float, Range(0, 1, includes_low=False)]
Seed = Annotated[int, Range(0, 2**32)] | np.random.RandomState | None
ClassWeight = Literal["balanced"] | dict | None


def check_parameters(owner: Any) -> None:
    problems = Problems()
    for name, kind in declared_parameters(owner.__class__).items():
        value = getattr(owner, name)
        if not _fits(value, kind):
            problems.append(f"{type(owner).__name__}: {name} must be {describe(kind)}, not {value!r}.")
    problems.raise_if_any()


def build[T](owner_class: type[T], options: Mapping[str, Any], **fixed: Any) -> T:
    """An instance with a user's `options`, checked. They cannot name a parameter that is `fixed`."""
    known = [name for name in declared_parameters(owner_class) if name not in fixed]
    problems = Problems(
        f"there is no option '{name}'. {suggestion(name, known)}" for name in options if name not in known
    )
    owner = owner_class(**{name: value for name, value in options.items() if name in known}, **fixed)
    with problems.collect():
        check_parameters(owner)
    problems.raise_if_any()
    return owner


def declared_parameters(owner_class: type) -> dict[str, Any]:
    hints = get_type_hints(owner_class, include_extras=True)
    return {field.name: hints[field.name] for field in fields(owner_class)}


def _fits(value: Any, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _fits(value, parts[0]) and value in parts[1]
    if origin in (Union, types.UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin is tuple:
        return isinstance(value, tuple | list | np.ndarray) and all(_fits(item, parts[0]) for item in value)
    if kind in (int, float):
        return isinstance(value, numbers.Integral if kind is int else numbers.Real) and not isinstance(value, bool)
    return isinstance(value, kind)


def describe(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return f"{describe(parts[0])} {parts[1]}"
    if origin in (Union, types.UnionType):
        return " or ".join(describe(part) for part in parts)
    if origin is Literal:
        return " or ".join(repr(part) for part in parts)
    if origin is tuple:
        return "a list" if parts[0] is object else f"a list, each item {describe(parts[0])}"
    plain = {int: "a whole number", float: "a number", str: "text", bool: "true or false", type(None): "None"}
    return plain.get(kind, f"a {kind.__name__}")
