import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.browser", "tests.servers"]

# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public graphs. Tests that use it are marked slow."""
    if "GRAPHAD_DATA" not in os.environ:
        pytest.skip("GRAPHAD_DATA is not set")
    return Path(os.environ["GRAPHAD_DATA"])


@pytest.fixture(scope="session", autouse=True)
def _away_from_real_databases(tmp_path_factory):
    """Neither the developer's variables nor their local server can be reached by default."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("GRAPHAD_HOME", str(tmp_path_factory.mktemp("default") / "home"))
        yield
