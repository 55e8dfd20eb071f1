"""The plain loop: DDR and DFR as the published programs train them.

One fold at a time, float64, `torch.nn`, autograd, and the full 1,024 × 2d input. It is the baseline for speed,
and the tests' independent reference for what a step computes.
"""

import math
from itertools import pairwise

import numpy as np
import torch
from torch import nn

BATCH = N_MASKS = 32


def perceptron(widths, after_each):
    layers = []
    for inputs, outputs in pairwise(widths[:-1]):
        layers += [nn.Linear(inputs, outputs), *after_each(outputs)]
    return nn.Sequential(*layers, nn.Linear(*widths[-2:])).double()


def relu_norm_dropout(width):
    return [nn.ReLU(), nn.BatchNorm1d(width), nn.Dropout(0.5)]


class PlainLoop:
    def __init__(self, X, y, hidden, operator_layer, selector_layer, *more_parameters):
        self.X, self.y = torch.tensor(X), torch.tensor(y)
        self.d = X.shape[1]
        self.numeric = self.y.is_floating_point()
        self.operator = perceptron([2 * self.d, *hidden, 1 if self.numeric else y.max() + 1], operator_layer)
        self.selector = perceptron([self.d, *hidden, 1], selector_layer)
        self.operator_adam = torch.optim.Adam(self.operator.parameters())
        self.selector_adam = torch.optim.Adam([*self.selector.parameters(), *more_parameters])

    def batch(self):
        rows = torch.randint(len(self.y), (BATCH,))
        return self.X[rows], self.y[rows]

    def operator_step(self, masks):
        x, y = self.batch()
        z = masks.repeat_interleave(BATCH, dim=0)
        output = self.operator(torch.cat([z, x.repeat(N_MASKS, 1) * z], dim=1))
        if self.numeric:
            losses = (output[:, 0] - y.repeat(N_MASKS)) ** 2
        else:
            losses = nn.functional.cross_entropy(output, y.repeat(N_MASKS), reduction="none")
        self.operator_adam.zero_grad()
        losses.mean().backward()
        self.operator_adam.step()
        return losses.detach().view(N_MASKS, BATCH).mean(dim=1)

    def selector_step(self, loss):
        self.selector_adam.zero_grad()
        loss.backward()
        self.selector_adam.step()


class PlainDDR(PlainLoop):
    def __init__(self, X, y, hidden):
        self.logits = nn.Parameter(torch.full((X.shape[1],), math.log(0.35 / 0.65), dtype=torch.float64))
        super().__init__(X, y, hidden, relu_norm_dropout, relu_norm_dropout, self.logits)

    def uniform(self, rows):
        return torch.rand(rows, self.d, dtype=torch.float64)

    def relaxed_masks(self, rows):
        return 1 - torch.sigmoid((self.logits + torch.logit(self.uniform(rows))) / 0.1)

    def round(self):
        masks = self.relaxed_masks(N_MASKS).detach()
        losses = torch.cat([self.operator_step(masks), self.operator_step(masks)])
        predicted = self.selector(masks.repeat(2, 1) * self.relaxed_masks(2 * N_MASKS))[:, 0]
        self.selector_step((predicted - losses).abs().mean() / torch.sigmoid(self.logits).mean())

    def scores(self):
        return 1 - torch.sigmoid(self.logits).detach().cpu().numpy()


class PlainDFR(PlainLoop):
    def __init__(self, X, y, hidden, s, p):
        super().__init__(X, y, hidden, lambda _: [nn.ReLU(), nn.Dropout(0.5)], lambda _: [nn.Sigmoid()])
        self.s, self.p, self.best = s, p, None
        self.random = np.random.default_rng(0)

    def masks(self, top):
        masks = np.zeros((N_MASKS, self.d))
        if self.best is None:
            for mask in masks:
                mask[self.random.choice(self.d, self.s, replace=False)] = 1
            return torch.tensor(masks)
        masks[:, top] = 1
        outside = np.flatnonzero(masks[0] == 0)
        masks[1] = self.best
        for mask in masks[2:]:
            mask[self.random.choice(top, self.p, replace=False)] = 0
            mask[self.random.choice(outside, self.p, replace=False)] = 1
        return torch.tensor(masks)

    def round(self):
        top = np.argsort(-self.scores())[: self.s]
        masks = [self.masks(top), self.masks(top)]
        losses = torch.cat([self.operator_step(each) for each in masks])
        masks = torch.cat(masks)
        self.selector_step((self.selector(masks)[:, 0] - losses).abs().mean())
        self.best = masks[losses.argmin()].cpu().numpy()

    @torch.no_grad()
    def scores(self):
        first = self.selector[0]
        return -self.selector[1:](first.weight.T + first.bias)[:, 0].cpu().numpy()


class PlainGated:
    """One network behind a gate on each input, which is drawn as dropout if `relaxed`."""

    def __init__(self, X, y, hidden, relaxed):
        self.X, self.y, self.relaxed = torch.tensor(X), torch.tensor(y), relaxed
        self.network = perceptron([X.shape[1], *hidden, y.max() + 1], lambda _: [nn.ReLU()])
        self.gates = nn.Parameter(torch.ones(X.shape[1], dtype=torch.float64))
        self.adam = torch.optim.Adam([*self.network.parameters(), self.gates])

    def round(self):
        for rows in torch.randint(len(self.y), (2, BATCH)):
            x, factors = self.X[rows], self.gates
            if self.relaxed:
                factors = 1 - torch.sigmoid((self.gates + torch.logit(torch.rand_like(x))) / 0.1)
            loss = nn.functional.cross_entropy(self.network(x * factors), self.y[rows]) + 0.01 * factors.abs().sum()
            self.adam.zero_grad()
            loss.backward()
            self.adam.step()
