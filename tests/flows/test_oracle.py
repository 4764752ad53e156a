"""The search against exhaustive search, on graphs small enough for it."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.detectors.flows.fans import one_off
from graphad_neo4j.detectors.flows.ledger import ledger_of
from graphad_neo4j.detectors.flows.matches import Limits, matches
from tests.flows import oracle
from tests.flows.planting import DAY, background, graph_of

COLUMNS = ["source", "target", "weight", "time"]
account = st.integers(0, 5)
payment = st.tuples(
    account, account, st.sampled_from([0.0, 10, 33, 34, 70, 95, 100, 104]), st.integers(0, 12)
)


def flows_of(edges, **options):
    return ga.Flows(**options).fit(graph_of(edges)).result_.flows


def ledger_and_limits(edges, days):
    graph = graph_of(edges)
    ledger = ledger_of(graph, np.arange(len(edges)), graph.time, graph.weight)
    delay = days * DAY / ledger.period
    return ledger, Limits(-np.log(0.65), delay, delay / 2048, np.zeros(12))


@given(st.lists(payment, min_size=1, max_size=25))
def test_flows_are_disjoint_and_their_chains_obey_the_limits(payments):
    edges = pd.DataFrame(payments, columns=COLUMNS)
    flows = flows_of(edges, max_loss=0.2, max_delay=4)
    assert set(Counter(flows["relationships"].explode()).values()) <= {1}
    for flow in flows.itertuples():
        rows = edges.loc[flow.relationships]
        assert rows["time"].is_monotonic_increasing
        assert sorted(flow.members) == sorted({*rows["source"], *rows["target"]})
        assert (rows["source"] != rows["target"]).all()
        assert 0 < flow.score < 1
        plain = flow.pattern in ("pass_through", "round_trip") and "more pay" not in flow.reason
        if plain and len(rows) <= 6:
            assert oracle.is_chain(rows, loss=0.2, delay=4)


@pytest.mark.parametrize("seed", range(5))
def test_chains_that_do_not_compete_are_just_those_of_exhaustive_search(seed):
    """Thirty sums of distinct sizes wander; some of their steps break a limit."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(30):
        accounts = 10 * number + np.arange(9)
        weight = 1.5**number * np.cumprod(random.choice([0.995, 0.5, 1.5], 8, p=[0.8, 0.1, 0.1]))
        time = random.uniform(0, 1000) + np.cumsum(random.choice([1, -1, 60], 8, p=[0.8, 0.1, 0.1]))
        rows += zip(accounts[:-1], accounts[1:], weight, time, strict=True)
    unrelated = background(edges=3000).assign(source=range(1000, 4000), target=range(4000, 7000))
    unrelated["time"] = random.uniform(0, 1000, len(unrelated))
    edges = pd.concat([pd.DataFrame(rows, columns=COLUMNS), unrelated], ignore_index=True)
    expected = oracle.longest_chains(edges, delay=50)
    found = {tuple(each) for each in flows_of(edges, max_delay=50)["relationships"]}
    assert len(expected) > 30
    assert {each for each in expected if len(each) > 2} <= found <= expected


@pytest.mark.parametrize("nodes", [5, 300])
def test_matches_are_hops_and_miss_no_prompt_and_rare_one(nodes):
    edges = background(nodes, 1500)
    rare = pd.DataFrame([(0, 1, 7e6, 50 * DAY), (1, 2, 6.9e6, 80 * DAY)], columns=COLUMNS)
    edges = pd.concat([edges, rare], ignore_index=True).query("source != target")
    edges = edges.reset_index(drop=True)
    ledger, limits = ledger_and_limits(edges, days=60)
    found = matches(ledger.outgoing, limits, ledger.target, ledger.time, ledger.size)
    pairs = set(zip(ledger.rows[found.query], ledger.rows[found.payment], strict=True))
    assert pairs <= oracle.hops(edges, delay=60 * DAY)
    assert (len(edges) - 2, len(edges) - 1) in pairs


def test_ratios_add_up_to_about_one_a_payment_by_chance():
    ledger, limits = ledger_and_limits(background(), days=45)
    found = matches(ledger.outgoing, limits, ledger.target, ledger.time, ledger.size)
    assert 1 / 3 < (1 / (found.size_chance * found.time_chance)).sum() / len(ledger) < 3


def test_one_off_payments_are_those_of_a_group_by():
    edges = background(40, 1500)
    ledger, limits = ledger_and_limits(edges, days=45)
    times = edges.groupby(["source", "target"])["time"]
    expected = (times.transform("max") - times.transform("min") < 45 * DAY).to_numpy()
    assert 0.1 < expected.mean() < 0.9
    assert (one_off(ledger, limits) == expected[ledger.rows]).all()


def test_payments_at_one_time_are_ordered_by_amount_and_parties():
    edges = background(40, 1500).assign(weight=lambda table: np.ceil(table["weight"] / 100))
    edges.loc[::2, "time"] = edges["time"] // DAY * DAY
    ledger, _ = ledger_and_limits(edges, days=45)
    expected = edges.sort_values(["time", "weight", "source", "target"])
    assert (edges.loc[ledger.rows].to_numpy() == expected.to_numpy()).all()
