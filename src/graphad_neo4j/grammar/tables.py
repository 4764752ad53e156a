"""A parse as tables: per node, per rule and per application."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphad_neo4j.arrays import Ints
from graphad_neo4j.grammar.flat import Hashes, id_hashes, mix, name_hashes, offsets, places
from graphad_neo4j.grammar.names import title_of
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.sentences import sentence_for
from graphad_neo4j.graph import Graph


def parse_tables(graph: Graph, parse: Parse) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables `nodes`, `rules` and `subgraphs`; the last in the order of the applications."""
    count = parse.node_count
    rule_ids = [shape.rule_id for shape in parse.shapes]
    rule_of = pa.array(rule_ids, pa.large_string()).take(parse.rule)
    paths = _paths(parse, _fingerprints(graph, parse, name_hashes(rule_ids)))
    above = pa.array(parse.parent - count, mask=parse.parent < 0)
    nodes = {
        "rule_id": _text(rule_of.take(above[:count])),
        "rule_ids": pd.arrays.ArrowExtensionArray(_outwards(parse, rule_of)),
        "subgraph_id": _text(paths.take(above[:count])),
    }
    rules = {
        "name": list(map(title_of, parse.shapes)),
        "sentence": list(map(sentence_for, parse.shapes)),
        "shape": [shape.text for shape in parse.shapes],
        "vertices": [len(shape.vertices) for shape in parse.shapes],
        "instances": np.bincount(parse.rule, minlength=len(rule_ids)),
    }
    inside, boundary = _relationships(graph, parse)
    subgraphs = {
        "rule_id": _text(rule_of),
        "size": parse.totals((np.arange(len(parse.parent)) < count).astype(np.int64))[count:],
        "relationships": inside,
        "boundary": boundary,
        "strays": parse.strays,
        "parent_id": _text(paths.take(above[count:])),
    }
    return (
        pd.DataFrame(nodes, index=graph.ids),
        pd.DataFrame(rules, index=pd.Index(rule_ids, name="rule_id"))
        .sort_index()
        .sort_values("instances", ascending=False, kind="stable"),
        pd.DataFrame(subgraphs, index=pd.Index(_text(paths), name="subgraph_id")),
    )


def _text(strings: pa.Array) -> Any:
    return pd.array(strings, dtype="str")


def _fingerprints(graph: Graph, parse: Parse, rule_hashes: Hashes) -> Hashes:
    """Per vertex, a hash of the ids below it and of the rules that gather them."""
    hashes = np.concatenate([id_hashes(graph), rule_hashes[parse.rule]])
    for layer in reversed(parse.layers[1:]):
        np.add.at(hashes, parse.parent[layer], mix(hashes[layer]))
    return mix(hashes)


def _paths(parse: Parse, fingerprints: Hashes) -> pa.Array:
    """Per application: the outermost one's fingerprint, then a place among siblings per step."""
    layers = [layer[layer >= parse.node_count] for layer in parse.layers]
    digits = fingerprints[layers[0]].astype(">u8").tobytes().hex().encode()
    names = pa.array(np.frombuffer(digits, "S16")).cast(pa.large_string())
    slash, nothing = (pa.scalar(text, pa.large_string()) for text in ("/", ""))
    paths = [pc.binary_join_element_wise(names, slash, nothing)]
    for outer, layer in pairwise(layers):
        parent = parse.parent[layer]
        place = pa.array(places(parent, parse.slot[layer], parse.copy[layer]))
        prefix = paths[-1].take(np.searchsorted(outer, parent))
        paths.append(
            pc.binary_join_element_wise(prefix, place.cast(pa.large_string()), slash, nothing)
        )
    return pa.concat_arrays(paths).take(np.argsort(np.concatenate(layers)))


def _outwards(parse: Parse, rule_of: pa.Array) -> pa.Array:
    """Per node, the list of the rules above it."""
    count = parse.node_count
    lengths = parse.depth[:count]
    applications = np.empty(lengths.sum(), np.int32)
    cursor, vertex = offsets(lengths), parse.parent[:count]
    while (going := vertex >= 0).any():
        applications[cursor[going]] = vertex[going] - count
        cursor, vertex = cursor[going] + 1, parse.parent[vertex[going]]
    bounds = np.append(offsets(lengths), len(applications))
    return pa.LargeListArray.from_arrays(
        bounds, rule_of.take(applications), mask=pa.array(lengths == 0)
    )


def _relationships(graph: Graph, parse: Parse) -> tuple[Ints, Ints]:
    """Per application, the relationships among its nodes and those that leave it."""
    total = len(parse.parent)
    source, target = graph.source, graph.target
    ends = np.bincount(source, minlength=total) + np.bincount(target, minlength=total)
    inside = np.zeros(total, np.int64)
    for depth in range(len(parse.layers) - 1):
        ancestor = parse.ancestors(depth)
        together = ancestor[source] == ancestor[target]
        source, target = source[together], target[together]
        inside += np.bincount(ancestor[source], minlength=total)
    return inside[parse.node_count :], (parse.totals(ends) - 2 * inside)[parse.node_count :]
