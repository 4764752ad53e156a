"""Cases: one for each flagged subgraph, with the evidence as it is now."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.method import Finding
from graphad_neo4j.result import Result, Suspect
from graphad_neo4j.subgraphs import members_of

MOST_EVIDENCE = 1000
"""Relationships kept as a case's evidence; beyond that, the heaviest."""
_COLUMNS = [
    *("case_id", "name", "score", "pattern", "reason", "lead", "members"),
    *("rule_id", "subgraph_id", "relationships", "evidence"),
]


def case_table(
    graph: Graph,
    suspects: Sequence[Suspect],
    scores: Iterable[float],
) -> pd.DataFrame:
    """A row for each suspect. Its `details` may name a rule and a subgraph."""
    rows = [
        (
            _case_id(graph, each),
            f"{each.pattern.replace('_', ' ')} at {graph.ids[each.members[0]]}",
            score,
            each.pattern,
            each.reason,
            graph.ids[each.members[0]],
            graph.ids[np.unique(each.members)].tolist(),
            each.details.get("rule_id"),
            each.details.get("subgraph_id"),
            len(each.relationships),
            _evidence(graph, each.relationships),
        )
        for each, score in zip(suspects, scores, strict=True)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).drop_duplicates("case_id").set_index("case_id")


def cases_of(
    result: Result, findings: dict[int, Finding], covers: pd.DataFrame | None
) -> pd.DataFrame:
    """Highest score first, like `findings`. `covers` has each finding's subgraph, if any."""
    groups: list[tuple[int, dict[str, str], Ints]]
    if covers is None:
        groups = [
            (node, {}, np.unique([node, *found.witnesses])) for node, found in findings.items()
        ]
    else:
        leads: dict[str, int] = {}
        for node, subgraph_id in zip(findings, covers["subgraph_id"], strict=True):
            leads.setdefault(subgraph_id, node)
        members = members_of(result, list(leads))
        rule_ids = result.subgraphs["rule_id"]
        groups = [
            (node, {"subgraph_id": each, "rule_id": rule_ids[each]}, members[each])
            for each, node in leads.items()
        ]

    inner = _inner_relationships(result.graph, [nodes for _, _, nodes in groups])
    suspects = [
        Suspect(
            np.concatenate([[lead], nodes[nodes != lead]]),
            relationships,
            0.0,
            findings[lead].pattern,
            findings[lead].reason,
            cover,
        )
        for (lead, cover, nodes), relationships in zip(groups, inner, strict=True)
    ]
    scores = result.nodes["score"].iloc[[lead for lead, _, _ in groups]]
    return case_table(result.graph, suspects, scores)


def _case_id(graph: Graph, suspect: Suspect) -> str:
    names = json.dumps(sorted(map(str, graph.ids[np.unique(suspect.members)])))
    return "c-" + hashlib.blake2b(names.encode(), digest_size=6).hexdigest()


def _inner_relationships(graph: Graph, groups: list[Ints]) -> list[Ints]:
    """For each group of nodes, the rows of the relationships among them, in one pass for all."""
    involved = np.zeros(graph.node_count, bool)
    for nodes in groups:
        involved[nodes] = True
    rows = np.flatnonzero(involved[graph.source] & involved[graph.target])
    leaving = defaultdict(lambda: rows[:0], pd.Series(rows).groupby(graph.source[rows]).indices)
    candidates = (rows[np.concatenate([leaving[node] for node in nodes])] for nodes in groups)
    return [
        some[np.isin(graph.target[some], nodes)]
        for some, nodes in zip(candidates, groups, strict=True)
    ]


def _evidence(graph: Graph, rows: Ints) -> str:
    edges = graph.relationships(rows)
    order = [column for column in ("time", "source", "target", "type", "weight") if column in edges]
    edges = edges.astype({"source": str, "target": str}).sort_values(order)
    if "weight" in edges and len(edges) > MOST_EVIDENCE:
        edges = edges.nlargest(MOST_EVIDENCE, "weight").sort_values(order)
    return edges.head(MOST_EVIDENCE).to_json(orient="records", date_format="iso")
