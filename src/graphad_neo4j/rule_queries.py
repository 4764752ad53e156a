"""The twins of the templates about rules and subgraphs. See `result_queries`."""

from __future__ import annotations

import pandas as pd

from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import (
    TOP_INSTANCES,
    children_of,
    covering,
    edges_within,
    instances_of,
    ranked_subgraphs,
    with_members,
)
from graphad_neo4j.template_errors import no_such

EDGE_COLUMNS = ["source", "target", "type", "weight", "time"]
_COVERED = ["rule_id", "rule", "subgraph_id", *EDGE_COLUMNS]
_LIFT = ["lift", "lift_low", "lift_high", "significant"]


def subgraph(result: Result, subgraph_id: str, limit: int) -> pd.DataFrame:
    _check(result.subgraphs, "subgraph", subgraph_id)
    rule_id = str(result.subgraphs.at[subgraph_id, "rule_id"])
    name = str(result.rules.at[rule_id, "name"])
    edges = edges_within(result, subgraph_id).head(limit)
    return edges.assign(rule_id=rule_id, rule=name, subgraph_id=subgraph_id)[_COVERED]


def parent(result: Result, node_id: str, levels: int, limit: int) -> pd.DataFrame:
    steps = (covering(result, node_id)[1] or "").split("/")[: -1 - levels]
    if not steps:
        return pd.DataFrame(columns=_COVERED)
    return subgraph(result, "/".join([*steps, ""]), limit)


def children(result: Result, subgraph_id: str, limit: int) -> pd.DataFrame:
    _check(result.subgraphs, "subgraph", subgraph_id)
    return _listed(result, children_of(result, subgraph_id).head(limit))


def instances(result: Result, rule_id: str, limit: int) -> pd.DataFrame:
    _check(result.rules, "rule", rule_id)
    best = instances_of(result, rule_id).head(min(limit, TOP_INSTANCES))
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
    table = with_members(result, ranked)
    table["rule"] = table["rule_id"].map(result.rules["name"])
    return table[["rule_id", "rule", "subgraph_id", "score", "members"]]


def _check(table: pd.DataFrame, subject: str, wanted: str) -> None:
    if wanted not in table.index:
        raise no_such(subject, wanted)
