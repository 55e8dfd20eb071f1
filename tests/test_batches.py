import pytest
import torch

from speechmarker import InputError
from speechmarker.batches import in_batches


def squares_on_a_gpu_that_holds(most, sizes):
    def run(batch):
        sizes.append(len(batch))
        if len(batch) > most:
            raise torch.OutOfMemoryError
        return [item**2 for item in batch]

    return list(in_batches(range(20), lambda left: 16, run))


def test_a_batch_that_does_not_fit_is_halved_and_stays_so():
    assert squares_on_a_gpu_that_holds(5, sizes := []) == [item**2 for item in range(20)]
    assert sizes == [16, 8, 4, 4, 4, 4, 4]


def test_when_nothing_fits_the_cure_is_named():
    with pytest.raises(InputError, match="Set device to cpu"):
        squares_on_a_gpu_that_holds(0, [])
