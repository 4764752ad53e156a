"""Waiting until a server that was launched can answer queries."""

import json
import time
from base64 import b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection

import psutil

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.local import jvm
from graphad_neo4j.local.home import DATABASE, HOST, USER, Home, State

_PATIENCE_SECONDS = 600  # recovery of a large database after a crash is slow


def wait_until_listening(home: Home, process: psutil.Process, state: State) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _has_started(home):
        if not jvm.is_alive(process):
            log = home.console_log.read_text(encoding="utf-8", errors="replace")
            raise DatabaseError(
                f"Neo4j did not start: {jvm.reason(log)}\nThe log is {home.console_log}."
            )
        if time.monotonic() > deadline:
            raise DatabaseError(
                f"Neo4j did not start within {_PATIENCE_SECONDS} s. The log is {home.console_log}."
            )
        time.sleep(jvm.POLL_SECONDS)


def _has_started(home: Home) -> bool:
    return b" Started." in home.console_log.read_bytes()


def check_database(home: Home, state: State) -> None:
    """A server starts even when it cannot open its database, so ask the database itself."""
    headers = {
        "Authorization": "Basic " + b64encode(f"{USER}:{state.password}".encode()).decode(),
        "Content-Type": "application/json",
    }
    with closing(HTTPConnection(HOST, state.http_port, timeout=_PATIENCE_SECONDS)) as connection:
        body = json.dumps({"statement": "RETURN 1"})
        connection.request("POST", f"/db/{DATABASE}/query/v2", body, headers)
        response = connection.getresponse()
        errors = json.load(response).get("errors")
    # A password that its owner changed is no reason to take the server down.
    if errors and response.status != HTTPStatus.UNAUTHORIZED:
        log = home.debug_log.read_text(encoding="utf-8", errors="replace")
        raise DatabaseError(
            f"Neo4j {state.version} cannot open the database: {jvm.reason(log)}\n"
            f"The log is {home.debug_log}."
        )
