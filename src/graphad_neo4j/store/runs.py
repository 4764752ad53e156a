"""Run records: the history of writes, and the ledger of what graphad owns under each prefix."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from graphad_neo4j.errors import DatabaseError, InputError, suggestion
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import RUN
from graphad_neo4j.store.provenance import Provenance

STORE_FORMAT = 1
DEFAULT_PREFIX = "graphad"
LEASE_SECONDS = 10
"""A writer that gives no sign of life for this long counts as dead."""

IS_SILENT = f"run.heartbeat < datetime.realtime() - duration({{seconds: {LEASE_SECONDS}}})"


@dataclass(frozen=True)
class Ledger:
    """The runs under one prefix that began to write, newest first."""

    prefix: str
    runs: list[dict[str, Any]]

    @classmethod
    def read(cls, connection: Connection, prefix: str) -> Ledger:
        runs = [run for run in read_runs(connection) if run["prefix"] == prefix]
        return cls(prefix, [run for run in runs if "properties" in run])

    @classmethod
    def required(cls, connection: Connection, prefix: str) -> Ledger:
        if (ledger := cls.read(connection, prefix)).runs:
            return ledger
        others = {run["prefix"] for run in read_runs(connection)} - {prefix}
        raise InputError(
            f"No results under prefix '{prefix}'. {suggestion(prefix, others)}"
            if others
            else f"Database '{connection.database}' holds no results. Store some with "
            "graphad run --write."
        )

    def all(self, listing: str) -> list[str]:
        """All the `properties`, `markers` or `indexes` that these runs recorded."""
        return sorted({each for run in self.runs for each in run[listing]})

    def columns(self) -> list[str]:
        """The columns that are stored now: those written since the last run that replaced all."""
        columns = []
        for run in self.runs:
            columns += run["columns"]
            if run["replacesAll"]:
                break
        return columns

    def provenance(self) -> Provenance:
        return Provenance.model_validate_json(self.runs[0]["projection"])


def read_runs(connection: Connection) -> list[dict[str, Any]]:
    rows = connection.read(
        f"MATCH (run:{RUN}) RETURN run {{.*, status: CASE WHEN run.status = 'writing' "
        f"AND {IS_SILENT} THEN 'interrupted' ELSE run.status END}} AS run "
        "ORDER BY run.startedAt DESC"
    )
    runs = [row["run"] for row in rows]
    if any(run["format"] > STORE_FORMAT for run in runs):
        raise DatabaseError(
            f"Database '{connection.database}' holds results of a newer graphad. Upgrade graphad."
        )
    return runs


def runs_table(connection: Connection) -> pd.DataFrame:
    columns = ["run_id", "prefix", "method", "status", "started", "scope", "nodes", "seconds"]
    rows = [
        (
            run["runId"],
            run["prefix"],
            run["method"],
            run["status"],
            run["startedAt"].to_native(),
            run.get("scope"),
            run.get("nodesWritten", 0) + run.get("nodesUnchanged", 0),
            sum(json.loads(run.get("timings", "{}")).values()),
        )
        for run in read_runs(connection)
    ]
    return pd.DataFrame(rows, columns=columns)
