"""Starts that fail, and what they leave behind."""

import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from graphad_neo4j.cli.local import command
from graphad_neo4j.errors import ConflictError, DatabaseError, InputError
from graphad_neo4j.local import LocalServer, default_env_file, processes, readiness
from graphad_neo4j.local.settings import free_ports


@pytest.mark.parametrize("file", ["notes.txt", "conf/neo4j.conf", "neo4j.env"])
def test_someone_elses_folder_is_left_alone(tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine")
    before = set(tmp_path.rglob("*"))
    theirs = LocalServer(tmp_path)
    for action in (theirs.start, theirs.admin):
        with pytest.raises(ConflictError, match="graphad did not put there"):
            action()
    assert not theirs.stop()
    assert set(tmp_path.rglob("*")) == before
    assert (tmp_path / file).read_text() == "mine"


def test_a_file_is_no_home(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="as a home"):
        LocalServer(tmp_path / "file").start()


def test_an_unknown_version_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean 5\.26\?"):
        LocalServer(tmp_path, "5.26.1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heap": "lots"}, "512m or 4g"),
        ({"heap": "32m"}, "at least 128m"),
        ({"dump": "absent.dump"}, "No dump file absent.dump"),
        ({"settings": {"server.bolt.listen_address": ":1"}}, "graphad's to choose"),
        ({"settings": {"db.transaction.timeout": "1s\nother=1"}}, "one line"),
    ],
)
def test_bad_options_are_named(unstarted, options, message):
    with pytest.raises(InputError, match=message):
        unstarted.start(**options)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [("{", InputError, "Cannot read"), ('{"format": 2}', ConflictError, "newer graphad")],
)
def test_an_unreadable_record_is_not_overwritten(tmp_path, text, error, message):
    (tmp_path / "graphad-local.json").write_text(text)
    with pytest.raises(error, match=message):
        LocalServer(tmp_path).start()
    assert (tmp_path / "graphad-local.json").read_text() == text


def test_a_failed_start_says_why(unstarted, server_version, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")  # must not keep Java from reading the home's name
    with pytest.raises(DatabaseError, match=r"Unrecognized setting.*no\.such\.key"):
        LocalServer(unstarted.home, server_version).start(settings={"no.such.key": 1})
    assert not unstarted.status().running


def test_a_bad_dump_leaves_no_data(unstarted, tmp_path):
    dump = tmp_path / "bad.dump"
    dump.write_text("not a dump")
    with pytest.raises(InputError, match=r"Cannot load .*bad\.dump"):
        unstarted.start(dump=dump)
    assert not list(unstarted.home.rglob("databases"))
    assert dump.read_text() == "not a dump"


def test_ctrl_c_during_start_leaves_no_process(unstarted, monkeypatch):
    launched = []

    def interrupt(name, process, port, log):
        launched.append(process)
        raise KeyboardInterrupt

    monkeypatch.setattr(readiness, "wait_until_listening", interrupt)
    with pytest.raises(KeyboardInterrupt):
        unstarted.start()
    assert not processes.is_alive(launched[0])
    assert not unstarted.status().running


def test_free_ports_are_kept_and_taken_ones_replaced():
    first, second = free_ports(0, 0)
    assert free_ports(first, second) == [first, second]
    with socket.create_server(("127.0.0.1", first)):
        replacement, kept = free_ports(first, second)
    assert kept == second
    assert replacement not in (0, first, second)


def test_status_and_stop_of_a_default_home_that_was_never_started(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHAD_HOME", str(tmp_path / "home"))
    status = CliRunner().invoke(command, ["status", "--json"])
    assert (status.exit_code, json.loads(status.output)["running"]) == (1, False)
    stop = CliRunner().invoke(command, ["stop"])
    assert (stop.exit_code, "not running" in stop.output) == (0, True)
    assert default_env_file() == tmp_path / "home" / "neo4j.env"
    assert not (tmp_path / "home").exists()


def test_importing_needs_nothing_slow():
    code = "import sys, graphad_neo4j.local; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numpy", "neo4j", "jgo"} & set(loaded)
