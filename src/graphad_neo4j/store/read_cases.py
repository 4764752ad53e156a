"""The stored cases as a graph sees them, and their verdicts as its labels."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.cases import CONFIRMED, DISMISSED, REOPENED
from graphad_neo4j.errors import DatabaseError
from graphad_neo4j.graph import Graph
from graphad_neo4j.store.case_members import positions, renamings
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, camel_case
from graphad_neo4j.store.runs import STORE_FORMAT
from graphad_neo4j.wording import abridged, counted, listed

_COLUMNS = [
    *("case_id", "method", "pattern", "lead", "members", "rule_id", "relationships", "evidence"),
    *("lasting", "standing", "previous_id"),
]


def read_cases(connection: Connection, prefix: str, graph: Graph) -> pd.DataFrame:
    """Oldest first, with their nodes under the ids that they have in this graph, as text."""
    columns = ", ".join(f"it.{camel_case(each)} AS {each}" for each in _COLUMNS)
    cases = connection.read(
        f"MATCH (it:{CASE} {{prefix: $prefix}}) WHERE it.identities IS NOT NULL "
        f"RETURN {columns}, toLower(trim(toStringOrNull(it.verdict))) AS verdict, "
        "it.identities AS identities, it.format AS format ORDER BY it.firstSeen, it.caseId",
        {"prefix": prefix},
    )
    if any(case["format"] > STORE_FORMAT for case in cases):
        raise DatabaseError(
            f"Database '{connection.database}' holds cases of a newer graphad. Upgrade graphad."
        )
    rows = list(map(_renamed, cases, renamings(graph, cases)))
    return pd.DataFrame(rows, columns=[*_COLUMNS, "verdict"], dtype=object).set_index("case_id")


def _renamed(case: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    def now(node_id: object) -> str:
        return names.get(str(node_id), str(node_id))

    case = case | {"lead": now(case["lead"]), "members": list(map(now, case["members"]))}
    if case["verdict"] == "":  # as it keeps the case from being replaced
        case["verdict"] = REOPENED
    if not names:
        return case
    edges = json.loads(case["evidence"])
    edges = [each | {end: now(each[end]) for end in ("source", "target")} for each in edges]
    standing = {now(member): values for member, values in json.loads(case["standing"]).items()}
    return case | {"evidence": json.dumps(edges), "standing": json.dumps(standing)}


def with_verdicts(graph: Graph, cases: pd.DataFrame) -> Graph:
    """Confirmed outweighs dismissed, and the user's own truth outweighs both."""
    graph = replace(graph, stored_cases=cases)
    verdicts = cases["verdict"].dropna()
    if verdicts.empty:
        return graph
    # A dismissed case that has come back is in doubt again.
    doubted = cases.index.isin(cases["previous_id"][cases["verdict"] != DISMISSED])
    labels = np.full(graph.node_count, np.nan)
    for label, chosen in enumerate(
        [(cases["verdict"] == DISMISSED) & ~doubted, cases["verdict"] == CONFIRMED]
    ):
        members = [it for standing in cases["standing"][chosen] for it in json.loads(standing)]
        places = positions(graph, members)
        labels[places[places >= 0]] = label
    own = np.full(graph.node_count, np.nan) if graph.truth is None else graph.truth
    if (by_verdict := np.isnan(own) & ~np.isnan(labels)).any():
        graph = replace(graph, truth=np.where(by_verdict, labels, own), by_verdict=by_verdict)
    return replace(graph, notes=(*graph.notes, *_notes(verdicts)))


def _notes(verdicts: pd.Series[str]) -> list[str]:
    counts = Counter(verdicts)
    notes = []
    if known := [each for each in (CONFIRMED, DISMISSED) if each in counts]:
        read = counted(sum(counts[each] for each in known), "verdict")
        notes.append(f"Read {read}: {listed([f'{counts[each]:,} {each}' for each in known])}.")
    if len(others := verdicts[~verdicts.isin([CONFIRMED, DISMISSED, REOPENED])]):
        notes.append(
            f"A verdict such as {others.iloc[0]!r} is neither confirmed nor dismissed, so it has "
            f"no effect: see {abridged(list(others.index), 3)}."
        )
    return notes
