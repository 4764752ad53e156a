"""A report's questions, answered from stored results. The run record keeps the overview."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection
from datetime import UTC
from typing import Any

from neo4j.time import DateTime

from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.result import Result
from graphad_neo4j.store.connection import Connection, Row
from graphad_neo4j.store.cypher import CASE, RULE, RUN, camel_case
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.store.lease import Lease
from graphad_neo4j.store.stored import StoredResults
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.template_files import Template
from graphad_neo4j.views.overview import Node, Overview, overview_of, present
from graphad_neo4j.views.source import (
    LOOK_ALIKES,
    MOST_LINKS,
    MOST_MEMBERS,
    Level,
    Link,
    Record,
    Run,
    Subgraph,
    outwards,
)
from graphad_neo4j.wording import moment

_CASE_COLUMNS = [
    *("case_id", "score", "method", "pattern", "reason", "lead", "members", "relationships"),
    *("evidence", "rule_id", "subgraph_id", "resembles_id", "previous_id", "first_seen"),
    *("verdict_by", "verdict_at", "verdict_note"),
]
_RULE_COLUMNS = [
    *("name", "sentence", "shape", "instances", "support", "support_capped", "difference"),
    *("reviewed", "confirmed", "lift", "lift_low", "lift_high", "significant"),
]


def store_overview(held: Lease, result: Result, replaces_all: bool) -> None:
    """It names nodes, so it goes when the results that it describes are replaced."""
    held.write(
        f"MATCH (it:{RUN} {{prefix: $prefix}}) WHERE $all OR it.method = $method "
        "SET it.overview = CASE it.runId WHEN $run THEN $overview END WITH count(*) AS outcome",
        {
            "all": replaces_all,
            "method": result.method,
            "overview": overview_of(result).model_dump_json(),
        },
    )


class StoredSource:
    """Statements are written like templates, for the default prefix and any label."""

    def __init__(self, connection: Connection, prefix: str) -> None:
        self.connection, self.ledger = connection, StoredResults(connection, prefix).ledger
        self.filler = Filler.of(self.ledger)
        kept = self._read(
            f"MATCH (it:{RUN} {{prefix: 'graphad'}}) WHERE it.overview IS NOT NULL "
            "RETURN it.runId AS id, it.overview AS overview "
            "ORDER BY 'score' IN it.columns DESC, it.startedAt DESC LIMIT 1"
        )
        if not kept:
            raise DatabaseError(f"No run under '{prefix}' has finished. Repeat the last one.")
        self.overview = Overview.model_validate_json(kept[0]["overview"])
        runs = self.ledger.runs
        at = [each["runId"] for each in runs].index(kept[0]["id"])
        self.run = self._described(runs[at], runs[:at])

    def _described(self, run: dict[str, Any], later: list[dict[str, Any]]) -> Run:
        provenance = json.loads(run["projection"])
        facts = {
            "Database": self.connection.database or provenance["database"],
            "Prefix": self.ledger.prefix,
            "Run": f"{_summary(run)}, by graphad {run['version']}",
            "Later runs": "; ".join(map(_summary, later[:5])),
        }
        return Run(
            run["method"],
            json.loads(run["parameters"]),
            provenance["projection"],
            run.get("notes", []),
            json.loads(run.get("timings", "{}")),
            {caption: fact for caption, fact in facts.items() if fact},
            whole=run.get("nodesWritten", 0) + run.get("nodesUnchanged", 0)
            == sum(self.overview.labels.values()),
        )

    def cases(self) -> list[Record]:
        rows = self._read(
            f"MATCH (it:{CASE} {{prefix: 'graphad'}}) RETURN {_columns(_CASE_COLUMNS)}, "
            "nullIf(toLower(trim(toStringOrNull(it.verdict))), '') AS verdict "
            "ORDER BY score DESC, case_id"
        )
        return [{name: _native(value) for name, value in present(row).items()} for row in rows]

    def rules(self) -> dict[str, Record]:
        rows = self._read(
            f"MATCH (it:{RULE} {{prefix: 'graphad'}}) RETURN it.ruleId AS id, "
            f"{_columns(_RULE_COLUMNS)}, it.topInstances[..{LOOK_ALIKES + 1}] AS top_instances"
        )
        return {row["id"]: present(row) for row in rows}

    def levels(self, roots: Collection[str]) -> dict[str, Level]:
        rows = self._read(
            "UNWIND $asked AS root "
            "MATCH (it/*labels*/) WHERE it.graphadSubgraphId STARTS WITH root "
            "RETURN it.graphadSubgraphId AS path, it.graphadRuleIds AS rules, count(*) AS size",
            roots,
        )
        rules: dict[str, str] = {}
        sizes: Counter[str] = Counter()
        for row in rows:
            rules.update(zip(outwards(row["path"]), row["rules"], strict=True))
            sizes.update(dict.fromkeys(outwards(row["path"]), row["size"]))
        return {path: Level(rules[path], size) for path, size in sizes.items()}

    def subgraphs(self, subgraph_ids: Collection[str]) -> dict[str, Subgraph]:
        found = self._read(
            "UNWIND $asked AS subgraph "
            "MATCH (it/*labels*/) WHERE it.graphadSubgraphId STARTS WITH subgraph "
            "WITH subgraph, it ORDER BY it.graphadScore DESC, elementId(it) "
            f"RETURN subgraph, collect(toString(elementId(it)))[..{MOST_MEMBERS}] AS members, "
            "collect(DISTINCT it.graphadSubgraphId) AS paths",
            subgraph_ids,
        )
        pairs = self._read(
            "WITH $asked AS subgraphs CALL (subgraphs) {\n// <within>\n// </within>\n} "
            "WITH DISTINCT subgraph, elementId(source) AS source, elementId(target) AS target "
            "ORDER BY source, target RETURN subgraph, "
            f"collect([toString(source), toString(target)])[..{MOST_LINKS}] AS pairs",
            subgraph_ids,
        )
        links = {row["subgraph"]: [Link(*each) for each in row["pairs"]] for row in pairs}
        entering, leaving = self._boundaries({each for row in found for each in row["paths"]})
        return {
            (each := row["subgraph"]): Subgraph(
                row["members"], links.get(each, []), (entering[each], leaving[each])
            )
            for row in found
        }

    def _boundaries(self, paths: Collection[str]) -> tuple[Counter[str], Counter[str]]:
        """By subgraph, from the edges at the nodes whose innermost subgraph is among `paths`."""
        # A region's conditions are taken as they stand, so they name the stored property.
        starts, ends = (
            f"{end}.{self.ledger.prefix}SubgraphId IN $asked" for end in ("source", "target")
        )
        regions = (
            f"// <edges>\nWHERE {condition}\n// </edges>"
            for condition in (starts, f"{ends} AND NOT coalesce({starts}, false)")
        )
        rows = self._read(
            "CALL () {\n" + "\nUNION ALL\n".join(regions) + "\n} "
            "RETURN CASE WHEN source.graphadSubgraphId IN $asked THEN source.graphadSubgraphId "
            "ELSE '' END AS source, CASE WHEN target.graphadSubgraphId IN $asked "
            "THEN target.graphadSubgraphId ELSE '' END AS target, count(*) AS edges",
            paths,
        )
        entering: Counter[str] = Counter()
        leaving: Counter[str] = Counter()
        for row in rows:
            source, target = set(outwards(row["source"])), set(outwards(row["target"]))
            entering.update(dict.fromkeys(target - source, row["edges"]))
            leaving.update(dict.fromkeys(source - target, row["edges"]))
        return entering, leaving

    def nodes(self, node_ids: Collection[str]) -> dict[str, Node]:
        rows = self._read(
            "WITH $asked AS ids CALL (ids) {\n// <nodes>\n// </nodes>\n} "
            f"RETURN id, {self.ledger.provenance().naming.label_of('node')} AS label, "
            "node.graphadScore AS score, node.graphadFlagged AS flagged",
            node_ids,
        )
        return {row["id"]: Node(**present(row)) for row in rows}

    def _read(self, text: str, asked: Collection[str] | None = None) -> list[Row]:
        if asked is not None and not asked:
            return []
        statement = self.filler.preamble + self.filler.body(Template.parse("report", text))
        parameters = {"asked": sorted(asked or ())}
        if self.ledger.provenance().query:  # kept in the database, where others may have changed it
            vet(self.connection, statement, parameters)
        return self.connection.read(statement, parameters)


def _columns(names: list[str]) -> str:
    return ", ".join(f"it.{camel_case(each)} AS {each}" for each in names)


def _native(value: Any) -> Any:
    is_zoned = isinstance(value, DateTime) and value.tzinfo
    return value.to_native().astimezone(UTC) if is_zoned else value


def _summary(run: dict[str, Any]) -> str:
    started = moment(_native(run["startedAt"]))
    return f"{run['runId']} ({run['method']}, {run['status']}) on {started} UTC"
