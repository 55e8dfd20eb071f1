"""Speech biomarkers of dementia: from recordings to ranked, cross-validated features."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from speechmarker.errors import InputError

if TYPE_CHECKING:
    from speechmarker.features.standalone import extract, extract_all

__all__ = ["InputError", "extract", "extract_all"]


def __getattr__(name: str) -> Any:
    # Imported when first used, so that `speechmarker.selection` needs no audio library.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("speechmarker.features.standalone"), name)
