"""What each procedure does, in the same steps as `graphad run`."""

from __future__ import annotations

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from graphad_neo4j import memory
from graphad_neo4j.methods import METHODS
from graphad_neo4j.pipeline import Analysis
from graphad_neo4j.result import Result, ranking_column
from graphad_neo4j.store.clear import clear_results
from graphad_neo4j.store.read import estimate, read_graph
from graphad_neo4j.store.write import check_write, write_result
from graphad_neo4j.worker import keys
from graphad_neo4j.worker.channel import Channel
from graphad_neo4j.worker.connection import PluginConnection
from graphad_neo4j.worker.keys import Job, in_cypher_terms
from graphad_neo4j.worker.protocol import Kind
from graphad_neo4j.worker.streams import stream

_PERCENTILES = {"min": 0, "p50": 50, "p75": 75, "p90": 90, "p95": 95, "p99": 99, "p999": 99.9}


@dataclass(frozen=True)
class Call:
    channel: Channel
    procedure: str
    """Such as `oddball.stream`."""
    configuration: dict[str, Any]
    database: str
    yielded: list[str]
    """The procedure's columns."""

    def run(self) -> None:
        name, _, mode = self.procedure.rpartition(".")
        if mode == "list":
            return self._list([name] if name else [Analysis.name, *METHODS])
        if mode == "clear":
            return self._clear()
        job = Job.of(name, self.configuration, writes=mode in ("write", "estimate"))
        connection = self._accepted(job.running)
        if mode == "estimate":
            return self._estimate(connection, job)
        return self._compute(connection, job, mode)

    def _accepted(self, running: keys.Running) -> PluginConnection:
        self.channel.send(Kind.ACCEPTED)
        return PluginConnection(self.channel, self.database, running.concurrency)

    def _compute(self, connection: PluginConnection, job: Job, mode: str) -> None:
        method, writing, started = job.method, job.writing, perf_counter()
        stored = writing.stored_columns(method.result_columns)
        if mode == "write":
            check_write(connection, job.projection, method.result_columns, writing)
        graph = read_graph(connection, job.projection, method.memory_needed, writing.prefix)
        read = perf_counter()
        result = method.fit(graph).result_
        computed = perf_counter()
        if mode == "stream":
            stream(result, stored, self.yielded, lambda *page: self.channel.send(Kind.PAGE, *page))
            return

        row, notes = _summary(result), result.notes
        row["preProcessingMillis"] = _millis(read - started)
        row["computeMillis"] = _millis(computed - read)
        row["configuration"] = job.configuration()
        if mode == "write":
            written = write_result(connection, result, writing)
            notes = [*notes, *written.notes]
            row |= {
                "jobId": job.running.job_id,
                "status": "complete",
                "runId": written.run_id,
                "nodePropertiesWritten": written.properties,
                "nodesWritten": written.written,
                "nodesUnchanged": written.unchanged,
                "nodesSkipped": len(written.skipped),
                "writeMillis": _millis(perf_counter() - computed),
            }
        self.channel.send(Kind.ROW, row | {"notes": [*map(in_cypher_terms, notes)]})

    def _estimate(self, connection: PluginConnection, job: Job) -> None:
        needed, nodes, edges = estimate(connection, job.projection, job.method.memory_needed)
        available = memory.available()
        row = {
            "nodeCount": nodes,
            "relationshipCount": edges,
            "requiredMemory": f"{max(needed / 1e6, 1):,.0f} MB",
            "bytesRequired": int(needed),
            "bytesAvailable": available,
            "fits": needed <= available,
        }
        self.channel.send(Kind.ROW, row)

    def _list(self, methods: list[str]) -> None:
        for method in methods:
            for option, field in keys.declared(method).items():
                row = {
                    "method": method,
                    "key": keys.key_of(option),
                    "defaultValue": field.get_default(call_default_factory=True),
                    "description": in_cypher_terms(field.description or ""),
                }
                self.channel.send(Kind.ROW, row)

    def _clear(self) -> None:
        clearing, running = keys.clearing(self.configuration)
        done = clear_results(self._accepted(running), clearing.prefix, verdicts=clearing.verdicts)
        row = {
            "nodesCleared": done.nodes,
            "runsRemoved": done.runs,
            "verdictsKept": done.verdicts_kept,
            "message": in_cypher_terms(str(done)),
        }
        self.channel.send(Kind.ROW, row)


def _summary(result: Result) -> dict[str, Any]:
    nodes, tables = result.nodes, result.tables
    ranking = ranking_column(nodes.columns)
    scores = nodes[ranking].dropna().to_numpy(float) if ranking else np.empty(0)
    judged = nodes if "flagged" in nodes else tables.get(result.method, nodes)
    return {
        "nodeCount": result.graph.node_count,
        "relationshipCount": result.graph.relationship_count,
        "flaggedCount": int(judged["flagged"].sum()) if "flagged" in judged else None,
        "caseCount": len(tables["cases"]) if "cases" in tables else None,
        "ruleCount": len(tables["rules"]) if "rules" in tables else None,
        "scoreDistribution": _distribution(scores) if len(scores) else None,
    }


def _distribution(scores: Any) -> dict[str, float]:
    percentiles = np.percentile(scores, [*_PERCENTILES.values()])
    return dict(zip(_PERCENTILES, percentiles, strict=True), max=scores.max(), mean=scores.mean())


def _millis(seconds: float) -> int:
    return round(1000 * seconds)
