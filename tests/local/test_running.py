"""What holds for a running server. These tests share one, and start no other."""

import json
import os
import shlex
import shutil
import socket
import stat
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import neo4j
import psutil
import pytest
from click.testing import CliRunner
from dotenv import dotenv_values

from graphad_neo4j.cli.local import command
from graphad_neo4j.errors import ConflictError
from graphad_neo4j.local import VERSIONS, LocalServer
from tests.local.queries import column, files_holding


def password(server):
    return dotenv_values(server.env_file)["NEO4J_PASSWORD"]


def test_it_is_the_version_asked_for(server, server_version):
    query = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' "
    assert column(server, query + "RETURN versions[0]")[0].startswith(server_version)


def test_it_listens_on_two_loopback_ports_and_nothing_else(server):
    status = server.status()
    sockets = psutil.Process(status.pid).net_connections("inet")
    waiting = [it for it in sockets if it.status == "LISTEN" or it.type == socket.SOCK_DGRAM]
    assert {tuple(each.laddr) for each in waiting} == {
        ("127.0.0.1", urlsplit(url).port) for url in (status.uri, status.browser_url)
    }
    assert {each.raddr.ip for each in sockets if each.raddr} <= {"127.0.0.1"}


def test_every_telemetry_switch_is_off(server):
    values = column(
        server,
        "SHOW SETTINGS YIELD name, value "
        "WHERE name =~ '.*(telemetry|(usage_report|fleet_[a-z]+|telemetry).enabled)' RETURN value",
    )
    assert len(values) >= 3
    assert set(values) == {"false"}


def test_browser_is_served_and_told_where_bolt_is(server):
    url = urlsplit(server.browser_url)
    with closing(HTTPConnection(url.netloc)) as connection:
        connection.request("GET", url.path)
        assert b"Neo4j Browser" in connection.getresponse().read()
        connection.request("GET", "/", headers={"Accept": "application/json"})
        assert json.load(connection.getresponse())["bolt_direct"] == server.status().uri


def test_the_well_known_password_is_refused(server):
    driver = neo4j.GraphDatabase.driver(server.status().uri, auth=("neo4j", "neo4j"))
    with driver, pytest.raises(neo4j.exceptions.AuthError):
        driver.verify_connectivity()


def test_the_password_is_only_in_private_files(server):
    secret = password(server)
    holders = files_holding(secret, server.home)
    assert {file.name for file in holders} == {"neo4j.env", "graphad-local.json"}
    assert {stat.S_IMODE(file.stat().st_mode) for file in holders} == {0o600}
    process = psutil.Process(server.status().pid)
    assert secret not in repr([process.cmdline(), process.environ(), server.status()])


def test_it_is_detached_from_the_terminal(server):
    assert os.getsid(server.status().pid) != os.getsid(0)


def test_start_only_reports_a_running_server(server):
    before = server.status()
    result = CliRunner().invoke(command, ["start", "--home", str(server.home)])
    assert result.exit_code == 0
    assert server.status() == before
    assert server.browser_url in result.output
    assert f"--env-file {shlex.quote(str(server.env_file))}" in result.output
    assert password(server) not in result.output


def test_status_as_json(server, server_version):
    result = CliRunner().invoke(command, ["status", "--home", str(server.home), "--json"])
    assert result.exit_code == 0
    printed = json.loads(result.output)
    assert (printed["running"], printed["version"]) == (True, server_version)
    assert printed["uri"] == dotenv_values(server.env_file)["NEO4J_URI"]


def test_another_version_is_refused(server, server_version):
    other = next(version for version in VERSIONS if version != server_version)
    with pytest.raises(ConflictError, match=f"database of Neo4j {server_version}"):
        LocalServer(server.home, other).start()


def test_a_dump_does_not_replace_the_database(server, tmp_path):
    (tmp_path / "any.dump").touch()
    with pytest.raises(ConflictError, match="already holds a database"):
        server.start(dump=tmp_path / "any.dump")
    assert column(server, "RETURN 1") == [1]


def test_a_copy_of_the_home_does_not_own_the_process(server, tmp_path):
    shutil.copy(server.home / "graphad-local.json", tmp_path)
    assert not LocalServer(tmp_path).status().running
    assert not LocalServer(tmp_path).stop()
    assert server.status().running


def test_a_neo4j_that_graphad_did_not_start_is_left_alone(server, tmp_path):
    (tmp_path / "conf").mkdir()
    ours = psutil.Process(server.status().pid).cmdline()[-4:]
    alike = [argument.replace(str(server.home), str(tmp_path)) for argument in ours]
    waiting = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()", *alike]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stranger:
        stranger.stdout.readline()
        with pytest.raises(ConflictError, match="graphad did not put there"):
            LocalServer(tmp_path).stop()
        assert stranger.poll() is None
