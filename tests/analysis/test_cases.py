import json

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.case_merging import merged_cases
from graphad_neo4j.cases import MOST_EVIDENCE, Case, case_table
from graphad_neo4j.detectors.combined import Alert
from graphad_neo4j.method import Finding
from graphad_neo4j.result import Suspect

RING = ga.Graph.from_pandas(
    pd.DataFrame({"source": range(12), "target": np.roll(range(12), -1), "amount": range(12)}),
    weight="amount",
)


def case(members, score, relationships=(), pattern="ring"):
    suspect = Suspect(np.array(members), np.array(relationships, int), 0.0, pattern, "Because.")
    return Case(suspect, score, "flows")


def alert(node, score, witnesses=(), suspect=None):
    return Alert(node, score, "oddball", Finding("star", "Because.", list(witnesses), suspect))


def test_findings_within_a_ring_join_its_case():
    ring, transfer = case([0, 1, 2, 3], 0.6, [0, 1, 2]), case([2, 3], 0.8, [2], "amount")
    [merged] = merged_cases(RING, [transfer, ring], [alert(1, 0.9, range(4, 12))])
    assert merged.suspect.pattern == "ring"
    assert merged.suspect.members.tolist() == [0, 1, 2, 3]
    assert merged.score == 0.9


def test_a_flow_among_the_members_of_another_case_is_not_hidden_in_it():
    fan, trip = case(range(12), 0.9, range(3, 12)), case([0, 1, 2], 0.7, [0, 1, 2], "round_trip")
    assert [it.suspect.pattern for it in merged_cases(RING, [fan, trip], [])] == [
        "ring",
        "round_trip",
    ]


def test_rings_that_only_touch_stay_apart():
    assert len(merged_cases(RING, [case([0, 1, 2], 0.7), case([2, 3, 4], 0.6)], [])) == 2


def test_a_flagged_node_has_the_relationships_among_its_witnesses_as_evidence():
    [merged] = merged_cases(RING, [], [alert(5, 0.7, [4, 6, 9])])
    assert merged.suspect.members.tolist() == [5, 4, 6, 9]
    assert sorted(merged.suspect.relationships) == [4, 5]


members = st.lists(st.integers(0, 11), min_size=1, max_size=6, unique=True)


@given(
    st.lists(st.tuples(members, st.floats(0.51, 1), st.booleans()), unique_by=lambda it: it[0][0])
)
def test_every_flagged_node_is_in_a_case_that_ranks_as_high(findings):
    alerts = [
        alert(nodes[0], score, nodes[1:], case(nodes, score).suspect if by_finder else None)
        for nodes, score, by_finder in findings
    ]
    cases = merged_cases(RING, [], alerts)
    for each in alerts:
        assert max(it.score for it in cases if each.node in it.suspect.members) >= each.score
    assert all(len(set(it.suspect.members)) == len(it.suspect.members) for it in cases)


def test_an_id_depends_on_the_members_alone():
    first = case_table(RING, [case([3, 1, 2], 0.7, [1])])
    second = case_table(RING, [case([1, 2, 3], 0.9, [1, 2], "chain")])
    assert list(first.index) == list(second.index) == ["c-fb5c53a97049"]


def test_the_same_members_on_two_occasions_are_two_cases():
    table = case_table(RING, [case([1, 2], 0.9, [1]), case([1, 2], 0.8, [2])])
    assert table.index.nunique() == 2


def test_evidence_keeps_the_heaviest_and_any_text():
    size = MOST_EVIDENCE + 50
    edges = pd.DataFrame({"source": 'a"\n\u2028', "target": "b", "amount": np.arange(size)})
    graph = ga.Graph.from_pandas(edges, weight="amount")
    table = case_table(graph, [case([0], 0.9), case([0, 1], 0.8, range(size))])
    nothing, evidence = map(json.loads, table["evidence"])
    assert nothing == []
    assert [edge["weight"] for edge in evidence] == list(range(50, size))
    assert evidence[0]["source"] == 'a"\n\u2028'
    assert table["relationships"].tolist() == [0, size]
