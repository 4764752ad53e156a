"""One subgraph in words: who plays which part in it, with the amounts and times."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from graphad_neo4j.wording import counted, listed, moment

_BY_LINKS = {(True, True): "intermediary", (False, True): "source", (True, False): "receiver"}
_OF_EQUALS = ("cycle", "round trip", "clique", "near-clique")
_PASSING_ON = ("chain", "comb", "cycle", "round trip")
"""The same money takes several steps in these, so the sum of their amounts would mislead."""


def to_the_cent(value: float) -> str:
    """Evidence is not rounded: 9,999.99 is under a threshold that 10,000 is not."""
    return f"{value:,.2f}".removesuffix(".00") if 1 <= abs(value) < 1e15 else f"{value:.8g}"


def roles_in(name: str, members: list[Any], edges: pd.DataFrame, directed: bool) -> dict[Any, str]:
    """Each member's role in a subgraph whose shape has this name."""
    pairs = edges.loc[edges["source"] != edges["target"], ["source", "target"]].drop_duplicates()
    if pairs.empty or name in _OF_EQUALS:
        return dict.fromkeys(members, "member")
    senders, receivers = pairs["source"].value_counts(), pairs["target"].value_counts()
    receiving, sending = set(receivers.index), set(senders.index)
    roles = {it: _BY_LINKS.get((it in receiving, it in sending), "member") for it in members}
    match name:
        case "fan-in":
            hub = receivers.index[0]
            crowd = pairs["source"][pairs["target"].isin([hub])]
            return roles | dict.fromkeys(crowd, "sender") | {hub: "collector"}
        case "fan-out":
            hub = senders.index[0]
            crowd = pairs["target"][pairs["source"].isin([hub])]
            others = dict.fromkeys(members, "sender")
            return others | dict.fromkeys(crowd, "receiver") | {hub: "source"}
        case "star":
            centre = pd.concat([pairs["source"], pairs["target"]]).value_counts().index[0]
            return dict.fromkeys(members, "spoke") | {centre: "centre"}
        case "scatter-gather":
            ends = {senders.index[0]: "source", receivers.index[0]: "collector"}
            return dict.fromkeys(members, "intermediary") | ends
    return roles if directed else dict.fromkeys(members, "member")


def subgraph_sentence(name: str, roles: dict[Any, str], edges: pd.DataFrame) -> str:
    """`A fan-in from 11 nodes into A7: 11 relationships of 900 to 990, 10,400 in all, ...`."""
    cast: dict[str, list[Any]] = {}
    for member, role in roles.items():
        cast.setdefault(role, []).append(member)
    told, weights = counted(len(edges), "relationship"), edges["weight"].astype(float)
    summed = weights.count() > 1 and name not in _PASSING_ON
    total = f", {to_the_cent(weights.sum())} in all" if summed else ""
    onward = edges["source"] != edges["target"]

    def through(end: str, node: Any) -> str:
        return to_the_cent(weights[onward & edges[end].isin([node])].sum())

    # The edges come from the database as it is now, so a role may have lost its node.
    match name, cast:
        case "single node", _:
            place = "A single node"
        case "pair", {"source": [source], "receiver": [receiver]}:
            place = f"A pair from {source} to {receiver}"
        case "fan-in", {"collector": [hub], "sender": crowd}:
            place = f"A fan-in from {counted(len(crowd), 'node')} into {hub}"
            if not (onward & edges["target"].isin([hub])).all():  # What goes on would count twice.
                total = f", with {through('target', hub)} gathered"
        case "fan-out", {"source": [hub], "receiver": crowd}:
            place = f"A fan-out from {hub} to {counted(len(crowd), 'node')}"
            if not (onward & edges["source"].isin([hub])).all():
                total = f", with {through('source', hub)} sent"
        case "star", {"centre": [hub], "spoke": crowd}:
            place = f"A star of {counted(len(crowd), 'node')} around {hub}"
        case "scatter-gather", {"source": [start], "intermediary": crowd, "collector": [end]}:
            place = f"A scatter-gather from {start} through {counted(len(crowd), 'node')} to {end}"
            total = f", with {through('source', start)} sent and {through('target', end)} gathered"
        case "chain", {"source": [start], "receiver": [end]}:
            place = f"A chain of {counted(len(roles), 'node')} from {start} to {end}"
        case "comb", {"source": [start]}:
            place = f"A comb of {counted(len(roles), 'node')} from {start}"
        case _:
            place = f"A {name} {'with' if ' of ' in name else 'of'} {counted(len(roles), 'node')}"
    if edges.empty:
        return f"{place}."
    if weights.count():
        extremes = dict.fromkeys(map(to_the_cent, (weights.min(), weights.max())))
        told += f" of {' to '.join(extremes)}{total}"
    return f"{place}: {told}{_period(edges['time'].dropna())}."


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
        total = "" if weights.empty else f" ({to_the_cent(weights.sum())})"
        links += [f"{word} {counted(other[rows].nunique(), 'node')}{total}"] * bool(rows.any())
    return f"{node} is {article} {role}{f', with links {listed(links)}' * bool(links)}."
