"""Finding credentials, connecting, and saying in one line why not."""

import logging
import socket
import subprocess
from urllib.parse import urlsplit

import neo4j
import pytest
from dotenv import dotenv_values

import graphad_neo4j as ga
from graphad_neo4j.store.credentials import Credentials, find_credentials
from tests.store.helpers import cypher
from tests.store.reading import bank

AURA_FILE = (
    "\ufeff# Wait 60 seconds before connecting using these details\r\n"
    "NEO4J_URI=neo4j+s://aura.invalid\r\nNEO4J_USERNAME=ann\r\nNEO4J_PASSWORD=a#b-${HOME}_c\r\n"
    "NEO4J_DATABASE=bank\r\nAURA_INSTANCEID=1a2b\r\nAURA_INSTANCENAME=My instance\r\n"
)


@pytest.fixture(autouse=True)
def no_other_server(monkeypatch, tmp_path):
    """Neither the developer's variables nor their own local server may be reached."""
    for name in ("URI", "USERNAME", "USER", "PASSWORD", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)
    monkeypatch.setenv("GRAPHAD_HOME", str(tmp_path / "home"))


def login(server):
    values = dotenv_values(server.env_file)
    return values["NEO4J_URI"], (values["NEO4J_USERNAME"], values["NEO4J_PASSWORD"])


def refusal(*arguments, **options):
    with pytest.raises(ga.GraphadError) as caught:
        ga.connect(*arguments, **options)
    [line] = str(caught.value).splitlines()
    return line


def test_auras_file_is_read_as_it_is_downloaded(tmp_path):
    (tmp_path / "aura.txt").write_bytes(AURA_FILE.encode())
    found = find_credentials(None, None, None, tmp_path / "aura.txt")
    assert found == Credentials("neo4j+s://aura.invalid", "bank", ("ann", "a#b-${HOME}_c"))
    assert "a#b" not in repr(found)


def test_one_servers_password_never_goes_to_another(monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", "bolt://one.invalid")
    monkeypatch.setenv("NEO4J_PASSWORD", "secret")
    (tmp_path / "two.env").write_text("NEO4J_URI=bolt://two.invalid")
    assert find_credentials(None, None, None, None).auth == ("neo4j", "secret")
    assert find_credentials("bolt://two.invalid", None, None, None).auth is None
    assert find_credentials(None, None, None, tmp_path / "two.env").auth is None


def test_unusable_credentials_are_named(tmp_path):
    (tmp_path / "empty.env").touch()
    (tmp_path / "wide.env").write_text("NEO4J_URI=x", "utf-16")
    assert "graphad local start" in refusal()
    assert "Cannot read the credentials file" in refusal(env_file=tmp_path / "none.env")
    assert "has no line NEO4J_URI" in refusal(env_file=tmp_path / "empty.env")
    assert "not UTF-8" in refusal(env_file=tmp_path / "wide.env")


def test_variables_routing_and_the_home_database(server, monkeypatch, caplog):
    uri, (user, password) = login(server)
    monkeypatch.setenv("NEO4J_URI", uri.replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_USERNAME", user)
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    with caplog.at_level(logging.DEBUG), ga.connect() as db:
        assert repr(db) == "<Database 'neo4j'>"
        assert db.runs().columns.size
    assert "ROUTE" in caplog.text
    assert password not in caplog.text


def test_the_local_server_is_the_default(server, monkeypatch):
    monkeypatch.setenv("GRAPHAD_HOME", str(server.home))
    with ga.connect() as db:
        assert cypher(db, "RETURN 1 AS one") == [{"one": 1}]


def test_an_existing_driver_is_used_and_left_open(server, db):
    bank(db)
    uri, auth = login(server)
    with neo4j.GraphDatabase.driver(uri.replace("bolt", "neo4j"), auth=auth) as driver:
        with ga.connect(driver=driver) as own:
            assert own.read(types="PAID").relationship_count == 4
        assert driver.execute_query("RETURN 1").records[0][0] == 1
        assert "goes only with 'database'" in refusal(uri, driver=driver)


def test_each_failure_to_connect_is_one_line(server):
    uri, (user, password) = login(server)
    auth, address = (user, password), urlsplit(uri).netloc
    wrong = refusal(uri, (user, "not-the-password"))
    assert wrong == f"Cannot connect to {uri}. Neo4j did not accept the user name and password."
    assert "It needs a password" in refusal(uri)
    assert "There is no database 'bank'" in refusal(uri, auth, database="bank")
    assert "There is no database 'bank'" in refusal(f"neo4j://{address}", auth, database="bank")
    assert "not a Bolt address" in refusal(address, auth)
    assert "not a Bolt address" in refusal(server.browser_url, auth)
    assert "conection_timeout" in refusal(uri, auth, conection_timeout=1)
    assert "+s for TLS" in refusal(f"bolt+s://{address}", auth)
    assert "looks like HTTP" in refusal(f"bolt://{urlsplit(server.browser_url).netloc}", auth)
    inline = refusal(f"bolt://{user}:{password}@{address}")
    assert "holds a user name or password" in inline
    assert password not in inline


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_no_server(scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        line = refusal(f"{scheme}://127.0.0.1:{closed.getsockname()[1]}", ("neo4j", "unused"))
    assert "No Neo4j server answers" in line
    assert "refused" in line


def test_a_password_that_must_be_changed(server, db):
    cypher(db, "CREATE OR REPLACE USER novice SET PASSWORD 'first-password' CHANGE REQUIRED")
    try:
        assert "must be changed" in refusal(login(server)[0], ("novice", "first-password"))
    finally:
        cypher(db, "DROP USER novice")


@pytest.mark.slow
def test_tls(start_server, server_version, tmp_path, monkeypatch):
    certificate = tmp_path / "public.crt"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout private.key"
    subprocess.run(
        [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    policy = {"enabled": True, "base_directory": tmp_path, "client_auth": "NONE"}
    settings = {f"dbms.ssl.policy.bolt.{key}": value for key, value in policy.items()}
    server = start_server(server_version, settings=settings | {"server.bolt.tls_level": "REQUIRED"})
    uri, auth = login(server)
    address = urlsplit(uri).netloc

    assert "+s for TLS" in refusal(uri, auth)
    for scheme in ("bolt+s", "neo4j+s"):
        assert "certificate is not trusted" in refusal(f"{scheme}://{address}", auth)
    with ga.connect(f"neo4j+ssc://{address}", auth) as db:
        bank(db)
    trusted = neo4j.TrustCustomCAs(str(certificate))
    with ga.connect(uri, auth, encrypted=True, trusted_certificates=trusted) as db:
        assert db.read(types="PAID").relationship_count == 4
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with ga.connect(f"neo4j+s://{address}", auth) as db:
        assert db.read(types="PAID").relationship_count == 4
