"""A rule in words: a short name, and one sentence."""

from collections import defaultdict

from graphad_neo4j.grammar.shape import Edge, Shape, Vertex
from graphad_neo4j.wording import listed

_LETTERS = "ABCDEFGHIJKL"
_WHICH = {
    "next": ("each {}", "the next {}"),
    "previous": ("each {}", "the previous {}"),
    "same": ("each {}", "its own {}"),
    "last-first": ("the last {}", "the first {}"),
    "first-last": ("the first {}", "the last {}"),
}


def caption(shape: Shape) -> tuple[str, str]:
    """The name and the sentence."""
    near: list[set[int]] = [set() for _ in shape.vertices]
    for source, target, _, _ in shape.edges:
        if source != target:
            near[source].add(target)
            near[target].add(source)
    name = _name(shape, near)
    return name, _plain_sentence(shape, name, near) or _spelled_out(shape, name)


def _name(shape: Shape, near: list[set[int]]) -> str:
    vertices, edges = shape.vertices, shape.edges
    joins = {edge.joins for edge in edges}
    arcs = {(edge.source, edge.target) for edge in edges}
    if not edges:
        return "single node" if vertices == (Vertex(vertices[0].label),) else "group"
    if "most" in joins:
        return "near-clique"
    if not _connected(near):
        return "group"
    if any(vertex.copies == "segment" for vertex in vertices):
        return _segment_name(shape, near)
    count, many = len(vertices), [vertex.copies == "many" for vertex in vertices]
    loops = {source for source, target in arcs if source == target}
    if count == 2 and not any(many):
        return "round trip" if len(arcs) == 2 else "pair"
    if not any(many) and all(len(each) == 2 for each in near) and _one_way(shape):
        return "cycle"
    if all(len(each) == count - 1 for each in near) and len(loops) == sum(many):
        return "clique" if loops or count > 3 else "triangle"
    if loops:
        return "cluster"
    if (
        not any(many)
        and sum(map(len, near)) == 2 * (count - 1)
        and max(map(len, near)) == 2
        and _one_way(shape)
    ):
        return "chain"
    if (centre := _centre(shape, near)) is not None:
        # A few single spokes do not change what a crowd of them is doing.
        crowd = [arc for arc in arcs if many[arc[0]] or many[arc[1]]] or arcs
        inward = {target == centre for _, target in crowd}
        if not shape.directed or len(inward) == 2:
            return "star"
        return "fan-in" if True in inward else "fan-out"
    if _scatters(shape, arcs):
        return "scatter-gather"
    if count == 2:
        return "biclique"
    circular = any(many[v] and len(near[v]) > 1 for v in range(count))
    return "cluster" if circular or sum(map(len, near)) >= 2 * count else "tree"


def _segment_name(shape: Shape, near: list[set[int]]) -> str:
    repeated = {v for v, vertex in enumerate(shape.vertices) if vertex.copies == "segment"}
    spine = {end for edge in shape.edges if edge.joins in ("next", "previous") for end in edge[:2]}
    ends: dict[str, set[int]] = defaultdict(set)
    for source, target, _, joins in shape.edges:
        ends[joins] |= {source, target} - repeated
    fixed = [set() if v in repeated else each - repeated for v, each in enumerate(near)]
    if (
        "last-first" in ends
        or "first-last" in ends
        or _reached(fixed, ends["first"]) & ends["last"]
    ):
        return "cycle"
    return "comb" if any(len(near[v]) == 1 for v in repeated - spine) else "chain"


def _reached(near: list[set[int]], start: set[int]) -> set[int]:
    while (wider := start.union(*(near[vertex] for vertex in start))) != start:
        start = wider
    return start


def _connected(near: list[set[int]]) -> bool:
    return len(_reached(near, {0})) == len(near)


def _one_way(shape: Shape) -> bool:
    """Whether no vertex has two successors or two predecessors."""
    arcs = {edge[:2] for edge in shape.edges}
    return not shape.directed or all(len({arc[end] for arc in arcs}) == len(arcs) for end in (0, 1))


def _centre(shape: Shape, near: list[set[int]]) -> int | None:
    """The single vertex of which all others are leaves."""
    if sum(map(len, near)) == 2 * (len(near) - 1):
        for vertex, each in enumerate(near):
            if len(each) == len(near) - 1 and shape.vertices[vertex].copies == "one":
                return vertex
    return None


def _scatters(shape: Shape, arcs: set[tuple[int, int]]) -> bool:
    """Whether one vertex sends to all the middle ones, and those all send to one other."""
    single = [v for v, vertex in enumerate(shape.vertices) if vertex.copies == "one"]
    if not shape.directed or len(arcs) != 2 * (len(shape.vertices) - 2):
        return False
    return any(
        all(
            (start, middle) in arcs and (middle, end) in arcs
            for middle in range(len(shape.vertices))
            if middle not in (start, end)
        )
        for start in single
        for end in single
        if start != end
    )


def _noun(vertex: Vertex, *, plural: bool = False) -> str:
    noun = "subgraph" if vertex.part else f"{vertex.label} node".lstrip()
    return noun + "s" * plural


def _some(vertex: Vertex) -> str:
    return (
        f"one {_noun(vertex)}"
        if vertex.copies == "one"
        else f"several {_noun(vertex, plural=True)}"
    )


def _by(types: set[str]) -> str:
    return f" by {listed(sorted(types - {''}))}" if types - {""} else ""


def _plain_sentence(shape: Shape, name: str, near: list[set[int]]) -> str | None:
    """For the pure shapes, which need no letters for their vertices."""
    vertices, edges = shape.vertices, shape.edges
    by = _by({edge.type for edge in edges})
    arcs = {edge[:2] for edge in edges}
    both_ways = (
        " both ways" if len({edge.joins for edge in edges} & {"next", "previous"}) == 2 else ""
    )
    if not edges:
        text = listed([_some(vertex) for vertex in vertices])
        text += " on its own" if name == "single node" else ", not linked to each other"
    elif len(vertices) == 1 and name in ("clique", "near-clique"):
        share = "all" if name == "clique" else "at least half of the pairs"
        text = f"{_some(vertices[0])}, {share} linked to each other{by}"
    elif (
        len(vertices) == 1
        and len(edges)
        == len({edge.type for edge in edges}) * (1 + (name == "cycle")) * (1 + bool(both_ways))
        and name == "chain"
    ):
        text = (
            f"a chain of {_noun(vertices[0], plural=True)}, each linked{both_ways} to the next{by}"
        )
    elif len(vertices) == 2 and len(arcs) == 1 and name in ("pair", "fan-in", "fan-out", "star"):
        source, target = (vertices[end] for end in edges[0][:2])
        text = f"{_some(source)} linked {'to' if shape.directed else 'with'} {_some(target)}{by}"
    else:
        return None
    return f"{text[0].upper()}{text[1:]}."


def _spelled_out(shape: Shape, name: str) -> str:
    letters: dict[Vertex, list[str]] = defaultdict(list)
    for letter, vertex in zip(_LETTERS, shape.vertices, strict=False):
        letters[vertex].append(letter)
    cast = [
        f"{'several ' * (vertex.copies != 'one')}"
        f"{_noun(vertex, plural=vertex.copies != 'one' or len(each) > 1)} {', '.join(each)}"
        for vertex, each in letters.items()
    ]
    types: dict[Edge, set[str]] = defaultdict(set)
    for edge in shape.edges:
        types[Edge(edge.source, edge.target, "", edge.joins)].add(edge.type)
    clauses: dict[str, list[str]] = defaultdict(list)
    for edge, each in types.items():
        clauses[_by(each)].append(_clause(shape, edge))
    links = "; ".join(f"{listed(each)}{by}" for by, each in clauses.items())
    return f"A {name} of {listed(cast)}, with links {links}."


def _clause(shape: Shape, edge: Edge) -> str:
    def end(slot: int) -> str:
        copies = shape.vertices[slot].copies
        return {"one": "{}", "many": "each {}", "segment": f"the {edge.joins} {{}}"}[copies]

    source, target = _WHICH.get(edge.joins) or (end(edge.source), end(edge.target))
    if edge.source == edge.target and edge.joins == "all":
        target = "every other {}"
    source, target = source.format(_LETTERS[edge.source]), target.format(_LETTERS[edge.target])
    return f"from {source} to {target}" if shape.directed else f"between {source} and {target}"
