"""Looking things up in a result's tables: what the templates do in a database."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.result import Result, ranking_column

TOP_INSTANCES = 100
"""How many of a rule's subgraphs are stored with it, and so can be offered as look-alikes."""


def scores_of(result: Result) -> pd.Series[float]:
    """The score that ranks this result's nodes; NaN if its method gives none."""
    column = ranking_column(result.nodes.columns)
    return result.nodes[column] if column else pd.Series(np.nan, result.nodes.index)


def top_nodes(result: Result, limit: int) -> pd.DataFrame:
    scores = scores_of(result).dropna()
    cut = scores.nlargest(limit).min()
    scores = scores[scores >= cut].sort_values(ascending=False, kind="stable").head(limit)
    others = ["flagged", "reason", "rule_id", "subgraph_id"]
    table = result.nodes.loc[scores.index].assign(score=scores)
    return table.reindex(columns=["score", *others]).reset_index()


def members_of(result: Result, subgraph_ids: list[str]) -> dict[str, Ints]:
    """The positions of the nodes that each subgraph covers."""
    paths = result.nodes["subgraph_id"].reset_index(drop=True)
    roots = {subgraph_id: subgraph_id.partition("/")[0] for subgraph_id in subgraph_ids}
    root_length = max(map(len, roots.values()), default=0)
    near = paths[paths.str[:root_length].isin(set(roots.values()))].sort_values()
    spelled = near.to_numpy(object)
    # Every path below `a/2/` sorts before `a/20`, as "0" follows "/".
    return {
        each: np.sort(near.index[slice(*np.searchsorted(spelled, [each, each[:-1] + "0"]))])
        for each in subgraph_ids
    }


def ranked_subgraphs(result: Result, among: Ints | slice = slice(None)) -> pd.DataFrame:
    """The subgraphs that cover any of these nodes, by the highest score among their members."""
    subgraphs = result.subgraphs
    parent = subgraphs.index.get_indexer(pd.Index(subgraphs["parent_id"]))
    holder = subgraphs.index.get_indexer(pd.Index(result.nodes["subgraph_id"].iloc[among]))
    score = scores_of(result).fillna(0).to_numpy()[among]
    best = np.full(len(subgraphs), -np.inf)
    while (covered := holder >= 0).any():
        holder, score = holder[covered], score[covered]
        np.maximum.at(best, holder, score)
        holder = parent[holder]
    ranked = subgraphs.assign(score=best)[best > -np.inf]
    return ranked.sort_index().sort_values("score", ascending=False, kind="stable")


def covering(result: Result, node_id: Hashable) -> tuple[Any, Any]:
    """A node's rule id and subgraph id, or None twice."""
    node = result.nodes.iloc[result.graph.position(node_id)]
    if "rule_id" not in node:
        raise InputError("This result has no rules: the grammar was not among its methods.")
    return (None, None) if pd.isna(node["rule_id"]) else (node["rule_id"], node["subgraph_id"])


def covered_edges(result: Result, node_id: Hashable) -> pd.DataFrame:
    """The edges of the subgraph that covers a node."""
    graph = result.graph
    rule_id, subgraph_id = covering(result, node_id)
    inside = np.zeros(graph.node_count, bool)
    if subgraph_id:
        inside[members_of(result, [subgraph_id])[subgraph_id]] = True
    edges = graph.relationships(np.flatnonzero(inside[graph.source] & inside[graph.target]))
    edges = edges.reindex(columns=["source", "target", "type", "weight", "time"])
    rule = rule_id and result.rules.at[rule_id, "name"]
    head = pd.DataFrame({"rule_id": rule_id, "rule": rule, "subgraph_id": subgraph_id}, edges.index)
    order = ["time", "source", "target", "weight", "type"]
    return pd.concat([head, edges], axis=1).sort_values(order, ignore_index=True)


def similar_subgraphs(result: Result, node_id: Hashable, limit: int) -> pd.DataFrame:
    """The other subgraphs that a node's rule covers, highest score first."""
    rule_id, subgraph_id = covering(result, node_id)
    ranked = ranked_subgraphs(result)
    best = ranked[ranked["rule_id"] == rule_id].head(TOP_INSTANCES)
    others = best[best.index != subgraph_id].head(limit)
    members = members_of(result, list(others.index))
    ids = pd.Series([result.graph.ids[each].tolist() for each in members.values()], dtype=object)
    table: pd.DataFrame = others.reset_index()[["rule_id", "subgraph_id", "score"]]
    return table.assign(members=ids)
