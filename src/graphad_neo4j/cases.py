"""Cases: what an analyst reviews, each with a stable id and the evidence as it is now."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Suspect

MOST_EVIDENCE = 1000
"""Relationships kept as a case's evidence; beyond that, the heaviest, or else the latest."""
_COLUMNS = [
    *("name", "score", "method", "pattern", "reason", "lead", "members"),
    *("rule_id", "subgraph_id", "relationships", "evidence", "lasting", "resembles_id"),
]
CONFIRMED, DISMISSED, REOPENED = "confirmed", "dismissed", "reopened"


@dataclass(frozen=True)
class Case:
    suspect: Suspect
    score: float
    method: str
    rule_id: str | None = None
    subgraph_id: str | None = None
    lasting: bool = False
    """It is about how its lead behaves as a rule, and not about one occasion."""
    resembles_id: str | None = None
    """The confirmed case that raised its score."""


def case_table(graph: Graph, cases: Sequence[Case]) -> pd.DataFrame:
    """A row for each case, in their order."""
    rows: dict[str, tuple[object, ...]] = {}
    texts = evidence_texts(graph, [case.suspect.relationships for case in cases])
    for case, evidence in zip(cases, texts, strict=True):
        suspect = case.suspect
        lead = graph.ids[suspect.members[0]]
        members = graph.ids[np.unique(suspect.members)].tolist()
        case_id = case_id_of(members)
        if case_id in rows:  # the same nodes, on another occasion
            case_id = case_id_of(members, evidence)
        row = (
            *(f"{suspect.pattern.replace('_', ' ')} at {lead}", case.score, case.method),
            *(suspect.pattern, suspect.reason, lead, members, case.rule_id, case.subgraph_id),
            *(len(suspect.relationships), evidence, case.lasting, case.resembles_id),
        )
        rows.setdefault(case_id, row)
    index = pd.Index(list(rows), dtype="str", name="case_id")
    table = pd.DataFrame(list(rows.values()), index, _COLUMNS)
    as_text = dict.fromkeys(["resembles_id", "verdict", "previous_id"], "str")
    return table.assign(verdict=None, previous_id=None, standing="{}").astype(
        {"score": float, "relationships": int, "lasting": bool, **as_text}
    )


def case_id_of(members: list[object], occasion: str = "") -> str:
    text = json.dumps(sorted(map(str, members))) + occasion
    return "c-" + hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def evidence_texts(graph: Graph, groups: Sequence[Ints]) -> list[str]:
    """Each group of relationships as JSON, in the order of time. One table serves them all."""
    if not groups:
        return []
    kept = [_in_order(graph, rows) for rows in groups]
    edges = graph.relationships(np.concatenate(kept)).astype({"source": str, "target": str})
    lines = edges.to_json(orient="records", date_format="iso", lines=True).split("\n")
    ends = np.cumsum([len(rows) for rows in kept])
    return [
        f"[{','.join(lines[end - len(rows) : end])}]" for rows, end in zip(kept, ends, strict=True)
    ]


def _in_order(graph: Graph, rows: Ints) -> Ints:
    keys = [graph.weight, graph.types.codes, graph.target, graph.source, graph.time]
    rows = rows[np.lexsort([key[rows] for key in keys if key is not None])]
    if graph.weight is None or len(rows) <= MOST_EVIDENCE:
        return rows[-MOST_EVIDENCE:]
    return rows[np.sort(np.argsort(-graph.weight[rows], kind="stable")[:MOST_EVIDENCE])]


def inner_relationships(graph: Graph, groups: list[Ints]) -> list[Ints]:
    """For each group of nodes, the rows of the relationships among them, in one pass for all."""
    if not groups:
        return []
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
