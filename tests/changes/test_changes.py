import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from benchmarks import snapshots as benchmark
from benchmarks.histories import DAY, HISTORIES, START, history, plant_changes
from tests.snapshots.graphs import graph_of


def changes_of(edges, **options):
    return ga.Changes().fit(graph_of(edges, **options)).result_


def with_account(*days, windows=60):
    """An ordinary history, and node −1 paying so many payees on each of these days."""
    own = [(-1, payee, 50.0, START + day * DAY) for day, count in days for payee in range(count)]
    edges = history("random", windows=windows, size=200)
    return pd.concat([edges, pd.DataFrame(own, columns=edges.columns)], ignore_index=True)


def test_dormant_for_a_year_then_forty_payees():
    edges = with_account((3, 1), (10, 2), (376, 40)).assign(type="PAID")
    result = changes_of(edges)
    (found,) = result.changes.query("flagged").itertuples()
    assert found.reason == (
        "Dormant for 365 days, then 40 PAID relationships to 40 nodes, weighing 2,000, "
        "on 2025-01-11; its most before was 2 nodes."
    )
    assert (found.node, found.pattern, found.start) == (-1, "awakening", START + 376 * DAY)
    assert (found.type, found.direction, found.value, found.peak_before) == ("PAID", "out", 40, 2)
    assert sorted(found.relationships) == list(edges.index[-40:])
    assert result.nodes.query("changes_score > 0.5").index.tolist() == [-1]
    assert result.nodes.changes_score[-1] == pytest.approx(found.score)


def test_the_payees_are_witnesses():
    method = ga.Changes().fit(graph_of(with_account((3, 1), (376, 40))))
    (finding,) = method.findings(method.result_, np.array([0]))
    assert sorted(method.result_.graph.ids[finding.witnesses]) == list(range(40))


def test_a_habit_is_no_change():
    result = changes_of(with_account(*((day, 40) for day in range(5, 400, 30))))
    assert result.nodes.changes_score[-1] < 0.2


def test_a_day_on_which_everybody_is_busy_is_no_change():
    edges = history("random", size=3000, windows=10)
    rush = history("random", size=4000, windows=1, seed=1).assign(time=START + 60 * DAY)
    assert not changes_of(pd.concat([edges, rush], ignore_index=True)).changes.flagged.any()


@pytest.mark.parametrize(
    ("kind", "pattern", "direction"),
    [
        ("fan-in", "more_partners", "in"),
        ("burst", "burst", "out"),
        ("awakening", "awakening", "out"),
    ],
)
def test_planted_changes_are_flagged_with_their_day(kind, pattern, direction):
    edges, days = plant_changes(history("power law", size=2000, windows=20), kind)
    found = changes_of(edges).changes.query("flagged").set_index("node").loc[days.index]
    assert found.start.to_dict() == days.to_dict()
    assert {*found.pattern, *found.direction} == {pattern, direction}


def test_a_far_larger_amount_is_flagged():
    edges = with_account(*((day, 1) for day in range(0, 400, 10)))
    edges.loc[edges.index[-1], "weight"] = 500_000
    flagged = changes_of(edges).changes.query("flagged").set_index("node")
    assert flagged.direction.to_dict() == {-1: "out", 0: "in"}
    found = flagged.loc[-1]
    assert (found.pattern, found.value, found.peak_before) == ("larger_amount", 500_000, 50)


def test_undirected_with_plain_numbers():
    edges = with_account((3, 1), (376, 40)).drop(columns="weight")
    graph = graph_of(edges.assign(time=(edges.time - START).dt.days), direction="undirected")
    reason = ga.Changes(window="1").fit(graph).result_.changes.reason[0]
    assert "then 40 relationships with 40 nodes in the window from 376" in reason


@pytest.mark.parametrize("kind", HISTORIES)
def test_nothing_is_flagged_in_an_ordinary_history(kind):
    assert changes_of(history(kind, seed=2)).cases.empty


@pytest.mark.parametrize("seed", range(3))
def test_a_first_pay_day_is_no_change(seed):
    assert ga.Changes().fit(ga.payment_network(seed=seed).graph()).result_.cases.empty


def test_it_needs_times():
    graph = graph_of(history("random", windows=1).drop(columns="time"))
    assert not ga.Changes().suits(graph)
    with pytest.raises(ga.InputError, match="--time"):
        ga.Changes().fit(graph)


@pytest.mark.slow
@pytest.mark.parametrize("name", benchmark.PUBLIC)
def test_awakenings_in_public_histories(public_data, name):
    edges, days = plant_changes(benchmark.public_history(name), "awakening", seed=7)
    flagged = changes_of(edges).changes.query("flagged")
    assert set(days.index) <= set(flagged.node)
    assert len(flagged) < 40
