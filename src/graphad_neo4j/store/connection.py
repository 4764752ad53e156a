"""The one way that statements reach Neo4j: transactions, retries and errors in plain words."""

from __future__ import annotations

import logging
import re
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any, Self, TypeAlias, TypeVar

import neo4j
from neo4j import exceptions

from graphad_neo4j.errors import DatabaseError, InputError
from graphad_neo4j.store.credentials import Credentials

Row: TypeAlias = dict[str, Any]
Parameters: TypeAlias = Mapping[str, Any] | None
Value = TypeVar("Value")

RETRY_SECONDS = 60.0
"""Long enough to outlast a server's restart or a cluster's change of leader."""
_QUOTED_LENGTH = 40

CALLED_OFF: ContextVar[Event] = ContextVar("called_off")
"""Ends the retries of a thread, which Ctrl-C does not reach."""

# `plan` asks for warnings in order to read them, and the driver would print them as well.
logging.getLogger("neo4j.notifications").addFilter(lambda log: "EXPLAIN " not in log.getMessage())


class BatchTooLargeError(DatabaseError):
    """The server ran out of memory or time for a transaction. A smaller one may pass."""


class NotAllowedError(DatabaseError):
    """The user lacks a right, or the database is read-only."""


class LoginError(DatabaseError):
    """The server did not accept the credentials."""


class StatementError(DatabaseError):
    """The server found fault with a statement."""


@dataclass(frozen=True)
class Plan:
    """What the server says of a statement without running it."""

    columns: list[str]
    read_only: bool
    operators: set[str]
    warnings: dict[str, str]
    """Descriptions by GQL status code."""


class Connection:
    """Safe to use from several threads. Each call is one transaction."""

    def __init__(self, driver: neo4j.Driver, database: str | None, concurrency: int) -> None:
        self.driver = driver
        self.database = database
        self.concurrency = concurrency
        self._retry_seconds = RETRY_SECONDS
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

    def read(self, statement: str, parameters: Parameters = None) -> list[Row]:
        return self._retried(
            neo4j.READ_ACCESS, lambda tx: _rows(tx.run(statement, dict(parameters or {})))
        )

    def stream(self, statement: str, parameters: Parameters = None) -> Iterator[neo4j.Record]:
        """Rows as they arrive, for results too large to hold in the server."""
        with self._plain_errors(), self._session(neo4j.READ_ACCESS) as session:
            yield from session.run(statement, dict(parameters or {}))

    def write(self, statement: str, parameters: Parameters = None) -> Row | None:
        """Commit only if the statement returns a row. It may run twice, so make it repeatable."""

        def attempt(tx: neo4j.Transaction) -> Row | None:
            if rows := _rows(tx.run(statement, dict(parameters or {}))):
                return rows[0]
            tx.rollback()
            return None

        return self._retried(neo4j.WRITE_ACCESS, attempt)

    def change_schema(self, statement: str) -> None:
        self._retried(neo4j.WRITE_ACCESS, lambda tx: tx.run(statement).consume())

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

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Hardly any retries, for last words on the way out."""
        self._retry_seconds = 1.0
        try:
            yield
        finally:
            self._retry_seconds = RETRY_SECONDS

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

    def _attempt(self, access: str, work: Callable[[neo4j.Transaction], Value]) -> Value:
        with self._session(access) as session:
            tx = session.begin_transaction(metadata={"app": "graphad"})
            value = work(tx)
            if not tx.closed():
                tx.commit()
            return value

    def _retried(self, access: str, work: Callable[[neo4j.Transaction], Value]) -> Value:
        # The driver's own retries would resend a batch that is too large, again and again.
        first_failure, pause = None, 0.05
        with self._plain_errors():
            while True:
                try:
                    return self._attempt(access, work)
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    first_failure = first_failure or time.monotonic()
                    if (
                        not _may_pass(error)
                        or time.monotonic() - first_failure > self._retry_seconds
                        or CALLED_OFF.get(Event()).wait(pause)
                    ):
                        raise
                pause = min(2 * pause, 2.0)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.Neo4jError as error:
            raise self._refusal(error) from None
        except exceptions.BrokenRecordError as error:
            raise DatabaseError(f"A value cannot be read in Python: {error.__cause__}") from None
        except exceptions.DriverError as error:
            raise DatabaseError(_unreachable(error)) from None

    def _refusal(self, error: exceptions.Neo4jError) -> DatabaseError:
        said = (error.message or str(error)).strip()
        if _too_large(error):
            return BatchTooLargeError(f"Neo4j has too little memory or time for this: {said}")
        if isinstance(error, exceptions.AuthError):
            return LoginError("Neo4j did not accept the user name and password.")
        if "CredentialsExpired" in error.code:
            return LoginError("The password must be changed first, in Browser or cypher-shell.")
        if "DatabaseNotFound" in error.code:
            return DatabaseError(
                f"There is no database '{self.database}'. Leave NEO4J_DATABASE unset to use "
                "your home database."
            )
        if _not_allowed(error):
            return NotAllowedError(f"Database '{self.database}' refuses: {said.splitlines()[0]}")
        return StatementError(f"Neo4j answered: {_in_one_line(said)}")


def _in_one_line(said: str) -> str:
    """Neo4j points at a fault with a caret, and its positions count the words that graphad adds."""
    if found := re.search(r' \(line [^\n]*\n"(.*)"\n ( *)\^$', said):
        rest = found[1][len(found[2]) :][:_QUOTED_LENGTH]
        said = f"{said[: found.start()]}, at {f'`{rest}`' if rest else 'the end'}"
    return " ".join(said.split())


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
    for child in plan.get("children", ()):
        yield from _operators(child)


def _too_large(error: exceptions.Neo4jError) -> bool:
    return any(part in error.code for part in ("Memory", "TransactionTimedOut"))


def _not_allowed(error: exceptions.Neo4jError) -> bool:
    return any(part in error.code for part in ("Security", "ReadOnly", "AccessMode"))


def _may_pass(error: exceptions.Neo4jError | exceptions.DriverError) -> bool:
    if isinstance(error, exceptions.DriverError):
        return error.is_retryable() or isinstance(error, exceptions.IncompleteCommit)
    if _too_large(error) or _not_allowed(error):
        return False
    # Another client may delete what a statement has just matched.
    return error.is_retryable() or "EntityNotFound" in error.code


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
