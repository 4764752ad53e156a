"""The ways to break a law. Each sign is a deviation, calibrated on the node's peers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.oddball.layers import Layer
from graphad_neo4j.detectors.oddball.power_laws import logs
from graphad_neo4j.detectors.peers import Peers

_LEAST_LOG_SCALE = 0.1
"""However regular a graph is, it takes a factor of about 1.25 to be ten times rarer."""
_FEWEST_SPOKES = 5


class Sign(NamedTuple):
    law: str
    pattern: str
    nodes: Ints
    surprise: Floats
    observed: Floats
    expected: Floats
    preference: float = 1.0
    """A ring is also large, and a huge link unbalances its ends. The cause should be named."""


def density(layer: Layer, peers: Peers) -> Iterator[Sign]:
    """Links among the neighbours: too few for a star, or a tight group of them for a clique."""
    egonets, nodes = layer.egonets, peers.nodes
    neighbors = egonets.neighbors[nodes]
    among = egonets.edges[nodes] - neighbors
    usual = _usual_count(peers, "links", among, (0, 1))
    yield Sign("density", "star", nodes, _too_few(peers, "few links", among, usual), among, usual)

    tightness = egonets.tightness[nodes]
    usual = np.maximum(peers.usual("tightness", tightness), egonets.chance_tightness[nodes])
    links, usual_links = (members * (members + 1) / 2 for members in (tightness, usual))
    usual_links = np.maximum(usual_links, 0.3)
    excess = _deviance(links, usual_links, links > usual_links, 30)
    # An employer whose staff are friends is in no ring, and such hubs have a longer tail.
    member = tightness > neighbors / 4
    tight = np.where(
        member,
        peers.surprise("tightness", excess, 1, rings=True),
        np.minimum(peers.surprise("tightness nearby", np.sqrt(excess), 0.2), excess / np.log(10)),
    )
    yield Sign("density", "clique", nodes, tight, tightness, usual)

    # Far more neighbours than the others have: a point on the law's line, but far along it.
    everyone = peers.as_one_band("size")
    sizes = logs(neighbors + 2)
    usual = everyone.usual("neighbors", sizes)
    large = everyone.surprise("neighbors", sizes - usual, 0.7 * _LEAST_LOG_SCALE)
    usual = np.rint(np.exp(usual) - 2)
    sparse = _sparse(layer, nodes)
    clique = (tight >= 1) & member
    for pattern, chosen in (
        ("star", sparse & ~clique),
        ("clique", clique),
        ("extreme", ~sparse & ~clique),
    ):
        yield Sign("size", pattern, nodes, large * chosen, neighbors, usual, 0.1)


def spokes(layer: Layer, peers: Peers) -> Iterator[Sign]:
    """Neighbours with few other links, which tell a star from a hub that grew with the graph."""
    nodes = peers.nodes
    neighbors = layer.egonets.neighbors[nodes]
    level, square = layer.neighbor_levels[:, nodes]
    usual = peers.usual("spokes", level)
    (variance,) = peers.memory.recall(
        "spokes' variance",
        lambda: np.average(square - 2 * level * usual + usual**2, None, neighbors),
    )
    # However many neighbours there are, the usual level is trusted only like a mean of 100.
    error = np.sqrt(max(variance, 0.1) * (1 / neighbors + 0.01))
    starlike = (neighbors >= _FEWEST_SPOKES) & _sparse(layer, nodes)
    surprise = peers.surprise("spokes", starlike * (usual - level) / error, 0.5)
    yield Sign("spokes", "star", nodes, surprise, np.exp(level), np.exp(usual), 0.05)


def cycles(layer: Layer, peers: Peers) -> Iterator[Sign]:
    """The same for two-sided graphs, by 4-cycles."""
    nodes = peers.nodes
    count, chance = layer.cycles[nodes], layer.chance_cycles[nodes]
    usual = _usual_count(peers, "cycles", count, (0, 1))
    # One node that shares c neighbours closes c²/2 cycles, so the evidence is nearer their root.
    surprise = _too_few(peers, "few cycles", count**0.75, usual**0.75)
    yield Sign("cycles", "star", nodes, surprise, count, usual)

    usual = np.maximum(_usual_count(peers, "cycles", count, (1, 2)), chance)
    excess = _deviance(count**0.75, usual**0.75, count > usual, 10)
    surprise = peers.surprise("many cycles", excess, 1, rings=True)
    yield Sign("cycles", "clique", nodes, surprise, count, usual)


def weight(layer: Layer, peers: Peers) -> Iterator[Sign]:
    """Links that are heavy all round. A mean of logarithms, since one amount can decide a sum."""
    nodes = peers.nodes
    level, total = layer.links.level[nodes], layer.links.total[nodes]
    surprise = peers.surprise("level", level - peers.usual("level", level), _LEAST_LOG_SCALE)
    usual = np.expm1(peers.usual("total", logs(1 + total), (1, 1)))
    surprise *= (total > usual) & (peers.size > 0)
    yield Sign(
        "weight", "heavy_vicinity", nodes, surprise, total * layer.unit, usual * layer.unit, 0.5
    )


def dominance(layer: Layer, peers: Peers) -> Iterator[Sign]:
    """One link far above all others at both its ends, which is what lifts λ towards W."""
    nodes = peers.nodes
    heaviest, rival = layer.links.heaviest[nodes], layer.links.rival[nodes]
    everyone = peers.as_one_band("dominance")
    lead = logs(np.maximum(heaviest / rival, 1))
    surprise = everyone.surprise("lead", lead, 1.5 * _LEAST_LOG_SCALE)
    yield Sign(
        "eigenvalue", "dominant_link", nodes, surprise, heaviest * layer.unit, rival * layer.unit
    )


def relation(
    law: str, memory: Memory, nodes: Ints, x: Floats, y: Floats, patterns: tuple[str, str],
    *, counts: bool,
) -> Iterator[Sign]:  # fmt: skip
    """`y` too low or too high for `x`. Either may be zero or negative. `counts` have the unit 1."""
    x_unit, y_unit = memory.recall("units", lambda: [1, 1] if counts else [_small(x), _small(y)])
    sizes = np.arcsinh(x / x_unit).astype(np.float32)
    # Integer keys sort much faster than argsort does; these order like the floats.
    bits = sizes.view(np.int32).astype(np.int64)
    order = np.sort(np.where(bits < 0, -(bits & 0x7FFFFFFF), bits) << 32 | np.arange(len(x)))
    order &= 0xFFFFFFFF
    peers, y = Peers(memory, nodes[order], sizes[order].astype(np.float64)), y[order]
    levels = np.arcsinh(y / y_unit).astype(np.float32)
    usual = peers.usual("value", levels, (-3, 3))
    expected = np.sinh(np.clip(usual, -300, 300)) * y_unit
    # Where the values are few and far between, the step from one to the next is no surprise.
    (least_scale,) = memory.recall("scale", lambda: _LEAST_LOG_SCALE + _step(levels) / 3)
    for pattern, name, excess in zip(patterns, ("low", "high"), (-1, 1), strict=True):
        surprise = peers.surprise(name, excess * (levels - usual), least_scale)
        yield Sign(law, pattern, peers.nodes, surprise, y, expected, 0.01)


def _sparse(layer: Layer, nodes: Ints) -> Bools:
    """Whether at most a fifth of the pairs of neighbours are linked."""
    neighbors = layer.egonets.neighbors[nodes]
    return layer.egonets.edges[nodes] - neighbors <= 0.1 * neighbors * (neighbors - 1)


def _small(values: Floats) -> float:
    """A low value of a quantity. Above it the quantity is compared by ratio, below by distance."""
    sizes = np.sort(np.abs(values[values != 0]))
    return float(sizes[len(sizes) // 10]) / 4 if len(sizes) else 1.0


def _step(levels: Floats) -> float:
    """The widest gap that has more than a few values on either side."""
    few = max(int(np.sqrt(len(levels))) // 4, 1)
    return float(np.diff(np.sort(levels)[few:-few]).max(initial=0))


def _usual_count(peers: Peers, name: str, counts: Floats, slopes: tuple[float, float]) -> Floats:
    levels = logs(counts + 0.05)
    usual = np.exp(peers.usual(name, levels, slopes)) - 0.05
    # A median of zero says nothing about how the count grows beyond the last band.
    return np.where(peers.usual(name, levels) > np.log(0.051), np.maximum(usual, 0), 0)


def _too_few(peers: Peers, name: str, count: Floats, usual: Floats) -> Floats:
    return peers.surprise(name, _deviance(count, usual, count < usual, 10), 1)


def _deviance(count: Floats, mean: Floats, where: Bools, shape: float) -> Floats:
    """About −ln of the chance that a negative binomial count lies this far from its mean.

    The mean is trusted to one part in √shape.
    """
    deviance = np.zeros(len(count), np.float32)
    count, mean = count[where], np.maximum(mean[where], 0.05)
    own = count * np.log(np.maximum(count, 1e-9) / mean)
    deviance[where] = own - (count + shape) * np.log((count + shape) / (mean + shape))
    return deviance
