"""Training a network on λ · the grammar's loss + (1 − λ) · the cross-entropy of the labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from graphad_neo4j import progress
from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.grammar.bits import Code, Cut, local_gradient
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.link_features import Pairs, link_features
from graphad_neo4j.grammar.network import Network, paraboloid
from graphad_neo4j.grammar.pockets import pockets
from graphad_neo4j.grammar.tossing import Estimate, reinforce
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import dense, encode
from graphad_neo4j.model_file import Learned

if TYPE_CHECKING:
    from graphad_neo4j.grammar.method import Grammar

_LEARNING_RATE = 0.01


class Trained(NamedTuple):
    probability: Floats
    """Per node."""
    source: Ints
    target: Ints
    chance: Floats
    """Per link from `source` to `target`."""
    curves: pd.DataFrame
    learned: Learned
    notes: list[str]


class _Paraboloid:
    """The links' chances follow from the classes, and plain REINFORCE gives their gradient."""

    link_width = 0
    grammar_weight = 0.001  # With more, the noise keeps the network from learning the classes.

    def __init__(self, level: Level) -> None:
        self.level, (self.source, self.target, _, _) = level, level.links
        self.ends = torch.tensor(np.stack([self.source, self.target]), dtype=torch.int64)

    def coins(self, network: Network, codes: Tensor, classes: Tensor) -> tuple[Tensor, Floats]:
        """What the estimate's gradient refers to, and the links' chances."""
        chance = paraboloid(*(classes.sigmoid().index_select(0, end) for end in self.ends))
        return chance, _values(chance)

    def estimate(self, chance: Floats, samples: int, random: np.random.Generator) -> Estimate:
        return reinforce(self.level, chance, samples, random)

    def link_loss(self, coins: Tensor) -> Tensor:
        return torch.zeros(())


class _EdgeHead:
    """The links have a head of their own, which learns from bits and from the known rings."""

    grammar_weight = 0.5

    def __init__(
        self, graph: Graph, level: Level, truth: Floats, scales: dict[str, Floats]
    ) -> None:
        pairs = Pairs.of(graph, level)
        self.source, self.target = pairs.source, pairs.target
        self.ends = torch.tensor(np.stack([self.source, self.target]), dtype=torch.int64)
        features = link_features(graph, level, pairs, pockets(level))
        scales.setdefault("link_means", features.mean(axis=0))
        scales.setdefault("link_spreads", features.std(axis=0) + 0.1)
        self.features = torch.tensor((features - scales["link_means"]) / scales["link_spreads"])
        self.link_width = features.shape[1]
        # Coins start with so few heads that their components stay small.
        busier = np.maximum(level.degrees[self.source], level.degrees[self.target])
        self.start = torch.tensor(-np.log(busier), dtype=torch.float32)
        self.code = Code.of(level, truth, [Cut.of(level, self.source[:0], self.target[:0])])
        one, other = truth[self.source], truth[self.target]
        self.inner = np.where((one == 1) | (other == 1), one * other, np.nan)

    def coins(self, network: Network, codes: Tensor, classes: Tensor) -> tuple[Tensor, Floats]:
        logits = self.start + network.link_logits(codes, self.ends, self.features)
        return logits, _values(logits.sigmoid())

    def estimate(self, chance: Floats, samples: int, random: np.random.Generator) -> Estimate:
        links = self.source, self.target
        estimate, self.code = local_gradient(self.code, *links, chance, samples, random)
        return estimate

    def link_loss(self, coins: Tensor) -> Tensor:
        return _cross_entropy(coins, self.inner)


def train(
    options: Grammar, graph: Graph, level: Level, truth: Floats, learned: Learned | None
) -> Trained:
    """Train on `truth`, or take the network that was `learned`; and ask it about this graph."""
    encoded = encode(graph, learned.facts["encoding"] if learned else None)
    degrees = (np.bincount(end, minlength=len(level)) for end in (graph.source, graph.target))
    counts = np.log1p([level.degrees, *(degrees if graph.directed else [level.degrees] * 2)])
    inputs = torch.tensor(np.hstack([dense(encoded.matrix), counts.T]), dtype=torch.float32)
    low, high, _, _ = level.links
    edges = torch.tensor(np.hstack([[low, high], [high, low]]), dtype=torch.int64)
    scales = dict(learned.part("scales").arrays) if learned else {}
    sampling = options.inducer == "sampling"
    head = _Paraboloid(level) if sampling else _EdgeHead(graph, level, truth, scales)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(options.seed % 2**63)
        network = Network(options.network, inputs.shape[1], head.link_width)
    if learned:
        weights = learned.part("weights").arrays
        network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})

    optimizer, curves = torch.optim.Adam(network.parameters(), _LEARNING_RATE), []
    random = np.random.default_rng(options.seed)
    share = head.grammar_weight if options.grammar_weight is None else options.grammar_weight
    epochs = 0 if learned else options.epochs
    with progress.step("Training a grammar", epochs) as advance, torch.enable_grad():
        for epoch in range(1, epochs + 1):
            codes, classes = network(inputs, edges)
            coins, chance = head.coins(network, codes, classes)
            loss, gradient, *counted = head.estimate(chance, options.samples, random)
            labels = _cross_entropy(classes, truth) + head.link_loss(coins)
            optimizer.zero_grad()
            stand_in = (coins * torch.tensor(gradient, dtype=torch.float32)).sum()
            (share * stand_in + (1 - share) * labels).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            curves.append((epoch, share * loss + (1 - share) * labels.item(), loss, *counted))
            advance(1)

    with torch.no_grad():
        codes, classes = network(inputs, edges)
        chance = head.coins(network, codes, classes)[1]
    weights = {name: each.numpy() for name, each in network.state_dict().items()}
    parts = Learned.joined({"weights": Learned(arrays=weights), "scales": Learned(arrays=scales)})
    return Trained(
        _values(classes.sigmoid()),
        head.source,
        head.target,
        chance,
        pd.DataFrame(curves, columns=["epoch", "loss", "grammar_loss", "rules", "applications"]),
        Learned(parts.facts | {"encoding": encoded.record}, parts.arrays),
        encoded.notes,
    )


def _cross_entropy(logits: Tensor, truth: Floats) -> Tensor:
    """The mean over those whose truth is known; 0 if none is."""
    known = np.flatnonzero(~np.isnan(truth))
    wanted = torch.tensor(truth[known], dtype=torch.float32)
    total = binary_cross_entropy_with_logits(logits[known], wanted, reduction="sum")
    return total / max(len(known), 1)


def _values(tensor: Tensor) -> Floats:
    return tensor.detach().numpy().astype(np.float64)
