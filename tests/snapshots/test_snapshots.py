import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from benchmarks import snapshots as benchmark
from benchmarks.histories import HISTORIES, START, WEEK, history, plant_window
from tests.snapshots.graphs import graph_of

ODD = START + 22 * WEEK


def table_of(edges, nodes=None, features=(), **options):
    graph = graph_of(edges, nodes, features=list(features))
    return ga.Snapshots(**options).fit(graph).result_.snapshots


def planted(kind, shape, seed=0):
    edges = history(kind, windows=26, seed=seed)
    return plant_window(edges, edges.time.between(ODD, ODD + WEEK, "left"), shape, 0.15, seed)


@pytest.mark.parametrize(
    ("shape", "patterns", "rule"),
    [
        ("clique", {"clique", "dense_core"}, "clique"),
        ("biclique", {"biclique", "dense_core"}, "biclique"),
        ("star", {"star"}, "fan-out"),
        ("rings", {"cycles"}, "cycle"),
        ("heavy", {"heavy_vicinity"}, "fan-out"),
    ],
)
def test_an_odd_window_of_ordinary_size_is_first_and_explained(shape, patterns, rule):
    edges, members = planted("communities", shape)
    table = table_of(edges)
    top = table.iloc[0]
    assert (top.start, top.end, top.flagged) == (ODD, ODD + WEEK, True)
    assert top.relationship_count < table.relationship_count.max()
    assert top.pattern in patterns
    assert len(members.intersection(top.members)) > 0.6 * len(top.members)
    assert any(rule in name for name in top.rule_names)
    assert top.reason.startswith("In the week from 2024-06-03: ")
    assert edges.time[top.relationships].between(ODD, ODD + WEEK).all()


def with_cliques(*weeks):
    edges = history("communities", windows=26)
    for week in weeks:
        inside = edges.time.between(START + week * WEEK, START + (week + 1) * WEEK, "left")
        edges = plant_window(edges, inside, "clique", 0.15, week)[0]
    return table_of(edges)


@pytest.mark.parametrize("lag", [1, 4])
def test_one_odd_window_does_not_hide_the_next(lag):
    assert set(with_cliques(18, 18 + lag).start[:2]) == {START + n * WEEK for n in (18, 18 + lag)}


def test_what_comes_every_month_is_rhythm():
    score = with_cliques(12, 16, 21, 25).set_index("start").score
    assert score[START + 12 * WEEK] > 0.5 > 2 * score[START + 25 * WEEK]


def test_a_window_with_the_same_degrees_but_other_partners_is_first():
    edges = history("communities", windows=26)
    inside = edges.time.between(ODD, ODD + WEEK, "left")
    edges.loc[inside, "target"] = np.random.default_rng(0).permutation(edges.target[inside])
    assert table_of(edges).iloc[0][["start", "flagged"]].tolist() == [ODD, True]


@pytest.mark.parametrize("kind", HISTORIES)
def test_nothing_is_flagged_in_an_ordinary_history(kind):
    assert not table_of(history(kind, seed=1)).flagged.any()


def test_the_type_is_named_and_the_finding_is_a_case():
    odd, members = planted("random", "clique")
    edges = pd.concat([odd.assign(type="PAID"), history("power law", 26).assign(type="CALLED")])
    result = ga.Snapshots().fit(graph_of(edges.reset_index(drop=True))).result_
    assert result.snapshots.type[0] == "PAID"
    assert ", in PAID: " in result.cases.reason.iloc[0]
    assert set(result.cases.members.iloc[0]) == members
    assert set(result.nodes.query("snapshots_score > 0.5").index) == members


def test_a_type_without_a_past_is_named():
    edges, members = planted("random", "clique")
    odd = edges.source.isin(members) & edges.target.isin(members) & edges.time.ge(ODD)
    top = table_of(edges.assign(type=np.where(odd, "SENT", "PAID"))).iloc[0]
    assert (top.start, top.type) == (ODD, "SENT")
    assert ", linked mostly by SENT" in top.reason


def test_a_new_type_with_ordinary_links_is_not_flagged():
    edges = history("communities", windows=26)
    renamed = edges.time.ge(ODD) & (edges.index % 100 == 0)
    assert not table_of(edges.assign(type=np.where(renamed, "SENT", "PAID"))).flagged.any()


def branches(odd=17, count=30):
    """Trees of uneven size with a few more links, and in one of them a clique."""
    parts = []
    for branch in range(count):
        size = 40 + branch * 37 % 60
        network = nx.random_labeled_tree(size, seed=branch)
        more = nx.complete_graph(9) if branch == odd else nx.gnm_random_graph(size, 36, branch)
        network.add_edges_from(more.edges)
        parts.append((nx.to_pandas_edgelist(network) + 1000 * branch).assign(type=f"B{branch}"))
    edges = pd.concat(parts, ignore_index=True)
    ids = np.union1d(edges.source, edges.target)
    return edges, pd.DataFrame({"id": ids, "branch": [f"B{each // 1000}" for each in ids]})


@pytest.mark.parametrize(("by", "name"), [("branch", "B17"), ("type", "B17"), (None, 17_000)])
def test_other_splits(by, name):
    edges, nodes = branches()
    edges = edges if by == "type" else edges.drop(columns="type")
    table = table_of(edges, nodes, ["branch"], by=by)
    assert len(table) == 30
    assert table.snapshot[table.flagged].tolist() == [name]
    assert sorted(table.members[0]) == list(range(17_000, 17_009))


def test_a_saved_collection_judges_a_single_newcomer(tmp_path):
    edges = branches(count=31, odd=30)[0]
    new, edges = edges.pop("type") == "B30", edges
    ga.Snapshots().fit(graph_of(edges[~new])).save(tmp_path / "model")
    assert ga.load(tmp_path / "model").apply(graph_of(edges[new])).snapshots.flagged.tolist() == [1]


def test_bad_splits_are_named():
    edges, nodes = branches(count=2)
    with pytest.raises(ga.InputError, match="Did you mean branch"):
        table_of(edges, nodes, ["branch"], by="brunch")
    with pytest.raises(ga.InputError, match="not both"):
        ga.Snapshots(by="branch", window="week")
    with pytest.raises(ga.InputError, match="--time"):
        table_of(edges, window="week")


@pytest.mark.slow
@pytest.mark.parametrize("kind", HISTORIES)
def test_planted_windows_rank_first(kind):
    firsts = []
    for seed in range(50, 52):
        edges = history(kind, seed=seed)
        plain = benchmark.windows_of(edges, "week")
        for shape in ("clique", "biclique", "star", "heavy", "volume"):
            firsts.append(benchmark.window_trial(edges, "week", shape, plain, seed)[0])
    assert np.mean(firsts) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", benchmark.PUBLIC)
def test_few_windows_of_public_histories_are_flagged(public_data, name):
    table = benchmark.windows_of(benchmark.public_history(name), benchmark.PUBLIC[name])
    assert table.flagged.mean() < 0.05 < table.score.max()


@pytest.mark.slow
@pytest.mark.parametrize("method", [ga.Snapshots, ga.Changes])
@pytest.mark.parametrize("shape", ["path", "hub", "core"])
def test_hard_shapes(method, shape):
    nodes = np.arange(200_000)
    ends = {"path": (nodes, nodes + 1), "hub": (0 * nodes, nodes), "core": np.triu_indices(600, 1)}
    edges = pd.DataFrame(dict(zip(["source", "target"], ends[shape], strict=True)))
    result = method(window=1).fit(graph_of(edges.assign(time=edges.index // 40_000))).result_
    assert result.nodes.filter(like="score").squeeze().between(0, 1).all()
