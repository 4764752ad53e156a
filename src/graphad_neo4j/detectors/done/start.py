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
# Components are sought mostly in what neighbours share, as the rest is more often noise.
_SHARED_PART = 0.8
_POSITION_STEPS = 10
_POSITION_SHARE = 0.5
_DISCRIMINATOR_WIDTH = 16


def starting_sides(
    links: Links, attributes: Rows, width: int, depth: int, random: np.random.Generator
) -> tuple[Autoencoder, Autoencoder]:
    backend, half = links.backend, (width + 1) // 2
    directions = _principal_directions(attributes, links, half, random)
    components = backend.zeros(links.shape[0], half)
    attributes.times(directions, components)
    components *= attributes.read[:, None]
    # The codes are as long as the rows, however little of them the components hold.
    whole = (attributes.squares * (attributes.read / attributes.target).square()).sum()
    stretch = float((whole / components.square().sum()).sqrt().nan_to_num(1, 1))
    surroundings = links.neighbour_mean(components).mul_(stretch)
    surroundings.add_(_positions(links, half, random), alpha=_POSITION_SHARE)

    def side(rows: Rows, start: Tensor) -> Autoencoder:
        # Units come in pairs, x and −x, from which the next layer recovers x despite the ReLU.
        first, last = (backend.zeros(len(start), width) for _ in range(2))
        first[:, :half], first[:, half:] = start, -start[:, : width - half]
        encoder, decoder = ([_passing(backend, width) for _ in range(depth - 1)] for _ in range(2))
        return Autoencoder(rows, first, Layers(encoder), Layers(decoder), last)

    return side(links, surroundings), side(attributes, directions * stretch)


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
    rows: Rows, links: Links, count: int, random: np.random.Generator
) -> Tensor:
    """By subspace iteration, and mixed at random so that every unit has a part in them."""
    backend, (nodes, columns) = rows.backend, rows.shape
    rank = min(count, columns)
    directions = backend.tensor(random.normal(size=(columns, rank)))
    components = backend.zeros(nodes, rank)
    for _ in range(_POWER_STEPS if columns > count else 0):
        rows.times(torch.linalg.qr(directions).Q.contiguous(), components)
        components.mul_(rows.read[:, None])
        components.lerp_(links.neighbour_mean(components), _SHARED_PART)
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
