import pytest

from graphad_neo4j.store.database import connect
from tests.store.helpers import empty


@pytest.fixture
def db(server):
    """The shared server's database, connected and empty."""
    with connect(env_file=server.env_file) as database:
        empty(database)
        yield database
