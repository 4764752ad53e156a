"""The store's connection in the worker: the plugin runs each statement as the calling user."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty
from typing import Any

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.store.connection import Connection, LockedError, Parameters, Plan, Purpose, Row
from graphad_neo4j.worker.channel import Channel
from graphad_neo4j.worker.packing import Unpacker
from graphad_neo4j.worker.protocol import Kind

_PATIENCE_SECONDS = 1.0
_LONGEST_SECONDS = {"schema": 3, "write": 30}
"""Beyond this, a change is taken to wait for a caller that holds locks, if there is one."""
_TRANSACTIONS = "SHOW TRANSACTIONS YIELD transactionId, status, currentQuery, activeLockCount"
_WRITING_CALL = re.compile(r"graphad[\s`.]+(\w+[\s`.]+write|clear)\b")


class PluginConnection(Connection):
    def __init__(self, channel: Channel, database: str, concurrency: int) -> None:
        super().__init__(database, concurrency)
        self._channel = channel

    def stream(self, statement: str, parameters: Parameters = None) -> Iterator[Sequence[Any]]:
        return ([*row.values()] for row in self._rows("read", statement, parameters))

    def read_columns(self, statement: str, parameters: Parameters = None) -> list[Any]:
        [row] = self._retried(lambda: [*self._rows("read", statement, parameters, arrays=True)])
        return list(row.values())

    def plan(self, statement: str, parameters: Parameters = None) -> Plan:
        [reply] = self._replies("plan", f"EXPLAIN {statement}", parameters)
        return Plan(reply.next(), reply.next(), set(reply.next()), reply.next())

    def constraints(self) -> list[Row]:
        """A procedure that only reads is denied SHOW CONSTRAINTS, so the plugin looks them up."""
        [reply] = self._replies("constraints", "", None)
        return list(reply.next())

    def _attempt(self, purpose: Purpose, statement: str, parameters: Parameters) -> list[Row]:
        return [*self._rows(purpose, statement, parameters)]

    def _rows(
        self, purpose: Purpose, statement: str, parameters: Parameters, *, arrays: bool = False
    ) -> Iterator[Row]:
        for reply in self._replies(purpose, statement, parameters):
            columns = reply.next()
            while columns and reply.has_more():
                yield {column: reply.next(as_array=arrays) for column in columns}

    def _replies(self, purpose: str, statement: str, parameters: Parameters) -> Iterator[Unpacker]:
        deadline = time.monotonic() + _LONGEST_SECONDS.get(purpose, math.inf)
        with self._channel.asking(purpose, statement, parameters or {}) as replies:
            while True:
                try:
                    kind, reply = replies.get(timeout=_PATIENCE_SECONDS)
                except Empty:
                    if statement != _TRANSACTIONS and self._waits_for_a_caller(statement, deadline):
                        self._channel.send(Kind.ABANDON)
                        raise LockedError(
                            "The calling transaction holds locks that this call needs. Commit it "
                            "first, or call in a transaction of its own."
                        ) from None
                    continue
                if kind == Kind.REFUSAL:
                    code, message = reply.next(), reply.next()
                    raise self._refusal(code, message, transient="TransientError" in code)
                yield reply
                if kind == Kind.LAST_ROWS:
                    return

    def _waits_for_a_caller(self, statement: str, deadline: float) -> bool:
        """Neo4j cannot see this deadlock, as the caller waits for the worker and not for a lock."""
        with suppress(DatabaseError):
            rows = self.read(_TRANSACTIONS)
            callers = {
                row["transactionId"].rpartition("-")[2]
                for row in rows
                if row["activeLockCount"] and _WRITING_CALL.search(row["currentQuery"] or "")
            }
            if time.monotonic() > deadline:  # Neo4j does not show whom a commit waits for
                return bool(callers)
            return any(
                row["status"].startswith("Blocked by")
                and not callers.isdisjoint(re.findall(r"transaction-(\d+)", row["status"]))
                for row in rows
                if row["currentQuery"] == statement
            )
        return False
