"""Nodes that the user knows to be fine, and the findings that they account for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Bools
from graphad_neo4j.case_dismissal import unflagged
from graphad_neo4j.detectors.finder import members_surprise
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Result, Suspect
from graphad_neo4j.wording import abridged


def fine_nodes(graph: Graph, ids: list[str]) -> tuple[Bools, list[str]]:
    """Which nodes these are, and a note on any that the graph lacks, as next month's may."""
    if not ids:
        return np.zeros(graph.node_count, bool), []
    spelled = graph.ids.astype(str)
    fine = spelled.isin(ids)
    absent = sorted(set(ids).difference(spelled[fine]))
    return fine, [f"Named as fine, but not in this graph: {abridged(absent, 5)}."] * bool(absent)


def exempted(result: Result, fine: Bools) -> Result:
    """A detector's result as the combined score is to see it."""
    if not fine.any():
        return result
    graph, column = result.graph, f"{result.method}_surprise"
    kept: list[Suspect] = []
    excused: list[Suspect] = []
    touched = np.zeros(graph.node_count, bool)
    for suspect in result.suspects:
        if _is_excused(graph, suspect, fine):
            touched[suspect.members] = True
            excused.append(suspect)
        else:
            kept.append(suspect)
    surprise, tables = result.nodes[column].to_numpy(), result.tables
    if excused:
        tables = unflagged(tables, _as_cases(graph, excused), _as_cases(graph, kept), score=0.0)
        without = members_surprise(graph, kept, result.parameters["false_alarms"])
        surprise = np.where(touched, without, surprise)
    nodes = result.nodes.assign(**{column: np.where(fine, -np.inf, surprise)})
    return replace(result, nodes=nodes, tables=tables, suspects=kept)


def _as_cases(graph: Graph, suspects: list[Suspect]) -> pd.DataFrame:
    rows = [(each.reason, graph.ids[each.members].tolist()) for each in suspects]
    return pd.DataFrame(rows, columns=["reason", "members"])


def _is_excused(graph: Graph, suspect: Suspect, fine: Bools) -> bool:
    """A fine payroll account excuses its payments, but not a ring that it belongs to."""
    rows = suspect.relationships
    if len(rows) == 0:
        return bool(fine[suspect.members[0]])
    return bool((fine[graph.source[rows]] | fine[graph.target[rows]]).all())
