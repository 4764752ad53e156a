"""The templates' twins, which answer from a result's tables."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j import rule_queries
from graphad_neo4j.cases import case_table
from graphad_neo4j.errors import InputError
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import covered_edges, scores_of, similar_subgraphs, top_nodes
from graphad_neo4j.template_errors import check_method, check_name, no_rules, no_such
from graphad_neo4j.template_files import template

EDGE_COLUMNS = rule_queries.EDGE_COLUMNS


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


def _top(result: Result, limit: int, label: str) -> pd.DataFrame:
    if label:
        check_name("label", label, result.graph.labels.categories)
        result = Result(result.graph, result.nodes[result.graph.labels == label])
    return top_nodes(result, limit)


def _top_by(result: Result, method: str, pattern: str, limit: int) -> pd.DataFrame:
    check_method(method, result.nodes.columns)
    own = {f"{method}_score": "score", f"{method}_pattern": "pattern"}
    nodes = result.nodes.reindex(columns=[*own, "flagged", "reason"]).rename(columns=own)
    nodes = nodes[nodes["pattern"] == pattern] if pattern else nodes
    return nodes.dropna(subset="score").nlargest(limit, "score").reset_index()


def _why(result: Result, node_id: str) -> pd.DataFrame:
    node = result.nodes.iloc[result.graph.position(node_id)].dropna()
    parts = ["score", "pattern", "reason"]
    scored: list[dict[str, Any]] = [
        {"method": own[:-1] or "combined", **{part: node.get(own + part) for part in parts}}
        for own in sorted(each[:-5] for each in node.index if each.split("_")[-1] == "score")
    ]
    scored.sort(key=lambda row: (row["method"] != "combined", -row["score"]))
    cases = _with_member(_all_cases(result), str(node.name)).reset_index()
    cases = cases.sort_values(["score", "method", "case_id"], ascending=[False, True, True])
    first = int("score" in node)
    rows: list[Any] = [*scored[:first], *cases.to_dict("records"), *scored[first:]]
    return table_of(rows, ["method", *parts, "case_id", "verdict"])


def _egonet(result: Result, node_id: str, limit: int) -> pd.DataFrame:
    graph, ego = result.graph, result.graph.position(node_id)
    others = np.union1d(graph.target[graph.source == ego], graph.source[graph.target == ego])
    others = others[others != ego]
    order = np.argsort(-scores_of(result).fillna(0).to_numpy()[others], kind="stable")
    members = np.append(others[order[:limit]], ego)
    inside = np.flatnonzero(np.isin(graph.source, members) & np.isin(graph.target, members))
    edges = graph.relationships(inside).reindex(columns=EDGE_COLUMNS)
    return edges.sort_values(["time", "source", "target", "weight", "type"], ignore_index=True)


def _distribution(result: Result) -> pd.DataFrame:
    scores = scores_of(result).dropna()
    span, tenths = max(1.0, scores.max()), np.arange(10)
    tenth = np.minimum(10 * scores / span, 9).astype(int)
    flagged = result.nodes.reindex(scores.index, columns=["flagged"], fill_value=False)["flagged"]
    bounds = {"low": tenths * span / 10, "high": (tenths + 1) * span / 10}
    counts = {"nodes": tenth, "flagged": tenth[flagged]}
    return pd.DataFrame(bounds | {key: np.bincount(it, minlength=10) for key, it in counts.items()})


def _all_cases(result: Result) -> pd.DataFrame:
    dismissed = result.tables.get("dismissed")
    cases = case_rows(result) if dismissed is None else pd.concat([case_rows(result), dismissed])
    verdicts = ["verdict", "verdict_by", "verdict_at", "verdict_note", "previous_id"]
    return cases.reindex(columns=cases.columns.union(verdicts))


def _with_member(cases: pd.DataFrame, member: str) -> pd.DataFrame:
    return cases.loc[[member in map(str, members) for members in cases["members"]]]


def _cases(
    result: Result, state: str, method: str, pattern: str, member: str, limit: int
) -> pd.DataFrame:
    if state == "new":
        raise InputError("Only a database knows which cases are new, as it holds the earlier runs.")
    cases = _all_cases(result)
    verdict = cases["verdict"]
    states = {"current": verdict != "dismissed", "open": verdict.isna(), "judged": verdict.notna()}
    cases = cases[states.get(state, verdict == state)]
    for column, wanted in (("method", method), ("pattern", pattern)):
        cases = cases[cases[column] == wanted] if wanted else cases
    if method and cases.empty:
        check_method(method, result.nodes.columns)
    if member:
        cases = _with_member(cases, str(result.graph.ids[result.graph.position(member)]))
    cases = cases.sort_values(["score", "case_id"], ascending=[False, True]).head(limit)
    shown = [
        *("method", "pattern", "score", "reason", "lead", "size", "relationships"),
        *("verdict", "verdict_by", "verdict_at", "verdict_note", "previous_id"),
    ]
    return cases.assign(size=cases["members"].map(len))[shown].reset_index()


def _case(result: Result, case_id: str) -> pd.DataFrame:
    if case_id not in (cases := _all_cases(result)).index:
        raise no_such("case", case_id)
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
    "children": rule_queries.children,
    "distribution": _distribution,
    "edges": _edges,
    "egonet": _egonet,
    "explain": covered_edges,
    "instances": rule_queries.instances,
    "leads": lambda result, limit: rule_queries.leads(result, _all_cases(result), limit),
    "parent": rule_queries.parent,
    "rule": rule_queries.rule,
    "rules": rule_queries.rules,
    "similar": similar_subgraphs,
    "subgraph": rule_queries.subgraph,
    "top": _top,
    "top_by": _top_by,
    "why": _why,
}
"""By template. Each takes the result, then the template's parameters in their order."""
NEEDING_A_DATABASE = {
    "paths": "it follows the database's own relationships",
    "runs": "a folder holds a single run, which its run.json describes",
    "verdict": "verdicts are kept there. Store the folder first, with graphad write",
}


def query_result(result: Result, name: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    """A template's answer with no database: the same rows, without the nodes and paths."""
    chosen = template(name)
    if name in NEEDING_A_DATABASE:
        raise InputError(f"Template {name} needs a database: {NEEDING_A_DATABASE[name]}.")
    arguments = chosen.arguments(parameters)
    if chosen.needs_rules and "rules" not in result.tables:
        raise no_rules()
    return _QUERIES[name](result, *arguments.values())
