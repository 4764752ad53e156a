"""Summaries of values over each node's neighbours."""

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.oddball.triangles import tasks
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import Adjacency
from graphad_neo4j.kernels import in_threads, kernel


def directions(graph: Graph) -> list[tuple[str, Adjacency, Adjacency]]:
    """Whom each directed view leads to, the view, and its reverse."""
    if not graph.directed:
        return []
    before, after = graph.incoming, graph.outgoing
    return [("senders", before, after), ("receivers", after, before)]


def mean_over(links: Adjacency, values: Floats) -> Floats:
    """A row per node: the mean of its neighbours' rows, or zeros if it has none."""
    return _over(links, values, largest=False)


def largest_over(links: Adjacency, values: Floats) -> Floats:
    return _over(links, values, largest=True)


def _over(links: Adjacency, values: Floats, *, largest: bool) -> Floats:
    values = np.ascontiguousarray(values, np.float32)
    summary = np.zeros_like(values)

    def fill(nodes: tuple[int, int]) -> None:
        _fill(*nodes, links.indptr, links.indices, values, largest, summary)

    in_threads(fill, tasks(links.indptr[1:]))
    return summary


@kernel
def _fill(
    start: int, stop: int, indptr: Ints, indices: Ints, values: Floats, largest: bool,
    summary: Floats,
) -> None:  # fmt: skip
    for node in range(start, stop):
        own, first, last = summary[node], indptr[node], indptr[node + 1]
        for link in range(first, last):
            other = values[indices[link]]
            if largest and link > first:
                for column in range(len(own)):
                    own[column] = max(own[column], other[column])
            else:
                for column in range(len(own)):
                    own[column] += other[column]
        if not largest and last - first > 1:
            for column in range(len(own)):
                own[column] /= np.float32(last - first)


@kernel
def core_numbers(indptr: Ints, indices: Ints) -> Ints:
    """The largest k for which each node is in a subgraph where all have k neighbours.

    Batagelj and Zaveršnik, 2003: peel in order of degree, keeping the nodes sorted in buckets.
    """
    count = len(indptr) - 1
    core, starts = indptr[1:] - indptr[:-1], np.zeros(count + 2, np.int64)
    for node in range(count):
        starts[core[node]] += 1
    for degree in range(1, len(starts)):
        starts[degree] += starts[degree - 1]
    order, place = np.empty(count, np.int64), np.empty(count, np.int64)
    for node in range(count):
        starts[core[node]] = place[node] = starts[core[node]] - 1
        order[place[node]] = node
    for at in range(count):
        node = order[at]
        for link in range(indptr[node], indptr[node + 1]):
            other = indices[link]
            if core[other] > core[node]:
                front = starts[core[other]]
                swapped = order[front]
                order[place[other]], order[front] = swapped, other
                place[swapped], place[other] = place[other], front
                starts[core[other]] += 1
                core[other] -= 1
    return core
