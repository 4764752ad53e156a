"""The Docker files, as far as they can be checked without a Docker engine."""

import json
import os
import re
import shutil
import subprocess

import pytest

from graphad_neo4j.local import VERSIONS
from graphad_neo4j.local.home import State
from graphad_neo4j.local.jars import pinned
from tests.containers import ROOT, variables

DOCKERFILE = (ROOT / "Dockerfile").read_text()
STAGES = dict(re.findall(r"^FROM \S+ AS (\S+)(.*?)(?=^FROM|\Z)", DOCKERFILE, re.M | re.S))
SECRETS = {"NEO4J_PASSWORD": "a-password", "GRAPHAD_WORKER_SECRET": "s" * 32}


@pytest.fixture(scope="module")
def config():
    """Runs `docker compose config` with these variables and no others."""
    if shutil.which("docker-compose"):
        compose = ["docker-compose"]
    elif shutil.which("docker") and not subprocess.call(["docker", "compose", "version"]):
        compose = ["docker", "compose"]
    else:
        pytest.skip("Docker Compose is not installed")

    def run(given):
        return subprocess.run(
            [*compose, "--env-file", os.devnull, "config", "--format", "json"],
            cwd=ROOT,
            env={name: os.environ[name] for name in {"PATH", "HOME"} & set(os.environ)} | given,
            capture_output=True,
            text=True,
        )

    return run


def test_the_services_are_checked_keep_their_data_and_stay_on_loopback(config):
    done = config(SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    neo4j, worker = services["neo4j"], services["worker"]
    assert [port["host_ip"] for port in neo4j["ports"]] == ["127.0.0.1"] * 2
    assert {volume["target"]: volume["type"] for volume in neo4j["volumes"]}["/data"] == "volume"
    assert neo4j["environment"]["NEO4J_AUTH"] == "neo4j/a-password"
    assert worker["environment"] == {"GRAPHAD_WORKER_SECRET": SECRETS["GRAPHAD_WORKER_SECRET"]}
    assert worker["environment"].items() <= neo4j["environment"].items()
    assert (worker["network_mode"], worker.get("ports")) == ("service:neo4j", None)
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["build"]["target"] in STAGES


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(config, name):
    done = config(SECRETS | {name: ""})
    assert done.returncode
    assert name in done.stderr


def test_the_tests_containers_share_nothing_with_a_developers(config):
    own = json.loads(config(variables(State("5.26", "a-password", 1, 2))).stdout)
    assert all(it["name"].startswith("graphad-test-") for it in own["volumes"].values())
    assert {port["published"] for port in own["services"]["neo4j"]["ports"]} == {"1", "2"}


@pytest.mark.parametrize("version", VERSIONS)
def test_the_image_is_the_tested_release_with_telemetry_off(version):
    [server] = [jar for jar in pinned(version) if jar.artifact == "neo4j"]
    assert f"FROM neo4j:{server.coordinate.split(':')[-1]} AS neo4j-{version}" in DOCKERFILE
    names = re.findall(r"NEO4J_(\w+)=false", STAGES[f"neo4j-{version}"] + STAGES["neo4j-plugin"])
    settings = {name.replace("_", ".").replace("..", "_") for name in names}
    assert settings == set(VERSIONS[version].telemetry_switches)
