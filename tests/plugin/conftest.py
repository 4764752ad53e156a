from contextlib import ExitStack

import pytest

from graphad_neo4j import payment_network
from graphad_neo4j.store.database import connect
from tests.plugin.workers import FakeWorker, OwnWorker, settings_text
from tests.store.helpers import empty


@pytest.fixture(scope="module")
def bank(server):
    """The shared server, holding a small payment network and no results."""
    with connect(env_file=server.env_file) as db:
        empty(db)
        network = payment_network(200)
        db.load(network.edges, network.nodes, label="label", type="type")
        yield db


@pytest.fixture
def db(bank):
    """The same, for a test that writes results."""
    yield bank
    bank.clear(verdicts=True)


@pytest.fixture
def point_plugin(server):
    """Rewrites the plugin's settings for the length of a test."""
    file = server.home / "plugins" / "graphad.conf"
    original = file.read_text()
    yield lambda **settings: file.write_text(settings_text(**settings))
    file.write_text(original)


@pytest.fixture
def fake_worker(point_plugin):
    """Puts a script in the worker's place."""
    with ExitStack() as cleanup:

        def start(script, **settings):
            worker = cleanup.enter_context(FakeWorker(script))
            point_plugin(port=worker.port, **settings)
            return worker

        yield start


@pytest.fixture
def own_worker(tmp_path):
    """Starts a real worker that a test may mistreat."""
    with ExitStack() as cleanup:
        yield lambda **settings: cleanup.enter_context(OwnWorker(tmp_path, **settings))
