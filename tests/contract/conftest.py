"""Every test that takes `method` runs on each registered method, and on the analysis."""

import pytest

import graphad_neo4j as ga
from graphad_neo4j.methods import METHODS

EVERY_METHOD = {**METHODS, "analyze": ga.Analysis}


@pytest.fixture(scope="package", params=EVERY_METHOD)
def method(request):
    return EVERY_METHOD[request.param]


@pytest.fixture(scope="package")
def network():
    return ga.payment_network(300, seed=11)


@pytest.fixture(scope="package")
def truth(method):
    """The labels, for the one method that cannot do without."""
    return "is_fraud" if method is ga.Classifier else None


@pytest.fixture(scope="package")
def fitted(method, network, truth):
    return method().fit(network.graph(truth=truth))
