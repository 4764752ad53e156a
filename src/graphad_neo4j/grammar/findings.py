"""From overlapping focus sets to disjoint findings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.grammar.flat import classes, distinct
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.pockets import tidy

# At each node, a set is compared with so many earlier sets, lest a shared hub cost their square.
_SETS_COMPARED = 4
_HUBS_CHECKED = 16
_FEWEST_IN_SCHEME = 4


def findings(level: Level, sets: list[Ints]) -> Ints:
    """Per node, the first set of the finding that it belongs to; -1 for the other nodes.

    Sets that share most of their nodes are one finding, and so is a set with those inside it.
    A set's first node always stays with it. Other contested nodes go to the earliest set,
    except that a hub's set chooses last: a star can spare a spoke, but a ring not a member.
    """
    sizes = np.array([len(members) for members in sets])
    nodes, holder = np.concatenate(sets), np.repeat(np.arange(len(sets)), sizes)
    heads = np.array([members[0] for members in sets])
    members = [frozenset(each.tolist()) for each in sets]
    number, first = classes(heads)
    leader: list[int] = first[number].tolist()

    def lead(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    def unite(one: int, other: int) -> None:
        earlier, later = sorted((lead(one), lead(other)))
        leader[later] = earlier

    for one, other in _overlapping(nodes, holder, sizes):
        if lead(one) != lead(other) and _same(level, members[one], members[other]):
            unite(one, other)
    for centre, spoke in _echoes(sets, members):
        unite(centre, spoke)
    of_hub = np.minimum(sizes, level.degrees[heads]) > level.hub_degree
    widest = _granted(len(level), nodes, holder, np.where(of_hub, 0, -sizes))
    for index, around in enumerate(widest[heads].tolist()):
        if not of_hub[around] and members[index] <= members[around]:
            unite(index, around)

    finding = np.array([lead(index) for index in range(len(sets))])
    owner = np.append(finding, -1)[_granted(len(level), nodes, holder, of_hub)]
    owner[heads] = finding
    return owner


def without_fusions(level: Level, sets: list[Ints], rings: list[Ints]) -> list[Ints]:
    """The rings, but for those that only tangle up several findings: one ordinary payment between
    two schemes would otherwise cost both their names."""
    if not sets:
        return rings
    owner, root = findings(level, sets), np.arange(len(level))
    for ring in rings:
        parts, sizes = np.unique(owner[ring], return_counts=True)
        if len(parts) > 1 and parts[0] >= 0 and sizes.min() >= _FEWEST_IN_SCHEME:
            root[ring] = ring[0]
    inner = root[level.low] == root[level.high]
    low, high, back = level.low[inner], level.high[inner], level.arc[inner] & 1
    ends = np.where(back, [high, low], [low, high]).astype(np.int64)
    source, target = np.unique(ends, axis=1)
    neat = tidy(source, target, root, level.alphabet.directed)
    return [ring for ring in rings if root[ring[-1]] != ring[0] or neat[ring[0]]]


def _granted(count: int, nodes: Ints, holder: Ints, turn: Array) -> Ints:
    """Per node, the set that holds it and has the earliest turn; -1 if none holds it."""
    claims = np.argsort(turn[holder], kind="stable")
    first = claims[classes(nodes[claims])[1]]
    granted = np.full(count, -1)
    granted[nodes[first]] = holder[first]
    return granted


def _overlapping(nodes: Ints, holder: Ints, sizes: Ints) -> list[list[int]]:
    """Pairs of sets of like size that meet at two nodes or more."""
    count = len(sizes)
    nodes, holder = np.divmod(distinct(nodes.astype(np.int64) * count + holder), count)
    meetings = [
        (holder[:-gap] * count + holder[gap:])[nodes[:-gap] == nodes[gap:]]
        for gap in range(1, _SETS_COMPARED + 1)
    ]
    pairs, times = np.unique(np.concatenate(meetings), return_counts=True)
    one, other = np.divmod(pairs[times > 1], count)
    alike = 2 * np.minimum(sizes[one], sizes[other]) > np.maximum(sizes[one], sizes[other])
    found: list[list[int]] = np.column_stack([one, other])[alike].tolist()
    return found


def _echoes(sets: list[Ints], members: list[frozenset[int]]) -> Iterator[tuple[int, int]]:
    """A node's set and its witnesses', where most of them are flagged for their link to it."""
    pointing: dict[int, list[int]] = defaultdict(list)
    for index, nodes in enumerate(sets):
        if len(nodes) == 2:
            pointing[int(nodes[1])].append(index)
    for index, nodes in enumerate(sets):
        spokes = [each for each in pointing.get(nodes[0], []) if sets[each][0] in members[index]]
        if 2 * len(spokes) >= len(nodes):
            yield from ((index, spoke) for spoke in spokes)


def _same(level: Level, one: frozenset[int], other: frozenset[int]) -> bool:
    """Whether two sets share most of their nodes, and more than some unrelated hubs."""
    shared = one & other
    if 2 * len(shared) <= max(len(one), len(other)):
        return False
    if len(shared) > _HUBS_CHECKED or level.degrees[list(shared)].min() <= level.hub_degree:
        return True
    return any(_linked(level, low, high) for low, high in combinations(sorted(shared), 2))


def _linked(level: Level, low: int, high: int) -> bool:
    start, stop = np.searchsorted(level.low, np.array([low, low + 1], level.low.dtype))
    return high in level.high[start:stop]
