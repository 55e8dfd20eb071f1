"""The batched core against `torch.nn` and autograd, given the same weights, masks and noise."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from plain_loop import PlainDDR, PlainDFR, perceptron
from scipy import stats
from synthetic import shifted
from torch import nn

from speechmarker.selection import DDR, DFR, DFS, FIR, DropoutFR, Gedeon
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.activations import Relu, ReluDropout, unpack_keep
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.neural.inputs import Pairs, Rows
from speechmarker.selection.neural.lazy_adam import LazyAdam
from speechmarker.selection.neural.network import Network
from speechmarker.selection.neural.sparse_inputs import SparseMasks, SparsePairs
from speechmarker.selection.neural.streams import Streams, Subsets

NUMBA, TORCH = Backend(torch.device("cpu"), numba=True), Backend(torch.device("cpu"))
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
BACKENDS = ["numba", "torch", pytest.param("cuda", marks=NO_GPU)]
HIDDEN = (24, 9)


def backend_named(name):
    return TORCH if name == "torch" else Backend.named("cpu" if name == "numba" else name)


def make_fold(seed, n=60, d=13, numeric=False):
    X, _, _ = shifted(n, d, seed=seed)
    return Fold(X, X[:, 0] + X[:, 1], seed=seed) if numeric else Fold(X, np.arange(n) % 3, (0, 1, 2), seed=seed)


def spy(owner, name, keep=lambda arguments, result: result):
    """Notes what each call of a method gives, in the list that is returned."""
    seen, method = [], getattr(owner, name)

    def noting(*arguments):
        result = method(*arguments)
        seen.append(torch.utils._pytree.tree_map(lambda tensor: tensor.cpu().clone(), keep(arguments, result)))
        return result

    setattr(owner, name, noting)
    return seen


class GivenDropout(nn.Module):
    def __init__(self, bits, fold):
        super().__init__()
        self.bits, self.fold = bits, fold

    def forward(self, rows):
        return 2 * rows * unpack_keep(self.bits.pop(0), len(rows))[self.fold]


def paired_parameters(network, module, fold):
    """(ours, our gradient, torch.nn's), all in torch.nn's shapes."""
    linears = [layer for layer in module if isinstance(layer, nn.Linear)]
    for index, linear in enumerate(linears):
        yield network.weights[index][fold].T, network.weight_gradients[index][fold].T, linear.weight
        yield network.biases[index][fold, 0], network.bias_gradients[index][fold, 0], linear.bias
    norms = [layer for layer in module if isinstance(layer, nn.BatchNorm1d)]
    for activation, norm in zip(network.activations, norms, strict=False):
        yield activation.own[fold, 0], activation.own_gradient[fold, 0], norm.weight
        yield activation.own[fold, 1], activation.own_gradient[fold, 1], norm.bias


def mirror(network, module, fold):
    """Gives the plain module our weights, and the dropout noise that we are about to draw."""
    for ours, _, theirs in paired_parameters(network, module, fold):
        theirs.data.copy_(ours)
    dropouts = [index for index, layer in enumerate(module) if isinstance(layer, nn.Dropout)]
    with_dropout = [activation for activation in network.activations if isinstance(activation, ReluDropout)]
    for index, activation in zip(dropouts, with_dropout, strict=True):
        module[index] = GivenDropout(spy(activation, "_draw_bits"), fold)


def assert_same(ours, our_gradient, theirs):
    torch.testing.assert_close(our_gradient.double().cpu(), theirs.grad, rtol=2e-3, atol=2e-5)
    # Adam turns even a gradient that is only rounding error into a whole step.
    settled = theirs.grad.abs() > 1e-5
    assert settled.any()
    torch.testing.assert_close(ours.double().cpu()[settled], theirs.data[settled], rtol=0, atol=2e-5)


def assert_same_network(network, module, fold):
    ours, our_gradients, theirs = zip(*paired_parameters(network, module, fold), strict=True)

    def flat(parts):
        return torch.cat([part.detach().flatten() for part in parts])

    whole = flat(theirs)
    whole.grad = flat(parameter.grad for parameter in theirs)
    assert_same(flat(ours), flat(our_gradients), whole)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("method", ["ddr", "dfr", "wide dfr"])
def test_a_round_matches_the_plain_loop(method, numeric, backend):
    folds, watched = (
        [make_fold(seed, 50 + 7 * seed, 90 if method == "wide dfr" else 13, numeric) for seed in range(3)],
        1,
    )
    X, y = folds[watched].X, folds[watched].y
    plain = PlainDDR(X, y, HIDDEN) if method == "ddr" else PlainDFR(X, y, HIDDEN, 5, 1)
    selector = DDR(hidden=HIDDEN) if method == "ddr" else DFR(hidden=HIDDEN, s=5, p=1)
    trainer = selector.trainer(folds, backend_named(backend))
    trainer.start(1)
    networks = [(trainer.operator, plain.operator), (trainer.selector, plain.selector)]
    for network, module in networks:
        mirror(network, module, watched)
    if method != "ddr":
        trainer.best_seen.copy_(trainer.random_masks(1))
    batches, uniforms = spy(trainer.samples, "draw"), spy(trainer.streams, "uniform")
    masks = spy(trainer, "operator_step", keep=lambda arguments, _: arguments[0])

    trainer.round()

    given_batches = [
        (x[watched].double(), t[watched, :, 0].double() if numeric else t[watched].argmax(1)) for x, t in batches
    ]
    plain.batch = lambda: given_batches.pop(0)
    if method == "ddr":
        noise = list(uniforms[0][watched].double().split([32, 64]))
        plain.uniform = lambda rows: noise.pop(0)
    else:
        plain.masks = lambda top: masks.pop(0)[watched].double()
    plain.round()

    if isinstance(trainer.operator_adam, LazyAdam):
        gradient = trainer.operator.gradient.clone()
        trainer.operator_adam.prepare(torch.ones_like(trainer.best_seen))
        trainer.operator.gradient.copy_(gradient)
    for network, module in networks:
        assert_same_network(network, module, watched)
    if method == "ddr":
        assert_same(trainer.logits[watched, 0], trainer.logit_gradient[watched, 0], plain.logits)
    else:
        np.testing.assert_array_equal(trainer.best_seen[watched, 0].cpu(), plain.best)
    np.testing.assert_allclose(trainer.scores()[watched].cpu(), plain.scores(), atol=1e-3)


def train(selector, folds, backend):
    with backend.training():
        trainer = selector.trainer(folds, backend)
        trainer.train(lambda _: None)
    return trainer


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("method", [DDR, DFR, FIR, DFS, DropoutFR])
def test_folds_in_a_batch_do_not_affect_each_other(method, backend):
    selector, backend = method(hidden=HIDDEN, steps=40), backend_named(backend)
    beside_some = train(selector, [make_fold(1, 90), make_fold(0), make_fold(2)], backend).rankings()[1]
    beside_others = train(selector, [make_fold(3, 30), make_fold(0), make_fold(4)], backend).rankings()[1]
    np.testing.assert_array_equal(beside_some.scores, beside_others.scores)
    np.testing.assert_equal(beside_some.curves, beside_others.curves)
    # Alone, a different matrix routine may round differently.
    alone = train(selector, [make_fold(0)], backend).rankings()[0]
    for name, curve in alone.curves.items():
        np.testing.assert_allclose(beside_some.curves[name][:3], curve[:3], rtol=1e-3)


@pytest.mark.parametrize("method", [DDR, DFR, FIR, DFS, DropoutFR])
def test_no_step_reads_a_value_back_from_the_device(method):
    """A CUDA graph cannot hold such a read. Tensors on the meta device have no values, so one would raise."""
    trainer = train(method(hidden=HIDDEN, steps=8), [make_fold(0), make_fold(1)], Backend(torch.device("meta")))
    assert trainer.scores().shape == (2, 13)


def test_streams_are_split_mix_64_on_both_backends():
    for backend in (NUMBA, TORCH):
        streams = Streams([0], backend)
        streams._keys[0], streams._position[0] = 1234567, 1
        words = torch.cat([streams.bits(2), streams.bits(4)], dim=1).numpy().view(np.uint64)
        assert words.tolist() == [[6457827717110365317, 3203168211198807973, 9817491932198370423]]


def test_draws_are_uniform_and_dropout_is_fair():
    streams = Streams([0, 1], NUMBA)
    draws = streams.uniform(20_001)
    assert stats.kstest(draws[0], "uniform").pvalue > 0.01
    assert abs(np.corrcoef(draws)[0, 1]) < 0.03
    keep = unpack_keep(streams.bits(32, 400), 1024).float()
    assert (keep.mean(dim=2) - 0.5).abs().max() < 0.12
    assert (keep.mean(dim=1) - 0.5).abs().max() < 0.07


def test_subsets_hold_each_member_equally_often():
    drawn = Subsets(Streams([0], NUMBA), 40, 7).draw(4_000)[0].numpy()
    assert all(len(set(subset)) == 7 for subset in drawn)
    assert stats.chisquare(np.bincount(drawn.ravel())).pvalue > 0.01


@given(st.data())
def test_variations_swap_exactly_p_features(data):
    d = data.draw(st.integers(5, 60))
    s = data.draw(st.integers(1, d - 1))
    p = data.draw(st.integers(1, min(s, d - s)))
    trainer = DFR(hidden=(2,), s=s, p=p).trainer([make_fold(0, d=d)], NUMBA)
    members = torch.tensor(data.draw(st.permutations(range(d)))[:s])[None, None]
    varied = trainer.variations(members, 30)
    assert (varied.sum(dim=2) == s).all()
    assert ((varied != trainer.mask_of(members)).sum(dim=2) == 2 * p).all()


@given(st.integers(1, 40), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_sparse_inputs_equal_dense_ones(d, share_on, share_changed, seed):
    torch.manual_seed(seed)
    masks = (torch.rand(2, 1, d) < share_on) ^ (torch.rand(2, 6, d) < share_changed)
    samples = torch.randn(2, 4, d)
    cases = [
        (SparsePairs(masks, samples), Pairs(masks.float(), samples), 2 * d, 24),
        (SparseMasks(masks), Rows(masks.float()), d, 6),
    ]
    for sparse, dense, width, rows in cases:
        weight, bias, delta = torch.randn(2, width, 5), torch.randn(2, 1, 5), torch.randn(2, rows, 5)
        torch.testing.assert_close(sparse.forward(weight, bias), dense.forward(weight, bias), atol=1e-4, rtol=0)
        gradients = torch.zeros(2, *weight.shape)
        for source, gradient in zip((sparse, dense), gradients, strict=True):
            source.backward(delta, delta.view(2, 6, -1, 5).sum(2), gradient)
        torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


def test_lazy_adam_is_torchs_adam_on_gradients_that_are_mostly_zero():
    torch.manual_seed(0)
    network = Network(Streams([0, 1], NUMBA), [2 * 20, 6, 2], Relu)
    lazy, expected = LazyAdam(network, 0.001, 400, NUMBA), network.values.double()
    plain = torch.optim.Adam([expected])
    for _ in range(400):
        masks = torch.rand(2, 1, 20) < torch.logspace(-2.5, 0, 20)
        lazy.prepare(masks)
        network.weight_gradients[0] += 1e-4 * torch.randn(2, 40, 6) * masks.repeat(1, 1, 2).mT
        network.weight_gradients[1].normal_()
        expected.grad = network.gradient.double()
        lazy.step()
        plain.step()
    lazy.prepare(torch.ones(2, 1, 20, dtype=torch.bool))
    torch.testing.assert_close(network.values.double(), expected, rtol=0, atol=2e-6)


def test_each_fold_draws_only_its_own_rows_and_balances_the_classes():
    short = Fold(np.arange(10.0)[:, None].repeat(4, 1) + 100, np.array([1] + [0] * 9), (0, 1))
    long = Fold(np.arange(50.0)[:, None].repeat(4, 1), np.arange(50) % 2, (0, 1))
    samples = DFR().trainer([short, long], NUMBA).samples
    rows, targets = (torch.cat(part, dim=1) for part in zip(*(samples.draw() for _ in range(100)), strict=True))
    assert set(rows[0, :, 0].tolist()) == set(range(100, 110))
    assert set(rows[1, :, 0].tolist()) == set(range(50))
    assert targets[0, :, 1].mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("method", [DFS, DropoutFR])
def test_a_gated_step_matches_autograd(method, backend):
    trainer = method(hidden=HIDDEN, penalty=0.05).trainer([make_fold(0), make_fold(1)], backend_named(backend))
    trainer.start(1)
    module = perceptron([13, *HIDDEN, 3], lambda _: [nn.ReLU()])
    mirror(trainer.network, module, 1)
    gates = trainer.gates[1, 0].double().cpu().requires_grad_()
    batches, uniforms = spy(trainer.samples, "draw"), spy(trainer.streams, "uniform")
    trainer.step()

    def elastic_net(values):
        return 0.5 * values.abs().sum() + 0.25 * values.square().sum()

    if method is DFS:
        factors = gates
        penalty = 0.05 * elastic_net(gates) + 0.001 * sum(elastic_net(layer.weight) for layer in module[::2])
    else:
        factors = 1 - torch.sigmoid((gates + uniforms[-1][1].double().logit()) / 0.1)
        penalty = 0.05 * factors.sum(dim=1).mean()
    x, targets = (part[1].double() for part in batches[0])
    (nn.functional.cross_entropy(module(x * factors), targets) + penalty).backward()
    torch.optim.Adam([gates, *module.parameters()]).step()
    assert_same(trainer.gates[1, 0], trainer.gate_gradient[1, 0], gates)
    assert_same_network(trainer.network, module, 1)


def test_a_plain_networks_epochs_match_autograd():
    trainer = Gedeon(hidden=HIDDEN, class_weight=None).trainer([make_fold(0, 90), make_fold(1, 60)], NUMBA)
    trainer.start(1)
    module = nn.Sequential(*perceptron([13, *HIDDEN, 3], lambda _: [nn.ReLU()]), nn.Sigmoid())
    mirror(trainer.network, module, 1)
    trainer.epochs(3)
    x, targets = trainer.training.rows[1, :36].double(), trainer.training.targets[1, :36].double()
    for _ in range(3):
        module.zero_grad()
        nn.functional.mse_loss(module(x), targets).backward()
        torch.optim.SGD(module.parameters(), lr=0.1).step()
    assert_same_network(trainer.network, module, 1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_firs_search_matches_a_plain_one(backend):
    trainer = train(FIR(hidden=HIDDEN, s=4, steps=60), [make_fold(seed) for seed in range(4)], backend_named(backend))
    for fold, scores in enumerate(trainer.scores().cpu()):
        module = perceptron([13, *HIDDEN, 1], lambda _: [nn.Sigmoid()])
        mirror(trainer.selector, module, fold)

        def importance(mask, module=module):
            return -torch.func.grad(lambda z: module(z)[0])(mask)

        mask = torch.zeros(13).double()
        mask[importance(mask + 0.5).topk(4).indices] = 1
        for _ in range(5):
            trial, slope = mask.clone(), importance(mask)
            trial[slope.where(mask == 1, torch.inf).argmin()], trial[slope.where(mask == 0, -torch.inf).argmax()] = 0, 1
            if module(trial) >= module(mask):
                break
            mask = trial
        torch.testing.assert_close(scores.double(), importance(mask), rtol=1e-3, atol=1e-7)
