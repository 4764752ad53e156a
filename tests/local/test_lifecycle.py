"""Stories that take several starts each."""

import shutil
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner
from dotenv import set_key

from graphad_neo4j.cli.local import command
from graphad_neo4j.errors import ConflictError, DatabaseError, InputError
from graphad_neo4j.local import LocalServer, processes
from tests.local.queries import column

pytestmark = pytest.mark.slow

NAMES = "MATCH (n) RETURN n.name ORDER BY n.name"


def test_data_outlives_a_crash_a_taken_port_and_a_new_password(unstarted, server_version):
    first = LocalServer(unstarted.home, server_version).start()
    server = LocalServer(unstarted.home)
    column(server, "CREATE ({name: 'kept'})")
    column(server, "ALTER USER neo4j SET PASSWORD 'new #secret$' CHANGE NOT REQUIRED")
    set_key(server.env_file, "NEO4J_PASSWORD", "new #secret$")
    processes.end(psutil.Process(first.pid), patience=0)
    assert not server.status().running

    with socket.create_server(("127.0.0.1", urlsplit(first.uri).port)):
        second = server.start(plugin=False)
    assert second.uri != first.uri
    assert (second.browser_url, second.version) == (first.browser_url, server_version)
    assert column(server, NAMES) == ["kept"]
    assert second.worker_pid is None
    assert column(server, "SHOW PROCEDURES YIELD name WHERE name STARTS WITH 'graphad'") == []

    result = CliRunner().invoke(command, ["stop", "--home", str(server.home)])
    assert "Stopped" in result.output
    assert "Stopped." in (server.home / "logs" / "console.log").read_text()
    assert not server.status().running


def test_import_dump_and_load(unstarted, server_version, start_server, tmp_path):
    source = LocalServer(unstarted.home, server_version)
    (tmp_path / "nodes.csv").write_text("name:ID\na\nb\n")
    source.admin("database", "import", "full", "neo4j", f"--nodes={tmp_path / 'nodes.csv'}")
    source.admin("database", "dump", "neo4j", f"--to-path={tmp_path}")
    dump, cut = tmp_path / "neo4j.dump", tmp_path / "cut.dump"
    with pytest.raises(ConflictError, match="already holds a database"):
        source.start(dump=dump)
    cut.write_bytes(dump.read_bytes()[: dump.stat().st_size // 2])
    with pytest.raises(InputError, match="Cannot load"):
        start_server(server_version, dump=cut)

    loaded = start_server(server_version, dump, "128m", {"db.transaction.timeout": "77s"})
    assert column(loaded, NAMES) == ["a", "b"]
    assert column(loaded, "SHOW SETTINGS 'db.transaction.timeout' YIELD value") == ["1m17s"]
    assert "-Xmx128m" in psutil.Process(loaded.status().pid).cmdline()

    store = source.home / "data" / "databases" / "neo4j" / "neostore"
    store.write_bytes(b"damaged" * 2000)
    with pytest.raises(DatabaseError, match=r"cannot open the database: Failed to read"):
        source.start()
    assert store.exists()
    assert not source.status().running


def test_two_processes_start_one_server_and_a_deleted_home_starts_afresh(unstarted):
    code = (
        "import sys; from graphad_neo4j.local import LocalServer; "
        "print(LocalServer(sys.argv[1]).start().pid)"
    )
    call = [sys.executable, "-c", code, unstarted.home]
    starters = [subprocess.Popen(call, stdout=subprocess.PIPE) for _ in range(2)]
    pids = {int(starter.communicate()[0]) for starter in starters}
    assert pids == {unstarted.status().pid}

    abandoned = psutil.Process(pids.pop())
    column(unstarted, "CREATE ({name: 'gone'})")
    abandoned.suspend()  # or it might make new files while the old ones go
    shutil.rmtree(unstarted.home)
    unstarted.start()
    assert not processes.is_alive(abandoned)
    assert column(unstarted, NAMES) == []
