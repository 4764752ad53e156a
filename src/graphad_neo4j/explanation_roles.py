"""One subgraph in words: who plays which part in it, with the amounts and times."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from graphad_neo4j.wording import amount, counted, listed, moment

_BY_LINKS = {(True, True): "intermediary", (False, True): "source", (True, False): "receiver"}
_OF_EQUALS = ("cycle", "round trip", "clique", "near-clique")
_PASSING_ON = ("chain", "comb", "cycle", "round trip")
"""The same money takes several steps in these, so the sum of their amounts would mislead."""


def roles_in(name: str, members: list[Any], edges: pd.DataFrame, directed: bool) -> dict[Any, str]:
    """Each member's role in a subgraph whose shape has this name."""
    pairs = edges.loc[edges["source"] != edges["target"], ["source", "target"]].drop_duplicates()
    if pairs.empty or name in _OF_EQUALS:
        return dict.fromkeys(members, "member")
    senders, receivers = pairs["source"].value_counts(), pairs["target"].value_counts()
    match name:
        case "fan-in":
            return dict.fromkeys(members, "sender") | {receivers.index[0]: "collector"}
        case "fan-out":
            return dict.fromkeys(members, "receiver") | {senders.index[0]: "source"}
        case "star":
            centre = pd.concat([pairs["source"], pairs["target"]]).value_counts().index[0]
            return dict.fromkeys(members, "spoke") | {centre: "centre"}
        case "scatter-gather":
            ends = {senders.index[0]: "source", receivers.index[0]: "collector"}
            return dict.fromkeys(members, "intermediary") | ends
    if not directed:
        return dict.fromkeys(members, "member")
    receiving, sending = set(receivers.index), set(senders.index)
    return {each: _BY_LINKS.get((each in receiving, each in sending), "member") for each in members}


def subgraph_sentence(name: str, roles: dict[Any, str], edges: pd.DataFrame) -> str:
    """`A fan-in from 11 nodes into A7: 11 relationships of 900 to 990, 10,400 in all, ...`."""
    cast: dict[str, list[Any]] = {}
    for member, role in roles.items():
        cast.setdefault(role, []).append(member)
    sole = {role: each[0] for role, each in cast.items() if len(each) == 1}
    others = counted(len(roles) - 1, "node")
    match name:
        case "single node":
            place = "A single node"
        case "fan-in":
            place = f"A fan-in from {others} into {sole['collector']}"
        case "fan-out":
            place = f"A fan-out from {sole['source']} to {others}"
        case "star":
            place = f"A star of {others} around {sole['centre']}"
        case "scatter-gather" if {"source", "collector"} <= sole.keys():
            middle = counted(len(roles) - 2, "node")
            place = (
                f"A scatter-gather from {sole['source']} through {middle} to {sole['collector']}"
            )
        case _:
            place = f"A {name} {'with' if ' of ' in name else 'of'} {counted(len(roles), 'node')}"
            if name in ("pair", "chain", "comb"):
                ends = (("from", "source"), ("to", "receiver"))
                place += "".join(f" {word} {sole[role]}" for word, role in ends if role in sole)
    if edges.empty:
        return f"{place}."
    return f"{place}: {_amounts(name, edges, sole)}{_period(edges['time'].dropna())}."


def _amounts(name: str, edges: pd.DataFrame, sole: dict[str, Any]) -> str:
    told, weights = counted(len(edges), "relationship"), edges["weight"].dropna().astype(float)
    if weights.empty:
        return told
    told += f" of {' to '.join(dict.fromkeys(map(amount, (weights.min(), weights.max()))))}"
    if name == "scatter-gather" and "source" in sole:
        sent = weights[edges["source"] == sole["source"]].sum()
        gathered = weights[edges["target"] == sole["collector"]].sum()
        return f"{told}, with {amount(sent)} sent and {amount(gathered)} gathered"
    if len(weights) == 1 or name in _PASSING_ON:
        return told
    return f"{told}, {amount(weights.sum())} in all"


def _period(times: pd.Series[Any]) -> str:
    if times.empty:
        return ""
    first, last = (moment(each).replace("at ", "time ") for each in (times.min(), times.max()))
    return f", at {first}" if first == last else f", from {first} to {last}"


def role_sentence(
    node: Hashable, roles: dict[Any, str], edges: pd.DataFrame, directed: bool
) -> str:
    """`A7 is an intermediary, with links from 1 node (4,190) and to 1 node (3,992).`"""
    role = roles[node]
    article = "the" if list(roles.values()).count(role) == 1 else "an" if role[0] == "i" else "a"
    sends, receives = (
        pd.Series([each == node for each in edges[end]], edges.index, bool)
        for end in ("source", "target")
    )
    other = edges["source"].where(receives, edges["target"])
    ways = {"from": receives & ~sends, "to": sends & ~receives}
    links = []
    for word, rows in (ways if directed else {"to": sends != receives}).items():
        weights = edges["weight"][rows].dropna().astype(float)
        total = "" if weights.empty else f" ({amount(weights.sum())})"
        links += [f"{word} {counted(other[rows].nunique(), 'node')}{total}"] * bool(rows.any())
    return f"{node} is {article} {role}{f', with links {listed(links)}' * bool(links)}."
