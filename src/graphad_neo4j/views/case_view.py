"""A case with all that the report shows around it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from graphad_neo4j.views.drawing import Drawing
from graphad_neo4j.views.overview import dated
from graphad_neo4j.views.pictures import Painter, shown_nodes
from graphad_neo4j.views.source import LOOK_ALIKES, Level, Link, Record, Source, Subgraph, outwards
from graphad_neo4j.wording import counted

_MOST_PARTS = 5


@dataclass
class Case:
    rank: int
    row: Record
    tick: int

    @cached_property
    def members(self) -> list[str]:
        return list(map(str, self.row["members"]))

    @property
    def lead(self) -> str:
        return str(self.row["lead"])

    @property
    def title(self) -> str:
        return pattern_name(self.row["pattern"])

    @property
    def is_star(self) -> bool:
        return bool(self.row["pattern"] == "star")

    @cached_property
    def links(self) -> list[Link]:
        """The evidence, in the order of time."""
        edges = json.loads(self.row["evidence"])
        return [Link(**edge | {"time": dated(edge.get("time"), self.tick)}) for edge in edges]

    @property
    def total(self) -> float | None:
        weights = [each.weight for each in self.links if each.weight is not None]
        return sum(weights) if weights else None

    @property
    def period(self) -> list[datetime | float]:
        times = sorted({each.time for each in self.links if each.time is not None})
        return times[:: max(len(times) - 1, 1)]


def cases_of(source: Source) -> list[Case]:
    return [Case(rank, row, source.overview.tick) for rank, row in enumerate(source.cases(), 1)]


def painter_for(source: Source, shown: Iterable[Case | Subgraph]) -> Painter:
    """With the labels and scores of the nodes that these drawings have."""
    named: set[str] = set()
    for each in shown:
        is_star = isinstance(each, Case) and each.is_star
        named.update(shown_nodes(each.members, each.links, each.lead, is_star))
    return Painter(list(source.overview.labels), source.nodes(named), source.run.directed)


def pattern_name(pattern: str) -> str:
    joined = pattern.startswith(("fan_", "scatter_", "gather_"))
    return pattern.replace("_", "-" if joined else " ").capitalize()


@dataclass(frozen=True)
class Surroundings:
    """The rules, subgraphs and nodes around some cases, fetched in a few steps for all."""

    rules: dict[str, Record]
    levels: dict[str, Level]
    subgraphs: dict[str, Subgraph]
    painter: Painter
    whole: bool
    children: dict[str, list[Level]] = field(default_factory=lambda: defaultdict(list))
    thumbnails: dict[str, Drawing] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, cases: list[Case]) -> Surroundings:
        rules = source.rules()
        covered = [each.row for each in cases if each.row.get("rule_id") in rules]
        wanted = {each["subgraph_id"] for each in covered}
        wanted |= {it for each in covered for it in rules[each["rule_id"]]["top_instances"]}
        levels = source.levels({each.partition("/")[0] for each in wanted})
        subgraphs = source.subgraphs(sorted(wanted & levels.keys()))
        painter = painter_for(source, [*cases, *subgraphs.values()])
        around = cls(rules, levels, subgraphs, painter, source.run.whole)
        for subgraph_id, level in levels.items():
            around.children[subgraph_id[:-1].rpartition("/")[0] + "/"].append(level)
        return around

    def rule_of(self, case: Case) -> Record | None:
        """None also for a judged case whose subgraph later runs no longer have."""
        covered = case.row.get("subgraph_id") in self.subgraphs
        return self.rules.get(case.row["rule_id"]) if covered else None

    def outer(self, subgraph_id: str) -> list[tuple[str, str]]:
        """Name and size of each subgraph, from the outermost to this one."""
        return [self._caption(self.levels[each]) for each in outwards(subgraph_id)[::-1]]

    def inner(self, subgraph_id: str) -> list[tuple[str, str]]:
        """The same for the largest subgraphs directly within it."""
        parts = sorted(self.children[subgraph_id], key=lambda each: (-each.size, each.rule_id))
        more = [("", f"and {len(parts) - _MOST_PARTS:,} more")] * (len(parts) > _MOST_PARTS)
        return [*map(self._caption, parts[:_MOST_PARTS]), *more]

    def _caption(self, level: Level) -> tuple[str, str]:
        name = self.rules.get(level.rule_id, {}).get("name", "subgraph")
        return name, counted(level.size, "node" if self.whole else "stored node")

    def thumbnail(self, subgraph_id: str) -> Drawing:
        """Kept, as the cases of one rule share their look-alikes."""
        if subgraph_id not in self.thumbnails:
            it = self.subgraphs[subgraph_id]
            drawing = self.painter.subgraph(it.members, it.links, it.lead, small=True)
            self.thumbnails[subgraph_id] = drawing
        return self.thumbnails[subgraph_id]

    def look_alikes(self, subgraph_id: str) -> list[str]:
        best = self.rules[self.levels[subgraph_id].rule_id]["top_instances"]
        others = [each for each in best if each != subgraph_id and each in self.subgraphs]
        return others[:LOOK_ALIKES]
