"""Fixtures that give tests a real Neo4j."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from graphad_neo4j.local import DEFAULT_VERSION, VERSIONS, LocalServer, worker
from graphad_neo4j.local.home import Home
from graphad_neo4j.local.plugin_files import PluginFiles
from graphad_neo4j.local.plugin_jar import plugin_jar
from tests.containers import container_server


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
    """A running server, with plugin and worker, that all tests share. Leave it running.

    If GRAPHAD_TEST_SERVERS names a folder, the server lives there and outlasts the test run,
    which spares the next run its start. `graphad local stop --home FOLDER/VERSION` ends it.
    With GRAPHAD_TEST_DOCKER=1 it runs in new containers instead.
    """
    if os.environ.get("GRAPHAD_TEST_DOCKER"):
        with container_server(server_version, tmp_path_factory.mktemp("docker")) as contained:
            yield contained
    elif folder := os.environ.get("GRAPHAD_TEST_SERVERS"):
        kept = LocalServer(Path(folder) / server_version, server_version)
        stop_what_is_stale(kept)
        kept.start()
        yield kept
    else:
        shared = LocalServer(tmp_path_factory.mktemp("neo4j") / "shared home", server_version)
        try:
            shared.start()
            yield shared
        finally:
            shared.stop()


def stop_what_is_stale(kept):
    """The Python may have changed since the last run, and so may the Java."""
    home = Home(kept.home)
    worker.stop(home)
    jar = PluginFiles(home.plugins).jar
    if jar.exists() and jar.read_bytes() != plugin_jar().read_bytes():
        kept.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts servers for this test alone, and stops them afterwards. The plugin is on request."""
    with ExitStack() as cleanup:

        def start(version=None, dump=None, heap=None, settings=None, plugin=False):
            own = LocalServer(tmp_path_factory.mktemp("neo4j"), version)
            cleanup.callback(own.stop)
            own.start(dump=dump, heap=heap, settings=settings, plugin=plugin)
            return own

        yield start
