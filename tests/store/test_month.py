"""A month of nightly runs, with verdicts given between and during them."""

import pytest

import graphad_neo4j as ga
from benchmarks.cases import Month
from graphad_neo4j.local import DEFAULT_VERSION


@pytest.mark.slow
@pytest.mark.parametrize("server_version", [DEFAULT_VERSION], indirect=True)
def test_no_verdict_or_evidence_is_lost_and_nothing_dismissed_returns_unchanged(db):
    methods = ["oddball", "edges", "groups", "flows", "changes"]
    month = Month(db, ga.payment_network(600, seed=5), window=30, methods=methods, false_alarms=2)
    summary = month.run().summary()
    assert summary["Dismissed cases"] >= 3
    assert summary["Ids kept"] >= 10
    faults = ["Verdicts lost", "Evidence altered", "Back unchanged", "Repeats hidden"]
    assert [summary[each] for each in faults] == [0, 0, 0, 0], month.returns
