"""Rule ids are stored in users' databases. If one of these changes, raise `shape.FORMAT`."""

from hashlib import sha256

import networkx as nx
import pytest

from graphad_neo4j.grammar import Edge, Vertex
from graphad_neo4j.grammar.shape import canonical
from tests.grammar import graphs
from tests.grammar.graphs import graph_of, whole_rule


def test_an_id_is_the_format_and_a_hash_of_the_shape():
    text = (
        '{"format":1,"directed":true,"vertices":[{"label":"Account","copies":"many"},'
        '{"label":"Shop","copies":"one"}],'
        '"edges":[{"source":0,"target":1,"type":"PAID","joins":"all"}]}'
    )
    rule = whole_rule(graph_of(graphs.fan_in(4), {0: "Shop"}))
    assert rule["shape"] == text
    assert rule.name == "r1-" + sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("shape", "directed", "undirected"),
    [
        (graphs.chain, "r1-2ec359f5ffbb6a0f", "r1-b628aa5fcb3f093b"),
        (graphs.cycle, "r1-6c7e208d3e9c73fd", "r1-65faf638869ab11d"),
        (graphs.fan_in, "r1-e35a313ddef6854d", "r1-48c1e8fdf90bfe84"),
        (graphs.fan_out, "r1-37ac774ab56a6fdf", "r1-48c1e8fdf90bfe84"),
        (graphs.scatter_gather, "r1-2714213720cb8528", "r1-bd96993fbe6120e9"),
        (graphs.clique, "r1-48e49285653d1569", "r1-d5cdf459e403f28d"),
        (graphs.near_clique, "r1-cede35651be431cc", "r1-921db1747469a532"),
        (graphs.comb, "r1-f6dcc4f365cbb22c", "r1-5acfab1ebcbd0714"),
        (graphs.peel_chain, "r1-f6dcc4f365cbb22c", "r1-5acfab1ebcbd0714"),
    ],
)
def test_ids_of_folded_shapes(shape, directed, undirected):
    assert whole_rule(graph_of(shape(5))).name == directed
    assert whole_rule(graph_of(shape(5), direction="undirected")).name == undirected


def test_the_id_of_a_shape_with_several_labels_and_types():
    edges = [(0, 1), (1, 2, "ÖWNS"), (2, 0), (2, 3), (4, 3)]
    assert whole_rule(graph_of(edges, {3: "Café"})).name == "r1-7cffd6fd5647619a"


def test_ids_of_all_graphs_of_up_to_six_vertices():
    forms = (
        canonical([Vertex("")] * len(graph), [Edge(*edge, "") for edge in graph.edges], False)
        for graph in nx.graph_atlas_g()[1:209]
    )
    ids = " ".join(sorted(form.shape.rule_id for form in forms))
    assert sha256(ids.encode()).hexdigest()[:16] == "2b5b592276cfe2dd"
