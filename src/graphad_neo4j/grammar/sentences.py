"""A rule in one sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from string import ascii_uppercase

from graphad_neo4j.grammar.names import centre, name_of, scatter_ends, spine
from graphad_neo4j.grammar.shape import Edge, Shape, Vertex
from graphad_neo4j.wording import listed

_COPIES_JOINED = {
    "next": ("each", "the next"),
    "previous": ("each", "the previous"),
    "same": ("each", "its own"),
    "last-first": ("the last", "the first"),
    "first-last": ("the first", "the last"),
}


def sentence_for(shape: Shape) -> str:
    name = name_of(shape)
    text = _familiar(shape, name) or _lettered(shape, name)
    return f"{text[0].upper()}{text[1:]}."


def _familiar(shape: Shape, name: str) -> str | None:
    """The shapes that can be told without naming their vertices."""
    vertices, links = shape.vertices, _links(shape.edges)
    if not shape.edges:
        return _some(vertices) + ("" if name == "single node" else ", not linked to each other")
    if name == "near-clique":
        return f"{_some(vertices)}, with {links} between at least half of their pairs"
    if name == "near-biclique":
        return f"{_some(vertices)}, with {links} across at least half of their pairs"
    if name == "clique" and len(vertices) == 1:
        return f"{_some(vertices)}, with {links} between every two"
    if name in ("chain", "cycle", "comb"):
        return _strand(shape, name)
    if (hub := centre(shape)) is not None:
        others = set(range(len(vertices))) - {hub}
        return f"{_some([vertices[hub]])} with {_spokes(shape, {hub}, others)}"
    if ends := scatter_ends(shape):
        start, end = ends
        middle = set(range(len(vertices))) - {start, end}
        onward = _links(edge for edge in shape.edges if edge.target == end)
        return (
            f"{_some([vertices[start]])} with {_spokes(shape, {start}, middle)}, "
            f"which all have {onward} to {_some([vertices[end]])}"
        )
    return None


def _strand(shape: Shape, name: str) -> str | None:
    if any(vertex.copies != "segment" for vertex in shape.vertices):
        return None
    beads = spine(shape)
    teeth = set(range(len(shape.vertices))) - beads
    along = [edge for edge in shape.edges if {edge.source, edge.target} <= beads]
    arcs = {(edge.source, edge.target, edge.joins) for edge in along}
    # Every bead must point one way, or every bead both ways, and so must the closing link.
    onward = Counter(source for source, _, joins in arcs if "-" not in joins)
    ways = set(onward.values())
    closing = len(arcs) - onward.total()
    if teeth and len(beads) > 1:
        return None
    if shape.directed and (len(onward) < len(beads) or len(ways) > 1 or closing not in {0, *ways}):
        return None
    course = " both ways" if ways == {2} else " from each to the next"
    nouns = sorted({_noun(shape.vertices[bead], plural=True) for bead in beads})
    text = (
        f"a {'cycle' if name == 'cycle' else 'chain'} of {listed(nouns)}"
        f"{' in turn' * (len(nouns) > 1)}, with {_links(along)}{course * shape.directed}"
    )
    return f"{text}; each also has {_spokes(shape, beads, teeth)} on the side" if teeth else text


def _spokes(shape: Shape, hubs: set[int], others: set[int]) -> str:
    """`PAID links from several Account nodes and OWNS links to one Shop node`."""
    kinds: dict[str, list[Vertex]] = defaultdict(list)
    for other in sorted(others):
        out = [edge for edge in shape.edges if edge.target == other and edge.source in hubs]
        back = [edge for edge in shape.edges if edge.source == other and edge.target in hubs]
        way = "to and from" if out and back else "from" if back and shape.directed else "to"
        kinds[f"{_links(out + back)} {way}"].append(shape.vertices[other])
    return listed([f"{kind} {_some(vertices)}" for kind, vertices in kinds.items()])


def _lettered(shape: Shape, name: str) -> str:
    letters: dict[Vertex, list[str]] = defaultdict(list)
    for letter, vertex in zip(ascii_uppercase, shape.vertices, strict=False):
        letters[vertex].append(letter)
    cast = [
        f"{'several ' * (vertex.copies != 'one')}"
        f"{_noun(vertex, plural=vertex.copies != 'one' or len(each) > 1)} {', '.join(each)}"
        for vertex, each in letters.items()
    ]
    parallel: dict[str, list[Edge]] = defaultdict(list)
    for edge in shape.edges:
        parallel[_ends(shape, edge)].append(edge)
    clauses: dict[str, list[str]] = defaultdict(list)
    for ends, edges in parallel.items():
        clauses[_links(edges)].append(ends)
    told = "; ".join(f"{links} {listed(each)}" for links, each in clauses.items())
    return f"a {name} of {listed(cast)}, with {told}"


def _ends(shape: Shape, edge: Edge) -> str:
    which = {"one": "", "many": "each", "segment": f"the {edge.joins}"}
    source, target = _COPIES_JOINED.get(edge.joins) or (
        which[shape.vertices[edge.source].copies],
        "every other" if edge.source == edge.target else which[shape.vertices[edge.target].copies],
    )
    source = f"{source} {ascii_uppercase[edge.source]}".lstrip()
    target = f"{target} {ascii_uppercase[edge.target]}".lstrip()
    return f"from {source} to {target}" if shape.directed else f"between {source} and {target}"


def _links(edges: Iterable[Edge]) -> str:
    return f"{listed(sorted({edge.type for edge in edges} - {''}))} links".lstrip()


def _noun(vertex: Vertex, *, plural: bool) -> str:
    noun = "subgraph" if vertex.part else f"{vertex.label} node".lstrip()
    return noun + "s" * plural


def _some(vertices: Iterable[Vertex]) -> str:
    """`several Account nodes and 2 Shop nodes`."""
    return listed(
        [
            f"{'several' if vertex.copies == 'many' else 'one' if count == 1 else count} "
            + _noun(vertex, plural=vertex.copies == "many" or count > 1)
            for vertex, count in Counter(vertices).items()
        ]
    )
