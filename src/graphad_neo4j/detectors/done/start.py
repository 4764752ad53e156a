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
    directions = _principal_directions(attributes, links, (width + 1) // 2, random)
    components = _components(attributes, directions)
    # The codes are as long as the rows, however little of them the components hold.
    whole = (attributes.squares * (attributes.read / attributes.target).square()).sum()
    stretch = float((whole / components.square().sum()).sqrt().nan_to_num(1, 1))
    surroundings = _surroundings(links, components, stretch, random)
    return (
        _side(links, surroundings, width, depth),
        _side(attributes, directions * stretch, width, depth),
    )


def starting_structure(
    links: Links, attribute: Autoencoder, random: np.random.Generator
) -> Autoencoder:
    """The structure side of a new graph, beside an attribute side that is already trained."""
    width, depth = attribute.first.shape[1], len(attribute.encoder.weights) + 1
    components = _components(attribute.rows, attribute.first[:, : (width + 1) // 2].contiguous())
    return _side(links, _surroundings(links, components, 1, random), width, depth)


def _components(attributes: Rows, directions: Tensor) -> Tensor:
    components = attributes.backend.zeros(attributes.shape[0], directions.shape[1])
    attributes.times(directions, components)
    return components.mul_(attributes.read[:, None])


def _surroundings(
    links: Links, components: Tensor, stretch: float, random: np.random.Generator
) -> Tensor:
    near = links.neighbour_mean(components).mul_(stretch)
    return near.add_(_positions(links, near.shape[1], random), alpha=_POSITION_SHARE)


def _side(rows: Rows, start: Tensor, width: int, depth: int) -> Autoencoder:
    # Units come in pairs, x and −x, from which the next layer recovers x despite the ReLU.
    backend, half = rows.backend, start.shape[1]
    first, last = (backend.zeros(len(start), width) for _ in range(2))
    first[:, :half], first[:, half:] = start, -start[:, : width - half]
    encoder, decoder = ([_passing(backend, width) for _ in range(depth - 1)] for _ in range(2))
    return Autoencoder(rows, first, Layers(encoder), Layers(decoder), last)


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
