"""Cases: their evidence, links and verdicts, and those of every finder."""

import json

import pytest

import graphad_neo4j as ga
from graphad_neo4j.detectors.finder import Finder
from graphad_neo4j.methods import METHODS
from tests.store.helpers import cypher, snapshot
from tests.store.writing import (
    Large,
    analysed,
    assert_undone,
    expected,
    records,
    stored,
    users_data,
)

JUDGE = """
MATCH (it:GraphadCase {lead: $lead})
SET it.verdict = 'confirmed', it.verdictBy = 'Ann', it.verdictAt = datetime()
"""


def links(db):
    rows = cypher(
        db,
        "MATCH (it:GraphadCase)-[link]->(to) "
        "RETURN it.caseId AS case, type(link) AS type, coalesce(to.iban, to.ruleId) AS to",
    )
    return sorted(tuple(row.values()) for row in rows)


def test_a_case_keeps_its_evidence_as_it_was(db, original):
    result = analysed(db)
    db.write(result, indexes=False)
    cypher(db, "MATCH ()-[it:PAID {amount: 9000}]->() DELETE it")

    case = records(db, "GraphadCase")[0]
    assert (case["method"], case["pattern"], case["lead"]) == ("edges", "large", "a00000")
    assert case["firstSeen"] == case["lastSeen"]
    assert [edge["weight"] for edge in json.loads(case["evidence"])] == [9000]
    [edge] = db.query("case", id=case["caseId"]).to_dict("records")
    assert (edge["weight"], str(edge["time"]), edge["paths"]) == (9000, "2024-01-01 12:00:00", [])


def test_link_joins_cases_to_members_and_rules_until_a_run_without_it(db, original):
    result = analysed(db)
    wanted = [
        *(
            (it.Index, "GRAPHAD_COVERS", to)
            for it in result.cases.itertuples()
            for to in it.members
        ),
        *((it.Index, "GRAPHAD_INSTANCE_OF", it.rule_id) for it in result.cases.itertuples()),
    ]
    for _ in range(2):
        db.write(result, indexes=False, link=True)
        assert links(db) == sorted(wanted)
    db.write(result, indexes=False)
    assert links(db) == []
    db.write(result, indexes=False, link=True)
    assert_undone(db, original)


def test_a_judged_case_outlasts_runs_and_clear(db, original):
    db.write(analysed(db), indexes=False, link=True)
    cypher(db, JUDGE, lead="a00006")
    judged = records(db, "GraphadCase")[1]

    def assert_kept(cases):
        now = records(db, "GraphadCase")
        assert len(now) == cases
        assert now[-1] | {"lastSeen": None} == judged | {"lastSeen": None}

    cypher(db, "MATCH ()-[it:PAID {amount: 5000}]->() SET it.amount = 5500")
    db.write(analysed(db), indexes=False)
    assert_kept(2)
    cypher(db, "MATCH ()-[it:PAID {amount: 5500}]->() SET it.amount = 5000")
    db.write(analysed(db, above=10_000), indexes=False, link=True)
    assert_kept(1)
    assert db.query("cases")["verdict"].tolist() == ["confirmed"]

    assert "Kept 1 case with a verdict" in str(db.clear())
    assert_kept(1)
    assert users_data(db) == original
    db.write(analysed(db), indexes=False)
    assert_kept(2)
    db.clear(verdicts=True)
    assert snapshot(db) == original


def test_a_case_that_another_method_finds_too_is_stored_once(db, original):
    result = analysed(db)
    db.write(result, indexes=False)
    cypher(db, "MATCH (it:GraphadCase) SET it.method = 'flows', it.digest = 'other'")
    db.write(Large(above=6000).fit(result.graph).result_, indexes=False)
    assert [case["method"] for case in records(db, "GraphadCase")] == ["edges", "flows"]


@pytest.mark.slow
def test_every_finder_stores_its_cases_beside_the_others(db):
    network = ga.payment_network(300, seed=1)
    db.load(network.edges, network.nodes, label="label", type="type")
    original = snapshot(db)
    graph = db.read(weight="amount", time="time")
    finders = [each for each in METHODS.values() if issubclass(each, Finder)]
    results = {each.name: each(false_alarms=5).fit(graph).result_ for each in finders}

    for name, result in results.items():
        db.write(result, indexes=False)
        assert stored(db, f"graphad{name.title()}Score", "id") == expected(result)
        cases = db.query("cases", method=name, limit=10_000)
        assert set(cases["case_id"]) == set(result.cases.index)
        for case in result.cases.head(3).itertuples():
            evidence = db.query("case", id=case.Index).dropna(subset="target")
            assert len(evidence) == len(json.loads(case.evidence))
            for edge in evidence.itertuples():
                assert {path.relationships[0]["amount"] for path in edge.paths} == {edge.weight}

    found = {each for result in results.values() for each in result.cases.index}
    assert len(results["flows"].cases) > 0
    assert sorted(case["caseId"] for case in records(db, "GraphadCase")) == sorted(found)
    edges = results["edges"].edges
    scored = cypher(
        db,
        "MATCH ()-[it]->() WHERE it.graphadScore IS NOT NULL "
        "RETURN id(it) AS id, it.graphadScore AS score",
    )
    assert scored
    assert {row["id"]: row["score"] for row in scored} == dict(edges["score"][edges["flagged"]])
    assert_undone(db, original)
