"""Speech biomarkers of dementia: from recordings to ranked, cross-validated features."""

from typing import TYPE_CHECKING, Any

from speechmarker.errors import InputError

if TYPE_CHECKING:
    from speechmarker.features.standalone import extract

__all__ = ["InputError", "extract"]


def __getattr__(name: str) -> Any:
    # Imported when first used, so that `speechmarker.selection` needs no audio library.
    if name != "extract":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from speechmarker.features.standalone import extract

    return extract
