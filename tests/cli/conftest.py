import shlex

import pytest
from click.testing import CliRunner

import graphad_neo4j as ga
from graphad_neo4j.cli import graphad as group


@pytest.fixture
def graphad(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, typed=None):
        done = CliRunner().invoke(group, shlex.split(line), input=typed, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture(scope="package")
def network():
    return ga.payment_network(300, seed=3)


@pytest.fixture
def files(network, tmp_path):
    """The options that read the network from two CSV files."""
    network.edges.to_csv(tmp_path / "edges.csv", index=False)
    network.nodes.to_csv(tmp_path / "nodes.csv", index=False)
    return "--edges edges.csv --nodes nodes.csv --label-column label --type-column type --time time"
