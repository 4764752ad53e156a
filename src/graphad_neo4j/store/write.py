"""Storing a result: checks first, then the run record, and only then the values."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from time import perf_counter

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.case_review import reviewed
from graphad_neo4j.cases import DISMISSED
from graphad_neo4j.detectors.finder import Finder
from graphad_neo4j.errors import ConflictError, InputError
from graphad_neo4j.explanation_signals import score_steps
from graphad_neo4j.methods import METHODS
from graphad_neo4j.result import Column, Result
from graphad_neo4j.store import ownership, write_edges
from graphad_neo4j.store import write_records as records
from graphad_neo4j.store.case_members import positions
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection, LockedError, NotAllowedError
from graphad_neo4j.store.cypher import CASE, RULE, property_name
from graphad_neo4j.store.indexes import Indexes, create_indexes, indexes_on
from graphad_neo4j.store.lease import Lease, lease
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.read_cases import read_cases
from graphad_neo4j.store.reporting import store_overview
from graphad_neo4j.store.runs import Ledger, ranking_among
from graphad_neo4j.store.tracing import tracer_for
from graphad_neo4j.store.write_nodes import GONE, NodeWriter
from graphad_neo4j.store.write_plan import WritePlan, Writing, nothing_flagged
from graphad_neo4j.store.write_rules import rule_records
from graphad_neo4j.store.write_templates import store_templates
from graphad_neo4j.wording import counted, listed


@dataclass(frozen=True)
class WriteSummary:
    run_id: str
    written: int
    properties: int
    """The values that those nodes got."""
    unchanged: int
    """Nodes that already had these values."""
    cleared: int
    """Nodes that lost an earlier run's values, as they are not in this one."""
    relationships: int
    """Flagged relationships that hold a score now."""
    cases: int
    skipped: list[object] = field(repr=False)
    """Ids of the nodes that were deleted or changed after they were read."""
    notes: list[str]

    def __str__(self) -> str:
        also = {"flagged relationship": self.relationships, "case": self.cases}
        stored = [counted(count, thing) for thing, count in also.items() if count]
        parts = [
            f"Wrote to {counted(self.written, 'node')}.",
            f"Stored {listed(stored)}." if stored else "",
            f"{counted(self.unchanged, 'node')} had these values already." * bool(self.unchanged),
            f"{counted(self.cleared, 'node')} lost earlier results." * bool(self.cleared),
        ]
        return " ".join(filter(None, parts))


def check_write(
    connection: Connection, projection: Projection, columns: tuple[Column, ...], writing: Writing
) -> None:
    """Find out before a long computation whether its result could be stored."""
    stored = writing.stored_columns(columns)
    finders = {f"{name}_score" for name, method in METHODS.items() if issubclass(method, Finder)}
    if writing.only_flagged and finders.isdisjoint(stored) and "flagged" not in stored:
        raise nothing_flagged()
    properties = [property_name(writing.prefix, each) for each in stored]
    ledger = Ledger.brief(connection, writing.prefix)
    if not writing.replace:
        ownership.check_scope(ledger, projection.scope())
        if projection.labels:
            ownership.check_free(Catalog(connection), ledger, projection.labels, properties)
    with _pointing_to_folders():
        ownership.check_rights(connection, properties)


def write_result(connection: Connection, result: Result, writing: Writing) -> WriteSummary:
    if result.graph.origin is None:
        raise InputError(
            "This result is for a graph that was not read from Neo4j, so its nodes cannot be "
            "found there. Load the files with graphad import, and analyse the database."
        )
    provenance = Provenance.model_validate(result.graph.origin.record)
    with (
        _pointing_to_folders(),
        lease(connection, writing.prefix, result.method, writing.rate) as held,
    ):
        # Verdicts may have been given, and other runs stored, since the graph was read.
        current, late = result, 0
        if "cases" in result.tables:
            current = reviewed(result, read_cases(connection, writing.prefix, result.graph))
            late = len(result.cases) - len(current.cases)
        write = _Write(held, WritePlan.of(current, writing), provenance, writing)
        if late:
            write.notes.append(
                f"Left out {counted(late, 'case')} dismissed after the read, or under another "
                "prefix than the read's."
            )
        return write.run()


@contextmanager
def _pointing_to_folders() -> Iterator[None]:
    try:
        yield
    except NotAllowedError as error:
        raise NotAllowedError(
            f"{error} Keep the results in a folder with --output DIR (result.save); "
            "graphad write DIR stores them later."
        ) from None


class _Write:
    def __init__(self, held: Lease, plan: WritePlan, provenance: Provenance, writing: Writing):
        self.held, self.plan, self.provenance, self.writing = held, plan, provenance, writing
        self.connection, self.result = held.connection, plan.result
        self.earlier = Ledger.brief(held.connection, held.prefix)
        self.scope = provenance.projection.scope()
        self.properties = list(plan.properties.values())
        self.notes: list[str] = []

        # A run answers for what its method stores, and for what unfinished runs left half done.
        unfinished = self.earlier.unfinished()
        self.replaces_all = (
            "score" in plan.properties
            or any(run["scope"] != self.scope for run in self.earlier.runs[:1])
            or any(run["replacesAll"] or run["status"] == "clearing" for run in unfinished)
        )
        repaired = Ledger(held.prefix, unfinished)
        own = {
            *self.result.nodes.columns,
            *repaired.all("columns"),
            *repaired.all("replacedColumns"),
        }
        self.replaced = [
            each for each in self.earlier.all("columns") if self.replaces_all or each in own
        ]
        self.case_methods = repaired.all("caseMethods")
        if "cases" in self.result.tables:
            self.case_methods.append(self.result.method)
        self.replaces_edges = "edges" in self.result.tables or any(
            run["replacesEdges"] for run in unfinished
        )
        self.indexes = self._node_indexes() if writing.indexes else {}

    def run(self) -> WriteSummary:
        started = perf_counter()
        self._check()
        replaced = [property_name(self.held.prefix, column) for column in self.replaced]
        holders = self._holders(replaced)
        self._record_intent()

        cleared = [each for each in replaced if each not in self.properties]
        writer = NodeWriter(self.held, self.plan, cleared, first=len(holders) == 0)
        neo4j_ids = writer.write(self.provenance.naming.kinds)
        skipped = self._skipped(neo4j_ids)
        if len(stale := holders[~np.isin(holders, neo4j_ids)]):
            ownership.remove(self.held, self.earlier, stale, replaced)
        relationships = self._write_edges(neo4j_ids)
        cases = self._write_records(neo4j_ids)
        try:
            create_indexes(self.connection, self.indexes)
        except NotAllowedError:
            self.notes.append("No right to create indexes, so the templates will scan.")
        except LockedError:
            self.notes.append("The calling transaction uses these labels, so no index was created.")

        store_templates(self.held)
        store_overview(self.held, self.result, self.replaces_all)
        unchanged = len(self.plan.rows) - len(skipped) - writer.changed
        self.held.record(
            nodesWritten=writer.changed,
            nodesUnchanged=unchanged,
            nodesSkipped=len(skipped),
            notes=[*self.result.notes, *self.notes],
            scoreSteps=json.dumps(score_steps(self.result)),
            timings=json.dumps({**self.result.seconds, "write": perf_counter() - started}),
        )
        counts = writer.changed, writer.values, unchanged, len(stale), relationships, cases
        return WriteSummary(self.held.run_id, *counts, skipped, self.notes)

    def _check(self) -> None:
        if self.writing.replace:
            return
        ownership.check_scope(self.earlier, self.scope)
        catalog = Catalog(self.connection)
        ownership.check_free(catalog, self.earlier, self.provenance.labels, self.properties)
        if len(self.plan.edges) and self.provenance.carrier == "relationship":
            write_edges.check_edges_free(self.connection, self.held.prefix, self.plan)

    def _holders(self, replaced: list[str]) -> Ints:
        """If the last run's nodes are all found among this one's, the rest need no look."""
        assert self.result.graph.origin is not None
        for last in self.earlier.runs[:1]:
            settled = {*last["columns"], *last["replacedColumns"]}
            if last["status"] == "complete" and settled.issuperset(self.replaced):
                ids = self.result.graph.origin.nodes["neo4j_id"]
                among = range(ids.min(), ids.max() + 1)
                found = ownership.holders(self.connection, self.earlier, replaced, among)
                if len(found) == last.get("nodes"):
                    return found
        return ownership.holders(self.connection, self.earlier, replaced)

    def _node_indexes(self) -> Indexes:
        kept = [each for each in self.earlier.columns() if each not in self.replaced]
        indexes = indexes_on([CASE] if "cases" in self.result.tables else [], "caseId")
        indexes |= indexes_on([RULE] if self.plan.rule_ids is not None else [], "ruleId")
        for column in (ranking_among([*self.plan.properties, *kept]), "subgraph_id"):
            if column in self.plan.properties:
                indexes |= indexes_on(self.provenance.labels, self.plan.properties[column])
        return indexes

    def _record_intent(self) -> None:
        """Before any change, so that a later run or `clear` knows what to look for."""
        self.held.record(
            scope=self.scope,
            projection=self._traced().model_dump_json(),
            keys=[kind.key for kind in self.provenance.naming.kinds if kind.key],
            parameters=json.dumps(self.result.parameters),
            seed=self.result.parameters.get("seed"),
            version=version("graphad-neo4j"),
            columns=list(self.plan.properties),
            properties=self.properties,
            markers=list(self.plan.markers.values()),
            indexes=list(self.indexes),
            replacesAll=self.replaces_all,
            replacedColumns=self.replaced,
            replacesEdges=self.replaces_edges,
            caseMethods=self.case_methods,
        )

    def _traced(self) -> Provenance:
        query, tracer = self.provenance.query, None
        if query and not query.via_is_relationship:
            tracer = tracer_for(self.connection, query, self.provenance.parameters)
        return self.provenance.model_copy(update={"tracer": tracer})

    def _skipped(self, neo4j_ids: Ints) -> list[object]:
        rows = self.plan.rows
        skipped: list[object] = self.result.graph.ids[rows[neo4j_ids[rows] == GONE]].tolist()
        if skipped and len(skipped) == len(rows):
            self.held.record(properties=None)  # so that the run leaves no trace
            raise ConflictError(
                f"None of the result's nodes is in database '{self.connection.database}', so "
                "nothing was changed. Is it the database that they were read from?"
            )
        if skipped:
            self.notes.append(
                f"Skipped {counted(len(skipped), 'node')} that changed or vanished after the "
                f"read, such as {skipped[0]}."
            )
        return skipped

    def _write_edges(self, neo4j_ids: Ints) -> int:
        held, flagged, kind = self.held, len(self.plan.edges), self.provenance.carrier
        kept = {}
        if flagged and kind is None:
            self.notes.append(
                "No one relationship or transaction node stands for an edge of this projection, "
                "so flagged edges are stored as cases only."
            )
        elif flagged and kind:
            carrier = write_edges.CARRIERS[kind]
            located = write_edges.locate(self.connection, self.plan, self.provenance, neo4j_ids)
            groups = sorted({row["kind"] for row in located})
            score, reason = carrier.properties(held.prefix)
            if self.writing.indexes:
                self.indexes |= indexes_on(groups, reason, carrier.pattern)
            held.record(
                properties=[*dict.fromkeys([*self.properties, score, reason])],
                indexes=list(self.indexes),
                **{carrier.listing: groups},
            )
            write_edges.write_edges(held, carrier, located)
            kept[str(kind)] = located
            if missed := flagged - len(located):
                self.notes.append(
                    f"Skipped {counted(missed, 'flagged relationship')} that changed or vanished "
                    "after the read."
                )
        if self.replaces_all or self.replaces_edges:
            write_edges.remove_edge_scores(held, self.earlier, kept)
        return sum(map(len, kept.values()))

    def _write_records(self, neo4j_ids: Ints) -> int:
        held = self.held
        if self.plan.rule_ids is not None or "rule_id" in self.replaced:
            records.synchronise(held, RULE, rule_records(self.plan))
        if not self.replaces_all and not self.case_methods:
            return 0
        methods = None if self.replaces_all else self.case_methods
        cases = records.case_records(self.plan)
        if not self.writing.link:
            records.unlink_cases(held, methods)
        records.synchronise(held, CASE, cases, methods)
        dismissed = self.result.tables.get(DISMISSED)
        records.mark_seen(held, {*cases, *(() if dismissed is None else dismissed.index)})
        if self.writing.link:
            # As they are stored, since a judged case keeps the members that it had.
            graph = self.result.graph
            members = read_cases(self.connection, held.prefix, graph)["members"]
            places = {each: positions(graph, ids) for each, ids in members.items() if each in cases}
            linked = {each: neo4j_ids[at[at >= 0]] for each, at in places.items()}
            records.link_cases(held, linked, self.plan.markers.values())
        return len(cases)
