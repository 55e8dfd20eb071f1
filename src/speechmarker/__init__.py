"""Speech biomarkers of dementia: from recordings to ranked, cross-validated features."""

from speechmarker.errors import InputError

__all__ = ["InputError"]
