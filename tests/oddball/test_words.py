"""Findings and notes say what is true of the graph, in the user's terms."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import graphad_neo4j as ga
from graphad_neo4j.datasets import payment_network
from tests.oddball.graphs import as_graph, background, planted, scored, with_pairs
from tests.oddball.test_egonets import multigraphs


def finding(result, node):
    """The sentence, and the witnesses by id."""
    (found,) = ga.OddBall().findings(result, np.array([result.graph.position(node)]))
    return found.reason, result.graph.ids[found.witnesses].tolist()


def payments(pattern, size):
    edges = background("Erdős–Rényi", "uniform", 800, seed=0)
    edges, odd = planted(edges, "uniform", pattern, size, seed=0)
    nodes = pd.DataFrame({"id": np.union1d(edges.source, edges.target), "kind": "Account"})
    table = edges.rename(columns={"weight": "amount"}).assign(type="PAID")
    graph = ga.Graph.from_pandas(table, nodes, weight="amount", type="type", label="kind")
    own = edges[(edges.source == odd[0]) != (edges.target == odd[0])]
    return odd, own, *finding(ga.OddBall().fit(graph).result_, odd[0])


def test_star():
    _, own, reason, witnesses = payments("star", 80)
    assert reason.startswith(f"Has PAID links with {len(own)} Account nodes, ")
    assert set(witnesses[:80]) == set(range(800, 880))


def test_a_lone_hub_is_not_said_to_lack_usual_links():
    reason, _ = finding(scored(pd.DataFrame({"source": 0, "target": range(1, 5001)})), 0)
    assert reason == (
        "Has links to 5,000 nodes, with no links among them; a typical node has 1 neighbour."
    )


def test_clique():
    ring, _, reason, witnesses = payments("clique", 10)
    assert "a tight group of 10 Account nodes, in which 45 of 45 pairs have PAID links" in reason
    assert set(witnesses) == set(ring[1:])


def test_heavy_vicinity():
    _, own, reason, witnesses = payments("heavy_vicinity", 100)
    assert f"{len(own)} Account nodes with a total amount of {own.weight.sum():,.0f};" in reason
    assert len(witnesses) == len(own)


def test_dominant_link():
    (payer, payee), own, reason, witnesses = payments("dominant_link", 1000)
    assert (
        f"PAID link from {payer} to {payee} has a total amount of {own.weight.max():,.0f}" in reason
    )
    assert witnesses == [payee]


def test_block():
    raters, films = range(1500, 1512), range(380, 392)
    edges = with_pairs(background("bipartite", "none", 2000, seed=0), product(raters, films))
    reason, witnesses = finding(scored(edges), 1500)
    assert reason.startswith("Shares links to the same 12 nodes with 11 other nodes")
    assert set(witnesses) == {*raters[1:], *films}


def test_the_layer_is_named():
    edges, ring = planted(background("sparse", "none", 300, seed=0), "none", "clique", 8, seed=0)
    other = background("Erdős–Rényi", "none", 300, seed=1)
    result = scored(pd.concat([edges.assign(type="CALLED"), other.assign(type="MET")]))
    assert "28 of 28 pairs have CALLED links" in finding(result, ring[0])[0]


@pytest.mark.parametrize("steps", [1, 2])
def test_every_node_of_a_mixed_graph_has_a_sentence(steps):
    model = ga.OddBall(steps=steps, laws=["balance~age", "in_weight~balance"])
    result = model.fit(payment_network(300).graph()).result_
    for found in model.findings(result, np.arange(len(result.nodes))):
        assert found.reason.endswith(".")
        assert not {"nan", "nan;", "inf", "None"} & set(found.reason.split())


@settings(max_examples=25)
@given(multigraphs)
def test_any_small_graph_has_sentences(edges):
    model = ga.OddBall(laws="ego_weight~out_neighbors").fit(as_graph(edges))
    found = model.findings(model.result_, np.arange(len(model.result_.nodes)))
    assert [each.pattern for each in found] == model.result_.nodes.oddball_pattern.fillna(
        ""
    ).tolist()


def test_notes_name_no_group_when_they_hold_for_all():
    assert scored(background("bipartite", "none", 500, seed=0)).notes[1:] == [
        "OddBall left out the density law: there are no triangles.",
        "OddBall left out the weight, eigenvalue and rank laws: there are no weights.",
        "OddBall left out the flow law: few nodes have links both in and out.",
    ]


def test_notes_name_the_type_or_label():
    paid = background("Holme–Kim", "uniform", 300, seed=0).assign(type="PAID")
    knows = background("Holme–Kim", "none", 300, seed=1).assign(type="KNOWS", weight=1.0)
    nodes = pd.DataFrame({"id": range(300), "label": ["Bank"] * 2 + ["Person"] * 298})
    assert scored(pd.concat([paid, knows]), nodes, label="label").notes == [
        "OddBall left out all laws for Bank nodes: there are too few nodes to compare.",
        "OddBall left out the weight, eigenvalue and rank laws for type KNOWS: all weights are "
        "equal.",
    ]


def test_a_graph_without_links():
    result = scored(pd.DataFrame({"source": [1], "target": [1]}))
    assert result.notes[-1] == "OddBall found no links, so every score is 0."
    assert result.nodes.oddball_score.tolist() == [0]
