"""Comparing two cases: whether they are the same one, and whether it has changed materially."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from graphad_neo4j.wording import amount, counted

Edge: TypeAlias = dict[str, Any]
_MANY = 10
"""So many new relationships count even where their amounts are small."""
_SOMEWHAT, _CLEARLY = 1.2, 1.5


class Standing(NamedTuple):
    """How a case's member stands in the whole graph."""

    oddness: float | None
    """Of the node by itself, with 1 where it would be flagged. None if no method measured it."""
    relationships: int
    weight: float


@dataclass(eq=False)
class Sighting:
    """One row of a table of cases, with all ids as text."""

    case_id: str
    method: str
    pattern: str
    lead: str
    members: frozenset[str]
    rule_id: str | None
    relationships: int
    evidence: str
    lasting: bool
    standing: str
    verdict: str | None
    previous_id: str | None

    @classmethod
    def all_in(cls, cases: pd.DataFrame) -> list[Sighting]:
        table = cases.reset_index()[[each.name for each in fields(cls)]].astype(object)
        table["lead"] = table["lead"].map(str)
        table["members"] = table["members"].map(lambda ids: frozenset(map(str, ids)))
        return [cls(*row) for row in table.where(table.notna(), None).to_numpy()]

    @cached_property
    def edges(self) -> list[Edge]:
        return list(json.loads(self.evidence))

    @cached_property
    def suspects(self) -> dict[str, Standing]:
        """The members that a verdict is about. The others are witnesses."""
        return {member: Standing(*values) for member, values in json.loads(self.standing).items()}


def is_same(one: Sighting, other: Sighting) -> bool:
    """Most members are shared, or one has grown out of the other."""
    if one.lasting and other.lasting and one.lead == other.lead:
        return True
    shared, sizes = len(one.members & other.members), (len(one.members), len(other.members))
    if 2 * shared > max(sizes):
        return True
    grown = one.method == other.method and 2 * shared > min(sizes)
    return grown and 2 * _shared_edges(one, other) > min(len(one.edges), len(other.edges))


def closeness(one: Sighting, other: Sighting) -> float:
    """From 0 to 2: the share of members, plus that of evidence, that two cases have in common."""
    members = len(one.members & other.members) / len(one.members | other.members)
    if one.evidence == other.evidence:
        return members + 1
    return members + _shared_edges(one, other) / max(len(one.edges), len(other.edges), 1)


def bears_on(judged: Sighting, found: Sighting) -> bool:
    """Whether a verdict may have settled a finding. That can be a mere part of what was judged."""
    if is_same(judged, found):
        return True
    if found.lasting:
        within = found.lead in judged.suspects
    else:
        shared = len(judged.members & found.members)
        within = 2 * shared > min(len(judged.members), len(found.members))
    return within and ((found.lasting and judged.lasting) or _shared_edges(judged, found) > 0)


def material_change(found: Sighting, judged: Sequence[Sighting]) -> str | None:
    """What the reviewers of these cases have not seen, as a clause, if it is worth a new review."""
    for member, now in found.suspects.items():
        before = [each.suspects[member] for each in judged if member in each.suspects]
        changes = [_growth(member, then, now) for then in before]
        if changes and all(changes):
            return changes[0]
        if found.lasting and not before and (now.oddness or 0) > _CLEARLY:
            return f"{member} has come to stand out by itself"
    # A habit brings new relationships all the time, so only its size and oddness tell.
    if found.lasting and any(each.lasting and found.lead in each.suspects for each in judged):
        return None
    return _new_evidence(found, judged)


def _growth(member: str, then: Standing, now: Standing) -> str | None:
    if then.oddness is None or now.oddness is None or now.oddness <= 1:
        return None
    if now.relationships >= max(2 * then.relationships, then.relationships + _MANY):
        return f"{member} now has {now.relationships:,} relationships, not {then.relationships:,}"
    if now.weight > 2 * then.weight and now.oddness >= _SOMEWHAT * then.oddness:
        return f"{member} now has a total of {amount(now.weight)}, not {amount(then.weight)}"
    return f"{member} now stands out twice as much" if now.oddness >= 2 * then.oddness else None


def _new_evidence(found: Sighting, judged: Sequence[Sighting]) -> str | None:
    """Material is half as much again as a judged case, or most of what is there now."""
    total_then = sum(each.relationships for each in judged)
    edges = found.edges
    if cut := [each for each in judged if each.relationships > len(each.edges)]:
        if 2 * found.relationships >= 3 * total_then:
            return f"it now has {found.relationships:,} relationships, not {total_then:,}"
        for each in cut:
            edges = _beyond_the_cut(each, edges)
    timed, weighted = (_all_have(column, [found, *judged]) for column in ("time", "weight"))
    counts, weights = _tally(edges, timed)
    weight_then = 0.0
    for each in judged:
        seen_counts, seen_weights = _tally(each.edges, timed)
        counts -= seen_counts
        weights -= seen_weights
        # Not their sum, or each further occasion would have to be larger than the last.
        weight_then = max(weight_then, seen_weights.total())
    count, weight = counts.total(), weights.total()
    weight_now = _tally(found.edges, timed)[1].total()
    weighted = weighted and weight_now > 0
    if weighted and weight and (2 * weight >= weight_then or 2 * weight > weight_now):
        if not count:
            return f"its amounts have grown by {amount(weight)}"
        return f"it has {counted(count, 'new relationship')}, adding {amount(weight)}"
    many = 2 * count >= total_then or 2 * count > len(found.edges)
    if many and count >= (_MANY if weighted else 1):
        return f"it has {counted(count, 'new relationship')}"
    return None


def _beyond_the_cut(judged: Sighting, edges: list[Edge]) -> list[Edge]:
    """Without those that may have been part of a case whose evidence was too long to keep whole."""
    lightest = min(each.get("weight") or 0 for each in judged.edges)
    latest = max((each["time"] for each in judged.edges if each.get("time")), default=None)

    def was_cut(edge: Edge) -> bool:
        time: Any = edge.get("time")
        later = latest is not None and type(time) is type(latest) and time > latest
        known = edge["source"] in judged.members or edge["target"] in judged.members
        return known and not later and (edge.get("weight") or 0) <= lightest

    return [edge for edge in edges if not was_cut(edge)]


def _all_have(column: str, cases: Iterable[Sighting]) -> bool:
    """A projection may have been read with times or weights once, and without them later."""
    return all(column in each.edges[0] for each in cases if each.edges)


def _tally(edges: list[Edge], timed: bool) -> tuple[Counter[Any], Counter[Any]]:
    """Numbers and amounts by ends, type and time. An amount that is corrected stays the same."""
    counts: Counter[Any] = Counter()
    weights: Counter[Any] = Counter()
    for edge in edges:
        key = edge["source"], edge["target"], edge["type"], timed and edge["time"]
        counts[key] += 1
        weights[key] += edge.get("weight") or 0
    return counts, weights


def _shared_edges(one: Sighting, other: Sighting) -> int:
    timed = _all_have("time", [one, other])
    return (_tally(one.edges, timed)[0] & _tally(other.edges, timed)[0]).total()
