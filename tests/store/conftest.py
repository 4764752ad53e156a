import pytest

from graphad_neo4j.store.database import connect
from tests.store.helpers import empty, snapshot
from tests.store.writing import town


@pytest.fixture
def db(server):
    """The shared server's database, connected and empty."""
    with connect(env_file=server.env_file) as database:
        empty(database)
        yield database


@pytest.fixture
def original(db):
    """Fills the database with the town of `writing.py`, and gives its snapshot."""
    town(db)
    return snapshot(db)
