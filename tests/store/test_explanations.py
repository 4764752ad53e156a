"""Monitors against an independent matcher, and explanations from the database alone."""

import re

import pytest

from graphad_neo4j.grammar import Grammar
from graphad_neo4j.pipeline import Analysis
from tests.explanation import oracle
from tests.grammar.graphs import covered, graph_of, scatter_gather
from tests.store.helpers import cypher, empty
from tests.store.writing import ACCOUNTS, Large, town


def put(db, graph):
    empty(db)
    nodes = graph.ids.to_frame(index=False, name="id").assign(label=list(graph.labels))
    db.load(graph.relationships().reset_index(drop=True), nodes, label="label", type="type")


def analysed(db, **options):
    analysis = Analysis(methods=[Large(), Grammar(inducer="greedy")])
    return analysis.fit(db.read(**ACCOUNTS, **options)).result_


def monitored(db, monitor):
    found = [frozenset(node["id"] for node in row["nodes"]) for row in cypher(db, monitor)]
    assert len(found) == len(set(found))
    return set(found)


@pytest.mark.parametrize(
    "direction",
    [
        "natural",
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("undirected", "reverse")),
    ],
)
def test_monitors_find_on_a_new_graph_what_networkx_finds(db, direction):
    put(db, oracle.random_graph(1))
    earlier = db.read(key="id", direction=direction)
    result = Grammar().fit(earlier).result_
    put(db, oracle.random_graph(2))
    network = oracle.simple(db.read(key="id", direction=direction))
    rules = result.rules.dropna(subset="monitor")
    fixed = rules[~rules["shape"].str.contains('"many"|"segment"')].head(4)
    matches = 0
    for rule_id, monitor in fixed.monitor.items():
        first = result.subgraphs.index[result.subgraphs.rule_id == rule_id][0]
        expected = oracle.matches(
            network, [oracle.simple(earlier).subgraph(covered(result, first))]
        )
        assert monitored(db, monitor) == expected
        assert not re.search(r"(?i)\bid\b|elementId|graphad|\$", monitor)
        matches += len(expected)
    assert matches


@pytest.mark.parametrize(
    "name",
    [pytest.param(it, marks=[pytest.mark.slow] * (it != "scatter-gather")) for it in oracle.FOLDED],
)
def test_monitors_of_folded_rules_do_too(db, name):
    instance, patterns, keys = oracle.FOLDED[name]
    [monitor] = (
        Grammar()
        .fit(graph_of([*instance, (90, 91, "OWNS")]))
        .result_.rules.query("name == @name")
        .monitor
    )
    graph = oracle.random_graph(3)
    put(db, graph)
    patterns = [oracle.simple(graph_of(each)) for each in patterns]
    expected = oracle.matches(oracle.simple(graph), patterns, keys)
    assert expected
    assert monitored(db, monitor) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("link", "projection"),
    [
        ("-[:SENT]->(:Tx)-[:TO]->", {"transfer": "Tx", "from_type": "SENT", "to_type": "TO"}),
        ("-[:USES]->(:Device)<-[:USES]-", {"labels": "a`b) //", "shared": "Device"}),
        ("-[:`x``]->() //\\`]->", {}),
    ],
)
def test_a_monitor_follows_the_layout_whatever_the_names(db, link, projection):
    edges = [*scatter_gather(4), *((10 + u, 10 + v) for u, v in [*scatter_gather(3), (1, 2)])]
    cypher(
        db,
        "UNWIND $edges AS edge MERGE (a:`a``b) //` {id: edge[0]}) "
        f"MERGE (b:`a``b) //` {{id: edge[1]}}) CREATE (a){link}(b)",
        edges=edges,
    )
    result = Grammar().fit(db.read(key="id", **projection)).result_
    assert monitored(db, result.explain(0).rules[0].monitor) == {frozenset({0, 5})}


def test_the_database_alone_explains_as_the_result_does_and_follows_verdicts(db):
    cypher(
        db,
        """
        UNWIND range(0, 9) AS i
        CREATE (:Account {iban: 'a' + i, bad: CASE WHEN i > 5 THEN i = 6 END})
               -[:PAID {amount: CASE WHEN i < 3 THEN 9000 - i ELSE 10 + i END, at: i}]->
               (:Account {iban: 'b' + i, bad: CASE WHEN i > 5 THEN false END})
        """,
    )
    result = analysed(db, truth="bad")
    db.write(result)
    for node in ("a0", "b4", "a6", "b9"):
        assert str(db.explain(node)) == str(result.explain(node))
    assert db.explain("a0").counts == {"confirmed": 1, "clean": 3, "unreviewed": 5}
    assert [db.explain(node).lift.reviewed for node in ("a0", "a6")] == [4, 3]

    cases = {members[0]: case_id for case_id, members in result.cases.members.items()}
    db.verdict(cases["a1"], "confirmed", by="test")
    db.verdict(cases["a2"], "dismissed", by="test")
    judged = db.explain("a0")
    assert list(judged.confirmed.members) == [["a1", "b1"], ["a6", "b6"]]
    assert judged.clean.members[0] == ["a2", "b2"]
    again = analysed(db, truth="bad").explain("a0")
    assert again.counts == judged.counts == {"confirmed": 2, "clean": 4, "unreviewed": 3}


def test_a_dismissal_does_not_clear_a_subgraph_with_a_known_anomaly(db):
    cypher(
        db,
        """
        UNWIND range(0, 9) AS i
        CREATE (:Account {iban: 'a' + i})
               -[:PAID {amount: CASE WHEN i < 3 THEN 9000 - i ELSE 10 + i END, at: i}]->
               (:Account {iban: 'b' + i, bad: CASE WHEN i = 1 THEN true END})
        """,
    )
    result = analysed(db, truth="bad")
    db.write(result)
    cases = {members[0]: case_id for case_id, members in result.cases.members.items()}
    for lead in ("a1", "a2"):
        db.verdict(cases[lead], "dismissed", by="test")
    again = analysed(db, truth="bad").explain("a0")
    assert db.explain("a0").counts == again.counts == {"confirmed": 1, "clean": 1, "unreviewed": 7}


@pytest.mark.slow
def test_zooming_out_in_the_database(db):
    town(db)
    result = analysed(db)
    db.write(result)
    assert len(db.explain("a00006", up=1).children) == 2
    assert str(db.explain("a00006", up=1)) == str(result.explain("a00006", up=1))
    db.write(result, only_flagged=True)
    assert "Only part of its subgraph" in str(db.explain("a00006", up=1))
    cypher(db, "MATCH ()-[it:PAID]->() DELETE it")
    assert db.explain("a00006").sentence == "A pair of 2 nodes."
