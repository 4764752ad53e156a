"""One node explained: its score, the rule that covers it, and that rule elsewhere."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import pandas as pd

from graphad_neo4j.errors import InputError
from graphad_neo4j.explanation_roles import roles_in, subgraph_sentence
from graphad_neo4j.explanation_signals import Signal, signals_of
from graphad_neo4j.explanation_sources import SHOWN, Facts, ResultSource, Source
from graphad_neo4j.explanation_text import sections
from graphad_neo4j.grammar.differences import COMMON_FROM
from graphad_neo4j.grammar.lift import Lift
from graphad_neo4j.grammar.patterns import patterns_of
from graphad_neo4j.grammar.shape import Shape
from graphad_neo4j.result import Result
from graphad_neo4j.subgraphs import OWN_COLUMNS, STATUSES
from graphad_neo4j.wording import counted, printable

_NONE = "there is no structural explanation"


@dataclass(frozen=True)
class Rule:
    id: str
    name: str
    sentence: str
    instances: int
    """The subgraphs that it covers in the parse."""
    support: int | None = None
    """The matches of its shape in the whole graph; with `support_capped`, a lower bound."""
    support_capped: bool | None = None
    nearest_rule_id: str | None = None
    difference: str | None = None
    monitor: str | None = None


@dataclass(frozen=True, repr=False)
class Explanation:
    id: Hashable
    label: str
    values: dict[str, Any]
    """The node's result columns."""
    directed: bool
    signals: list[Signal] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    """The rules that cover it, from the one that is explained outwards."""
    subgraph_id: str | None = None
    sentence: str = ""
    """The covered subgraph, with its amounts and times."""
    role: str | None = None
    roles: dict[Any, str] = field(default_factory=dict)
    members: list[Any] = field(default_factory=list)
    edges: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Those of the covered subgraph: source, target, type, weight and time."""
    strays: int = 0
    """How many links between the members are no part of the rule's shape."""
    children: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The subgraphs one step inside this one."""
    similar: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The highest-scoring other subgraphs of the rule; and below, those of each status."""
    confirmed: pd.DataFrame = field(default_factory=pd.DataFrame)
    clean: pd.DataFrame = field(default_factory=pd.DataFrame)
    leads: pd.DataFrame = field(default_factory=pd.DataFrame)
    counts: dict[str, int] = field(default_factory=dict)
    """How many other subgraphs have each status."""
    lift: Lift | None = None
    """Without what this subgraph, its case and its ring add to the rule's."""
    structural: bool | None = False
    """Whether the shape explains the node; None if the evidence cannot tell."""
    conclusion: str = f"No rule covers it, so {_NONE}."

    def to_dict(self) -> dict[str, Any]:
        tables = {name: each for name, each in vars(self).items() if isinstance(each, pd.DataFrame)}
        return asdict(self) | {name: each.to_dict("records") for name, each in tables.items()}

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(map(printable, each)) for each in sections(self).values())

    def _repr_html_(self) -> str:
        from graphad_neo4j.views.notebook import explanation_html

        return explanation_html(self)


def explain(result: Result, node_id: Hashable, up: int = 0) -> Explanation:
    return explain_from(ResultSource(result), node_id, up)


def explain_from(source: Source, node_id: Hashable, up: int) -> Explanation:
    """With `up`, by the rule that lies so many steps further out."""
    node_id, label, values = source.node(node_id)
    bare = Explanation(node_id, label, values, source.directed, signals_of(values, source.steps()))
    depth = len(values.get("rule_ids", ()))
    if not isinstance(up, int) or not 0 <= up < max(depth, 1):
        raise InputError(
            f"{node_id} lies within {counted(depth, 'rule')}, so 'up' (--up) can be "
            f"{f'0 to {depth - 1}' if depth > 1 else 'only 0'}, not {up!r}."
        )
    if not depth:
        return bare
    subgraph_id = values["subgraph_id"].rsplit("/", up + 1)[0] + "/"
    rules = source.rules(values["rule_ids"][up:])
    rule, cover = rules[0], source.cover(subgraph_id, rules[0])
    if cover is None:
        why = "Only part of its subgraph is stored, because only flagged nodes were written."
        return replace(bare, structural=None, conclusion=why)
    members, children = cover.members["id"].tolist(), _children(source, subgraph_id, cover.members)
    name = rule["name"]
    if len(children) and not name.endswith(" of subgraphs"):  # its nodes have another shape
        name += " of nodes and subgraphs"
    roles = roles_in(name, members, cover.edges, source.directed)
    lift = _lift_elsewhere(rule, cover.facts)
    structural, conclusion = _conclusion(rule, lift, len(members), cover.counts)
    others = cover.others[["subgraph_id", "score", "members"]]
    confirmed, clean, leads = (
        others[cover.others["status"] == each].head(SHOWN).reset_index(drop=True)
        for each in STATUSES
    )
    return replace(
        bare,
        rules=[
            Rule(**{it.name: row[it.name] for it in fields(Rule) if it.name in row})
            for row in rules
        ],
        subgraph_id=subgraph_id,
        sentence=subgraph_sentence(name, roles, cover.edges),
        role=roles[node_id],
        roles=roles,
        members=members,
        edges=cover.edges,
        strays=int(cover.facts["strays"]),
        children=children,
        similar=others.head(SHOWN),
        confirmed=confirmed,
        clean=clean,
        leads=leads,
        counts=cover.counts,
        lift=lift,
        structural=structural,
        conclusion=conclusion,
    )


def _children(source: Source, subgraph_id: str, members: pd.DataFrame) -> pd.DataFrame:
    depth, inner = subgraph_id.count("/"), members[members["subgraph_id"] != subgraph_id]
    paths = ["/".join(each.split("/")[: depth + 1]) + "/" for each in inner["subgraph_id"]]
    children = (
        inner.assign(subgraph_id=paths, rule_id=[each[-depth - 1] for each in inner["rule_ids"]])
        .groupby(["subgraph_id", "rule_id"], as_index=False)
        .agg(score=("score", "max"), members=("id", list))
    )
    names = {each["id"]: each["name"] for each in source.rules(list(set(children["rule_id"])))}
    children.insert(2, "name", children["rule_id"].map(names))
    return children.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _lift_elsewhere(rule: Facts, subgraph: Facts) -> Lift | None:
    if not rule.get("reviewed"):
        return None
    totals = rule["reviewed"], rule["confirmed"], rule["reviewed"] * rule["base_rate"]
    rest = [total - subgraph.get(own, 0) for total, own in zip(totals, OWN_COLUMNS, strict=True)]
    limit = rule["p_limit"] if rule["significant"] else -1
    return Lift.of(rest[0], rest[1], round(rest[2], 9), limit) if rest[0] else None


def _conclusion(
    rule: Facts, lift: Lift | None, size: int, counts: dict[str, int]
) -> tuple[bool | None, str]:
    if rule["name"] == "single node":
        return False, f"Its rule covers nothing else, so {_NONE}."
    if lift and lift.significant:
        return True, "This shape goes with known anomalies."
    if "support" not in rule:
        fixed = patterns_of(Shape.from_text(rule["shape"]))
        why = "Its matches were not counted" if fixed else "It has no fixed pattern to search for"
        return None, f"{why}, so this rule has no support or lift."
    if rule["support"] < COMMON_FROM:
        if lift:
            return None, "The reviewed matches do not show that this shape goes with anomalies."
        if counts["confirmed"] or counts["clean"]:
            return None, (
                "It is open whether the shape is a bad sign. The reviewed subgraphs below are no "
                "test of it: their labels taught the grammar, came after the run, or lie at no "
                "separate match's centre."
            )
        return None, "Without other reviewed matches, it is open whether the shape is a bad sign."
    if size > (smallest := len(patterns_of(Shape.from_text(rule["shape"]))[0].labels)):
        return None, (
            f"From {smallest} nodes up the shape is common, so only its size, amounts or times "
            "could set this subgraph apart."
        )
    return False, f"The shape is common, so {_NONE}."
