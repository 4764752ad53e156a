"""The ways in which an edge can be stored, each as a Cypher pattern over source, via and target."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.values import times
from graphad_neo4j.store.cypher import any_of, literal, name, where
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.values import moment_of


@dataclass(frozen=True)
class Layout:
    pattern: str
    """Binds `source`, `via` and `target`."""
    carriers: str
    """Binds `it` to everything that can be a `via`."""
    conditions: tuple[str, ...]
    type_names: list[str]
    type_code: str
    """An expression for the edge's position in `type_names`."""
    weight: str | None
    time: str | None

    def match(self, *conditions: str, path: str = "") -> str:
        return f"MATCH {path}{self.pattern} {where(*conditions, *self.conditions)}"

    def type_name(self) -> str:
        return f"[{', '.join(map(literal, self.type_names))}][{self.type_code}]"


def layout_of(projection: Projection, types: list[str], dated: bool) -> Layout:
    """`types` are the projection's own, or else all that the database has."""
    time = f"via.{name(projection.time)}" if projection.time else None
    weight = f"via.{name(projection.weight)}" if projection.weight else None
    conditions = time_conditions(projection, time, dated)
    if projection.transfer:
        assert projection.from_type is not None
        assert projection.to_type is not None
        # With one type on both sides, only the arrows tell sender from receiver.
        arrow = "->" if projection.from_type == projection.to_type else "-"
        pattern = (
            f"(source)-[:{name(projection.from_type)}]{arrow}(via:{name(projection.transfer)})"
            f"-[:{name(projection.to_type)}]{arrow}(target)"
        )
        names, code = [projection.transfer], "0"
        carriers = f"(it:{name(projection.transfer)})"
    elif projection.shared:
        link, shared = f"-[{any_of(types)}]-", any_of(projection.shared)
        pattern = f"(source){link}(via{shared}){link}(target)"
        few = f"{sharers('via', projection, types)} <= {projection.hub_limit}"
        conditions = (few, "id(source) < id(target)")
        names = [f"SHARED_{label}" for label in projection.shared]
        code = _first_true([f"via:{name(label)}" for label in projection.shared])
        carriers = f"(it{shared})"
    else:
        pattern = f"(source)-[via{any_of(types)}]->(target)"
        names, code = types, _first_true([f"via:{name(each)}" for each in types])
        carriers = f"()-[it{any_of(types)}]->()"
    return Layout(pattern, carriers, conditions, names, code, weight, time)


def sharers(node: str, projection: Projection, types: list[str]) -> str:
    """How many share this node. Counting stops just past the limit, so that a hub costs no more."""
    links = f"({node})-[{any_of(types)}]-({any_of(projection.labels)})"
    return f"COUNT {{ MATCH {links} RETURN 1 LIMIT {projection.hub_limit + 1} }}"


def _first_true(tests: list[str]) -> str:
    branches = " ".join(f"WHEN {test} THEN {index}" for index, test in enumerate(tests))
    return f"CASE {branches} END" if len(tests) > 1 else "0"


def time_conditions(projection: Projection, time: str | None, dated: bool) -> tuple[str, ...]:
    """Drops on the server what is known to be out of range. The graph's assembly does the rest."""
    if time is None:
        return ()
    value = f"({moment_of(time)}).epochMillis" if dated else time
    return tuple(
        f"coalesce({value} {comparison} {_bound(projection, option, dated)}, true)"
        for option, comparison in (("since", ">="), ("until", "<"))
        if getattr(projection, option) is not None
    )


def _bound(projection: Projection, option: str, dated: bool) -> float:
    bound = getattr(projection, option)
    if dated:
        spelled = pd.Series([str(bound).removesuffix(".0")])
        if np.isnat(moment := times(spelled, option, projection.date_order)[0]):
            raise InputError(f"'{option}' must be a date such as 2024-03-31, not {bound!r}.")
        return int(moment.astype("datetime64[ms]").astype(np.int64))
    if not np.isfinite(number := pd.to_numeric(bound, errors="coerce")):
        raise InputError(
            f"The times are plain numbers, so '{option}' must be a number too, not {bound!r}."
        )
    return float(number)
