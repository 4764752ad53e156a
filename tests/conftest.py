import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public graphs. Tests that use it are marked slow."""
    if "GRAPHAD_DATA" not in os.environ:
        pytest.skip("GRAPHAD_DATA is not set")
    return Path(os.environ["GRAPHAD_DATA"])
