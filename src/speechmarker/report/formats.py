"""Numbers as the report writes them."""

import pandas as pd


def number(value: float) -> str:
    if pd.isna(value):
        return "–"
    return (f"{value:,.0f}" if 1_000 <= abs(value) < 1e9 else f"{value:.3g}").replace("-", "−")


def q_value(value: float) -> str:
    return "–" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.2g}"


def two_places(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:z.2f}".replace("-", "−")
