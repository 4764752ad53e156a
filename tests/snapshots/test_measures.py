"""The measures of each part, against NetworkX."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphad_neo4j as ga
from benchmarks.histories import history
from graphad_neo4j.detectors.history import numbered
from graphad_neo4j.detectors.snapshots.collection import collect
from graphad_neo4j.detectors.snapshots.measures import tabulate
from tests.snapshots.graphs import graph_of


def measured(edges, snapshot):
    graph = graph_of(edges)
    return tabulate(graph, collect(graph, np.arange(len(edges)), snapshot), None)


def by_networkx(edges):
    arcs = nx.DiGraph(edges.query("source != target")[["source", "target"]].to_numpy().tolist())
    links = nx.Graph(list(arcs.edges))
    for row in edges.query("source != target").itertuples():
        link = links[row.source][row.target]
        link["weight"] = link.get("weight", 0) + row.weight
    one_way = nx.DiGraph([arc for arc in arcs.edges if not arcs.has_edge(*arc[::-1])])
    core, degree = nx.core_number(links), dict(links.degree)
    squares = dict.fromkeys(links, 0)
    for one, other in combinations(nx.k_core(links, 3), 2):
        common = sum(core[each] >= 3 for each in nx.common_neighbors(links, one, other))
        if common >= 3 and not links.has_edge(one, other):
            for end in (one, other):
                squares[end] += common**2 * (common - 1) / 2 / max(degree[one], degree[other])
    rings = [each for each in nx.strongly_connected_components(one_way) if len(each) > 1]
    return {
        "relationships": len(edges),
        "links": links.size(),
        "nodes": len(links),
        "mutual": arcs.size() - links.size(),
        "triangles": sum(nx.triangles(links).values()) / 3,
        "core": max(core.values()),
        "block": max(squares.values()),
        "star": max(degree.values()),
        "fan_out": max(count for _, count in one_way.out_degree) if one_way else 0,
        "fan_in": max(count for _, count in one_way.in_degree) if one_way else 0,
        "on_cycles": sum(map(len, rings)),
        "heaviest": max(nx.ego_graph(links, node).size("weight") for node in links),
        "dominant": max(weight for *_, weight in links.edges(data="weight")),
    }


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(6, 35))
def test_each_snapshot_equals_networkx(seed, nodes):
    random = np.random.default_rng(seed)
    edges = pd.DataFrame(random.integers(nodes, size=(200, 2)), columns=["source", "target"])
    edges["weight"], snapshot = random.random(200) + 0.1, random.integers(3, size=200)
    table = measured(edges, snapshot)
    for number, own in edges.groupby(snapshot):
        expected = by_networkx(own)
        assert table.loc[number, list(expected)].to_dict() == pytest.approx(expected)


def test_batches_change_nothing(monkeypatch):
    graph = graph_of(history("communities", windows=12, size=200))
    whole = ga.Snapshots().fit(graph).result_.snapshots
    monkeypatch.setattr("graphad_neo4j.detectors.snapshots.collection._PAIRS_PER_BATCH", 500)
    pd.testing.assert_frame_equal(ga.Snapshots().fit(graph).result_.snapshots, whole)


def test_cycles_and_rules_known_by_hand():
    ring, fan = nx.cycle_graph(4, nx.DiGraph), nx.DiGraph([(0, leaf) for leaf in range(1, 9)])
    shapes = nx.disjoint_union_all([ring, fan, ring, ring.reverse(), fan, fan.reverse()])
    edges = nx.to_pandas_edgelist(shapes)
    row = measured(edges, np.zeros(len(edges), int)).iloc[0]
    assert row.filter(like="rule:").to_dict() == pytest.approx(
        {"rule:cycle": 3, "rule:fan-out": 2, "rule:fan-in": 1}
    )
    assert row[["triples", "short_cycles", "rings"]].tolist() == [0, 3, 3]


@given(st.lists(st.integers(0, 2**62) | st.integers(0, 2**20) | st.integers(0, 9), max_size=30))
def test_numbered_equals_unique(keys):
    keys = np.array(keys, np.int64)
    for found, expected in zip(numbered(keys), np.unique(keys, return_inverse=True), strict=True):
        np.testing.assert_array_equal(found, expected)
