"""Removing all that graphad wrote under a prefix."""

from dataclasses import dataclass

from graphad_neo4j.store import ownership
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, RULE, RUN
from graphad_neo4j.store.indexes import drop_indexes
from graphad_neo4j.store.lease import lease
from graphad_neo4j.store.runs import Ledger, read_runs
from graphad_neo4j.store.write_records import synchronise, unlink_cases
from graphad_neo4j.wording import counted


@dataclass(frozen=True)
class ClearSummary:
    nodes: int
    runs: int
    verdicts_kept: int

    def __str__(self) -> str:
        text = f"Removed the results of {counted(self.runs, 'run')} from {counted(self.nodes, 'node')}."
        if self.verdicts_kept:
            text += f" Kept {counted(self.verdicts_kept, 'case')} with a verdict (--verdicts)."
        return text


def clear_results(connection: Connection, prefix: str, *, verdicts: bool) -> ClearSummary:
    own = "{prefix: $prefix}"
    with lease(connection, prefix, "clear") as held:
        ledger = Ledger.read(connection, prefix)
        # The records go last, so that a clear that is cut short can be repeated.
        held.write(
            f"MATCH (it:{RUN} {own}) WHERE it.runId <> $run SET it.status = 'clearing' "
            "WITH count(*) AS outcome"
        )
        others = [run for run in read_runs(connection) if run["prefix"] != prefix]
        shared = {index for run in others for index in run.get("indexes", ())}
        if indexes := set(ledger.all("indexes")) - shared:
            drop_indexes(connection, indexes)
        properties = ledger.all("properties")
        nodes = ownership.holders(connection, ledger, properties)
        ownership.remove(held, ledger, nodes, properties, rate=None)
        unlink_cases(held)
        for label in (RULE, CASE):
            synchronise(held, label, {}, rate=None)
        if verdicts:
            held.write(f"MATCH (it:{CASE} {own}) DETACH DELETE it WITH count(*) AS outcome")
        held.write(
            f"MATCH (it:{RUN} {own}) WHERE it.status = 'clearing' DETACH DELETE it "
            "WITH count(*) AS outcome"
        )
    kept = Catalog(connection).count(f"(:{CASE} {own})", {"prefix": prefix})
    return ClearSummary(len(nodes), len(ledger.runs), kept)
