from collections import defaultdict
from itertools import combinations, permutations, product
from random import Random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphad_neo4j import InputError
from graphad_neo4j.grammar import Edge, Shape, Vertex
from graphad_neo4j.grammar.shape import canonical


def plain(graph, order):
    place = {node: i for i, node in enumerate(order)}
    edges = [Edge(place[u], place[v], "") for u, v in graph.edges]
    return canonical([Vertex("")] * len(order), edges, graph.is_directed()).shape


def as_networkx(vertices, edges, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from((i, {"vertex": vertex}) for i, vertex in enumerate(vertices))
    for source, target, kind, _ in edges:
        known = graph.get_edge_data(source, target, {"types": set()})["types"]
        graph.add_edge(source, target, types=known | {kind})
    return graph


def isomorphic(one, other):
    return nx.is_isomorphic(one, other, node_match=dict.__eq__, edge_match=dict.__eq__)


def test_every_graph_of_up_to_seven_vertices_has_a_form_of_its_own():
    random = Random(0)
    forms = set()
    for graph in nx.graph_atlas_g()[1:]:
        form = plain(graph, list(graph))
        assert plain(graph, random.sample(list(graph), len(graph))) == form
        forms.add(form.rule_id)
    assert len(forms) == 1252


def test_there_are_218_digraphs_on_four_vertices():
    arcs = list(permutations(range(4), 2))
    forms = {
        canonical(
            [Vertex("")] * 4, [Edge(*a, "") for a, on in zip(arcs, chosen, strict=True) if on], True
        ).shape
        for chosen in product([False, True], repeat=len(arcs))
    }
    assert len(forms) == 218


def test_regular_graphs_that_refinement_cannot_tell_apart():
    graphs = [nx.random_regular_graph(3, 10, seed=seed) for seed in range(16)]
    graphs.append(nx.petersen_graph())
    forms = [plain(graph, list(graph)) for graph in graphs]
    for one, other in combinations(range(len(graphs)), 2):
        assert (forms[one] == forms[other]) == nx.is_isomorphic(graphs[one], graphs[other])


@pytest.mark.parametrize("directed", [True, False])
def test_forms_agree_with_networkx_on_labels_and_types(directed):
    random = Random(1)
    by_form = defaultdict(list)
    for _ in range(500):
        vertices = random.choices([Vertex("A"), Vertex("A", part=True)], [4, 1], k=4)
        edges = [Edge(*random.sample(range(4), 2), random.choice("xxy")) for _ in range(3)]
        shape = canonical(vertices, edges, directed).shape
        by_form[shape].append(as_networkx(vertices, edges, directed))
    for shape, graphs in by_form.items():
        assert all(
            isomorphic(as_networkx(shape.vertices, shape.edges, directed), g) for g in graphs
        )
    rivals = defaultdict(list)
    for shape, graphs in by_form.items():
        rivals[shape.vertices, tuple(sorted(d for _, d in graphs[0].degree))].append(graphs[0])
    assert not any(isomorphic(*pair) for each in rivals.values() for pair in combinations(each, 2))
    assert 30 < len(by_form) < 450


@given(st.text(), st.text(), st.booleans())
def test_text_keeps_any_name(label, kind, part):
    shape = Shape((Vertex(label, "many", part),), (Edge(0, 0, kind),))
    assert Shape.from_text(shape.text) == shape


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="newer graphad"):
        Shape.from_text('{"format":2}')
