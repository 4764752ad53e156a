"""Run records: the history of writes, and the ledger of what graphad owns under each prefix."""

from __future__ import annotations

import json
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import pandas as pd

from graphad_neo4j.errors import DatabaseError, InputError, suggestion
from graphad_neo4j.result import ranking_column
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import RUN, property_name
from graphad_neo4j.store.provenance import Provenance

STORE_FORMAT = 1
DEFAULT_PREFIX = "graphad"
LEASE_SECONDS = 10
"""A writer that gives no sign of life for this long counts as dead."""

_SCOPE_WIDTH = 48
# Without the long texts that only the plugin and the report read.
_IN_FULL = ".*, templateTexts: null, templateLookups: null, overview: null"
_IN_BRIEF = (
    ".format, .prefix, .scope, .projection, .columns, .properties, .markers, .indexes, .edgeTypes, "
    ".transferLabels, .caseMethods, .replacedColumns, .replacesAll, .replacesEdges, "
    "nodes: run.nodesWritten + run.nodesUnchanged"
)

IS_SILENT = f"run.heartbeat < datetime.realtime() - duration({{seconds: {LEASE_SECONDS}}})"


@dataclass(frozen=True)
class Ledger:
    """The runs under one prefix that began to write, newest first."""

    prefix: str
    runs: list[dict[str, Any]]

    @classmethod
    def read(cls, connection: Connection, prefix: str, fields: str = _IN_FULL) -> Ledger:
        runs = [run for run in read_runs(connection, fields) if run["prefix"] == prefix]
        return cls(prefix, [run for run in runs if "properties" in run])

    @classmethod
    def brief(cls, connection: Connection, prefix: str) -> Ledger:
        """Only what a write must know. Of runs that agree in that, only the newest."""
        return cls.read(connection, prefix, _IN_BRIEF)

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
        """All the `columns`, `markers`, `indexes` and so on that these runs recorded."""
        return sorted({each for run in self.runs for each in run.get(listing, ())})

    def node_properties(self) -> list[str]:
        return [property_name(self.prefix, column) for column in self.all("columns")]

    def unfinished(self) -> list[dict[str, Any]]:
        """The runs since the last complete one. Whatever they touched may be half done."""
        return list(takewhile(lambda run: run["status"] != "complete", self.runs))

    def columns(self) -> list[str]:
        """The columns that are stored now, the newest first."""
        columns: list[str] = []
        for run in reversed(self.runs):
            replaced = {*run["columns"], *run["replacedColumns"]}
            columns = [*run["columns"], *(each for each in columns if each not in replaced)]
        return columns

    def ranking(self) -> str | None:
        return ranking_among(self.columns())

    def provenance(self) -> Provenance:
        return Provenance.model_validate_json(self.runs[0]["projection"])


def ranking_among(columns: list[str]) -> str | None:
    """The combined score, or else that of the method that wrote last."""
    if "score" in columns:
        return "score"
    return next((each for each in columns if ranking_column([each])), None)


def short_scope(scope: str) -> str:
    return scope if len(scope) <= _SCOPE_WIDTH else f"{scope[: _SCOPE_WIDTH - 3]}..."


def read_runs(connection: Connection, fields: str = _IN_FULL) -> list[dict[str, Any]]:
    rows = connection.read(
        f"MATCH (run:{RUN}) RETURN run {{{fields}, status: CASE WHEN run.status = 'writing' "
        f"AND {IS_SILENT} THEN 'interrupted' ELSE run.status END}} AS record, "
        "max(run.startedAt) AS started ORDER BY started DESC"
    )
    runs = [{key: it for key, it in row["record"].items() if it is not None} for row in rows]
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
            short_scope(run.get("scope", "")),
            run.get("nodesWritten", 0) + run.get("nodesUnchanged", 0),
            _seconds(run),
        )
        for run in read_runs(connection)
    ]
    return pd.DataFrame(rows, columns=columns)


def _seconds(run: dict[str, Any]) -> float | None:
    """An analysis's own time includes that of its methods."""
    if "timings" not in run:
        return None
    timings = json.loads(run["timings"])
    return round(float(timings.get(run["method"], 0) + timings["write"]), 1)
