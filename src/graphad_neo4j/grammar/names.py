"""The short names of shapes: fan-in, cycle, comb and so on."""

from collections import defaultdict
from itertools import permutations

from graphad_neo4j.grammar.patterns import unfolded
from graphad_neo4j.grammar.shape import Shape

_ENDS_OF_FAN = {"fan-in": 1, "fan-out": 1, "star": 1, "scatter-gather": 2}


def title_of(shape: Shape) -> str:
    """The name that users see: two subgraphs linked both ways are no round trip of money."""
    name = name_of(shape)
    if not all(vertex.part for vertex in shape.vertices):
        return name
    return f"{'pair' if name == 'round trip' else name} of subgraphs"


def is_plain(shape: Shape) -> bool:
    """Whether this is a chain, cycle, comb, fan or scatter-gather with nothing added to it."""
    name, copies = name_of(shape), [vertex.copies for vertex in shape.vertices]
    if name in ("chain", "cycle", "comb"):
        return set(copies) == {"segment"} and len(shape.edges) <= len(copies) + 1
    return "many" in copies and copies.count("one") == _ENDS_OF_FAN.get(name)


def name_of(shape: Shape) -> str:
    if not shape.edges:
        lone = len(shape.vertices) == 1 and shape.vertices[0].copies == "one"
        return "single node" if lone else "group"
    if len(_reached(shape.neighbors, {0})) < len(shape.vertices):
        return "group"
    if shape.edges[0].joins == "most":
        return "near-clique" if len(shape.vertices) == 1 else "near-biclique"
    copies = {vertex.copies for vertex in shape.vertices}
    if "segment" in copies:
        return _segment_name(shape)
    return _crowd_name(shape) if "many" in copies else _plain_name(shape)


def centre(shape: Shape) -> int | None:
    """The single vertex of which all others are leaves."""
    near = shape.neighbors
    for slot, vertex in enumerate(shape.vertices):
        if vertex.copies == "one" and all(
            each == {slot} for each in near[:slot] + near[slot + 1 :]
        ):
            return None if any(edge.source == edge.target for edge in shape.edges) else slot
    return None


def spine(shape: Shape) -> set[int]:
    """The vertices of a repeated segment that are not leaves."""
    linked = {end for edge in shape.edges if edge.joins in ("next", "previous") for end in edge[:2]}
    return linked | {
        slot
        for slot, vertex in enumerate(shape.vertices)
        if vertex.copies == "segment" and len(shape.neighbors[slot]) > 1
    }


def scatter_ends(shape: Shape) -> tuple[int, int] | None:
    """The vertex that sends to all the middle ones, and the one that they all send to."""
    arcs, slots = _arcs(shape), set(range(len(shape.vertices)))
    if not shape.directed or len(arcs) != 2 * (len(slots) - 2):
        return None
    single = [slot for slot in slots if shape.vertices[slot].copies == "one"]
    for start, end in permutations(single, 2):
        if all({(start, middle), (middle, end)} <= arcs for middle in slots - {start, end}):
            return start, end
    return None


def _plain_name(shape: Shape) -> str:
    arcs, degrees = _arcs(shape), [len(each) for each in shape.neighbors]
    count = len(degrees)
    one_way = not shape.directed or all(
        len(set(end)) == len(arcs) for end in zip(*arcs, strict=True)
    )
    tree = sum(degrees) == 2 * (count - 1)
    if count == 2:
        return "round trip" if len(arcs) == 2 else "pair"
    if max(degrees) == 2 and one_way:
        return "chain" if tree else "cycle"
    if min(degrees) == count - 1:
        return "triangle" if count == 3 else "clique"
    return _fan_name(shape) or ("tree" if tree else "cluster")


def _crowd_name(shape: Shape) -> str:
    near = shape.neighbors
    many = {slot for slot, vertex in enumerate(shape.vertices) if vertex.copies == "many"}
    if loops := {source for source, target in _arcs(shape) if source == target}:
        complete = loops == many and all(len(each) == len(near) - 1 for each in near)
        return "clique" if complete else "cluster"
    if len(many) == len(near) == 2:
        return "biclique"
    tree = sum(map(len, near)) == 2 * (len(near) - 1) and all(len(near[v]) == 1 for v in many)
    return _fan_name(shape) or ("tree" if tree else "cluster")


def _fan_name(shape: Shape) -> str | None:
    if (hub := centre(shape)) is None:
        return "scatter-gather" if scatter_ends(shape) else None
    arcs = _arcs(shape)
    # A few single spokes do not change what a crowd of them is doing.
    crowd = {arc for arc in arcs if any(shape.vertices[end].copies == "many" for end in arc)}
    inward = {target == hub for _, target in crowd or arcs}
    if not shape.directed or len(inward) == 2:
        return "star"
    return "fan-in" if True in inward else "fan-out"


def _segment_name(shape: Shape) -> str:
    repeated = {slot for slot, vertex in enumerate(shape.vertices) if vertex.copies == "segment"}
    beads = spine(shape)
    ends: dict[str, set[int]] = defaultdict(set)
    for source, target, _, joins in shape.edges:
        ends[joins] |= {source, target} - repeated
    fixed = [each - repeated for each in shape.neighbors]
    if (
        "last-first" in ends
        or "first-last" in ends
        or _reached(fixed, ends["first"]) & ends["last"]
    ):
        return "cycle" if not shape.directed or _flows_round(shape, min(beads)) else "detour"
    return "comb" if repeated - beads else "chain"


def _flows_round(shape: Shape, bead: int) -> bool:
    """Whether the arrows lead from a segment's first copy to its last and back, given three."""
    pattern = unfolded(shape, 3)
    onward: list[set[int]] = [set() for _ in pattern.slots]
    for source, target, _ in pattern.arcs:
        onward[source].add(target)
    first = pattern.slots.index(bead)
    last = first + 2
    return last in _reached(onward, {first}) and first in _reached(onward, {last})


def _arcs(shape: Shape) -> set[tuple[int, int]]:
    return {(edge.source, edge.target) for edge in shape.edges}


def _reached(near: list[set[int]], start: set[int]) -> set[int]:
    while (wider := start.union(*(near[slot] for slot in start))) != start:
        start = wider
    return start
