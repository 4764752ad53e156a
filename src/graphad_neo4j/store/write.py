"""Storing a result: checks first, then the run record, and only then the values."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from importlib.metadata import version
from time import perf_counter

import numpy as np
import pandas as pd

from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.result import Column, Result
from graphad_neo4j.store import ownership
from graphad_neo4j.store import write_records as records
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection, NotAllowedError
from graphad_neo4j.store.cypher import CASE, RULE, property_name
from graphad_neo4j.store.indexes import create_indexes, wanted_indexes
from graphad_neo4j.store.lease import Lease, lease
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.write_nodes import GONE, NodesWritten, NodeWriter
from graphad_neo4j.store.write_plan import WritePlan, Writing
from graphad_neo4j.subgraphs import ranked_subgraphs
from graphad_neo4j.wording import counted, listed

TOP_INSTANCES = 100


@dataclass(frozen=True)
class WriteSummary:
    run_id: str
    written: int
    unchanged: int
    """Nodes that already had these values."""
    cleared: int
    """Nodes that lost an earlier run's values, as they are not in this one."""
    skipped: list[object] = field(repr=False)
    """Ids of the nodes that were deleted or changed after they were read."""
    notes: list[str]

    def __str__(self) -> str:
        others = {
            "already had these values": self.unchanged,
            "lost earlier results": self.cleared,
        }
        extra = [f"{count:,} {what}" for what, count in others.items() if count]
        return f"Wrote to {counted(self.written, 'node')}{'; ' * bool(extra)}{listed(extra)}."


def check_write(
    connection: Connection, projection: Projection, columns: tuple[Column, ...], writing: Writing
) -> None:
    """Find out before a long computation whether its result could be stored."""
    properties = [property_name(writing.prefix, each) for each in writing.stored_columns(columns)]
    ledger = Ledger.read(connection, writing.prefix)
    if not writing.replace:
        ownership.check_scope(ledger, projection.scope())
        if projection.labels:
            ownership.check_free(Catalog(connection), ledger, projection.labels, properties)
    try:
        ownership.check_rights(connection, properties)
    except NotAllowedError as error:
        raise NotAllowedError(
            f"{error} Use --output DIR instead of --write; graphad write DIR stores it later."
        ) from None


def write_result(connection: Connection, result: Result, writing: Writing) -> WriteSummary:
    if result.graph.origin is None:
        raise InputError(
            "This result is for a graph that was not read from Neo4j, so its nodes cannot be "
            "found there. Load the files with graphad import, and analyse the database."
        )
    provenance = Provenance.model_validate(result.graph.origin.record)
    plan = WritePlan.of(result, writing)
    with lease(connection, writing.prefix, result.method) as held:
        return _Write(held, plan, provenance, writing).run()


class _Write:
    def __init__(self, held: Lease, plan: WritePlan, provenance: Provenance, writing: Writing):
        self.held, self.plan, self.provenance, self.writing = held, plan, provenance, writing
        self.connection, self.result = held.connection, plan.result
        self.earlier = Ledger.read(held.connection, held.prefix)
        self.scope = provenance.projection.scope()
        self.properties = list(plan.properties.values())
        self.markers = ownership.markers_among(plan.properties)
        self.indexes = wanted_indexes(provenance.labels, plan.properties) if writing.indexes else {}
        self.notes: list[str] = []
        # An unfinished run may have left anything half done, another projection's values included.
        self.replaces_all = "score" in plan.properties or not self._continues_earlier_runs()

    def run(self) -> WriteSummary:
        started = perf_counter()
        self._check()
        replaced = self._replaced_properties()
        holders = ownership.holders(self.connection, self.earlier, replaced)
        self._record_intent()

        cleared = [each for each in replaced if each not in self.properties]
        writer = NodeWriter(self.held, self.plan, cleared, self.writing.rate)
        nodes = writer.write(self.provenance.naming.kinds)
        gone = self.plan.rows[nodes.neo4j_ids[self.plan.rows] == GONE]
        skipped = self.result.graph.ids[gone].tolist()
        self._report_skipped(skipped)
        stale = holders[~np.isin(holders, nodes.neo4j_ids)]
        if len(stale):
            ownership.remove(self.held, self.earlier, stale, replaced, self.writing.rate)
        self._write_records(nodes)
        try:
            create_indexes(self.connection, self.indexes)
        except NotAllowedError:
            self.notes.append("No right to create indexes, so the templates will scan.")

        unchanged = len(self.plan.rows) - len(skipped) - nodes.changed
        self.held.record(
            nodesWritten=nodes.changed,
            nodesUnchanged=unchanged,
            nodesSkipped=len(skipped),
            notes=[*self.result.notes, *self.notes],
            timings=json.dumps({**self.result.seconds, "write": perf_counter() - started}),
        )
        return WriteSummary(
            self.held.run_id, nodes.changed, unchanged, len(stale), skipped, self.notes
        )

    def _continues_earlier_runs(self) -> bool:
        for run in self.earlier.runs:
            if run["scope"] != self.scope:
                return False
            if run["status"] == "complete":
                break
        return True

    def _check(self) -> None:
        if not self.writing.replace:
            ownership.check_scope(self.earlier, self.scope)
            catalog = Catalog(self.connection)
            ownership.check_free(catalog, self.earlier, self.provenance.labels, self.properties)

    def _replaced_properties(self) -> list[str]:
        """Those of earlier runs that this one answers for: all, or a single method's own."""
        own = {property_name(self.held.prefix, column) for column in self.result.nodes.columns}
        return [each for each in self.earlier.all("properties") if self.replaces_all or each in own]

    def _record_intent(self) -> None:
        """Before any change, so that a later run or `clear` knows what to look for."""
        self.held.record(
            scope=self.scope,
            projection=self.provenance.model_dump_json(),
            parameters=json.dumps(self.result.parameters),
            seed=self.result.parameters.get("seed"),
            version=version("graphad-neo4j"),
            columns=list(self.plan.properties),
            properties=self.properties,
            markers=self.markers,
            indexes=list(self.indexes),
            replacesAll=self.replaces_all,
        )

    def _report_skipped(self, skipped: list[object]) -> None:
        if skipped and len(skipped) == len(self.plan.rows):
            raise ConflictError(
                f"None of the result's nodes is in database '{self.connection.database}', so "
                "nothing was changed. Is it the database that they were read from?"
            )
        if skipped:
            self.notes.append(
                f"Skipped {counted(len(skipped), 'node')} that changed or vanished after the "
                f"read, such as {skipped[0]}."
            )

    def _rules(self) -> pd.DataFrame:
        ranked = ranked_subgraphs(self.result, self.plan.rows)
        best = ranked.groupby("rule_id").head(TOP_INSTANCES)
        instances: dict[str, list[str]] = {rule_id: [] for rule_id in self.plan.rule_ids or ()}
        for subgraph_id, rule_id in zip(best.index, best["rule_id"], strict=True):
            instances[rule_id].append(subgraph_id)
        return self.result.rules.loc[list(instances)].assign(top_instances=[*instances.values()])

    def _write_records(self, nodes: NodesWritten) -> None:
        held, rate, tables = self.held, self.writing.rate, self.result.tables
        if self.plan.rule_ids is not None:
            rules = records.records_of(self._rules())
            records.synchronise(held, RULE, rules, rate)
        elif self.replaces_all:
            records.synchronise(held, RULE, {}, rate)
        if not self.replaces_all:
            return
        cases = records.records_of(tables["cases"]) if "cases" in tables else {}
        if not self.writing.link:
            records.unlink_cases(held)
        records.synchronise(held, CASE, cases, rate)
        records.mark_seen(held, list(cases))
        if self.writing.link:
            ids = self.result.graph.ids
            members = {
                case_id: nodes.neo4j_ids[ids.get_indexer(case["members"])]
                for case_id, case in cases.items()
            }
            records.link_cases(held, members, self.markers, rate)
