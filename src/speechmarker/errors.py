"""The error that bad input raises, and helpers for writing its messages."""

import difflib
import importlib.util
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MOST_PROBLEMS_SHOWN = 200


class InputError(ValueError):
    """Something that the user supplied is wrong. Each problem names the place and the cure."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(dict.fromkeys(problems))

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"- {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > len(lines):
            lines.append(f"... and {len(self.problems) - len(lines)} more")
        return "\n".join([f"{len(self.problems)} problems:", *lines])


class Unmeasurable(InputError):
    """One recording yields no measurement. A study notes why, and goes on without it."""


class Problems(list[str]):
    """Gathers problems, so that the user sees them all at once."""

    @contextmanager
    def collect(self, place: str = "") -> Iterator[None]:
        """Note an `InputError` from the block and carry on after it."""
        try:
            yield
        except InputError as error:
            self.extend(f"{place}: {problem}" if place else problem for problem in error.problems)

    def raise_if_any(self) -> None:
        if self:
            raise InputError(*self)


def some_of(names: Iterable[object], most: int = 12) -> str:
    """A list short enough for a message."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def suggestion(unknown: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(unknown.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {some_of(by_folded.values(), 40)}." if by_folded else "There is none to choose from."


def require(module: str, purpose: str) -> None:
    """Names the command that installs an optional part, if it is missing."""
    if not importlib.util.find_spec(module):
        raise InputError(f"{purpose} needs an optional part. Run: pip install {module.replace('_', '-')}")
