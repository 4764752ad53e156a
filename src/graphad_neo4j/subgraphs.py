"""Looking things up in a result's tables: what the templates do in a database."""

from __future__ import annotations

import warnings
from collections.abc import Hashable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Result, ranking_column

TOP_INSTANCES = 100
"""How many of a rule's subgraphs are stored with it, and so can be offered as look-alikes."""
STATUSES = ("confirmed", "clean", "unreviewed")
"""A subgraph has a known anomaly; or only nodes known to be normal; or neither."""
OWN_COLUMNS = ["own_reviewed", "own_confirmed", "own_expected"]
"""What a subgraph adds to its rule's lift, so that its own explanation can leave that out."""

MOST_LISTED = 10_000_000
_STEPS_ON_REQUEST = 2_000_000_000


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


def edges_within(result: Result, subgraph_id: str | None) -> pd.DataFrame:
    """The relationships among a subgraph's members, in the order of time."""
    graph = result.graph
    inside = np.zeros(graph.node_count, bool)
    if subgraph_id:
        inside[members_of(result, [subgraph_id])[subgraph_id]] = True
    edges = graph.relationships(np.flatnonzero(inside[graph.source] & inside[graph.target]))
    edges = edges.reindex(columns=["source", "target", "type", "weight", "time"])
    return edges.sort_values(["time", "source", "target", "weight", "type"], ignore_index=True)


def covered_edges(result: Result, node_id: Hashable) -> pd.DataFrame:
    """The edges of the subgraph that covers a node."""
    rule_id, subgraph_id = covering(result, node_id)
    edges = edges_within(result, subgraph_id)
    rule = rule_id and result.rules.at[rule_id, "name"]
    head = pd.DataFrame({"rule_id": rule_id, "rule": rule, "subgraph_id": subgraph_id}, edges.index)
    return pd.concat([head, edges], axis=1)


def instances_of(result: Result, rule_id: str | None) -> pd.DataFrame:
    """A rule's subgraphs, highest score first."""
    ranked = ranked_subgraphs(result)
    return ranked[ranked["rule_id"] == rule_id]


def children_of(result: Result, subgraph_id: str) -> pd.DataFrame:
    """The subgraphs one step inside another, highest score first."""
    ranked = ranked_subgraphs(result, members_of(result, [subgraph_id])[subgraph_id])
    return ranked[ranked["parent_id"] == subgraph_id]


def with_members(result: Result, subgraphs: pd.DataFrame) -> pd.DataFrame:
    """A table that is indexed by subgraph, with the columns `subgraph_id` and `members`."""
    members = members_of(result, list(subgraphs.index))
    ids = pd.Series([result.graph.ids[each].tolist() for each in members.values()], dtype=object)
    return subgraphs.reset_index().assign(members=ids)


def similar_subgraphs(result: Result, node_id: Hashable, limit: int) -> pd.DataFrame:
    """The other subgraphs that a node's rule covers, highest score first."""
    rule_id, subgraph_id = covering(result, node_id)
    best = instances_of(result, rule_id).head(TOP_INSTANCES)
    others = best[best.index != subgraph_id].head(limit)
    return with_members(result, others[["rule_id", "score"]])[
        ["rule_id", "subgraph_id", "score", "members"]
    ]


def matches_of(result: Result, rule_id: str, graph: Graph, limit: int) -> pd.DataFrame:
    """The matches that the rule's monitor would return, were `graph` in a database."""
    from graphad_neo4j.grammar.matching import Matcher
    from graphad_neo4j.grammar.patterns import patterns_of
    from graphad_neo4j.grammar.shape import Shape

    if rule_id not in (rules := result.tables.get("rules", pd.DataFrame())).index:
        raise InputError(f"This result has no rule {rule_id!r}.")
    if not isinstance(limit, int) or not 0 < limit <= MOST_LISTED:
        raise InputError(f"The limit must be from 1 to {MOST_LISTED:,}, not {limit!r}.")
    shape = Shape.from_text(str(rules.at[rule_id, "shape"]))
    if not (patterns := patterns_of(shape)):
        name = str(rules.at[rule_id, "name"])
        raise InputError(f"Rule {rule_id} ({name}) has no fixed pattern of nodes to look for.")
    if shape.directed != graph.directed:
        raise InputError("The rule and the graph must both be directed, or both undirected.")
    found = Matcher(graph).matches(patterns, limit, _STEPS_ON_REQUEST)
    if not found.complete:
        why = "at the limit" if found.full else "in the densest parts of the graph"
        warnings.warn(f"The search stopped {why}, so there may be more matches.", stacklevel=3)
    nodes = np.sort(found.nodes)
    ids = iter(graph.ids[nodes[nodes >= 0]].tolist())
    members = [list(islice(ids, size)) for size in (nodes >= 0).sum(axis=1).tolist()]
    return pd.DataFrame({"members": pd.Series(members, dtype=object)})
