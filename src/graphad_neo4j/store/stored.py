"""Reading stored results back: templates as tables, and explanations."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from graphad_neo4j.cases import CONFIRMED, DISMISSED
from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.explanation import Explanation, explain_from
from graphad_neo4j.explanation_sources import SHOWN, Cover, Facts
from graphad_neo4j.result_queries import EDGE_COLUMNS
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, RULE, any_of, property_name
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.templates import named_node, run_template
from graphad_neo4j.store.write_rules import FACT_LISTS, INSTANCE_LISTS
from graphad_neo4j.template_files import template

_ALL = 2**31 - 1


class StoredResults:
    """Answers from the database alone. It is a `Source` of explanations."""

    def __init__(self, connection: Connection, prefix: str) -> None:
        self.connection = connection
        self.ledger = Ledger.required(connection, prefix)
        self.provenance = self.ledger.provenance()
        self.directed = self.provenance.projection.direction != "undirected"
        if (status := self.ledger.runs[0]["status"]) != "complete":
            warnings.warn(
                f"The last write under '{prefix}' is not complete ({status}), so these results may "
                "come from two runs. The next complete run repairs that.",
                stacklevel=3,
            )

    def query(self, name: str, given: dict[str, Any]) -> pd.DataFrame:
        return run_template(self.connection, template(name), self.ledger, given)

    def explain(self, node_id: Hashable, up: int = 0) -> Explanation:
        return explain_from(self, node_id, up)

    def node(self, node_id: Hashable) -> tuple[Hashable, str, Facts]:
        found = named_node(self.connection, self.ledger, node_id)
        stored = {each: self._stored(each) for each in self.ledger.columns()}
        values = {each: found["node"][key] for each, key in stored.items() if key in found["node"]}
        return found["id"], found["label"], values

    def steps(self) -> Mapping[str, list[float]]:
        recorded = (json.loads(run.get("scoreSteps", "{}")) for run in reversed(self.ledger.runs))
        return {column: steps for each in recorded for column, steps in each.items()}

    def rules(self, rule_ids: list[str]) -> list[Facts]:
        rows = self.connection.read(
            f"MATCH (it:{RULE} {{prefix: $prefix}}) WHERE it.ruleId IN $ids "
            "RETURN it.ruleId AS id, properties(it) AS rule",
            {"ids": rule_ids, "prefix": self.ledger.prefix},
        )
        found = {row["id"]: {_column(k): v for k, v in row["rule"].items()} for row in rows}
        for missing in set(rule_ids) - found.keys():
            raise DatabaseError(f"Rule {missing} is no longer stored. A new run restores it.")
        return [{**found[each], "id": each} for each in rule_ids]

    def cover(self, subgraph_id: str, rule: Facts) -> Cover | None:
        if subgraph_id in rule["part_instances"]:
            return None
        facts: Facts = {"strays": 0}
        for name, beside in FACT_LISTS.items():
            if subgraph_id in (listed := rule[_column(name)]):
                place = listed.index(subgraph_id)
                facts |= {column: rule[_column(each)][place] for column, each in beside.items()}
        statuses, counts = self._others(subgraph_id, rule)
        members = self._members([subgraph_id, *statuses])
        others = (
            members.drop(subgraph_id, errors="ignore")
            .groupby(level=0)
            .agg(score=("score", "max"), members=("id", list))
            .sort_values("score", ascending=False, kind="stable")
            .reset_index(names="subgraph_id")
        )
        edges = self.query("subgraph", {"subgraph": subgraph_id, "limit": _ALL})
        return Cover(
            facts,
            members.loc[[subgraph_id]].reset_index(drop=True),
            edges[EDGE_COLUMNS],
            others.assign(status=others["subgraph_id"].map(statuses)),
            counts,
        )

    def _others(self, own: str, rule: Facts) -> tuple[dict[str, str], dict[str, int]]:
        """The status of those that may be the best of theirs, and how many there are of each."""
        counts = {"confirmed": rule["confirmed_count"], "clean": rule["clean_count"]}
        counts["unreviewed"] = rule["instances"] - sum(counts.values())
        at_run = {
            each: status for status, it in INSTANCE_LISTS.items() for each in rule[_column(it)]
        }
        counts[at_run.pop(own, "unreviewed")] -= 1
        judged, shown = self._judged(list(at_run)), dict.fromkeys(counts, 0)
        statuses = {}
        for each, status in at_run.items():
            # A known anomaly outweighs a dismissal, as it does in a run.
            if status != "confirmed" and judged.get(each, status) != status:
                now = statuses[each] = judged[each]
                counts[status], counts[now] = counts[status] - 1, counts[now] + 1
            elif shown[status] < SHOWN:
                statuses[each], shown[status] = status, shown[status] + 1
        return statuses, counts

    def _judged(self, subgraph_ids: list[str]) -> dict[str, str]:
        """The status that verdicts give them, some of which may have come since the run."""
        cases = self.connection.read(
            f"MATCH (it:{CASE} {{prefix: $prefix}}) "
            "WHERE it.verdict IS NOT NULL OR it.previousId IS NOT NULL "
            "RETURN it.caseId AS id, it.previousId AS previous, it.standing AS standing, "
            "toLower(trim(toStringOrNull(it.verdict))) AS verdict, "
            "split(it.subgraphId, '/')[0] AS root",
            {"prefix": self.ledger.prefix},
        )
        doubted = {case["previous"] for case in cases if case["verdict"] != DISMISSED}
        cases = [
            case for case in cases if case["verdict"] == CONFIRMED or case["id"] not in doubted
        ]
        # A verdict is about these members only, and not about a hub's other neighbours.
        bad, fine = (
            {
                node
                for it in cases
                if it["verdict"] == verdict
                for node in json.loads(it["standing"])
            }
            for verdict in (CONFIRMED, DISMISSED)
        )
        roots = {case["root"] for case in cases}
        near = [each for each in subgraph_ids if each.partition("/")[0] in roots]
        members = self._members(near)["id"].map(str).groupby(level=0).agg(set)
        return {
            str(each): "confirmed" if nodes & bad else "clean"
            for each, nodes in members.items()
            if nodes & bad or nodes <= fine
        }

    def _members(self, subgraph_ids: list[str]) -> pd.DataFrame:
        """Indexed by the subgraph that was asked for."""
        path, score = self._stored("subgraph_id"), self._stored(self.ledger.ranking() or "score")
        rows = self.connection.read(
            f"UNWIND $subgraphs AS asked MATCH (it{any_of(self.provenance.labels)}) "
            f"WHERE it.{path} STARTS WITH asked "
            f"RETURN asked, {self.provenance.naming.id_of('it')} AS id, it.{path} AS subgraph_id, "
            f"it.{self._stored('rule_ids')} AS rule_ids, coalesce(it.{score}, 0.0) AS score "
            "ORDER BY id",
            {"subgraphs": subgraph_ids},
        )
        columns = ["asked", "id", "subgraph_id", "rule_ids", "score"]
        return pd.DataFrame(rows, columns=columns).set_index("asked")

    def _stored(self, column: str) -> str:
        return property_name(self.ledger.prefix, column)


def _column(stored: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", stored)
