"""One node explained, in words: its score, the rule that covers it, and that rule elsewhere."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from graphad_neo4j.result import Result, ranking_column
from graphad_neo4j.subgraphs import covered_edges, members_of, similar_subgraphs
from graphad_neo4j.wording import abridged, amount, counted, listed, moment, printable

SIMILAR_SHOWN = 5
_EDGES_SHOWN, _MEMBERS_SHOWN = 12, 5


@dataclass(frozen=True)
class Rule:
    id: str
    name: str
    sentence: str
    instances: int


@dataclass(frozen=True, repr=False)
class Explanation:
    id: Hashable
    label: str
    values: dict[str, Any]
    """The node's result columns."""
    directed: bool
    rules: list[Rule] = field(default_factory=list)
    """The rules that cover it, from the innermost outwards."""
    members: list[Any] = field(default_factory=list)
    edges: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Those of the covered subgraph: source, target, type, weight and time."""
    similar: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The highest-scoring other subgraphs of the innermost rule."""
    strays: int = 0
    """How many links between the members are no part of the rule's shape."""

    def to_dict(self) -> dict[str, Any]:
        tables = {name: getattr(self, name).to_dict("records") for name in ("edges", "similar")}
        return {**asdict(self), **tables}

    def __repr__(self) -> str:
        return "\n".join(map(printable, [*self._about_node(), *self._about_rule()]))

    def _about_node(self) -> Iterator[str]:
        values = self.values
        names_label = str(self.id).startswith((f"{self.label}:", f"{self.label}#"))
        subject = str(self.id) if names_label else f"{self.label} {self.id}".strip()
        if (ranking := ranking_column(values)) is None:
            yield f"{subject}."
        elif "flagged" in values:
            verdict = "flagged" if values["flagged"] else "not flagged"
            yield f"{subject} is {verdict}, with a score of {values['score']:.2f}."
        else:
            yield f"{subject} has {ranking} {amount(values[ranking])}."
        if "reason" in values:
            yield values["reason"]

    def _about_rule(self) -> Iterator[str]:
        yield ""
        if not self.rules:
            yield "No rule covers it, so there is no structural explanation."
            return
        rule, *outer = self.rules
        yield f"Its rule is {rule.id} ({rule.name}): {rule.sentence}"
        yield (
            f"Here the rule covers {counted(len(self.members), 'node')} and "
            f"{counted(len(self.edges), 'relationship')} (subgraph {self.values['subgraph_id']})."
        )
        yield from self._edge_lines()
        if self.strays:
            yield f"Beside the rule's shape, these nodes have {counted(self.strays, 'stray link')}."
        if outer:
            yield f"That lies within {listed([f'{each.id} ({each.name})' for each in outer])}."
        yield ""
        if rule.instances == 1:
            yield "The rule occurs nowhere else."
            return
        others = counted(rule.instances - 1, "other subgraph")
        ending = ":" if len(self.similar) == rule.instances - 1 else ", such as:"
        yield f"The same rule covers {others}{ending if len(self.similar) else '.'}"
        for other in self.similar.to_dict("records"):
            score = f"score {other['score']:.2f}  " if "score" in self.values else ""
            yield f"  {score}{abridged(other['members'], _MEMBERS_SHOWN)}"

    def _edge_lines(self) -> Iterator[str]:
        edges = self.edges
        if len(edges) == 0:
            return
        if edges["weight"].notna().any():
            heaviest = edges["weight"].astype(float).nlargest(_EDGES_SHOWN)
            edges = edges.loc[heaviest.index.sort_values()]
        tip = ">" if self.directed else ""
        cells = [
            (
                f"{edge['source']} -{edge['type']}-{tip} {edge['target']}",
                "" if pd.isna(edge["weight"]) else amount(edge["weight"]),
                "" if pd.isna(edge["time"]) else moment(edge["time"]),
            )
            for edge in edges.head(_EDGES_SHOWN).to_dict("records")
        ]
        link_width, weight_width = (max(len(row[column]) for row in cells) for column in (0, 1))
        for link, weight, time in cells:
            yield f"  {link:<{link_width}}  {weight:>{weight_width}}  {time}".rstrip()
        if rest := len(self.edges) - len(cells):
            yield f"  and {rest:,} more"


def explain(result: Result, node_id: Hashable) -> Explanation:
    graph = result.graph
    position = graph.position(node_id)
    shown = [column.name for column in result.columns if column.stored == "always"]
    [(node_id, row)] = result.nodes.iloc[[position]].filter(shown).to_dict("index").items()
    values = {str(name): value for name, value in row.items() if not _is_missing(value)}
    about = (node_id, str(graph.labels[position]), values, graph.directed)
    if "rule_id" not in values:
        return Explanation(*about)
    values["rule_ids"] = list(values["rule_ids"])
    rules = result.rules.loc[values["rule_ids"], ["name", "sentence", "instances"]]
    [members] = members_of(result, [values["subgraph_id"]]).values()
    return Explanation(
        *about,
        rules=[Rule(*row) for row in rules.itertuples()],
        members=graph.ids[members].tolist(),
        edges=covered_edges(result, node_id).loc[:, "source":],
        similar=similar_subgraphs(result, node_id, SIMILAR_SHOWN).drop(columns="rule_id"),
        strays=int(result.subgraphs["strays"].loc[values["subgraph_id"]]),
    )


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))
