"""Waiting until a server that was launched can answer queries."""

import json
import time
from base64 import b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.local import jvm, processes
from graphad_neo4j.local.home import DATABASE, HOST, USER, Home, State

_PATIENCE_SECONDS = 600  # recovery of a large database after a crash is slow


def wait_until_listening(name: str, process: psutil.Process, port: int, log: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _listens(process, port):
        if not processes.is_alive(process):
            raise _failure(f"{name} did not start", log)
        if time.monotonic() > deadline:
            raise _failure(f"{name} did not start within {_PATIENCE_SECONDS} s", log)
        time.sleep(processes.POLL_SECONDS)


def _listens(process: psutil.Process, port: int) -> bool:
    try:
        sockets = process.net_connections("tcp")
    except psutil.Error:
        return False
    return any(each.status == psutil.CONN_LISTEN and each.laddr[1] == port for each in sockets)


def check_database(home: Home, state: State) -> None:
    """A server starts even when it cannot open its database, so ask the database itself."""
    headers = {
        "Authorization": "Basic " + b64encode(f"{USER}:{state.password}".encode()).decode(),
        "Content-Type": "application/json",
    }
    with closing(HTTPConnection(HOST, state.http_port, timeout=_PATIENCE_SECONDS)) as connection:
        body = json.dumps({"statement": "RETURN 1"})
        try:
            connection.request("POST", f"/db/{DATABASE}/query/v2", body, headers)
            response = connection.getresponse()
            errors = json.load(response).get("errors")
        except (OSError, HTTPException, ValueError) as error:
            raise _failure("Neo4j does not answer", home.console_log) from error
    # A password that its owner changed is no reason to take the server down.
    if errors and response.status != HTTPStatus.UNAUTHORIZED:
        raise _failure(f"Neo4j {state.version} cannot open the database", home.debug_log)


def _failure(what: str, log: Path) -> DatabaseError:
    reason = jvm.reason(log.read_text(encoding="utf-8", errors="replace"))
    return DatabaseError(f"{what}: {reason}\nThe log is {log}.")
