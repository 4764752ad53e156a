"""How a projection's edges are written between two nodes of a pattern, for monitors."""

from graphad_neo4j.cypher_names import any_of, name
from graphad_neo4j.store.layouts import layout_of, sharers
from graphad_neo4j.store.projection import Projection


def link_patterns(projection: Projection, types: list[str]) -> dict[str, list[str]] | None:
    """Per type, text to be joined by a fresh variable. None if no pattern gives the edges."""
    if projection.cypher:
        return None
    undirected = projection.direction == "undirected"
    if projection.transfer:
        if undirected:
            return None
        middle = layout_of(projection.model_copy(update={"time": None}), types, False).pattern
        link = middle.removeprefix("(source)").removesuffix("(target)")
        return {projection.transfer: [link.replace("(via:", "(:", 1)]}
    if projection.shared:
        link = f"-[{any_of(types)}]-"
        before, _, after = sharers("via", projection, types).partition("via")
        few = f"{after} <= {projection.hub_limit}){link}"
        return {
            f"SHARED_{label}": [f"{link}(", f":{name(label)} WHERE {before}", few]
            for label in projection.shared
        }
    return {each: [f"-[:{name(each)}]{'-' if undirected else '->'}"] for each in types}
