"""A connection through the Bolt driver."""

from __future__ import annotations

import logging
import re
from asyncio import CancelledError
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import neo4j
from neo4j import exceptions

from graphad_neo4j.errors import DatabaseError, InputError
from graphad_neo4j.store.connection import (
    Connection,
    LoginError,
    Parameters,
    Plan,
    Purpose,
    Row,
    TransientError,
)
from graphad_neo4j.store.credentials import Credentials

# `plan` asks for warnings in order to read them, and the driver would print them as well.
logging.getLogger("neo4j.notifications").addFilter(lambda log: "EXPLAIN " not in log.getMessage())


class BoltConnection(Connection):
    def __init__(self, driver: neo4j.Driver, database: str | None, concurrency: int) -> None:
        super().__init__(database, concurrency)
        self.driver = driver
        # Shared bookmarks make every session see the others' writes, on a cluster too.
        self._bookmarks = driver.execute_query_bookmark_manager
        # A plain session, since an old server would refuse the options before its version shows.
        with (
            self._plain_errors(),
            driver.session(database=database, default_access_mode=neo4j.READ_ACCESS) as session,
        ):
            greeting = session.run("RETURN 1").consume()
        _check_version(greeting.server.agent)
        self.database = greeting.database

    @classmethod
    def open(
        cls, credentials: Credentials, concurrency: int, driver_options: Mapping[str, Any]
    ) -> Self:
        if not re.match(r"(neo4j|bolt)(\+s|\+ssc)?://", credentials.uri):
            raise InputError(
                f"{credentials.uri} is not a Bolt address. Those look like "
                "neo4j://localhost:7687 or neo4j+s://example.com."
            )
        options = {"connection_timeout": 10.0, "telemetry_disabled": True, **driver_options}
        try:
            driver = neo4j.GraphDatabase.driver(credentials.uri, auth=credentials.auth, **options)
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"Cannot connect to {credentials.uri}. {error}") from None
        try:
            return cls(driver, credentials.database, concurrency)
        except DatabaseError as error:
            driver.close()
            unset = isinstance(error, LoginError) and credentials.auth is None
            cause = (
                "It needs a password: set NEO4J_USERNAME and NEO4J_PASSWORD." if unset else error
            )
            raise DatabaseError(f"Cannot connect to {credentials.uri}. {cause}") from None

    def stream(self, statement: str, parameters: Parameters = None) -> Iterator[Sequence[Any]]:
        with self._plain_errors(), self._session(neo4j.READ_ACCESS) as session:
            yield from session.run(statement, dict(parameters or {}))

    def plan(self, statement: str, parameters: Parameters = None) -> Plan:
        with self._plain_errors(), self._session(neo4j.READ_ACCESS, warnings=True) as session:
            result = session.run(f"EXPLAIN {statement}", dict(parameters or {}))
            columns, summary = list(result.keys()), result.consume()
        return Plan(
            columns,
            summary.query_type == "r",
            set(_operators(summary.plan or {})),
            {each.gql_status: each.status_description for each in summary.gql_status_objects},
        )

    def _attempt(self, purpose: Purpose, statement: str, parameters: Parameters) -> list[Row]:
        # Not a managed transaction, which would resend a batch that is too large again and again.
        access = neo4j.READ_ACCESS if purpose == "read" else neo4j.WRITE_ACCESS
        with self._plain_errors(), self._session(access) as session:
            tx = session.begin_transaction(metadata={"app": "graphad"})
            rows = _rows(tx.run(statement, dict(parameters or {})))
            if purpose == "write" and not rows:
                tx.rollback()
            else:
                tx.commit()
            return rows

    @contextmanager
    def _session(self, access: str, *, warnings: bool = False) -> Iterator[neo4j.Session]:
        session = self.driver.session(
            database=self.database,
            default_access_mode=access,
            bookmark_manager=self._bookmarks,
            notifications_min_severity="WARNING" if warnings else "OFF",
            notifications_disabled_classifications=["DEPRECATION"] if warnings else None,
        )
        try:
            yield session
        except (KeyboardInterrupt, BufferError):  # the driver's form of it, during a commit
            # Closing would wait for the statement. Cancelling hangs up, and so the server ends it.
            session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
            raise KeyboardInterrupt from None
        finally:
            session.close()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise LoginError("Neo4j did not accept the user name and password.") from None
        except exceptions.Neo4jError as error:
            said = error.message or str(error)
            raise self._refusal(error.code, said, transient=error.is_retryable()) from None
        except exceptions.BrokenRecordError as error:
            raise DatabaseError(f"A value cannot be read in Python: {error.__cause__}") from None
        except exceptions.DriverError as error:
            may_pass = error.is_retryable() or isinstance(error, exceptions.IncompleteCommit)
            raise (TransientError if may_pass else DatabaseError)(_unreachable(error)) from None


def _check_version(agent: str) -> None:
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if version and (int(version[1]), int(version[2])) < (5, 26):
        raise DatabaseError(f"graphad needs Neo4j 5.26 or later, but this server is {agent}.")


def _rows(result: neo4j.Result) -> list[Row]:
    # Record.data() would walk every list in Python, and flatten nodes and paths.
    columns = result.keys()
    return [dict(zip(columns, record, strict=True)) for record in result]


def _operators(plan: Mapping[str, Any]) -> Iterator[str]:
    yield plan.get("operatorType", "").partition("@")[0]
    # A subquery inside an expression has no operators in the plan, only its text.
    if "LOAD CSV " in plan.get("args", {}).get("Details", ""):
        yield "LoadCSV"
    for child in plan.get("children", ()):
        yield from _operators(child)


def _unreachable(error: BaseException) -> str:
    causes = []
    cause: BaseException | None = error
    while cause is not None:
        causes.append(cause)
        cause = cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause.__cause__
    detail = str(causes[-1]).splitlines()[0]
    if "CERTIFICATE_VERIFY_FAILED" in detail:
        return (
            "The server's certificate is not trusted. Name its authority in SSL_CERT_FILE, or "
            "accept any certificate with neo4j+ssc://."
        )
    return f"No Neo4j server answers ({detail}). Check that it runs, its port, and +s for TLS."
