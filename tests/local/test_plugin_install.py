"""`graphad plugin`, on a server that graphad did not set up."""

import os
import re
import shlex
import stat
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from dotenv import dotenv_values

from graphad_neo4j.cli import graphad
from graphad_neo4j.local import processes, readiness
from graphad_neo4j.local.home import Home
from graphad_neo4j.local.plugin_jar import plugin_jar
from graphad_neo4j.local.settings import free_ports
from tests.local.queries import VERSIONS_AGREE, column


@pytest.fixture
def neo4j_home(tmp_path):
    for folder in ("conf", "lib", "plugins"):
        (tmp_path / folder).mkdir()
    return tmp_path


def install(home, *options, status=0):
    done = CliRunner().invoke(graphad, ["plugin", "install", str(home), *options])
    assert done.exit_code == status, done.output
    return done.output


def test_it_adds_the_jar_and_a_private_secret(neo4j_home):
    (neo4j_home / "conf" / "neo4j.conf").write_text("#dbms.security.procedures.allowlist=gds.*\n")
    printed = install(neo4j_home)
    config, jar = sorted((neo4j_home / "plugins").iterdir())
    assert jar.read_bytes() == plugin_jar().read_bytes()
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    assert f"graphad serve --config {config}" in printed
    assert dotenv_values(config)["secret"] not in printed
    assert "allowlist" not in printed


def test_an_upgrade_keeps_the_settings(neo4j_home):
    config, jar = neo4j_home / "plugins" / "graphad.conf", neo4j_home / "plugins" / "graphad.jar"
    install(neo4j_home)
    config.write_text(config.read_text() + "calls=5")
    before = dotenv_values(config)
    jar.write_text("older")
    install(neo4j_home, "--port", "7000")
    assert dotenv_values(config) == before | {"port": "7000"}
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    assert jar.read_bytes() == plugin_jar().read_bytes()


def test_the_servers_configuration_is_heeded_and_left_alone(neo4j_home):
    text = "server.directories.plugins = extras\r\ndbms.security.procedures.allowlist=gds.*\r\n"
    (neo4j_home / "extras").mkdir()
    (neo4j_home / "conf" / "neo4j.conf").write_bytes(text.encode())
    assert "Add graphad.* to dbms.security.procedures.allowlist" in install(neo4j_home)
    assert (neo4j_home / "extras" / "graphad.jar").exists()
    assert (neo4j_home / "conf" / "neo4j.conf").read_bytes() == text.encode()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_after_sudo_the_secret_belongs_to_neo4j(neo4j_home):
    os.chown(neo4j_home / "plugins", 7474, 7474)
    install(neo4j_home)
    assert (neo4j_home / "plugins" / "graphad.conf").stat().st_uid == 7474
    os.chown(neo4j_home / "plugins", 0, 0)
    install(neo4j_home, "--port", "7000")
    assert (neo4j_home / "plugins" / "graphad.conf").stat().st_uid == 7474


@pytest.mark.parametrize(
    ("release", "status"), [("4.4.30", 1), ("5.9.0", 1), ("5.26.0", 0), ("2025.01.0", 0)]
)
def test_a_server_that_is_too_old_is_refused(neo4j_home, release, status):
    (neo4j_home / "lib" / f"neo4j-kernel-{release}.jar").touch()
    assert ("needs 5.26 or later" in install(neo4j_home, status=status)) == bool(status)
    assert any((neo4j_home / "plugins").iterdir()) != bool(status)


def test_a_folder_that_is_no_neo4j_home_is_refused(tmp_path):
    assert "Name Neo4j's home" in install(tmp_path, status=1)
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_the_printed_steps_lead_to_working_procedures(unstarted):
    home, elsewhere = Home(unstarted.home), {"server.directories.plugins": "extras"}
    with home.claimed():
        home.configure(elsewhere)
        (home.path / "extras").mkdir()
    [port] = free_ports(0)
    [serve] = re.findall(r"graphad (serve .*)", install(home.path, "--port", str(port)))
    command = [sys.executable, "-m", "graphad_neo4j", *shlex.split(serve)]
    worker = processes.launch(home, command, home.worker_log)
    try:
        readiness.wait_until_listening("The worker", worker, port, home.worker_log)
        unstarted.start(settings=elsewhere, plugin=False)
        assert column(unstarted, VERSIONS_AGREE) == [True]
    finally:
        processes.end(worker, patience=60)


def test_the_path_of_the_jar():
    assert Path(CliRunner().invoke(graphad, ["plugin", "path"]).stdout.strip()) == plugin_jar()
