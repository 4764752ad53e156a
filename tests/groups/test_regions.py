import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphad_neo4j as ga
from benchmarks.common import power_law_edges
from benchmarks.planting import f1, graph_of

GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(50, 50))
PATCH = [50 * row + column for row in range(20, 24) for column in range(10, 15)]


def regions_of(edges, risk, name="risk"):
    nodes = pd.DataFrame({"id": range(len(risk)), "risk": risk})
    groups = ga.Groups(risk=name).fit(graph_of(edges, nodes, features=["risk"])).result_.groups
    return groups.query("shape == 'region' and flagged")


def test_a_patch_of_mildly_risky_nodes_is_found():
    random = np.random.default_rng(0)
    risk = random.random(len(GRID))
    risk[PATCH] = random.uniform(0.96, 0.99, len(PATCH))
    risk[:100] = np.nan
    regions = regions_of(nx.to_pandas_edgelist(GRID), risk)
    assert len(regions) == 1
    members = regions.members.iloc[0]
    assert f1(members, PATCH) >= 0.9
    assert nx.is_connected(GRID.subgraph(members))
    assert f"their {len(nx.node_boundary(GRID, members))} neighbours" in regions.reason.iloc[0]


def test_a_flag_serves_as_risk():
    flags = np.isin(np.arange(len(GRID)), [*PATCH, 7, 700, 2000])
    assert regions_of(nx.to_pandas_edgelist(GRID), flags).members.tolist() == [PATCH]


@pytest.mark.parametrize("seed", range(3))
def test_risk_dealt_out_at_random_gives_no_region(seed):
    risk = np.random.default_rng(seed + 100).random(3000)
    assert regions_of(power_law_edges(3000, 12_000, seed), risk).empty


@pytest.mark.parametrize("risk", [1.0, 0.0])
def test_equal_risk_gives_no_region(risk):
    assert regions_of(nx.to_pandas_edgelist(GRID), np.full(len(GRID), risk)).empty


def test_a_risk_that_is_missing_or_text_is_refused():
    edges = pd.DataFrame({"source": [0], "target": [1]})
    with pytest.raises(ga.InputError, match="Did you mean risk"):
        regions_of(edges, [1, 2], "rsk")
    with pytest.raises(ga.InputError, match="one number or boolean"):
        regions_of(edges, ["low", "high"])
