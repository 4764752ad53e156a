"""The twins of the templates about rules and subgraphs. See `result_queries`."""

from __future__ import annotations

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import TOP_INSTANCES, covering, members_of, ranked_subgraphs
from graphad_neo4j.template_errors import no_such

EDGE_COLUMNS = ["source", "target", "type", "weight", "time"]
_LIFT = ["lift", "lift_low", "lift_high", "significant"]


def edges_among(graph: Graph, members: Ints) -> pd.DataFrame:
    inside = np.isin(graph.source, members) & np.isin(graph.target, members)
    edges = graph.relationships(np.flatnonzero(inside)).reindex(columns=EDGE_COLUMNS)
    return edges.sort_values(["time", "source", "target", "weight", "type"], ignore_index=True)


def subgraph(result: Result, subgraph_id: str, limit: int) -> pd.DataFrame:
    _check(result.subgraphs, "subgraph", subgraph_id)
    rule_id = result.subgraphs.at[subgraph_id, "rule_id"]
    edges = edges_among(result.graph, members_of(result, [subgraph_id])[subgraph_id]).head(limit)
    head = {"rule_id": rule_id, "rule": result.rules.at[rule_id, "name"]}
    return edges.assign(**head, subgraph_id=subgraph_id)[[*head, "subgraph_id", *EDGE_COLUMNS]]


def parent(result: Result, node_id: str, levels: int, limit: int) -> pd.DataFrame:
    steps = (covering(result, node_id)[1] or "").split("/")[: -1 - levels]
    if not steps:
        return pd.DataFrame(columns=["rule_id", "rule", "subgraph_id", *EDGE_COLUMNS])
    return subgraph(result, "/".join([*steps, ""]), limit)


def children(result: Result, subgraph_id: str, limit: int) -> pd.DataFrame:
    _check(result.subgraphs, "subgraph", subgraph_id)
    ranked = ranked_subgraphs(result)
    return _listed(result, ranked[ranked["parent_id"] == subgraph_id].head(limit))


def instances(result: Result, rule_id: str, limit: int) -> pd.DataFrame:
    _check(result.rules, "rule", rule_id)
    ranked = ranked_subgraphs(result)
    best = ranked[ranked["rule_id"] == rule_id].head(min(limit, TOP_INSTANCES))
    return _listed(result, best).drop(columns="rule")


def leads(result: Result, cases: pd.DataFrame, limit: int) -> pd.DataFrame:
    significant = result.rules.reindex(columns=["significant"])["significant"].eq(True)
    confirmed = cases.loc[cases["verdict"] == "confirmed", "rule_id"]
    ranked = ranked_subgraphs(result)
    ranked = ranked[ranked["rule_id"].isin([*significant.index[significant], *confirmed])]
    ranked = ranked[ranked["status"] == "unreviewed"] if "status" in ranked else ranked
    table = _listed(result, ranked.groupby("rule_id").head(TOP_INSTANCES))
    judged = cases.dropna(subset="verdict")
    inside = table["subgraph_id"].str.startswith(tuple(judged["subgraph_id"].dropna()))
    apart = table["members"].map(set(judged["lead"]).isdisjoint).astype(bool)
    return table[apart & ~inside].head(limit).reset_index(drop=True)


def rules(result: Result, by: str, limit: int) -> pd.DataFrame:
    table = _rules(result, ["vertices", "instances", "reviewed", "confirmed", *_LIFT])
    order = {"lift_low": False, "instances": False} if by == "lift" else {"instances": True}
    order |= {"vertices": False, "rule_id": True}
    table = table.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    return table.head(limit)


def rule(result: Result, rule_id: str) -> pd.DataFrame:
    _check(result.rules, "rule", rule_id)
    counts = ["vertices", "instances", "support", "reviewed", "confirmed", "base_rate"]
    table = _rules(
        result, ["sentence", *counts, *_LIFT, "nearest_rule_id", "difference", "monitor"]
    )
    return table[table["rule_id"] == rule_id].reset_index(drop=True)


def _rules(result: Result, columns: list[str]) -> pd.DataFrame:
    named = result.rules.rename(columns={"name": "rule"})
    return named.reindex(columns=["rule", *columns]).reset_index()


def _listed(result: Result, ranked: pd.DataFrame) -> pd.DataFrame:
    members = members_of(result, list(ranked.index)).values()
    table = ranked.reset_index().assign(
        rule=result.rules["name"].reindex(ranked["rule_id"]).to_numpy(),
        members=pd.Series([result.graph.ids[each].tolist() for each in members], dtype=object),
    )
    return table[["rule_id", "rule", "subgraph_id", "score", "members"]]


def _check(table: pd.DataFrame, subject: str, wanted: str) -> None:
    if wanted not in table.index:
        raise no_such(subject, wanted)
