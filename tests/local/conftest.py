import pytest

from graphad_neo4j.local import LocalServer


@pytest.fixture
def unstarted(tmp_path):
    """A server in a new home with an awkward name. It is stopped afterwards."""
    own = LocalServer(tmp_path / "Zoë's home #1")
    yield own
    own.stop()
