"""The look that all figures share, and how they become files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
WIDTH = 8.5


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


@contextmanager
def house_style() -> Iterator[None]:
    installed = set(font_manager.get_font_names())
    style: Any = {
        "font.family": ["DejaVu Sans", *(font for font in _CHINESE_FONTS if font in installed), "sans-serif"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,
        # Text stays text, so that a browser draws it in any script.
        "svg.fonttype": "none",
        "svg.hashsalt": "speechmarker",
    }
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panels(
    count: int, height: float, *, columns: int = 4, width: float = WIDTH, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """`height` is that of one row of them, in inches."""
    n_rows = -(-count // columns)
    figure = Figure(figsize=(width, height * n_rows), layout="constrained")
    grid = list(figure.subplots(n_rows, min(count, columns), squeeze=False, **sharing).ravel())
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def rendered(figure: Figure) -> dict[str, bytes]:
    """By suffix."""
    images = {}
    for suffix in ("svg", "png"):
        figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=170, metadata={"Date": None})
        images[suffix] = buffer.getvalue()
        # Laying it out is most of the time, and once is enough.
        figure.set_layout_engine("none")
    return images


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
