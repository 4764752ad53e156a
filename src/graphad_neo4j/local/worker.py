"""The worker that answers a local server's procedures."""

import sys

import psutil

from graphad_neo4j.local import processes, readiness
from graphad_neo4j.local.home import Home, State
from graphad_neo4j.local.plugin_files import PluginFiles
from graphad_neo4j.local.settings import free_ports

_SHUTDOWN_SECONDS = 10


def find(home: Home) -> psutil.Process | None:
    return processes.find(_arguments(home))


def start(home: Home, state: State) -> None:
    """Return once it listens. It warms up afterwards, and calls wait for that."""
    files = PluginFiles(home.plugins)
    # The server may not have opened its own ports yet.
    *_, port = free_ports(state.bolt_port, state.http_port, files.port() or 0)
    files.configure(port)
    # -P, or the home's folders could pass for Python packages.
    process = processes.launch(home, [sys.executable, "-P", *_arguments(home)], home.worker_log)
    readiness.wait_until_listening("The worker", process, port, home.worker_log)


def stop(home: Home) -> bool:
    if process := find(home):
        processes.end(process, _SHUTDOWN_SECONDS)
    return process is not None


def _arguments(home: Home) -> list[str]:
    return ["-m", "graphad_neo4j", "serve", "--config", str(PluginFiles(home.plugins).config)]
