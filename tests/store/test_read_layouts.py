"""Transfers stored as nodes, shared neighbours, and neighbourhoods."""

from itertools import combinations

import networkx as nx
import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.store.helpers import cypher
from tests.store.reading import edges, transfers


@pytest.mark.parametrize(
    ("sender", "receiver"),
    [("-[:MADE]->", "-[:INTO]->"), ("<-[:FROM]-", "-[:TO]->"), ("-[:FLOW]->", "-[:FLOW]->")],
)
def test_transfers_keep_their_amount_time_and_id(db, sender, receiver):
    transfers(db, sender, receiver)
    graph = db.read(transfer="Tx", weight="amount", time="at")
    assert graph.ids.tolist() == ["a", "b", "c"]
    assert sorted(graph.relationships().itertuples(name=None)) == [
        (f"t{n}", source, target, "Tx", 10 * n, pd.Timestamp(2024, n, 1))
        for n, (source, target) in enumerate(["ab", "ab", "bc", "cc"], 1)
    ]
    assert graph.notes == ()
    assert edges(db.read(transfer="Tx", time="at", since="2024-03-01")) == [("b", "c"), ("c", "c")]
    assert edges(db.read(transfer="Tx", around="a", hops=1)) == [("a", "b"), ("a", "b")]


def test_sender_and_receiver_are_never_guessed_blindly(db):
    transfers(db, "<-[:LEFT]-", "-[:RIGHT]->")
    with pytest.raises(ga.InputError, match=r"--from-type .* It usually has: LEFT, RIGHT"):
        db.read(transfer="Tx")
    assert ("b", "a") in edges(db.read(transfer="Tx", from_type="RIGHT", to_type="LEFT"))


@pytest.mark.slow
def test_transfers_with_several_parties_or_none(db):
    transfers(db, "-[:SENT]->", "-[:TO]->")
    cypher(
        db,
        "MATCH (t {ref: 't3'}), (a {id: 'a'}) SET t.amount = '30' "
        "CREATE (t)-[:TO]->(a), (a)-[:SENT]->(:Tx {amount: 5})",
    )
    options = {"transfer": "Tx", "from_type": "SENT", "to_type": "TO"}
    graph = db.read(**options, weight="amount", parse_weight=True)
    assert edges(graph, "weight")[2:4] == [("b", "a", 15), ("b", "c", 15)]
    assert "Left out 1 Tx node without both" in graph.notes[0]
    assert "1 Tx node had several senders or receivers" in graph.notes[1]


def test_shared_neighbours_link_each_pair_once_and_hubs_none(db):
    holders = {"Phone": [[0, 1, 2], [0, 1], [3], [1, 2, 3, 4, 5]], "Email": [[4, 4, 5]]}
    cypher(db, "UNWIND range(0, 6) AS id CREATE (:Customer {id: id})")
    for label, groups in holders.items():
        cypher(
            db,
            f"UNWIND $groups AS group CREATE (it:{label}) WITH * UNWIND group AS id "
            "MATCH (c:Customer {id: id}) CREATE (c)-[:HAS]->(it)",
            groups=groups,
        )
    graph = db.read(labels="Customer", shared=list(holders), key="id", hub_limit=4)
    assert sorted((*sorted(ends), kind) for *ends, kind in edges(graph, "type")) == sorted(
        (*pair, f"SHARED_{label}")
        for label, groups in holders.items()
        for group in groups
        if len(group) <= 4
        for pair in combinations(sorted(set(group)), 2)
    )
    assert (graph.node_count, graph.directed) == (7, False)
    assert "Left out 1 shared neighbour with more than 4" in graph.notes[0]
    near = db.read(shared="Phone", key="id", hub_limit=4, around=2)
    assert near.ids.tolist() == [0, 1, 2]


@pytest.mark.slow
def test_a_neighbourhood_equals_networkx(db):
    network = nx.gnm_random_graph(80, 110, seed=1, directed=True)
    db.load(nx.to_pandas_edgelist(network))
    for hops in (1, 2, 3):
        members = set().union(
            *(nx.ego_graph(network, node, hops, undirected=True) for node in (3, 40))
        )
        graph = db.read(around=[3, "40"], hops=hops)
        assert set(graph.ids) == members
        assert edges(graph) == sorted(network.subgraph(members).edges)
    with pytest.raises(ga.InputError, match=r"No node has the id 99\. The keys are: Node\.id"):
        db.read(around=99)


def test_a_neighbourhood_keeps_a_hub_but_stops_there(db):
    db.load(pd.DataFrame({"source": range(1, 11), "target": 0}))
    graph = db.read(around=1, hops=3, hub_limit=5)
    assert graph.ids.tolist() == [0, 1]
    assert "stops at 1 node with more than 5 neighbours" in graph.notes[0]
    assert db.read(around=graph.ids[0], hub_limit=5).node_count == 11
