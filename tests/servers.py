"""Fixtures that give tests a real Neo4j."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from graphad_neo4j.local import DEFAULT_VERSION, VERSIONS, LocalServer


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(version, marks=[] if version == DEFAULT_VERSION else [pytest.mark.slow])
        for version in VERSIONS
    ],
)
def server_version(request):
    return request.param


@pytest.fixture(scope="session")
def server(server_version, tmp_path_factory):
    """A running server that all tests share. Leave it running.

    If GRAPHAD_TEST_SERVERS names a folder, the server lives there and outlasts the test run,
    which spares the next run its start. `graphad local stop --home FOLDER/VERSION` ends it.
    """
    if folder := os.environ.get("GRAPHAD_TEST_SERVERS"):
        kept = LocalServer(Path(folder) / server_version, server_version)
        kept.start()
        yield kept
        return
    shared = LocalServer(tmp_path_factory.mktemp("neo4j") / "shared home", server_version)
    try:
        shared.start()
        yield shared
    finally:
        shared.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts servers for this test alone, and stops them afterwards."""
    with ExitStack() as cleanup:

        def start(version=None, dump=None, heap=None, settings=None):
            own = LocalServer(tmp_path_factory.mktemp("neo4j"), version)
            cleanup.callback(own.stop)
            own.start(dump=dump, heap=heap, settings=settings)
            return own

        yield start
