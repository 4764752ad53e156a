"""The worker that starts and stops with a local server."""

import socket

import psutil
import pytest
from dotenv import dotenv_values

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.local import processes
from graphad_neo4j.local.home import Home
from tests.local.queries import VERSIONS_AGREE, column, files_holding


def settings(server):
    return dotenv_values(server.home / "plugins" / "graphad.conf")


def test_the_procedures_reach_the_worker(server):
    assert column(server, VERSIONS_AGREE) == [True]


def test_it_listens_on_loopback_and_its_secret_is_in_one_private_file(server):
    process, secret = psutil.Process(server.status().worker_pid), settings(server)["secret"]
    listening = [it.laddr for it in process.net_connections("inet") if it.status == "LISTEN"]
    assert listening == [("127.0.0.1", int(settings(server)["port"]))]
    [holder] = files_holding(secret, server.home)
    assert holder.stat().st_mode & 0o777 == 0o600
    assert secret not in repr([process.cmdline(), process.environ()])


def test_a_worker_that_fails_to_start_says_why_and_takes_the_server_with_it(unstarted):
    home = Home(unstarted.home)
    with home.claimed():
        home.plugins.mkdir()
        (home.plugins / "graphad.conf").write_text("secret=short\n")
    with pytest.raises(DatabaseError, match=r"(?s)worker did not start.*secret.*worker\.log"):
        unstarted.start()
    assert not unstarted.stop()


@pytest.mark.slow
def test_it_is_brought_back_and_never_left_behind(unstarted, monkeypatch):
    monkeypatch.setenv("GRAPHAD_WORKER_PORT", "1")  # meant for some other worker
    first = unstarted.start()
    processes.end(psutil.Process(first.worker_pid), patience=0)
    with socket.create_server(("127.0.0.1", int(settings(unstarted)["port"]))):
        second = unstarted.start()
    assert second.pid == first.pid
    assert column(unstarted, VERSIONS_AGREE) == [True]

    orphan = psutil.Process(second.worker_pid)
    processes.end(psutil.Process(second.pid), patience=0)
    assert unstarted.stop()
    assert not processes.is_alive(orphan)
