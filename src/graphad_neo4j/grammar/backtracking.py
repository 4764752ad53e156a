"""The matcher's kernels: a depth-first search for induced subgraphs that counts its steps."""

from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.flat import Hashes
from graphad_neo4j.kernels import kernel

_STEPS_PER_LOOKUP = 4
_STEPS_PER_NODE = 8


class Network(NamedTuple):
    """Each node's neighbours, ascending."""

    starts: Ints
    neighbors: Ints
    links: Hashes
    """Per neighbour, a hash of its label and of the types and directions that lead to it."""
    colors: Hashes


class Plans(NamedTuple):
    """Patterns, each with its nodes in the order in which they are placed."""

    size: Ints
    links: Hashes
    """[i, j]: how node j sees node i, or 0 if they are not linked. [i, i]: the label of i."""
    degree: Ints
    is_key: Bools
    above: Ints
    """An earlier node whose number each must exceed, or -1."""


@kernel
def fill_rows(network: Network, low: Ints, high: Ints, from_low: Hashes, from_high: Hashes) -> None:
    """The links are sorted, so each row comes out ascending."""
    starts, neighbors, links, colors = network
    cursor = starts.copy()
    for at in range(len(low)):
        one, other = low[at], high[at]
        neighbors[cursor[one]], links[cursor[one]] = other, from_low[at] + colors[other]
        neighbors[cursor[other]], links[cursor[other]] = one, from_high[at] + colors[one]
        cursor[one] += 1
        cursor[other] += 1


@kernel
def search(
    network: Network, plans: Plans, centres: Ints, units: Ints, steps: int, steps_each: int,
    found: Ints, asked: Bools,
) -> tuple[int, bool, float]:  # fmt: skip
    """Fills `found`, and marks the centres that were `asked` for a match. Returns the number of
    matches, whether that is all of them, and the share of the centres that it got through."""
    starts, neighbors, links, colors = network
    sizes, wanted, degrees, is_key, above = plans
    separate, width = len(units) > 0, found.shape[1]
    taken = np.zeros(units.max() + 1 if separate else 0, np.bool_)
    seen = {np.uint64(0)}
    node, via = np.zeros(width, np.int32), np.zeros(width, np.int64)
    cursor, stop = np.zeros(width, np.int64), np.zeros(width, np.int64)
    count, complete = 0, True
    for plan in range(len(sizes)):
        for tried, centre in enumerate(centres):
            steps -= 1
            if steps < 0:
                return count, False, tried / len(centres)
            floor = max(steps - steps_each, 0)
            if colors[centre] != wanted[plan, 0, 0]:
                continue
            if starts[centre + 1] - starts[centre] < degrees[plan, 0]:
                continue
            if separate and _is_taken(units, taken, centre):
                continue
            node[0], depth, deeper, asked[tried] = centre, 1, True, True
            while depth > 0:
                if steps < floor:
                    complete = False
                    break
                if depth == sizes[plan]:
                    keys, code = 0, np.uint64(0)
                    for at in range(depth):
                        if is_key[plan, at]:
                            code += _scrambled(node[at])
                    if code not in seen:
                        if count == len(found):
                            return count, False, 1.0
                        seen.add(code)
                        for at in range(depth):
                            if is_key[plan, at]:
                                found[count, keys] = node[at]
                                keys += 1
                                for row in range(len(units)):
                                    taken[units[row, node[at]]] = True
                        count += 1
                    depth, deeper = 0 if separate else depth - 1, False
                    while not is_key[plan, depth]:
                        depth -= 1
                    continue
                if deeper:
                    # Candidates come from the quietest of the nodes that they must be linked to.
                    cursor[depth], stop[depth] = 0, len(neighbors) + 1
                    for at in range(depth):
                        begin, end = starts[node[at]], starts[node[at] + 1]
                        if wanted[plan, depth, at] and end - begin < stop[depth] - cursor[depth]:
                            cursor[depth], stop[depth], via[depth] = begin, end, at
                    steps -= _STEPS_PER_NODE
                deeper = False
                link, lower = wanted[plan, depth, via[depth]], above[plan, depth]
                least = node[lower] if lower > 0 or (lower == 0 and not separate) else -1
                while cursor[depth] < stop[depth] and not deeper and steps >= floor:
                    other = neighbors[cursor[depth]]
                    deeper = links[cursor[depth]] == link and other > least
                    cursor[depth] += 1
                    steps -= 1
                    for at in range(depth):
                        if not deeper:
                            break
                        if at != via[depth]:
                            steps -= _STEPS_PER_LOOKUP
                            deeper = other != node[at] and wanted[plan, depth, at] == _link(
                                starts, neighbors, links, node[at], other
                            )
                    if deeper and separate and is_key[plan, depth]:
                        deeper = not _is_taken(units, taken, other)
                    node[depth] = other
                if cursor[depth] < stop[depth] and not deeper:
                    complete = False
                depth += 1 if deeper else -1
    return count, complete, 1.0


@kernel
def _link(starts: Ints, neighbors: Ints, links: Hashes, one: int, other: int) -> np.uint64:
    low, high = starts[one], starts[one + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if neighbors[middle] <= other else (low, middle)
    return np.uint64(links[low] if neighbors[low] == other else np.uint64(0))


@kernel
def _is_taken(units: Ints, taken: Bools, node: int) -> bool:
    for row in range(len(units)):  # noqa: SIM110, as numba compiles no generator here
        if taken[units[row, node]]:
            return True
    return False


@kernel
def _scrambled(node: int) -> np.uint64:
    code = np.uint64(node + 1) * np.uint64(0x9E3779B97F4A7C15)
    code = (code ^ code >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.uint64(code ^ code >> np.uint64(29))
