"""The nearest common rule: the largest one that a rule contains, and what the rule adds to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from operator import le

from graphad_neo4j.grammar.patterns import Arc, Pattern, search_order
from graphad_neo4j.wording import listed

COMMON_FROM = 50
"""A shape with so many matches is common."""
_DEGREES = 4


def nearest(pattern: Pattern, others: Mapping[int, Pattern]) -> tuple[int, dict[int, int]] | None:
    """The first of `others` that is a proper part of `pattern`, and where its nodes lie in it."""
    for rule, other in others.items():
        smaller = len(other.arcs) < len(pattern.arcs) and len(other.labels) <= len(pattern.labels)
        if not (smaller and other.arcs and all(map(le, _outline(other), _outline(pattern)))):
            continue
        if places := _embedded(other, pattern, {}):
            return rule, places
    return None


@lru_cache(maxsize=4096)
def _outline(pattern: Pattern) -> list[int]:
    """Counts in which no part exceeds the whole: the highest degrees, out, in and either way."""
    pairs = {arc[:2] for arc in pattern.arcs}
    links = {frozenset(pair) for pair in pairs}
    ends = [u for u, _ in pairs], [v for _, v in pairs], [end for link in links for end in link]
    tops = (
        [*sorted(Counter(each).values(), reverse=True), *[0] * _DEGREES][:_DEGREES] for each in ends
    )
    return [len(pairs) - len(links), *chain.from_iterable(tops)]


def _embedded(part: Pattern, whole: Pattern, places: dict[int, int]) -> dict[int, int] | None:
    if len(places) == len(part.labels):
        return places
    node = search_order(part)[len(places)]
    known = {node, *places}
    arcs = [arc for arc in part.arcs if node in arc[:2] and known.issuperset(arc[:2])]
    for place, label in enumerate(whole.labels):
        if label == part.labels[node] and place not in places.values():
            tried = {**places, node: place}
            fits = all((tried[u], tried[v], kind) in whole.arcs for u, v, kind in arcs)
            if fits and (found := _embedded(part, whole, tried)):
                return found
    return None


def addition(whole: Pattern, part: Pattern, places: dict[int, int], directed: bool) -> str:
    """`one PAID link back`, or `one Shop node with 2 BOUGHT links`."""
    kept = {(places[u], places[v], kind) for u, v, kind in part.arcs}
    added = {(u, v, kind) for u, v, kind in whole.arcs - kept if directed or u < v}
    among = {arc for arc in added if set(arc[:2]) <= set(places.values())}
    back = {arc for arc in among if directed and _leads(kept, arc[1], arc[0])}
    ways = ((back, "back"), (among - back, "across"))
    parts = [f"{_links(arcs)} {way}" for arcs, way in ways if arcs]
    if new := [label for node, label in enumerate(whole.labels) if node not in places.values()]:
        parts.append(f"{_numbered(new, 'node')} with {_links(added - among)}")
    return listed(parts)


def _leads(arcs: set[Arc], start: int, end: int) -> bool:
    reached = {start}
    while onward := {target for source, target, _ in arcs if source in reached} - reached:
        reached |= onward
    return end in reached


def _links(arcs: Iterable[Arc]) -> str:
    return _numbered([kind for _, _, kind in arcs], "link")


def _numbered(kinds: list[str], noun: str) -> str:
    return listed(
        [
            " ".join(filter(None, ["one" if count == 1 else str(count), kind, noun]))
            + "s" * (count > 1)
            for kind, count in sorted(Counter(kinds).items())
        ]
    )
