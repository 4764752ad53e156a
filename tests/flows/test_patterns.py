"""Each pattern, written out by hand among ordinary payments, and what merely resembles it."""

import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from tests.flows.planting import background, graph_of

START = pd.Timestamp("2025-01-01")
ORDINARY = background(400, 4000).astype({"source": str, "target": str})


def result_with(payments, ordinary=ORDINARY, **options):
    """Payments are (payer, payee, amount, hours after the 60th day)."""
    added = pd.DataFrame(payments, columns=["source", "target", "weight", "time"])
    added = added.assign(time=(added["time"] + 60 * 24) * 3600, type="WIRED")
    edges = pd.concat([added, ordinary.assign(type="PAID")], ignore_index=True)
    edges["time"] = START + pd.to_timedelta(edges["time"], unit="s")
    return ga.Flows(**options).fit(graph_of(edges, type="type")).result_


def flagged_with(payments, *more, **options):
    flows = result_with(payments, *more, **options).flows.query("flagged")
    return flows[flows["relationships"].map(min) < len(payments)]


ROUND_TRIP = [
    ("A", "B", 48_000, 0),
    ("B", "C", 47_500, 9),
    ("C", "D", 46_900, 20),
    ("D", "A", 46_080, 31),
]
PARTS = [("P", 9000, 1), ("Q", 14_000, 3), ("R", 7000, 4), ("S", 20_000, 6)]
FAN = [(f"P{at}", 9000 + 100 * at, 3 * at) for at in range(9)]
PATTERNS = {
    "round_trip": (
        ROUND_TRIP,
        "48,000 left A; 96% came back through three accounts in 31 hours",
    ),
    "pass_through": (
        [*ROUND_TRIP[:3], ("D", "E", 46_080, 31)],
        "48,000 left A; 96% reached E through three accounts in 31 hours",
    ),
    "peel_chain": (
        [
            *(("A", "B", 50_000, 0), ("B", "X", 5000, 2), ("B", "C", 45_000, 3)),
            *(("C", "Y", 6000, 5), ("C", "D", 39_000, 6)),
            *(("D", "Z", 4000, 9), ("D", "E", 35_000, 10)),
        ],
        "50,000 left A; 70% reached E through three accounts in 10 hours, "
        "with three payments peeled off on the way",
    ),
    "scatter_gather": (
        [("A", via, part, hour) for via, part, hour in PARTS]
        + [(via, "Z", 0.98 * part, hour + 12) for via, part, hour in PARTS],
        "50,000 left A in four parts; 98% came together at Z through four accounts in 17 hours",
    ),
    "gather": (
        [*((payer, "A", part, hour) for payer, part, hour in PARTS), ("A", "Z", 49_500, 13)],
        "A gathered 50,000 from four accounts; 99% went on to Z in 12 hours",
    ),
    "split": (
        [("Z", "A", 50_500, 0), *(("A", payee, part, hour) for payee, part, hour in PARTS)],
        "A received 50,500 from Z; 99% was split among four accounts in 6 hours",
    ),
    "fan_in": (
        [(payer, "A", part, hour) for payer, part, hour in FAN],
        "A received 84,600 in 1 day: nine payments of 9,000 to 9,800 "
        "from nine accounts that do not usually pay it",
    ),
    "fan_out": (
        [("A", payee, part, hour) for payee, part, hour in FAN],
        "A sent 84,600 in 1 day: nine payments of 9,000 to 9,800 "
        "to nine accounts that it does not usually pay",
    ),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_flow_is_flagged_with_just_its_payments_and_said_in_words(pattern):
    payments, sentence = PATTERNS[pattern]
    result = result_with(payments)
    flow, case = result.flows.iloc[0], result.cases.iloc[0]
    assert flow["flagged"]
    assert (flow["pattern"], flow["reason"]) == (pattern, f"{sentence}, by WIRED.")
    assert sorted(flow["relationships"]) == list(range(len(payments)))
    assert flow["members"][0] == case["lead"] == "A"
    assert case["members"] == sorted({each for payment in payments for each in payment[:2]})
    assert (result.nodes.loc[flow["members"], "flows_score"] == flow["score"]).all()


@pytest.mark.parametrize("pattern", [each for each in PATTERNS if "fan" not in each])
def test_a_flow_is_listed_in_a_graph_that_holds_nothing_else(pattern):
    payments = PATTERNS[pattern][0]
    flow = result_with(payments, ORDINARY.head(0)).flows.iloc[0]
    assert (flow["pattern"], len(flow["relationships"])) == (pattern, len(payments))


def test_the_figures_of_a_flow():
    flow = result_with(ROUND_TRIP).flows.iloc[0]
    assert (flow["amount"], flow["kept"], flow["types"]) == (48_000, 0.96, ["WIRED"])
    assert flow["start"] == START + pd.Timedelta(days=60)
    assert flow["end"] - flow["start"] == pd.Timedelta(hours=31)


@pytest.mark.parametrize("pattern", [each for each in PATTERNS if "fan" not in each])
def test_money_does_not_flow_backwards_in_time(pattern):
    flows = flagged_with([(*rest, -hour) for *rest, hour in PATTERNS[pattern][0]])
    # Reversed, a round trip still has one true hop: from its last payment to its first.
    assert flows["relationships"].tolist() in ([], [[3, 0]])


def test_a_slow_chain_counts_for_less_where_like_sums_continue_it_out_of_order():
    chain = [(payer, payee, sum_, 10 * hour) for payer, payee, sum_, hour in ROUND_TRIP[:3]]
    assert len(flagged_with(chain)) == 1
    assert flagged_with([*chain, ("Z", "A", 48_500, 900), ("D", "E", 46_500, -900)]).empty


@pytest.mark.parametrize("limit", [{"max_delay": 0.25}, {"max_loss": 0.005}])
def test_limits_are_kept(limit):
    assert flagged_with(ROUND_TRIP, **limit).empty


def test_a_flow_is_followed_through_a_hub():
    busy = background(400, 30_000, seed=1).astype({"source": str, "target": str})
    busy.loc[::2, "source"] = busy.loc[1::2, "target"] = "C"
    payments = [(payer, payee, 10 * sum_, hour) for payer, payee, sum_, hour in ROUND_TRIP]
    assert flagged_with(payments, busy)["relationships"].tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_dates_without_a_time_of_day(pattern):
    daily = ORDINARY.assign(time=ORDINARY["time"] // 86_400 * 86_400)
    payments = [(*rest, hour // 24 * 24) for *rest, hour in PATTERNS[pattern][0]]
    flows = flagged_with(payments, daily)
    assert [sorted(each) for each in flows["relationships"]] == [list(range(len(payments)))]


@pytest.mark.parametrize("count", [30, 600])
def test_a_sum_in_very_many_parts(count):
    parts = np.random.default_rng(0).uniform(500, 4000, count)
    hours = np.linspace(1, 20, count)
    split = [("A", f"P{at}", parts[at], hours[at]) for at in range(count)]
    (rows,) = flagged_with([("Z", "A", parts.sum() * 1.01, 0), *split])["relationships"]
    assert len(rows) == count + 1


def test_a_long_chain_is_one_flow():
    chain = [(f"A{at}", f"A{at + 1}", 50_000 * 0.995**at, 2 * at) for at in range(200)]
    assert flagged_with(chain)["relationships"].tolist() == [list(range(200))]


HONEST = {
    "payroll": [
        ("A", payee, part, hour + 720 * month) for payee, part, hour in FAN for month in range(3)
    ],
    "gifts of all sizes": [(f"P{at}", "A", 100 * 1.4 ** (7 * at % 16), at) for at in range(16)],
    "small collection": [(payer, "A", 20, hour) for payer, _, hour in FAN],
    "ticket sales at many venues": [
        (f"{payer}-{venue}", f"V{venue}", part, hour + 40 * venue)
        for payer, part, hour in FAN
        for venue in range(40)
    ],
    "refunds": [
        payment
        for at in range(100)
        for sum_ in [1000 * 1.04**at]
        for payment in [(f"P{at}", f"S{at}", sum_, 9 * at), (f"S{at}", f"P{at}", sum_, 9 * at + 1)]
    ],
}


@pytest.mark.parametrize("affair", HONEST)
def test_honest_affairs_are_not_flagged(affair):
    assert flagged_with(HONEST[affair]).empty


@pytest.mark.parametrize("per_second", [1, 1000])
def test_unix_times_are_said_in_hours(per_second):
    edges = pd.DataFrame(ROUND_TRIP, columns=["source", "target", "weight", "time"])
    edges["time"] = (1_700_000_000 + edges["time"] * 3600) * per_second
    assert "in 31 hours" in ga.Flows().fit(graph_of(edges)).result_.flows["reason"][0]
