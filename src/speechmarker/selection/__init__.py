"""Feature selection methods, each a scikit-learn transformer. A class is imported when first used."""

from typing import Any

from speechmarker.selection.registry import METHODS, Method

_CLASSES = {method.class_name: method for method in (*METHODS.values(), Method("two_step", "TwoStep"))}

__all__ = list(_CLASSES)


def __getattr__(name: str) -> Any:
    if name not in _CLASSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _CLASSES[name].load()


def __dir__() -> list[str]:
    return __all__
