"""What a node's own relationships say about it, in the user's units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.classifier.neighbours import core_numbers, mean_over
from graphad_neo4j.detectors.classifier.past import clock
from graphad_neo4j.detectors.oddball import triangles
from graphad_neo4j.graph import Graph

_WALK_STEPS = 8
_WALK_GOES_ON = 0.85


class Measure(NamedTuple):
    name: str
    values: Array
    unit: float = 1.0
    """Below this, differences count as they are; above it, by their ratio."""
    spreads: bool = False
    """Whether it is also summarised over the neighbours."""


def measures(graph: Graph, types: list[str], amount: float, period: float) -> Iterator[Measure]:
    """`amount` and `period` are a typical weight and a short time, or 0 to leave those out."""
    yield from _of_structure(graph)
    everything = np.arange(graph.relationship_count)
    yield from _of_traffic(graph, everything, "", amount, spreads=True)
    for name in types:
        rows = np.flatnonzero(graph.types == name)
        yield from _of_traffic(graph, rows, f" by {name}", amount, spreads=False)
    if period:
        yield from _of_timing(graph, period)


def _of_structure(graph: Graph) -> Iterator[Measure]:
    links = graph.undirected
    degree = links.degrees
    closed = triangles.count(links).edges - degree
    yield Measure("number of neighbours", degree, spreads=True)
    yield Measure("links among its neighbours", closed)
    pairs = np.maximum(degree * (degree - 1) / 2, 1)
    yield Measure("share of its neighbours that are linked", closed / pairs, 0.05, spreads=True)
    yield Measure("core number", core_numbers(links.indptr, links.indices), spreads=True)
    if not graph.directed:
        yield Measure("PageRank", _page_rank(graph, forwards=True))
        return
    senders, receivers = graph.incoming.degrees, graph.outgoing.degrees
    yield Measure("number of senders", senders, spreads=True)
    yield Measure("number of receivers", receivers, spreads=True)
    mutual = (senders + receivers - degree) / np.maximum(degree, 1)
    yield Measure("share of links that go both ways", mutual, spreads=True)
    yield Measure("PageRank", _page_rank(graph, forwards=True))
    yield Measure("PageRank against the arrows", _page_rank(graph, forwards=False))


def _page_rank(graph: Graph, *, forwards: bool) -> Floats:
    """Not divided by the number of nodes, so that distant parts of the graph do not change it."""
    before, after = (graph.incoming, graph.outgoing) if graph.directed else (graph.undirected,) * 2
    if not forwards:
        before, after = after, before
    rank = np.ones(graph.node_count)
    for _ in range(_WALK_STEPS):
        given = (rank / np.maximum(after.degrees, 1))[:, None]
        rank = 1 + _WALK_GOES_ON * before.degrees * mean_over(before, given)[:, 0]
    return rank


def _sides(graph: Graph, rows: Ints) -> dict[str, tuple[Ints, Ints]]:
    """By the word for each side: the nodes on it, and the rows of their relationships."""
    if graph.directed:
        return {" sent": (graph.source[rows], rows), " received": (graph.target[rows], rows)}
    return {"": (np.append(graph.source[rows], graph.target[rows]), np.tile(rows, 2))}


def _of_traffic(
    graph: Graph, rows: Ints, suffix: str, amount: float, *, spreads: bool
) -> Iterator[Measure]:
    count, totals = graph.node_count, []
    for side, (ends, own) in _sides(graph, rows).items():
        number = np.bincount(ends, minlength=count)
        yield Measure(f"relationships{side}{suffix}", number)
        if not amount or graph.weight is None:
            continue
        weights = np.nan_to_num(graph.weight[own])
        totals.append(np.bincount(ends, weights, count))
        typical, spread = _mean_and_spread(ends, np.log1p(weights / amount), count)
        name = f"{graph.selection.weight or 'weight'}{side}{suffix}"
        yield Measure(f"total {name}", totals[-1], amount)
        yield Measure(f"typical {name}", amount * np.expm1(typical), amount, spreads)
        if spreads:
            yield Measure(f"largest {name}", _largest(ends, weights, count), amount)
            yield Measure(f"variation in {name}", spread)
    if len(totals) == 2:
        balance = np.minimum(*totals) / np.maximum(np.maximum(*totals), 1e-9 * amount)
        yield Measure(f"match of sums sent and received{suffix}", balance, spreads=spreads)


def _of_timing(graph: Graph, period: float) -> Iterator[Measure]:
    """Only lengths of time: a date would tell when cases were reviewed, not what they are."""
    times, count, middles = clock(graph), graph.node_count, []
    rows = np.flatnonzero(~np.isnan(times))
    times = times - times[rows].min(initial=np.inf)
    word = "days" if graph.time is not None and graph.time.dtype.kind == "M" else "time"
    for side, (ends, own) in _sides(graph, rows).items():
        middle, spread = _mean_and_spread(ends, times[own], count)
        middles.append(np.where(np.bincount(ends, minlength=count), middle, np.nan))
        yield Measure(f"spread in {word} of relationships{side}", spread, period, spreads=True)
    if len(middles) == 2:
        delay = np.nan_to_num(middles[0] - middles[1])
        yield Measure(f"{word} from receiving to sending", delay, period)


def _mean_and_spread(ends: Ints, values: Floats, count: int) -> tuple[Floats, Floats]:
    number = np.maximum(np.bincount(ends, minlength=count), 1)
    mean = np.bincount(ends, values, count) / number
    return mean, np.sqrt(np.bincount(ends, (values - mean[ends]) ** 2, count) / number)


def _largest(ends: Ints, values: Floats, count: int) -> Floats:
    largest = np.zeros(count)
    np.maximum.at(largest, ends, values)
    return largest
