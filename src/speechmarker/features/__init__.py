"""The feature sets: a module for each, named in `registry`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from speechmarker.voice.tracks import covarep_frames

__all__ = ["covarep_frames"]


def __getattr__(name: str) -> Any:
    # Imported when first used, so that reading a config loads no audio library.
    if name != "covarep_frames":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from speechmarker.voice.tracks import covarep_frames

    return covarep_frames
