from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphad_neo4j import Graph
from graphad_neo4j.grammar import Derivation, Grammar
from graphad_neo4j.grammar.level import Level
from graphad_neo4j.grammar.parse import Contraction
from graphad_neo4j.grammar.tables import parse_tables
from tests.grammar.graphs import (
    SHAPES,
    assert_consistent,
    assert_rebuilds,
    covered,
    fan_in,
    graph_of,
)


@st.composite
def multigraphs(draw):
    """Random relationships, with parallels and self-loops, over and around a foldable shape."""
    edges = draw(st.sampled_from([lambda size: [], *SHAPES]))(draw(st.integers(3, 9)))
    count = max((max(edge) + 1 for edge in edges), default=1) + draw(st.integers(0, 25))
    node = st.integers(0, count - 1)
    edges += draw(st.lists(st.tuples(node, node, st.sampled_from(["PAID", "OWNS"])), max_size=70))
    labels = dict.fromkeys(range(count), "Account") | draw(
        st.dictionaries(node, st.sampled_from(["Shop", ""]))
    )
    amounts = st.lists(st.sampled_from([0, 1, 90, 100]), min_size=len(edges), max_size=len(edges))
    direction = draw(st.sampled_from(["natural", "undirected"]))
    return graph_of(edges, labels, draw(st.none() | amounts), direction=direction)


@given(multigraphs(), st.integers(3, 12), st.integers(1, 4), st.data())
def test_parse_and_rebuild_is_the_identity(graph, cap, rounds, data):
    node = st.sampled_from(list(graph.ids))
    focus = data.draw(st.lists(st.lists(node, min_size=1, max_size=30), max_size=5))
    result = Grammar(max_vertices=cap, rounds=rounds).fit(graph, focus).result_
    assert_rebuilds(graph, result.derivation())
    assert_consistent(result)
    for members, subgraph_id in zip(focus, result.focus.subgraph_id, strict=True):
        assert members[0] in covered(result, subgraph_id) <= set().union(*focus)


@given(st.sampled_from(list(SHAPES)), st.sampled_from(["natural", "undirected"]), st.data())
def test_stray_links_are_counted_and_rebuilt(shape, direction, data):
    edges = shape(data.draw(st.integers(6, 9)))
    members = sorted({end for edge in edges for end in edge})
    node = st.sampled_from(members)
    strays = data.draw(st.lists(st.tuples(node, node, st.just("OWNS")), min_size=1, max_size=2))
    weights = [100] * len(edges) + [1] * len(strays)
    graph = graph_of(edges + strays, weights=weights, direction=direction)
    result = Grammar().fit(graph, [members]).result_
    derivation = result.derivation()
    assert_rebuilds(graph, derivation)
    assert_consistent(result)
    left_out = [(u, v) for u, v, _ in derivation.rest.to_numpy() if u != v]
    links = set(map(tuple if graph.directed else frozenset, left_out))
    assert result.subgraphs.strays.sum() == len(links)


@given(multigraphs(), st.integers(0, 2**32))
def test_any_groups_that_an_inducer_picks_rebuild(graph, seed):
    """Also rules that mix nodes with nonterminals, and nodes that no rule covers."""
    random = np.random.default_rng(seed)
    contraction, level = Contraction(graph.node_count, cap=6), Level.of(graph)
    for _ in range(3):
        contraction.replace(level, random.integers(-1, 1 + len(level) // 5, len(level)) - 1)
        level = contraction.lifted(level)
    parse = contraction.parse()
    assert_rebuilds(graph, Derivation.of(graph, parse))
    nodes, _, _ = parse_tables(graph, parse)
    for column in nodes:
        assert list(nodes[column].isna()) == list(parse.parent[: graph.node_count] < 0)


def test_rebuilding_reads_the_rules():
    derivation = Grammar().fit(graph_of(fan_in(5))).result_.derivation()
    (shape,) = derivation.parse.shapes
    (edge,) = shape.edges
    turned = replace(
        shape, edges=(edge._replace(source=edge.target, target=edge.source, type="X"),)
    )
    edges, _ = replace(derivation, parse=replace(derivation.parse, shapes=[turned])).rebuild()
    assert sorted(edges.to_numpy().tolist()) == [[0, spoke, "X"] for spoke in range(1, 6)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bitcoin_otc", "tolokers", "us_airports"])
def test_public_graphs_rebuild(public_data, name):
    graph = Graph.from_pandas(pd.read_parquet(public_data / name / "edges.parquet"))
    assert_rebuilds(graph, Grammar().fit(graph).result_.derivation())
