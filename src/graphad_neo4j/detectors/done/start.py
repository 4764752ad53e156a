"""Where training starts: close enough to the end that tens of epochs do the work of hundreds.

The attribute code starts as the features' principal components, and the structure code as the
same components averaged over the node's surroundings, plus its position in the graph.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from graphad_neo4j.detectors.done.backend import Backend
from graphad_neo4j.detectors.done.inputs import Links, Rows
from graphad_neo4j.detectors.done.network import SLOPE, Autoencoder, Layers
from graphad_neo4j.detectors.done.objective import Discriminator

_POWER_STEPS = 4
_SMOOTHING_STEPS = 1
_POSITION_STEPS = 8
_POSITION_SHARE = 0.3
_DISCRIMINATOR_WIDTH = 16
_GRAPH_PCA = 0


def starting_sides(
    links: Links, attributes: Rows, width: int, depth: int, random: np.random.Generator
) -> tuple[Autoencoder, Autoencoder]:
    backend, half = links.backend, (width + 1) // 2
    directions = _principal_directions(attributes, half, random, links)
    components = backend.zeros(links.shape[0], half)
    attributes.times(directions, components)
    components *= attributes.read[:, None]
    size = float(components.square().sum(1).mean().sqrt()) or 1.0
    directions, components = directions / size, components.div_(size)
    for _ in range(_SMOOTHING_STEPS):
        components = links.neighbour_mean(components)
    components.add_(_positions(links, half, random), alpha=_POSITION_SHARE)

    def side(rows: Rows, first: Tensor) -> Autoencoder:
        # Units come in pairs, x and −x, from which the next layer recovers x despite the ReLU.
        table = backend.zeros(len(first), 2 * width)
        table[:, :half], table[:, half:width] = first, -first[:, : width - half]
        encoder, decoder = ([_passing(backend, width) for _ in range(depth - 1)] for _ in range(2))
        return Autoencoder(rows, table, Layers(encoder), Layers(decoder))

    return side(links, components), side(attributes, directions)


def starting_discriminator(
    backend: Backend, width: int, random: np.random.Generator
) -> Discriminator:
    hidden = random.normal(size=(width + 1, _DISCRIMINATOR_WIDTH)) / np.sqrt(width)
    return Discriminator(Layers([backend.tensor(hidden)]), backend.zeros(_DISCRIMINATOR_WIDTH))


def _passing(backend: Backend, width: int) -> Tensor:
    half = (width + 1) // 2
    weights = np.eye(width + 1, width) - np.eye(width + 1, width, half)
    weights[:width] -= np.eye(width, k=-half)
    return backend.tensor(weights / (1 + SLOPE))


def _principal_directions(
    rows: Rows, count: int, random: np.random.Generator, links: Links
) -> Tensor:
    """By subspace iteration, and mixed at random so that every unit has a part in them."""
    backend, (nodes, columns) = rows.backend, rows.shape
    rank = min(count, columns)
    directions = backend.tensor(random.normal(size=(columns, rank)))
    components = backend.zeros(nodes, rank)
    for _ in range(_POWER_STEPS if columns > count else 0):
        rows.times(torch.linalg.qr(directions).Q.contiguous(), components)
        components.mul_(rows.read[:, None])
        if _GRAPH_PCA:
            components.lerp_(links.neighbour_mean(components), _GRAPH_PCA)
        rows.transposed_times(components.mul_(rows.read[:, None]), directions)
    mixing = backend.tensor(np.linalg.qr(random.normal(size=(count, rank))).Q.T)
    mixed: Tensor = torch.linalg.qr(directions).Q @ mixing
    return mixed


def _positions(links: Links, count: int, random: np.random.Generator) -> Tensor:
    """Random directions, averaged along links until the nodes of a community share one."""
    shape = links.shape[0], count
    positions = links.backend.tensor(random.standard_normal(shape, np.float32))
    for _ in range(_POSITION_STEPS):
        positions = links.neighbour_mean(positions).add_(positions, alpha=0.3)
        positions -= positions.mean(0)
        positions /= torch.linalg.vector_norm(positions, dim=1, keepdim=True).clamp_(min=1e-6)
    return positions
