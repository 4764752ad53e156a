"""Contracting each finding into one subgraph, so that a flagged node's rule shows what is odd."""

from itertools import count

import numpy as np

from graphad_neo4j.arrays import Bools, Ints
from graphad_neo4j.grammar.findings import findings
from graphad_neo4j.grammar.flat import places
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.pieces import pieces, with_leaves
from graphad_neo4j.grammar.shape import FEWEST_COPIES
from graphad_neo4j.grammar.strays import replace_plain
from graphad_neo4j.grammar.union import components
from graphad_neo4j.graph import Graph

# After so many rounds a finding's parts are bundled regardless of links, which bounds the depth.
_ROUNDS_BY_LINKS = 3
_FEWEST_IN_CORE = 5


def contract_focus(contraction: Contraction, level: Level, sets: list[Ints], graph: Graph) -> Ints:
    """Returns for each set the vertex that covers its finding, and nothing else."""
    if not sets:
        return np.empty(0, np.int64)
    owner = findings(level, sets)
    heads = np.array([members[0] for members in sets])
    inner = level.within(owner)
    _cover_nodes(contraction, replace_plain(contraction, inner, graph), heads)
    _enclose(contraction, inner, owner[inner.vertices])
    return contraction.outermost(heads)


def contract_groups(contraction: Contraction, level: Level, group: Ints) -> None:
    """Make each group one subgraph, of one rule if it fits and else of several; -1 is no group."""
    inner = level.within(group)
    nodes = inner.only(inner.color < len(level.alphabet.colors) - 1)
    _cover_nodes(contraction, nodes, np.empty(0, np.int64))
    _enclose(contraction, inner, group[group >= 0])


def _cover_nodes(contraction: Contraction, level: Level, heads: Ints) -> None:
    """Give every node its innermost rule: its whole component, or else a telling piece of it."""
    cap = contraction.cap
    level = contraction.replace(level, components(level))
    if len(level) == 0:
        return
    level = contraction.replace(level, _dense_cores(level, _leads(level, heads)))
    level = contraction.replace(level, _stars(level, _leads(level, heads), cap))
    flagged = np.isin(level.vertices, heads)
    rank = 2 - flagged[level.links.low].astype(np.int64) - flagged[level.links.high]
    hubs = (level.degrees > level.hub_degree) & ~flagged
    level = contraction.replace(level, pieces(level, rank, cap, cap, hubs=hubs, sweep=True))
    contraction.replace(level, np.arange(len(level)))


def _leads(level: Level, heads: Ints) -> Ints:
    """Per vertex, the flagged vertex with most neighbours in its component; -1 if there is none."""
    component = components(level)
    flagged = np.flatnonzero(np.isin(level.vertices, heads))
    best = flagged[places(component[flagged], -level.degrees[flagged], level.looks[flagged]) == 0]
    lead = np.full(len(level), -1)
    lead[component[best]] = best
    return lead[component]


def _dense_cores(level: Level, lead: Ints) -> Ints:
    """The vertices of each lead's own label that are closely tied to it and to each other."""
    kept: Bools = (lead >= 0) & (level.color == level.color[lead])
    degrees = level.degrees
    for _ in range(3):
        kept &= (degrees >= FEWEST_COPIES) & (3 * degrees >= degrees[lead])
        degrees = np.zeros_like(degrees)
        degrees[kept] = level.only(kept).degrees
    group = np.full(len(level), -1)
    group[kept] = components(level.only(kept))
    sizes = np.bincount(group + 1)[group + 1]
    return np.where((group == group[lead]) & (sizes >= _FEWEST_IN_CORE), group, -1)


def _stars(level: Level, lead: Ints, cap: int) -> Ints:
    """Each lead with neighbours that are not linked to each other, if those are most of them."""
    low, high, _, _ = level.links
    everyone, degrees = np.arange(len(level)), level.degrees
    at_lead = (lead[low] == low) | (lead[high] == high)
    spoke = np.zeros(len(level), bool)
    spoke[np.where(lead[low] == low, high, low)[at_lead]] = True
    between = spoke[low] & spoke[high]
    spoke[np.where(degrees[low] > degrees[high], low, high)[between]] = False
    links = np.flatnonzero(at_lead & (spoke[low] | spoke[high]))
    group, _ = with_leaves(level, everyone, np.ones_like(everyone), links, spoke, cap)
    spokes = np.bincount(group, minlength=len(level)) - 1
    starry = (spokes >= FEWEST_COPIES) & ((2 * spokes >= degrees) | (spokes > level.hub_degree))
    return np.where(starry[group], group, -1)


def _enclose(contraction: Contraction, level: Level, owner: Ints) -> None:
    """Contract the parts of each finding until one is left."""
    cap = contraction.cap
    for round_ in count():
        above = contraction.outermost(level.vertices)
        level = level.merged(above)
        owner = owner[np.unique(above, return_index=True)[1]]
        unfinished = np.bincount(owner)[owner] > 1
        if not unfinished.any():
            return
        level, owner = level.only(unfinished), owner[unfinished]
        rest = contraction.replace(level, owner)
        if round_ < _ROUNDS_BY_LINKS:
            rank, hubs = np.zeros(len(rest.links.low), np.int64), rest.degrees > rest.hub_degree
            contraction.replace(rest, pieces(rest, rank, cap, cap, hubs=hubs, sweep=True))
        else:
            left = owner[contraction.free(level)]
            contraction.replace(rest, left * len(rest) + places(left) // cap)
