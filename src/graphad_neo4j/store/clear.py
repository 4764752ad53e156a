"""Removing all that graphad wrote under a prefix."""

from dataclasses import dataclass

from graphad_neo4j.store import ownership
from graphad_neo4j.store import write_records as records
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, RULE, RUN
from graphad_neo4j.store.indexes import drop_indexes
from graphad_neo4j.store.lease import lease
from graphad_neo4j.store.runs import Ledger, read_runs
from graphad_neo4j.store.write_edges import remove_edge_scores
from graphad_neo4j.store.write_plan import Writing
from graphad_neo4j.wording import counted

_OWN = "{prefix: $prefix}"


@dataclass(frozen=True)
class ClearSummary:
    nodes: int
    runs: int
    verdicts_kept: int

    def __str__(self) -> str:
        text = "Found no results to remove."
        if self.runs:
            runs, nodes = counted(self.runs, "run"), counted(self.nodes, "node")
            text = f"Removed the results of {runs} from {nodes}."
        if self.verdicts_kept:
            kept = counted(self.verdicts_kept, "case")
            text += f" Kept {kept} with a verdict; --verdicts (verdicts=True) removes those too."
        return text


def clear_results(connection: Connection, prefix: str, *, verdicts: bool) -> ClearSummary:
    Writing(prefix=prefix)  # checks its spelling
    with lease(connection, prefix, "clear") as held:
        ledger = Ledger.read(connection, prefix)
        # The records go last, so that a clear that is cut short can be repeated.
        held.write(
            f"MATCH (it:{RUN} {_OWN}) WHERE it.status <> 'writing' SET it.status = 'clearing' "
            "WITH count(*) AS outcome"
        )
        remove_edge_scores(held, ledger, {})
        others = [run for run in read_runs(connection) if run["prefix"] != prefix]
        shared = {index for run in others for index in run.get("indexes", ())}
        if indexes := set(ledger.all("indexes")) - shared:
            drop_indexes(connection, indexes)
        properties = ledger.node_properties()
        if len(nodes := ownership.holders(connection, ledger, properties)):
            ownership.remove(held, ledger, nodes, properties)
        records.unlink_cases(held)
        for label in (RULE, CASE):
            records.synchronise(held, label, {})
        if verdicts:
            records.remove_judged(held)
        held.write(
            f"MATCH (it:{RUN} {_OWN}) WHERE it.status = 'clearing' DETACH DELETE it "
            "WITH count(*) AS outcome"
        )
    kept = Catalog(connection).count(f"(:{CASE} {_OWN})", {"prefix": prefix})
    return ClearSummary(len(nodes), len(ledger.runs), kept)
