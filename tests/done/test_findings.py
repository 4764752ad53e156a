"""The sentences, on a ring of cliques in which one node is made odd."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from graphad_neo4j import Done, Graph

CLIQUES, SIZE, ODD = 12, 8, 3
COUNT = CLIQUES * SIZE
CLIQUE = np.arange(COUNT) // SIZE
NOISE = np.random.default_rng(0).normal(size=COUNT)


def ring_of_cliques():
    pairs = [pair for pair in combinations(range(COUNT), 2) if len(set(CLIQUE[[*pair]])) == 1]
    pairs += [(first, (first + SIZE + 1) % COUNT) for first in range(0, COUNT, SIZE)]
    return pd.DataFrame(pairs, columns=["source", "target"])


def top_finding(edges, columns=None, **options):
    nodes = pd.DataFrame({"id": range(COUNT)} | (columns or {}))
    model = Done().fit(Graph.from_pandas(edges, nodes, features=[*nodes][1:], **options))
    assert model.result_.nodes.done_score.idxmax() == ODD
    return model.findings(model.result_, np.array([ODD]))[0]


def but_one(values, odd):
    return [odd if node == ODD else value for node, value in enumerate(values)]


@pytest.mark.parametrize(
    ("usual", "odd", "said"),
    [
        (100 + 10 * CLIQUE, 48_000, "x is 48,000, where its neighbours have 100."),
        (
            pd.Timestamp("2020-01-01") + pd.to_timedelta(30 * CLIQUE, "D"),
            pd.Timestamp("1970-01-01"),
            "x is 1970-01-01, where its neighbours have 2020-01-01.",
        ),
        (
            pd.to_timedelta(1 + CLIQUE, "min"),
            pd.Timedelta(hours=9),
            "x is 9:00:00, where its neighbours have 0:01:00.",
        ),
        (CLIQUE >= 6, True, "x is true, where its neighbours have false."),
        (
            np.array(["Oslo", "Lima", "Pune"])[CLIQUE // 4],
            "Lima",
            "x is 'Lima', where its neighbours have 'Oslo'.",
        ),
        (
            [["new"] if clique < 6 else ["new", "vip"] for clique in CLIQUE],
            ["new", "vip"],
            "x include 'vip', which its neighbours have not.",
        ),
        (
            [[1.0 * clique, 5.0 + clique] for clique in CLIQUE],
            [0.0, 900.0],
            "x[1] is 900, where its neighbours have 5.",
        ),
    ],
    ids=["number", "date", "duration", "flag", "category", "tags", "vector"],
)
def test_an_odd_property_is_told_in_the_users_terms(usual, odd, said):
    found = top_finding(ring_of_cliques(), {"x": but_one(usual, odd)})
    assert found.reason in (f"Its {said}", f"Its properties do not fit its links: {said}")
    assert found.witnesses
    assert set(CLIQUE[found.witnesses]) == {0}


def test_the_feature_named_is_the_odd_one_whatever_its_unit():
    columns = {"income": 1e6 * (10 + NOISE), "rate": but_one(0.01 + NOISE[::-1] / 1000, 0.5)}
    found = top_finding(ring_of_cliques(), columns)
    assert found.pattern == "attribute"
    assert found.reason.startswith("Its rate is 0.5, where its neighbours have about 0.0")


def test_links_across_communities():
    edges = ring_of_cliques()
    edges = edges[(edges != ODD).all(axis=1)]
    strays = pd.DataFrame({"source": ODD, "target": np.arange(12, COUNT, SIZE)})
    found = top_finding(pd.concat([edges, strays]), {"x": CLIQUE + NOISE / 5})
    assert found.pattern == "structural"
    assert found.reason.startswith("Its 11 neighbours belong to parts of the graph")
    assert set(found.witnesses) <= set(strays.target)


def test_a_node_is_compared_with_its_own_label():
    """Users link only to films, so the odd user has no neighbour to be compared with."""
    edges = pd.DataFrame({"source": np.arange(60).repeat(3), "target": 60 + np.arange(180) % 36})
    nodes = pd.DataFrame({"id": range(COUNT), "kind": ["User"] * 60 + ["Film"] * 36})
    nodes["year"] = but_one(np.where(nodes.id < 60, 30, 1950) + nodes.id % 5, 1950)
    model = Done().fit(Graph.from_pandas(edges, nodes, label="kind", features=["year"]))
    (found,) = model.findings(model.result_, np.array([model.result_.nodes.done_score.argmax()]))
    assert found.reason.endswith("year is 1,950, where other User nodes have about 32.")


def test_without_features_no_property_is_blamed():
    edges = ring_of_cliques().assign(weight=lambda edges: 10 + edges.index % 3)
    edges.loc[(edges == ODD).any(axis=1), "weight"] = 5000
    found = top_finding(edges, weight="weight", direction="undirected")
    assert found.reason.startswith("Its typical weight is 5,000, where its neighbours have about 2")
