import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphad_neo4j import progress
from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.local import VERSIONS
from graphad_neo4j.local.jars import Jar, fetch, pinned

PLAIN, NATIVE = "/org/example/a/1.0/a-1.0.jar", "/org/example/a/1.0/a-1.0-linux.jar"
CONTENT = {PLAIN: b"plain" * 9000, NATIVE: b"native" * 5000}
JARS = [
    Jar(coordinate, len(CONTENT[path]), hashlib.sha256(CONTENT[path]).hexdigest())
    for path, coordinate in [
        (PLAIN, "org.example:a:jar:1.0"),
        (NATIVE, "org.example:a:jar:linux:1.0"),
    ]
]


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in CONTENT:
            self.send_error(404)
            return
        self.server.requests.append(self.path)
        content = CONTENT[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        faults = self.server.faults if self.path == PLAIN else []
        self.wfile.write(faults.pop()(content) if faults else content)

    def log_message(self, *args):
        pass


def cut_short(content):
    return content[:10_000]


def altered(content):
    return content[::-1]


@pytest.fixture
def repository(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as served:
        served.requests, served.faults = [], []
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("GRAPHAD_MAVEN_REPOSITORY", f"http://127.0.0.1:{served.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        served.shutdown()


def stored(folder):
    return {file.read_bytes() for file in folder.rglob("*.jar")}


@pytest.mark.parametrize("version", VERSIONS)
def test_pins_hold_the_server_and_browser_under_distinct_names(version):
    names = [jar.file_name for jar in pinned(version)]
    assert len(set(names)) == len(names)
    assert any(name.startswith(f"org.neo4j-neo4j-{version}.") for name in names)
    assert any("neo4j-browser" in name for name in names)


def test_jars_are_downloaded_once_with_progress(repository, tmp_path):
    totals, amounts = [], []

    def listener(description, total):
        totals.append(total)
        return nullcontext(amounts.append)

    with progress.listening(listener):
        fetch(JARS, tmp_path, "Downloading")
        fetch(JARS, tmp_path, "Downloading")
    assert stored(tmp_path) == set(CONTENT.values())
    assert sorted(repository.requests) == sorted(CONTENT)
    assert totals == [sum(amounts)] == [75_000]


def test_simultaneous_callers_share_one_download(repository, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: fetch(JARS, tmp_path, "Downloading"), range(4)))
    assert sorted(repository.requests) == sorted(CONTENT)


@pytest.mark.parametrize("fault", [cut_short, altered])
def test_a_passing_fault_is_retried(repository, tmp_path, fault):
    repository.faults = [fault]
    fetch(JARS, tmp_path, "Downloading")
    assert stored(tmp_path) == set(CONTENT.values())


def test_a_jar_with_the_wrong_sum_is_never_kept(repository, tmp_path):
    repository.faults = [altered] * 10
    with pytest.raises(DatabaseError, match=r"org\.example:a:jar:1\.0: its SHA-256"):
        fetch(JARS, tmp_path, "Downloading")
    assert stored(tmp_path) <= {CONTENT[NATIVE]}


def test_a_jar_that_the_repository_lacks_is_named(repository, tmp_path):
    with pytest.raises(DatabaseError, match=r"org\.example:gone:jar:2"):
        fetch([Jar("org.example:gone:jar:2", 1, "0")], tmp_path, "Downloading")


def test_damage_and_the_remains_of_a_killed_download_are_repaired(repository, tmp_path):
    fetch(JARS, tmp_path, "Downloading")
    (tmp_path / JARS[0].file_name).write_bytes(altered(CONTENT[PLAIN]))
    fragment = tmp_path / f"partial{PLAIN}"
    fragment.parent.mkdir(parents=True)
    fragment.write_bytes(cut_short(CONTENT[PLAIN]))
    repository.requests.clear()
    fetch(JARS, tmp_path, "Downloading")
    assert stored(tmp_path) == set(CONTENT.values())
    assert repository.requests == [PLAIN]
