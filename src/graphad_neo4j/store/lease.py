"""The right to write under a prefix, held by one run at a time.

No lock is held between batches, so a dead writer blocks nobody for long. Instead every batch
ends by touching its run record, and is rolled back if another run has taken over meanwhile.
"""

from __future__ import annotations

import random
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

from graphad_neo4j import progress
from graphad_neo4j.errors import ConflictError, GraphadError
from graphad_neo4j.store.batches import in_batches
from graphad_neo4j.store.connection import CALLED_OFF, Connection, Parameters, Row
from graphad_neo4j.store.cypher import RUN
from graphad_neo4j.store.runs import IS_SILENT, LEASE_SECONDS, STORE_FORMAT

BATCH_ROWS = 10_000

_OWN_RUN = f"(run:{RUN} {{runId: $run}})"
# The SET takes the record's lock, so the status that is read after it is final.
_STILL_HELD = (
    f"MATCH {_OWN_RUN} SET run.heartbeat = datetime.realtime() WITH * WHERE run.status = 'writing'"
)


@dataclass(frozen=True)
class Lease:
    connection: Connection
    prefix: str
    run_id: str
    rate: float | None
    """The most rows to write a second."""

    def write(self, statement: str, parameters: Parameters = None) -> Any:
        """Commit a statement that ends in one row with an `outcome`, and return that."""
        row = self._send(f"{statement} {_STILL_HELD} RETURN outcome", parameters)
        if row is None:
            raise ConflictError(
                f"This run was silent for over {LEASE_SECONDS} seconds, and another took over "
                f"prefix '{self.prefix}'. Nothing more was written."
            )
        return row["outcome"]

    def write_rows(
        self, description: str, statement: str, rows: list[Row], largest: int = BATCH_ROWS
    ) -> None:
        """Commit a statement for each `row`, in batches."""
        whole = f"UNWIND $rows AS row {statement} WITH count(*) AS outcome"
        in_batches(
            description,
            len(rows),
            lambda batch: self.write(whole, {"rows": rows[batch]}),
            largest=largest,
            rate=self.rate,
        )

    def record(self, **values: Any) -> None:
        self.write(f"MATCH {_OWN_RUN} SET run += $values WITH 1 AS outcome", {"values": values})

    def _send(self, statement: str, parameters: Parameters = None) -> Row | None:
        own = {"run": self.run_id, "prefix": self.prefix}
        return self.connection.write(statement, {**(parameters or {}), **own})

    def _claim(self, method: str) -> bool:
        # Announce first and look second: of two that claim at once, at least one sees the other.
        self._send(
            f"MERGE {_OWN_RUN} SET run.prefix = $prefix, run.method = $method, "
            f"run.format = {STORE_FORMAT}, run.status = 'writing', run.name = 'Run ' + $run, "
            "run.startedAt = datetime.realtime(), run.heartbeat = datetime.realtime() RETURN 1",
            {"method": method},
        )
        rivals = self._send(
            f"MATCH (run:{RUN} {{prefix: $prefix, status: 'writing'}}) WHERE run.runId <> $run "
            "SET run.prefix = $prefix WITH run WHERE run.status = 'writing' "
            f"FOREACH (_ IN CASE WHEN {IS_SILENT} THEN [1] END | SET run.status = 'interrupted') "
            "WITH run WHERE run.status = 'writing' RETURN count(run) AS alive"
        )
        return rivals is not None and rivals["alive"] == 0

    def _release(self, status: str) -> None:
        """A run that recorded no properties has changed nothing, and leaves no trace."""
        self._send(
            f"MATCH {_OWN_RUN} WHERE run.status = 'writing' "
            "SET run.status = $status, run.finishedAt = datetime.realtime() "
            "WITH run WHERE run.properties IS NULL DELETE run RETURN count(*)",
            {"status": status},
        )

    def _keep_alive(self, stop: Event) -> None:
        CALLED_OFF.set(stop)
        while not stop.wait(LEASE_SECONDS / 5):
            with suppress(GraphadError):  # the batches will report it
                self._send(f"{_STILL_HELD} RETURN 1")


@contextmanager
def lease(
    connection: Connection, prefix: str, method: str, rate: float | None = None
) -> Iterator[Lease]:
    """Wait for any other writer under `prefix`, and record how the block ends."""
    held = Lease(connection, prefix, secrets.token_hex(6), rate)
    stop = Event()
    try:
        if not held._claim(method):
            with progress.step(f"Waiting for another run that writes under '{prefix}'"):
                _wait_for_turn(held, method)
        Thread(target=held._keep_alive, args=(stop,), daemon=True).start()
        yield held
    except BaseException as error:
        stop.set()
        # If the server is gone, the silence tells the same story.
        with suppress(GraphadError), connection.impatient():
            held._release("failed" if isinstance(error, Exception) else "cancelled")
        raise
    stop.set()
    held._release("complete")


def _wait_for_turn(held: Lease, method: str) -> None:
    while True:
        held._release("cancelled")
        time.sleep(random.SystemRandom().uniform(0.3, 1.5))
        if held._claim(method):
            return
