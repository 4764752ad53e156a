import pytest

import graphad_neo4j as ga
from tests.report.helpers import HOSTILE


@pytest.fixture(scope="package")
def network():
    return ga.payment_network(400, seed=3)


@pytest.fixture(scope="package")
def result(network):
    return ga.analyze(network.graph(), ["oddball", "flows", "groups", "grammar"])


@pytest.fixture(scope="package")
def hostile(network, result):
    """The same, with markup for the first case's lead, the label, a type and the weight."""
    names = {result.cases["lead"].iloc[0]: HOSTILE, "Account": '"><b>', "PAID": "<b>{{ 1 }}"}
    edges = network.edges.replace(names).rename(columns={"amount": "</style><b>"})
    graph = ga.Graph.from_pandas(
        edges,
        network.nodes.replace(names),
        label="label",
        type="type",
        weight="</style><b>",
        time="time",
    )
    return ga.analyze(graph, ["oddball", "flows", "grammar"])
