"""What all the trainers share: the folds' rows on the device, the task's loss, and the loop."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from speechmarker.selection.base import Progress
from speechmarker.selection.fold import Fold, Ranking
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.neural.streams import Streams

BATCH = 32
TEMPERATURE = 0.1

Phase = tuple[Callable[[], None], int]
"""A step, and how many times to take it."""


def padded(arrays: Sequence[np.ndarray], backend: Backend, fill: float = 0.0) -> Tensor:
    """One array for each fold, lengthened to the longest and stacked on the device."""
    tensors = [torch.tensor(np.ascontiguousarray(array), dtype=torch.float32) for array in arrays]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=fill).to(backend.device)


class Samples:
    """Each fold's own rows, drawn in proportion to their weights. Folds may differ in length."""

    def __init__(self, folds: Sequence[Fold], weights: Sequence[np.ndarray], streams: Streams) -> None:
        self.n_features, self.n_outputs = folds[0].X.shape[1], folds[0].targets().shape[1]
        self.numeric = folds[0].numeric
        self._streams = streams
        backend = streams.backend
        self._rows = padded([fold.X for fold in folds], backend).flatten(0, 1)
        self._targets = padded([fold.targets() for fold in folds], backend).flatten(0, 1)
        self._cumulative = padded([np.cumsum(weight) / weight.sum() for weight in weights], backend, fill=1.0)
        self._first_rows = torch.arange(len(folds), device=backend.device)[:, None] * self._cumulative.shape[1]

    def draw(self) -> tuple[Tensor, Tensor]:
        """A batch: (folds, BATCH, features) and its targets, (folds, BATCH, outputs)."""
        rows = torch.searchsorted(self._cumulative, self._streams.uniform(BATCH)).add_(self._first_rows)
        return torch.embedding(self._rows, rows), torch.embedding(self._targets, rows)

    def loss(self, output: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The mean loss of each block of BATCH rows, and the gradient of the mean over all rows."""
        return self._streams.backend.fused(_task_loss)(output, targets, self.numeric)


def _task_loss(output: Tensor, targets: Tensor, numeric: bool) -> tuple[Tensor, Tensor]:
    folds, rows, outputs = output.shape
    # Rows go last, since CPUs vectorise along the last axis and there are few classes.
    predicted = output.mT.contiguous().view(folds, outputs, -1, BATCH)
    wanted = targets.mT.contiguous()[:, :, None]
    if numeric:
        error = predicted - wanted
        losses, slope = error.square().mean(dim=(1, 3)), error.mul_(2 / rows)
    else:
        log_probability = predicted.log_softmax(dim=1)
        losses = (log_probability * wanted).sum(dim=3).sum(dim=1).mul_(-1 / BATCH)
        slope = log_probability.exp_().sub_(wanted).mul_(1 / rows)
    return losses, slope.view(folds, outputs, rows).mT.contiguous()


def relaxed_keep(dropout_logits: Tensor, uniform: Tensor) -> Tensor:
    """Nearly binary keep masks, differentiable in the logits of the dropout rates."""
    return uniform.logit_().add_(dropout_logits).mul_(-1 / TEMPERATURE).sigmoid_()


def relaxed_keep_backward(masks: Tensor, gradient: Tensor) -> Tensor:
    """From the gradient of `relaxed_keep`'s masks, that of the logits."""
    through = torch.ops.aten.sigmoid_backward(gradient, masks)
    return through.sum(dim=1, keepdim=True).mul_(-1 / TEMPERATURE)


class Trainer:
    """Trains on a batch of folds. A subclass gives `phases` and `scores`, and records its `CURVES`."""

    CURVES: tuple[str, ...] = ()

    def __init__(self, streams: Streams) -> None:
        self.streams, self.backend = streams, streams.backend

    def phases(self) -> list[Phase]:
        raise NotImplementedError

    def scores(self) -> Tensor:
        """Shape (folds, features)."""
        raise NotImplementedError

    def start(self, n_steps: int) -> None:
        self.curves = self.backend.zeros(n_steps, len(self.CURVES), self.streams.n_folds)
        self._recorded = self.backend.zeros(1, dtype=torch.int64)

    def record(self, *losses: Tensor) -> None:
        self.curves.index_copy_(0, self._recorded, torch.stack(losses)[None])
        self._recorded += 1

    def train(self, progress: Progress) -> None:
        phases = self.phases()
        n_steps = sum(times for _, times in phases)
        self.start(n_steps)
        for step, times in phases:
            for _ in self.backend.repeat(step, times):
                progress(self.streams.n_folds / n_steps)

    def rankings(self) -> list[Ranking]:
        curves = self.curves.permute(2, 1, 0).cpu().numpy()
        return [
            Ranking(scores, dict(zip(self.CURVES, fold_curves.copy(), strict=True)))
            for scores, fold_curves in zip(self.scores().double().cpu().numpy(), curves, strict=True)
        ]
