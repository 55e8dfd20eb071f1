"""Progress as plain lines, since several jobs share one terminal, and a cluster's jobs have none."""

import logging
import time

log = logging.getLogger("speechmarker")


class ProgressLog:
    """Call it with each amount of work done. It speaks at most once in `every` seconds."""

    def __init__(self, task: str, total: float, every: float = 10.0) -> None:
        self.task, self.total, self.every = task, total, every
        self.done = 0.0
        self.last_spoke = time.monotonic()
        self.first: tuple[float, float] | None = None

    def __call__(self, amount: float = 1.0) -> None:
        self.done += amount
        now = time.monotonic()
        # The pace is taken from the first report on, since loading a model says nothing about it.
        self.first = first_time, first_done = self.first or (now, self.done)
        if now - self.last_spoke >= self.every and self.done < self.total:
            self.last_spoke = now
            left = ""
            if now - first_time >= self.every / 2 and self.done > first_done:
                seconds = (now - first_time) * (self.total - self.done) / (self.done - first_done)
                left = f", about {spoken_duration(seconds)} left"
            log.info("%s: %.0f%%%s", self.task, 100 * self.done / self.total, left)


def spoken_duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds"
