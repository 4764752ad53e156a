"""What is counted in every snapshot: the egonet laws' quantities, cores, cycles and rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.oddball.triangles import count as count_egonets
from graphad_neo4j.detectors.snapshots.collection import BOTH, Collection, Links, Novelty
from graphad_neo4j.detectors.snapshots.rules import whole_rules
from graphad_neo4j.detectors.snapshots.shapes import blocks, cores, cycles
from graphad_neo4j.graph import Graph

NEW, RULE = "new:", "rule:"
"""Prefixes of the names of measures: taken among new links only; counting a grammar rule."""


class Measure(NamedTuple):
    pattern: str
    words: str
    """Where its value stands in a sentence, and the `s` of a plural."""
    over_nodes: Literal["sum", "max"] = "sum"
    below: str | None = None
    """The pattern of too low a value, if that is odd too."""
    local: bool = False
    """Whether it points at a few nodes."""
    counted: bool = True
    grain: float = 1
    """The independent events that one unit is worth: below 1 where units come in clumps."""


MEASURES = {
    "relationships": Measure("volume", "{} relationship{s}"),
    "repeats": Measure("repeats", "{} repeated relationship{s}"),
    "links": Measure("volume", "{} linked pair{s}"),
    "nodes": Measure("scattered", "{} linked node{s}", below="concentrated"),
    "leaves": Measure("scattered", "{} node{s} with one neighbour", below="concentrated"),
    "forks": Measure("concentrated", "{} path{s} of two links", below="scattered"),
    "triangles": Measure("clique", "{} triangle{s}", below="rewired"),
    "mutual": Measure("mutual", "{} pair{s} linked both ways", below="rewired"),
    "clique": Measure("clique", "a close-knit egonet worth {} triangle{s}", "max", local=True),
    "core": Measure("dense_core", "a core of {} link{s} per node", "max", local=True, grain=6),
    "block": Measure("biclique", "a two-sided block worth {} square{s}", "max", local=True),
    "star": Measure("star", "a node with {} neighbour{s}", "max", local=True),
    "fan_out": Measure("star", "a node with {} one-way link{s} out", "max", local=True),
    "fan_in": Measure("star", "a node with {} one-way link{s} in", "max", local=True),
    "triples": Measure("cycles", "about {} one-way cycle{s} of 3", local=True),
    "short_cycles": Measure("cycles", "about {} one-way cycle{s} of 4 or 5", local=True),
    "long_cycles": Measure("cycles", "about {} one-way cycle{s} of 6 or more", local=True),
    "rings": Measure("cycles", "one-way cycles worth {} closed ring{s}", local=True, grain=4),
    "on_cycles": Measure("cycles", "{} node{s} on one-way cycles", grain=0.2),
    "passing": Measure("chains", "{} node{s} with one link in and one out"),
    "strangers": Measure("rewired", "{} pair{s} never linked before"),
    "newcomers": Measure("newcomers", "{} node{s} never linked before"),
    "surge": Measure("star", "a node with a surge of {} new neighbour{s}", "max", local=True),
    "heaviest": Measure("heavy_vicinity", "an egonet that weighs {}", "max", None, True, False),
    "dominant": Measure("dominant_link", "a link that weighs {}", "max", None, True, False),
    "amount": Measure("amounts", "a typical weight of {}", below="amounts", counted=False),
}


def measure_named(name: str) -> Measure:
    name = name.removeprefix(NEW)
    if name.startswith(RULE):
        rule = name.removeprefix(RULE)
        return Measure("rule", f"{{}} separate subgraph{{s}} of the rule '{rule}'", local=True)
    return MEASURES[name]


def is_about_new_links(name: str) -> bool:
    return name.startswith(NEW) or name in ("strangers", "newcomers", "surge")


def tabulate(graph: Graph, collection: Collection, novelty: Novelty | None) -> pd.DataFrame:
    """A row per part and a column per measure."""
    count, links = len(collection.snapshot), collection.links
    columns: dict[str, Array] = {"relationships": np.bincount(collection.row_part)}
    with progress.step("Measuring snapshots", len(links.part)) as advance:
        for batch, own, pairs in links.batches():
            with progress.listening(progress.silent):
                for name, copies, values in survey(batch, novelty and novelty.only(own, pairs)):
                    column = columns.setdefault(name, np.zeros(count))
                    over_nodes = np.add if measure_named(name).over_nodes == "sum" else np.maximum
                    over_nodes.at(column, batch.part[copies], values.astype(np.float64))
            advance(len(batch.part))
    columns["repeats"] = columns["relationships"] - columns["links"] - columns.get("mutual", 0)
    if graph.weight is not None:
        weight = graph.weight[collection.rows]
        part = collection.row_part[weight > 0]
        logs = np.bincount(part, np.log(weight[weight > 0]), count)
        with np.errstate(invalid="ignore"):
            columns["amount"] = np.nan_to_num(np.exp(logs / np.bincount(part, minlength=count)))
    return pd.DataFrame(columns, dtype=float)


def survey(links: Links, novelty: Novelty | None) -> Iterator[tuple[str, Ints | slice, Array]]:
    """Each measure's name, the copies that have a value, and those values."""
    everyone = slice(None)
    yield from _structure(links, np.arange(len(links.part)), "")
    if novelty is not None:
        yield from _structure(*links.only(novelty.new), NEW)
        gained, known = links.per_copy(novelty.new), novelty.known + 1.0
        yield "strangers", everyone, gained / 2
        yield "newcomers", everyone, (novelty.known == 0) & (gained > 0)
        # Nodes gain partners in proportion to those they have, so that a hub is no surge.
        pace = np.bincount(links.part, gained) / np.maximum(np.bincount(links.part, known), 1)
        excess = np.sqrt(gained) - np.sqrt(known * pace[links.part])
        yield "surge", everyone, np.maximum(excess, 0) ** 2


def _structure(links: Links, copies: Ints, prefix: str) -> Iterator[tuple[str, Ints, Array]]:
    egonets = count_egonets(links.adjacency)
    degree: Floats = egonets.neighbors
    triangles, forks = egonets.edges - degree, degree * (degree - 1) / 2
    core = cores(links)
    values: dict[str, Array] = {
        "links": degree / 2,
        "nodes": degree > 0,
        "leaves": degree == 1,
        "forks": forks,
        "triangles": triangles / 3,
        "clique": triangles**2 / np.maximum(forks, 1),
        "core": core,
        "block": blocks(links, core),
        "star": degree,
    }
    if not prefix:
        values["heaviest"], values["dominant"] = egonets.weight, np.zeros(len(degree))
        for end in (links.low, links.high):
            np.maximum.at(values["dominant"], end, links.weight)
    if links.directed:
        length, keeping = cycles(links)
        share = 1 / np.maximum(length, 1)
        leaving = np.bincount(links.arcs(links.ways != BOTH)[0], minlength=len(degree))
        mutual = links.per_copy(links.ways == BOTH)
        values |= {
            "mutual": mutual / 2,
            "fan_out": leaving,
            "fan_in": degree - leaving - mutual,
            "triples": share * (length == 3),
            "short_cycles": share * ((length == 4) | (length == 5)),
            "long_cycles": share * (length > 5),
            "rings": share * keeping,
            "on_cycles": length != 0,
            "passing": (degree == 2) & (leaving == 1) & (mutual == 0),
        }
    for name, each in values.items():
        yield prefix + name, copies, each
    for rule, found in whole_rules(links).groupby("name", observed=True):
        yield f"{prefix}{RULE}{rule}", copies[found.index], 1 / found["size"].to_numpy()
