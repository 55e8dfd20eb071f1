"""The forms that a network's input takes. Each multiplies by the first weights in its own cheapest way."""

import torch
from torch import Tensor


class Rows:
    """A plain (folds, rows, features) array."""

    def __init__(self, rows: Tensor) -> None:
        self.rows = rows

    def forward(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """The layer's `linear` and `offset`, as `activations` defines them."""
        return torch.bmm(self.rows, weight), bias

    def backward(self, delta: Tensor, block_sums: Tensor, weight_gradient: Tensor) -> None:
        torch.bmm(self.rows.mT, delta, out=weight_gradient)


class EachFeatureAlone(Rows):
    """The identity matrix, which is never built."""

    def __init__(self, first_weight: Tensor) -> None:
        # Kept from call to call: fresh memory of this size costs more in page faults than the copy does.
        self.rows = torch.empty_like(first_weight)

    def forward(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        return self.rows.copy_(weight), bias


class Pairs(Rows):
    """`[z, x ⊙ z]` for every mask z (the outer loop) and sample x. The z half needs one row a mask."""

    def __init__(self, masks: Tensor, samples: Tensor) -> None:
        self.masks = masks
        self.rows = (masks[:, :, None] * samples[:, None]).flatten(1, 2)

    def forward(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        of_masks, of_samples = weight.chunk(2, dim=1)
        return torch.bmm(self.rows, of_samples), torch.bmm(self.masks, of_masks).add_(bias)

    def backward(self, delta: Tensor, block_sums: Tensor, weight_gradient: Tensor) -> None:
        halves = [torch.bmm(self.masks.mT, block_sums), torch.bmm(self.rows.mT, delta)]
        torch.cat(halves, dim=1, out=weight_gradient)
