"""The one way that statements reach Neo4j, over Bolt or through the plugin."""

from __future__ import annotations

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any, Literal, TypeAlias, TypeVar

from graphad_neo4j.errors import DatabaseError

Row: TypeAlias = dict[str, Any]
Parameters: TypeAlias = Mapping[str, Any] | None
Purpose: TypeAlias = Literal["read", "write", "schema"]
Value = TypeVar("Value")

RETRY_SECONDS = 60.0
"""Long enough to outlast a server's restart or a cluster's change of leader."""
_QUOTED_LENGTH = 40

CALLED_OFF: ContextVar[Event] = ContextVar("called_off")
"""Ends the retries of a thread, which Ctrl-C does not reach."""


class BatchTooLargeError(DatabaseError):
    """The server ran out of memory or time for a transaction. A smaller one may pass."""


class NotAllowedError(DatabaseError):
    """The user lacks a right, or the database is read-only."""


class LoginError(DatabaseError):
    """The server did not accept the credentials."""


class LockedError(DatabaseError):
    """A statement waits for a lock of the very transaction that waits for the job."""


class StatementError(DatabaseError):
    """The server found fault with a statement."""


class TransientError(DatabaseError):
    """The same statement may pass in a moment."""


@dataclass(frozen=True)
class Plan:
    """What the server says of a statement without running it."""

    columns: list[str]
    read_only: bool
    operators: set[str]
    warnings: dict[str, str]
    """Descriptions by GQL status code."""


class Connection(ABC):
    """Safe to use from several threads. Each call is one transaction."""

    def __init__(self, database: str | None, concurrency: int) -> None:
        self.database = database
        self.concurrency = concurrency
        self._retry_seconds = RETRY_SECONDS

    @abstractmethod
    def _attempt(self, purpose: Purpose, statement: str, parameters: Parameters) -> list[Row]:
        """One try. A write that returns no row is rolled back."""

    @abstractmethod
    def stream(self, statement: str, parameters: Parameters = None) -> Iterator[Sequence[Any]]:
        """Rows as they arrive, for results too large to hold in the server."""

    @abstractmethod
    def plan(self, statement: str, parameters: Parameters = None) -> Plan: ...

    def read(self, statement: str, parameters: Parameters = None) -> list[Row]:
        return self._retried(lambda: self._attempt("read", statement, parameters))

    def read_columns(self, statement: str, parameters: Parameters = None) -> list[Any]:
        """The values of a statement's one row. A list of numbers may come as an array."""
        [row] = self.read(statement, parameters)
        return list(row.values())

    def write(self, statement: str, parameters: Parameters = None) -> Row | None:
        """Commit only if the statement returns a row. It may run twice, so make it repeatable."""
        rows = self._retried(lambda: self._attempt("write", statement, parameters))
        return rows[0] if rows else None

    def change_schema(self, statement: str) -> None:
        self._retried(lambda: self._attempt("schema", statement, None))

    def constraints(self) -> list[Row]:
        return self.read("SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties")

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Hardly any retries, for last words on the way out."""
        self._retry_seconds = 1.0
        try:
            yield
        finally:
            self._retry_seconds = RETRY_SECONDS

    def _retried(self, attempt: Callable[[], Value]) -> Value:
        first_failure, pause = None, 0.05
        while True:
            try:
                return attempt()
            except TransientError:
                first_failure = first_failure or time.monotonic()
                waited = time.monotonic() - first_failure
                if waited > self._retry_seconds or CALLED_OFF.get(Event()).wait(pause):
                    raise
            pause = min(2 * pause, 2.0)

    def _refusal(self, code: str, message: str, *, transient: bool) -> DatabaseError:
        """The server's status code and message as an error in plain words."""
        said = message.strip()
        if any(part in code for part in ("Memory", "TransactionTimedOut")):
            return BatchTooLargeError(f"Neo4j has too little memory or time for this: {said}")
        if "CredentialsExpired" in code:
            return LoginError("The password must be changed first, in Browser or cypher-shell.")
        if "DatabaseNotFound" in code:
            return DatabaseError(
                f"There is no database '{self.database}'. Leave NEO4J_DATABASE unset to use "
                "your home database."
            )
        if any(part in code for part in ("Security", "ReadOnly", "AccessMode")):
            return NotAllowedError(f"Database '{self.database}' refuses: {said.splitlines()[0]}")
        # Another client may delete what a statement has just matched.
        may_pass = transient or "EntityNotFound" in code
        answer = f"Neo4j answered: {_in_one_line(said)}"
        return TransientError(answer) if may_pass else StatementError(answer)


def _in_one_line(said: str) -> str:
    """Neo4j points at a fault with a caret, and its positions count the words that graphad adds."""
    if found := re.search(r' \(line [^\n]*\n"(.*)"\n ( *)\^$', said):
        rest = found[1][len(found[2]) :][:_QUOTED_LENGTH]
        said = f"{said[: found.start()]}, at {f'`{rest}`' if rest else 'the end'}"
    return " ".join(said.split())
