"""The sparse loss and its written-out gradients, against the paper's formulas and autograd."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu
from torch.testing import assert_close

from benchmarks.common import power_law_edges
from graphad_neo4j import Done, Graph
from graphad_neo4j.detectors.done import inputs, training
from graphad_neo4j.detectors.done.backend import Backend
from graphad_neo4j.detectors.done.run import starting_objective
from graphad_neo4j.graph.encoding import dense, encode

CPU = torch.device("cpu")
ALPHAS = {
    "structure_proximity": 1.5,
    "structure_homophily": 0.7,
    "attribute_proximity": 2.0,
    "attribute_homophily": 0.3,
    "agreement": 1.1,
}


def random_graph(count, seed, wide):
    """Weighted, with two labels, self-loops, and a last node without links."""
    random = np.random.default_rng(seed)
    links = random.lognormal(size=(count, count)) * (random.random((count, count)) < 0.15)
    links[0, 1], links[-1], links[:, -1] = 1, 0, 0
    features = sparse.random_array((count, 40), density=0.1, rng=random)
    features = features if wide else random.standard_t(2, (count, 5))
    return Graph.from_scipy(links, features=features, labels=random.choice(["A", "B"], count))


def walk_of(adjacency):
    step = adjacency / adjacency.sum(1, keepdim=True).clamp(min=1e-30)
    return (
        0.7 * torch.eye(len(step)) + 0.21 * step + 0.063 * step @ step + 0.027 * step @ step @ step
    )


def through(layers, values):
    for layer in layers:
        values = leaky_relu(values @ layer[:-1] + layer[-1], 0.2)
    return values


class Dense:
    """DONE with every matrix written out, beside a sparse objective with the same weights."""

    def __init__(self, graph, seed, block_rows=7, **options):
        self.options = options = Done(width=6, **ALPHAS, **options)
        encoded, links = encode(graph), inputs.link_matrix(graph, use_weights=True)
        backend = Backend(CPU, block_rows)
        self.sparse, facts, _ = starting_objective(options, graph, encoded, links, backend)
        random = torch.Generator().manual_seed(seed)
        self.sparse.emphasis.uniform_(0.2, 2, generator=random)

        def drawn(tensors):
            tensors = [tensor.normal_(0, 0.5, generator=random) for tensor in tensors]
            return [tensor.double().requires_grad_() for tensor in tensors]

        sides = self.sparse.sides
        self.weights = [drawn([side.first, *side.inner_weights, side.last]) for side in sides]
        self.adversary = drawn(self.sparse.discriminator.weights if options.adversarial else [])

        self.adjacency = torch.tensor(links.toarray()).double()
        self.linked = self.adjacency.sum(1) > 0
        rows = walk_of(self.adjacency) if options.structure == "walk" else self.adjacency
        rows = rows * self.linked[:, None]
        table = pd.DataFrame(dense(encoded.matrix), dtype=float)
        centred = torch.tensor((table - table.groupby(graph.labels.codes).transform("mean")).values)
        shortened = centred * (facts["reach"] / centred.norm(dim=1, keepdim=True)).clamp(max=1)
        unit = max(facts["variety"], 1)
        self.read = [torch.nn.functional.normalize(rows, p=1), shortened / unit]
        self.target = [torch.nn.functional.normalize(rows, p=2), centred / unit]

    def terms(self):
        terms, self.codes, inner = [], [], self.options.depth - 1
        for read, target, (first, *layers, last) in zip(
            self.read, self.target, self.weights, strict=True
        ):
            codes = through(layers[:inner], leaky_relu(read @ first, 0.2))
            rebuilt = through(layers[inner:], codes) @ last.T
            distances = (codes[:, None] - codes[None]).square().sum(2)
            homophily = (self.adjacency * distances).sum(1) / self.adjacency.sum(1).clamp(min=1e-30)
            terms += [(target - rebuilt).square().sum(1), homophily]
            self.codes.append(codes)
        terms[0] = terms[0] * self.linked
        return torch.stack([*terms, (self.codes[0] - self.codes[1]).square().sum(1) * self.linked])

    def cross_entropy(self, answers):
        logits = [through(self.adversary[:1], codes) @ self.adversary[1] for codes in self.codes]
        return self.linked * sum(
            binary_cross_entropy_with_logits(each, torch.full_like(each, answer), reduction="none")
            for each, answer in zip(logits, answers, strict=True)
        )

    def loss(self):
        terms = list(self.terms())
        if self.adversary:
            terms[4] = self.cross_entropy((0, 1))
        emphasis = self.sparse.emphasis[[0, 0, 1, 1, 2]]
        return (torch.tensor([*ALPHAS.values()])[:, None] * emphasis * torch.stack(terms)).sum()


def sparse_gradients(objective):
    """For each side's layers in order, and then the adversary's."""
    totals, gradients = objective.evaluate(), []
    for side in objective.sides:
        count = len(side.inner_weights)
        inner, moments, totals = totals[:count], totals[count], totals[count + 1 :]
        first, matched = torch.empty_like(side.first), torch.empty_like(side.last)
        side.rows.transposed_times(side.hidden, first)
        side.rows.transposed_times(side.matched, matched)
        gradients += [2 * half for half in (first, *inner, side.last @ moments - matched)]
    return gradients + totals


def assert_same(found, expected):
    assert_close(found.double(), expected, rtol=1e-4, atol=2e-5 * float(expected.abs().max()))


@settings(max_examples=40)
@given(
    count=st.integers(4, 40),
    seed=st.integers(0, 1000),
    wide=st.booleans(),
    depth=st.integers(1, 3),
    structure=st.sampled_from(["adjacency", "walk"]),
    adversarial=st.booleans(),
    block_rows=st.sampled_from([3, 16, 1000]),
)
def test_terms_and_gradients_equal_the_dense_reference(count, seed, wide, **options):
    reference = Dense(random_graph(count, seed, wide), seed, **options)
    found = sparse_gradients(reference.sparse)
    assert_same(reference.sparse.terms, reference.terms().detach())
    expected = torch.autograd.grad(reference.loss(), [*reference.weights[0], *reference.weights[1]])
    if reference.adversary:
        reference.terms()
        expected += torch.autograd.grad(reference.cross_entropy((1, 0)).sum(), reference.adversary)
    for gradient, wanted in zip(found, expected, strict=True):
        assert_same(gradient, wanted)


@pytest.mark.parametrize("wide", [False, True])
def test_an_epoch_reports_the_loss_solves_the_last_layers_and_sets_the_scores(wide):
    reference = Dense(random_graph(30, 0, wide), 0)
    objective, loss, terms = reference.sparse, reference.loss().item(), reference.terms().detach()
    assert training.Trainer(objective).epoch(None) == pytest.approx(loss / 30, rel=1e-5)
    found_emphasis = objective.emphasis

    weighted = torch.tensor([*ALPHAS.values()])[:, None] * terms
    errors = torch.stack([weighted[:2].sum(0), weighted[2:4].sum(0), weighted[4]])
    shares = (errors / errors.sum(1, keepdim=True)).clamp(min=0.01 / 30)
    assert_same(found_emphasis, torch.log(1 / shares) / np.log(30))

    solved = Dense(random_graph(30, 0, wide), 0)
    lasts = [side.last.double().requires_grad_() for side in objective.sides]
    solved.weights[0][-1], solved.weights[1][-1] = lasts
    penalty = training.RIDGE * 30 / 6 * sum(last.square().sum() for last in lasts)
    for gradient in torch.autograd.grad(solved.loss() + penalty, lasts):
        assert gradient.abs().max() < 1e-3


def test_the_lengths_of_walks_are_estimated_closely_on_large_graphs(monkeypatch):
    graph = Graph.from_pandas(power_law_edges(400, 1200))
    links = inputs.link_matrix(graph, use_weights=False)
    monkeypatch.setattr(inputs, "_EXACT_WALK_UP_TO", 0)
    walk = inputs.Walk(links, np.ones(graph.node_count, bool), Backend(CPU, 100))
    exact = walk_of(torch.tensor(links.toarray())).norm(dim=1)
    assert_close(1 / walk.target, exact, rtol=0.04, atol=0)
