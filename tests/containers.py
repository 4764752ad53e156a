"""The shared server as docker-compose.yml starts it, by way of testcontainers."""

import secrets
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from graphad_neo4j.local.home import Home, State
from graphad_neo4j.local.settings import free_ports

ROOT = Path(__file__).parents[1]


@dataclass
class ContainerServer:
    version: str
    env_file: Path
    browser_url: str

    def __getattr__(self, name):
        if name in ("home", "status", "start", "stop", "admin"):
            pytest.skip("needs a local server")
        raise AttributeError(name)


def variables(state):
    """They outrank any .env file, so a developer's own containers and volumes are never meant."""
    return {
        "COMPOSE_PROJECT_NAME": f"graphad-test-{secrets.token_hex(8)}",
        "GRAPHAD_NEO4J_VERSION": state.version,
        "GRAPHAD_BOLT_PORT": str(state.bolt_port),
        "GRAPHAD_HTTP_PORT": str(state.http_port),
        "GRAPHAD_WORKER_SECRET": secrets.token_hex(32),
        "NEO4J_PASSWORD": state.password,
    }


@contextmanager
def container_server(version, folder):
    from testcontainers.compose import DockerCompose

    home, state = Home(folder), State(version, secrets.token_hex(16), *free_ports(0, 0))
    home.save(state)
    compose, own = DockerCompose(ROOT, "docker-compose.yml", build=True), variables(state)

    def with_own_variables(action):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in own.items():
                patch.setenv(name, value)
            action()

    try:
        with_own_variables(compose.start)
        yield ContainerServer(version, home.env_file, state.browser_url)
    finally:
        with_own_variables(compose.stop)
