"""The templates' twins, which answer from a result's tables."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.cases import case_table
from graphad_neo4j.errors import InputError
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import covered_edges, similar_subgraphs, top_nodes
from graphad_neo4j.template_files import template

EDGE_COLUMNS = ["source", "target", "type", "weight", "time"]


def case_rows(result: Result) -> pd.DataFrame:
    """The result's cases; none if its method makes none."""
    return result.cases if "cases" in result.tables else case_table(result.graph, [])


def evidence_of(case: dict[str, Any]) -> list[dict[str, Any]]:
    """A case's relationships, with their ends in the type that its members have."""
    as_id = int if all(isinstance(each, int | np.integer) for each in case["members"]) else str
    return [
        {**edge, "source": as_id(edge["source"]), "target": as_id(edge["target"])}
        for edge in json.loads(case["evidence"])
    ]


def flagged_edges(result: Result) -> pd.DataFrame:
    """The flagged relationships, highest score first, indexed by their row in the graph."""
    if "edges" not in result.tables:
        return pd.DataFrame(columns=[*EDGE_COLUMNS, "score", "reason"], index=np.arange(0))
    rows = np.flatnonzero(result.edges["flagged"])
    edges, graph = result.edges.iloc[rows].set_axis(pd.Index(rows)), result.graph
    # Rows are matched by position, so a sorted table would put scores on the wrong relationships.
    if len(result.edges) != graph.relationship_count or any(
        edges[column].tolist() != values.tolist()
        for column, values in graph.relationships(rows)[["source", "target"]].items()
    ):
        raise InputError("Rows of the result's edges were removed or reordered.")
    edges = edges.reindex(columns=[*EDGE_COLUMNS, "score", "reason"])
    order = ["score", "source", "target", "time", "weight"]
    return edges.sort_values(order, ascending=[each != "score" for each in order])


def table_of(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    """Keeps nodes and paths whole, and integers exact beside a null, which pandas would not."""

    def column(name: str) -> pd.Series[Any]:
        values = pd.Series(np.fromiter((row.get(name) for row in rows), object, len(rows)))
        exact = values.hasnans and pd.api.types.infer_dtype(values) == "integer"
        return values.astype("Int64") if exact else values.infer_objects()

    return pd.DataFrame({name: column(name) for name in columns})


def no_such_case(case_id: str) -> InputError:
    return InputError(f"No case {case_id!r}. The template 'cases' lists them.")


def _cases(result: Result, method: str, pattern: str, member: str, limit: int) -> pd.DataFrame:
    cases = case_rows(result)
    for column, wanted in (("method", method), ("pattern", pattern)):
        cases = cases[cases[column] == wanted] if wanted else cases
    if member:
        cases = cases.loc[[member in map(str, members) for members in cases["members"]]]
    cases = cases.sort_values(["score", "case_id"], ascending=[False, True]).head(limit)
    shown = ["method", "pattern", "score", "reason", "lead", "size", "relationships", "verdict"]
    return cases.assign(size=cases["members"].map(len), verdict=None)[shown].reset_index()


def _case(result: Result, case_id: str) -> pd.DataFrame:
    if case_id not in (cases := case_rows(result)).index:
        raise no_such_case(case_id)
    case: dict[Any, Any] = cases.loc[case_id].to_dict()
    evidence = evidence_of(case)
    linked = {edge[end] for edge in evidence for end in ("source", "target")}
    others = [{"source": each} for each in case["members"] if each not in linked]
    table = table_of([*evidence, *others], EDGE_COLUMNS)
    if result.graph.time is not None and result.graph.time.dtype.kind == "M":
        table["time"] = pd.to_datetime(table["time"]).astype("datetime64[us]")
    table = table.assign(method=case["method"], pattern=case["pattern"])
    return table[["method", "pattern", *EDGE_COLUMNS]]


def _edges(result: Result, edge_type: str, limit: int) -> pd.DataFrame:
    edges = flagged_edges(result)
    edges = edges[edges["type"] == edge_type] if edge_type else edges
    return edges.head(limit).reset_index(drop=True)


_QUERIES: dict[str, Callable[..., pd.DataFrame]] = {
    "case": _case,
    "cases": _cases,
    "edges": _edges,
    "explain": covered_edges,
    "similar": similar_subgraphs,
    "top": top_nodes,
}
"""By template. Each takes the result, then the template's parameters in their order."""


def query_result(result: Result, name: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    """A template's answer with no database: the same rows, without the nodes and paths."""
    arguments = template(name).arguments(parameters)
    return _QUERIES[name](result, *arguments.values())
