"""Work in batches that shrink until they fit the GPU."""

from collections.abc import Callable, Iterator, Sequence

import torch

from speechmarker.errors import InputError


def in_batches[T, R](
    items: Sequence[T], size_of: Callable[[Sequence[T]], int], run: Callable[[Sequence[T]], Sequence[R]]
) -> Iterator[R]:
    """A result for each item, in order. `size_of` says how many of the items that are left should go next."""
    share = 1.0
    while items:
        usual = size_of(items)
        batch = items[: max(1, round(share * usual))]
        try:
            results = run(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise InputError("The GPU's memory is too full for a batch of one. Set device to cpu.") from None
            share = len(batch) // 2 / usual
        else:
            items = items[len(batch) :]
            yield from results
