"""What the exports for Bloom and Browser are made from: a schema, and finished queries."""

from dataclasses import dataclass, field
from typing import Literal

from graphad_neo4j.template_files import Parameter

DataType = Literal["string", "bigint", "number", "boolean", "array", "DateTime", "Point"]

CASE, RULE, RUN = "GraphadCase", "GraphadRule", "GraphadRun"
OWN_COLORS = {CASE: "#DA7194", RULE: "#C990C0", RUN: "#D9D9D9"}
# No reds or oranges: those are for scores.
COLORS = ["#4C8EDA", "#8DCC93", "#57C7E3", "#D9C8AE", "#569480", "#A5ABB6", "#9B8FD9", "#B5CC6A"]
SCORE_COLORS = ("#F0552B", "#F79767", "#FFD86E")
ALERT, CLEARED, PLAIN = "#D7263D", "#959AA1", "#A5ABB6"


@dataclass(frozen=True)
class Scale:
    """The properties that say how odd something is."""

    score: str
    steps: tuple[float, ...]
    """The scores from which each of SCORE_COLORS applies, highest first."""
    flag: str | None


@dataclass(frozen=True)
class Group:
    """A label or a relationship type."""

    name: str
    properties: dict[str, DataType]
    caption: str | None = None
    """The property that says best which one it is."""
    scale: Scale | None = None
    key: str | None = None

    @property
    def all_properties(self) -> dict[str, DataType]:
        """With those of the scale, which a sample may miss."""
        if self.scale is None:
            return self.properties
        flag: dict[str, DataType] = {self.scale.flag: "boolean"} if self.scale.flag else {}
        return {**self.properties, self.scale.score: "number", **flag}


@dataclass(frozen=True)
class Query:
    words: str
    purpose: str
    cypher: str
    writes: bool
    parameters: dict[Parameter, str | None] = field(default_factory=dict)
    """Those that the words name, each with a query for values to suggest."""
    labels: list[str] = field(default_factory=list)
    """For an action: the labels of the nodes that it can be used on."""


@dataclass(frozen=True)
class Workbench:
    prefix: str
    labels: list[Group]
    """The scored ones first, since a node with several labels looks like its first."""
    types: list[Group]
    links: list[tuple[str, str, str]]
    """Source label, type and target label."""
    phrases: list[Query]
    actions: list[Query]
    saved: list[Query]
    """For Browser, which shows tables too."""

    def marked(self, words: str) -> str:
        """So that two prefixes can share a perspective."""
        return words if self.prefix == "graphad" else f"{self.prefix}: {words}"

    def color(self, label: str) -> str:
        place = [each.name for each in self.labels].index(label)
        return OWN_COLORS.get(label, COLORS[place % len(COLORS)])
