import re
from datetime import datetime, timedelta
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphad_neo4j as ga
from graphad_neo4j.views import charts
from graphad_neo4j.views.overview import overview_of
from graphad_neo4j.views.pictures import Painter
from graphad_neo4j.views.source import Link

PAINTER = Painter([""], {}, directed=True)
IDS = st.integers(0, 11).map(str)


def linked(pairs):
    return [Link(str(source), str(target)) for source, target in pairs]


@given(st.lists(IDS, min_size=1, unique=True), st.lists(st.tuples(IDS, IDS), max_size=30))
def test_any_graph_is_drawn_whole_and_its_arrows_point_at_their_targets(members, pairs):
    drawing = PAINTER.subgraph(members, linked(pairs))
    places = {dot.id: dot.at for dot in drawing.dots}
    assert places.keys() == {*members, *(end for pair in pairs for end in pair)}
    assert sorted(set(pairs)) == [(each.source, each.target) for each in drawing.arrows]
    for one, other in combinations(places.values(), 2):
        assert abs(one - other) > 2 * drawing.radius
    for place in places.values():
        assert 0 < (place - drawing.corner).real < drawing.size.real
        assert 0 < (place - drawing.corner).imag < drawing.size.imag
    for arrow in drawing.arrows:
        tip = complex(*map(float, re.findall(r"-?[\d.]+", arrow.head)[:2]))
        assert abs(tip - places[arrow.target]) < drawing.radius + 3


def test_a_flow_runs_from_left_to_right():
    pairs = [*(("a", each) for each in range(5)), *((each, "z") for each in range(5))]
    drawing = PAINTER.subgraph([], linked(pairs))
    across = {dot.id: dot.at.real for dot in drawing.dots}
    assert all(across[each.source] < across[each.target] for each in drawing.arrows)


def test_a_large_case_keeps_its_lead_and_its_heaviest_links():
    links = [Link("hub", str(each), "PAID", each) for each in range(500)]
    drawing = PAINTER.subgraph([], links, lead="3")
    assert {dot.id for dot in drawing.dots} == {"3", "hub", *map(str, range(472, 500))}


def test_a_dense_case_loses_nodes_but_no_arrow_between_those_that_stay():
    drawing = PAINTER.subgraph([], linked(nx.complete_graph(40, nx.DiGraph).edges))
    assert (len(drawing.dots), len(drawing.arrows)) == (11, 11 * 10)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_star_with_a_dense_corner_is_drawn_as_a_star(weighted):
    pairs = [*nx.complete_graph(20, nx.DiGraph).edges, *nx.cycle_graph(range(20, 100)).edges]
    spokes = [Link("hub", str(each), weight=each if weighted else None) for each in range(100)]
    drawing = PAINTER.subgraph([], [*linked(pairs), *spokes], "hub", star=True)
    places = {dot.id: dot.at for dot in drawing.dots}
    assert places.keys() <= {"hub", *map(str, range(71 if weighted else 20, 100))}
    assert abs(places["hub"] - np.mean(list(places.values()))) < 1
    plain = [each.source for each in drawing.arrows if "faint" not in each.look]
    assert plain == ["hub"] * 29


def test_parallel_relationships_are_one_arrow_with_their_sum():
    links = [Link("a", "b", "PAID", 1000.0), Link("a", "b", "LENT", 234.0)]
    [arrow] = PAINTER.subgraph([], links).arrows
    assert (arrow.type, arrow.caption) == ("LENT|PAID", "1,234 (2)")


def comb(size):
    teeth = [(each, f"leaf {each}") for each in range(size)]
    return nx.DiGraph([*nx.path_graph(size).edges, *teeth])


SHAPES = {
    "chain": (lambda size: nx.path_graph(size, nx.DiGraph), 3),
    "cycle": (lambda size: nx.cycle_graph(size, nx.DiGraph), 5),
    "clique": (lambda size: nx.complete_graph(size, nx.DiGraph), 5),
    "fan-out": (lambda size: nx.DiGraph(nx.star_graph(size).edges), 3),
    "scatter-gather": (
        lambda size: nx.DiGraph(nx.complete_multipartite_graph(1, size, 1).edges),
        3,
    ),
    "comb": (comb, 3),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_rule_is_drawn_as_a_smaller_graph_of_its_kind(name):
    def build(size):
        graph = nx.relabel_nodes(SHAPES[name][0](size), str)
        graph.remove_edges_from([("0", str(size + 1))] * (name == "scatter-gather"))
        return graph

    large = build(7)
    found = ga.Grammar().fit(ga.Graph.from_networkx(large), focus=[list(large)]).result_
    rule = found.rules.loc[found.nodes["rule_id"].iloc[0]]
    drawn = nx.DiGraph((each.source, each.target) for each in PAINTER.rule(rule["shape"]).arrows)
    assert rule["name"] == name
    assert nx.is_isomorphic(drawn, build(SHAPES[name][1]))


def test_a_law_plot_holds_every_node_and_oddballs_own_line(result):
    plots = {(each.label, each.law): each for each in overview_of(result).laws}
    accounts = result.nodes[result.graph.labels == "Account"]
    for law, x, y in [("density", "neighbors", "edges"), ("weight", "edges", "weight")]:
        plot = plots["Account", law]
        [(slope, intercept)] = plot.lines
        assert sum(count for *_, count in plot.cells) == len(accounts)
        line = 10**intercept * accounts[f"ego_{x}"] ** slope
        np.testing.assert_allclose(line, accounts[f"expected_{y}"], 1e-3)
        for node, across, up, flagged in plot.marks:
            own = accounts.loc[node]
            assert [10**across, 10**up] == pytest.approx([own[f"ego_{x}"], own[f"ego_{y}"]], 0.01)
            assert flagged == own["flagged"]


@given(st.integers(2, 2 * 10**11))
def test_a_timeline_has_a_few_ticks_over_any_span(seconds):
    start = datetime(2024, 5, 17, 9, 30)
    for first, last in [(start, start + timedelta(seconds=seconds)), (7.0, 7.0 + seconds)]:
        line = charts.timeline([Link("b", "c", time=last), Link("a", "b", time=first)])
        assert line.lanes == ["a", "b", "c"]
        assert 1 <= len({caption for _, caption in line.scale.ticks}) == len(line.scale.ticks) <= 7
        assert all(0 <= line.scale(time, 0, 1) <= 1 for time, _ in line.scale.ticks + line.events)
