"""The four laws, the laws for other kinds of graph, and the user's own."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import LocalOutlierFactor

import graphad_neo4j as ga
from graphad_neo4j.detectors.norms import Memory
from graphad_neo4j.detectors.oddball import power_laws
from graphad_neo4j.errors import InputError
from tests.oddball.graphs import as_graph, background, flagged, planted, scored, with_pairs
from tests.oddball.oracle import simple_graph


@pytest.fixture(scope="module")
def edges():
    return background("Holme–Kim", "log-normal", 1000, seed=0)


def left_out(result):
    return set(result.laws.dropna(subset="left_out").law)


def test_the_fit_follows_bin_medians_not_the_many_small_nodes():
    x = np.concatenate([np.ones(100_000), np.geomspace(1, 1000, 2000)])
    y = 3 * x**1.5
    y[:100_000] *= 1.5
    y[100_000::10] *= 1000
    law = power_laws.fit_power_law(power_laws.logs(x), power_laws.logs(y))
    assert law.exponent == pytest.approx(1.5, abs=0.03)
    assert law.coefficient == pytest.approx(3, rel=0.2)


def test_exponents_of_cliques():
    """A clique of weight w has E = N(N + 1)/2, W = wE and λ = wN."""
    cliques = nx.disjoint_union_all(map(nx.complete_graph, range(20, 61, 5)))
    edges = nx.to_pandas_edgelist(cliques)
    edges["weight"] = np.random.default_rng(0).uniform(6.9, 7.1, len(edges))
    laws = scored(edges, direction="undirected").laws.set_index("law")
    expected = {"density": 2, "weight": 1, "eigenvalue": 0.5, "rank": 0}
    assert laws.exponent.to_dict() == pytest.approx(expected, abs=0.04)
    assert laws.coefficient["weight"] == pytest.approx(7, rel=0.01)
    assert (laws.r_squared.drop("rank") > 0.999).all()


@pytest.mark.parametrize(
    ("law", "x", "y"),
    [
        ("density", "neighbors", "edges"),
        ("weight", "edges", "weight"),
        ("eigenvalue", "weight", "eigenvalue"),
    ],
)
def test_published_scores_follow_the_table_of_laws(edges, law, x, y):
    result = scored(edges)
    nodes, fit = result.nodes, result.laws.set_index("law").loc[law]
    observed, expected = nodes[f"ego_{y}"], fit.coefficient * nodes[f"ego_{x}"] ** fit.exponent
    np.testing.assert_allclose(nodes[f"expected_{y}"], expected, rtol=1e-5)
    residual = np.log(observed / expected)
    assert fit.r_squared == pytest.approx(1 - (residual**2).mean() / np.log(observed).var(), 1e-2)

    unit = 1 if law == "density" else edges.weight.median()
    score = np.exp(residual.abs()) * np.log1p((observed - expected).abs() / unit)
    np.testing.assert_allclose(nodes[f"out_of_line_{law}"], np.sign(residual) * score, 0.01, 1e-3)


def test_the_rank_law_scores_an_egonets_heaviest_edge(edges):
    weight = 100 * np.arange(1.0, 31) ** -0.8
    star = pd.DataFrame({"source": -1, "target": range(2000, 2030), "weight": weight})
    on_line = scored(pd.concat([edges, star])).nodes.loc[-1]
    assert on_line.ego_rank_slope == pytest.approx(-0.8, abs=1e-4)
    assert on_line.out_of_line_rank == pytest.approx(0, abs=1e-3)
    star.loc[0, "weight"] *= 1000
    assert scored(pd.concat([edges, star])).nodes.out_of_line_rank.idxmax() == -1


def test_local_outlier_factor_equals_scikit_learns_on_distinct_points():
    cells = np.random.default_rng(0).integers(-400, 400, (60, 2))
    expected = -LocalOutlierFactor(8).fit(cells).negative_outlier_factor_
    repeated = np.repeat(cells * 0.15, 3, axis=0).T
    found = power_laws.local_outlier_factor(Memory({}, learning=True), *repeated)
    np.testing.assert_allclose(found[::3], expected, rtol=1e-9)


@pytest.mark.parametrize("direction", ["natural", "reverse"])
def test_a_dominant_link_is_named_by_its_ends(edges, direction):
    edges, ends = planted(edges, "log-normal", "dominant_link", 5000, seed=0)
    nodes = scored(edges, direction=direction).nodes.loc[ends]
    expected = ends if direction == "natural" else ends[::-1]
    assert nodes[["dominant_source", "dominant_target"]].to_numpy().tolist() == [expected] * 2


def test_money_in_against_money_out():
    """Three rounds in which everyone passes on about as much. One node only collects."""
    random = np.random.default_rng(0)
    target = np.concatenate([random.permutation(500) for _ in range(3)])
    edges = pd.DataFrame({"source": np.tile(range(500), 3), "target": target})
    edges["weight"] = random.uniform(90, 110, len(edges))
    edges.loc[edges.source == 7, ["source", "target"]] = [[t, 7] for t in target[7::500]]
    result = scored(edges)
    top = result.nodes.loc[result.nodes.oddball_score.idxmax()]
    assert (top.name, top.oddball_law, top.oddball_observed) == (7, "flow", 0)
    assert top.oddball_expected == pytest.approx(300, rel=0.2)
    assert "flow" not in set(scored(edges, direction="undirected").laws.law)


@pytest.mark.parametrize("shape", ["bipartite", "nearly bipartite"])
@pytest.mark.parametrize("direction", ["natural", "undirected"])
def test_a_block_between_two_sides(shape, direction):
    raters, films = range(1500, 1512), range(380, 392)
    edges = with_pairs(background(shape, "none", 2000, seed=0), product(raters, films))
    result = scored(edges, direction=direction)
    top = result.nodes.nlargest(24, "oddball_score")
    assert set(top.index) == {*raters, *films}
    assert set(zip(top.oddball_law, top.oddball_pattern, strict=True)) == {("cycles", "clique")}
    assert set(result.laws.side) == {"busier", "quieter"}


def test_a_sparse_graph_is_not_taken_for_two_sided():
    assert "cycles" not in set(scored(background("sparse", "none", 2000, seed=0)).laws.law)


def test_each_node_is_compared_with_its_own_kind():
    people = background("Erdős–Rényi", "uniform", 600, seed=0)
    firms = background("Erdős–Rényi", "uniform", 600, seed=1)
    firms = firms.assign(
        source=firms.source + 600, target=firms.target + 600, weight=firms.weight * 50
    )
    people, odd = planted(people, "uniform", "heavy_vicinity", 50, seed=0)
    nodes = pd.DataFrame({"id": range(1200), "label": np.repeat(["Person", "Firm"], 600)})
    edges = pd.concat([people, firms])
    assert odd[0] not in flagged(scored(edges)).index
    result = scored(edges, nodes, label="label")
    assert flagged(result).oddball_pattern.to_dict() == {odd[0]: "heavy_vicinity"}
    assert set(result.laws.label) == {"Person", "Firm"}


def test_a_ring_that_shows_only_in_its_own_layer():
    calls = background("Erdős–Rényi", "none", 300, seed=0)
    calls, ring = planted(calls, "none", "clique", 7, seed=0)
    noise = pd.DataFrame(
        np.random.default_rng(0).integers(300, size=(9000, 2)), None, calls.columns
    )
    graph = as_graph(pd.concat([calls.assign(type="CALLED"), noise.assign(type="MET")]))
    found = flagged(ga.OddBall().fit(graph).result_)
    assert found.oddball_layer.to_dict() == dict.fromkeys(ring, "CALLED")
    assert flagged(ga.OddBall(by_type=False).fit(graph).result_).empty


def test_two_steps_see_what_one_does_not():
    """The node's own links are ordinary, but its neighbours' other links are all heavy."""
    edges = nx.to_pandas_edgelist(nx.random_regular_graph(4, 1000, seed=0))
    edges["weight"] = np.random.default_rng(0).uniform(1, 2, len(edges))
    near = list(simple_graph(edges)[0])
    ends = edges[["source", "target"]]
    edges.loc[ends.isin(near).any(axis=1) & (ends != 0).all(axis=1), "weight"] *= 100
    graph = as_graph(edges, direction="undirected")
    assert ga.OddBall().fit(graph).result_.nodes.oddball_surprise[0] < 1
    wide = ga.OddBall(steps=2).fit(graph).result_.nodes
    assert wide.ego_weight.idxmax() == 0
    assert (wide.oddball_law[0], wide.oddball_pattern[0]) == ("wide weight", "heavy_vicinity")


@pytest.fixture
def with_income(edges):
    """Income follows the egonet's weight, except at node 500. Node 3 has none."""
    weight = scored(edges).nodes.ego_weight
    income = 2 * weight * np.random.default_rng(0).lognormal(0, 0.1, len(weight))
    income[500], income[3] = income[500] / 100, np.nan
    nodes = pd.DataFrame({"income": income, "debt": -income, "city": "Oslo"}).reset_index(
        names="id"
    )
    return as_graph(edges, nodes, features=["income", "debt", "city"])


@pytest.mark.parametrize("law", ["ego_weight~income", "income ~ ego_weight", "debt~ego_weight"])
def test_own_law(with_income, law):
    result = ga.OddBall(laws=law).fit(with_income).result_
    assert flagged(result).oddball_law.to_dict() == {500: law.replace(" ", "")}
    assert np.isfinite(result.nodes.oddball_score).all()


def test_a_rare_value_is_not_an_outlier(edges):
    nodes = pd.DataFrame({"id": range(1000), "abroad": np.arange(1000) % 40 == 0})
    model = ga.OddBall(laws="abroad~ego_weight").fit(as_graph(edges, nodes, features="abroad"))
    assert flagged(model.result_).empty


def test_own_laws_are_fitted(with_income):
    laws = ["income~ego_weight", "out_weight~in_neighbors", "ego_cycles~ego_rank_slope"]
    table = ga.OddBall(laws=laws).fit(with_income).result_.laws.set_index("law")
    assert table.nodes[laws].tolist() == [999, 1000, 1000]
    assert table.exponent[laws[0]] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("income", "must have the form y~x"),
        ("ego_weight~incom", "Did you mean income"),
        ("ego_weight~city", "one number per node"),
    ],
)
def test_bad_own_laws(with_income, law, message):
    with pytest.raises(InputError, match=message):
        ga.OddBall(laws=law).fit(with_income)


def test_empty_laws_are_left_out(edges):
    assert left_out(scored(edges)) == set()
    assert left_out(scored(edges.drop(columns="weight"))) == {"weight", "eigenvalue", "rank"}
    assert left_out(scored(edges.assign(weight=2.5))) == {"weight", "eigenvalue", "rank"}
    back = edges.rename(columns={"source": "target", "target": "source"})
    assert left_out(scored(pd.concat([edges, back]))) == {"flow"}
    assert left_out(scored(background("bipartite", "uniform", 500, 0))) == {"density", "flow"}
    assert left_out(scored(edges.head(3))) == {"all"}


def test_a_saved_model_finds_a_ring_in_a_later_graph(edges, tmp_path):
    model = ga.OddBall(laws="ego_weight~in_neighbors").fit(as_graph(edges))
    model.save(tmp_path / "model")
    loaded = ga.OddBall.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.apply(as_graph(edges)).nodes, model.result_.nodes)
    later = background("Holme–Kim", "log-normal", 1000, seed=1)
    later, ring = planted(later, "log-normal", "clique", 12, seed=0)
    assert set(flagged(loaded.apply(as_graph(later))).index) == set(ring)


@pytest.mark.parametrize(
    ("fitted", "applied"),
    [*product([("bipartite", "Pareto"), ("Holme–Kim", "none"), ("sparse", "uniform")], repeat=2)],
)
def test_a_model_applies_to_any_other_graph(fitted, applied):
    model = ga.OddBall().fit(as_graph(background(*fitted, 300, 0).assign(type="A")))
    later = background(*applied, 200, 1)
    later["type"] = np.resize(["A", "B"], len(later))
    result = model.apply(as_graph(later))
    assert np.isfinite(result.nodes.oddball_score).all()
    assert len(model.findings(result, np.arange(len(result.nodes)))) == len(result.nodes)
