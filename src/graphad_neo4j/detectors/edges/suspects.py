"""The oddest relationships as suspects, each with its reason in words."""

from collections import defaultdict

import numpy as np

from graphad_neo4j.arrays import Array, Ints
from graphad_neo4j.detectors.edges.bursts import PAIR, SOURCE, TARGET
from graphad_neo4j.detectors.edges.evidence import AMOUNT, BURST, LINK, OUTSIZE, PATTERNS, Evidence
from graphad_neo4j.detectors.edges.kinds import Kinds, ends_of
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Suspect
from graphad_neo4j.wording import amount, counted

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def suspects_among(graph: Graph, kinds: Kinds, evidence: Evidence, rows: Ints) -> list[Suspect]:
    """One suspect for each of `rows`, except that the relationships of a burst stay together."""
    together: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for row, source, target in zip(rows.tolist(), *ends_of(graph, rows), strict=True):
        owner = evidence.burst_owner[row]
        burst = (
            kinds.of_row[row],
            -1 if owner == TARGET else source,
            -1 if owner == SOURCE else target,
        )
        together[burst if evidence.pattern[row] == BURST else (row,)].append(row)
    return [_suspect(graph, kinds, evidence, np.array(each)) for each in together.values()]


def _suspect(graph: Graph, kinds: Kinds, evidence: Evidence, rows: Ints) -> Suspect:
    row = int(rows[evidence.surprise[rows].argmax()])
    pattern, owner = evidence.pattern[row], evidence.burst_owner[row]
    first, second = ends_of(graph, rows)
    if pattern == BURST and owner == TARGET:
        first, second = second, first
    members = np.append(first[0], np.setdiff1d(second, first[0]))

    kind = kinds.names[kinds.of_row[row]]
    noun = f"{kind[0]} relationship".lstrip()
    source, target = graph.ids[graph.source[row]], graph.ids[graph.target[row]]
    route = f"from {source} to {target}" if graph.directed else f"between {source} and {target}"
    if pattern == AMOUNT:
        assert graph.weight is not None
        reason = (
            f"A {noun} {route} has an amount of {amount(graph.weight[row])}, where about "
            f"{amount(evidence.usual_amount[row])} is usual for these two."
        )
    elif pattern == OUTSIZE:
        assert graph.weight is not None
        other = evidence.next_largest[row]
        rest = f"anything above {amount(other)}" if other else "any amount"
        reason = (
            f"A {noun} {route} has an amount of {amount(graph.weight[row])}, where neither has "
            f"otherwise sent or received {rest}."
        )
    elif pattern == LINK:
        reason = f"A {noun} {route} is an unlikely link: {_surroundings(graph, row)}."
    elif pattern == BURST:
        assert graph.time is not None
        if owner != PAIR:
            word = "at" if not graph.directed else "from" if owner == SOURCE else "to"
            route = f"{word} {graph.ids[members[0]]}"
        reason = f"A burst of {counted(len(rows), noun)} {route} {_period(graph.time[rows])}."
    else:
        reason = f"A {noun} {route} is {_exception(kinds, kinds.of_row[row])}."
    rarity = evidence.surprise[row] - np.log10(graph.relationship_count)
    return Suspect(members, rows, float(rarity), PATTERNS[pattern], reason)


def _surroundings(graph: Graph, row: int) -> str:
    indptr, indices, _ = graph.undirected
    ends = graph.source[row], graph.target[row]
    first, second = (indices[indptr[end] : indptr[end + 1]] for end in ends)
    shared = len(np.intersect1d(first, second, assume_unique=True))
    others = [max(len(each) - 1, 0) for each in (first, second)]
    return (
        f"of their {others[0]:,} and {others[1]:,} other neighbours they share {shared or 'none'}"
    )


def _exception(kinds: Kinds, kind: int) -> str:
    type_, start, end = kinds.names[kind]
    of_type = kinds.counts[[name[0] == type_ for name in kinds.names]].sum()
    of_labels = kinds.counts[[name[1:] == (start, end) for name in kinds.names]].sum()
    route = f" from {start} to {end}" if start or end else ""
    count = kinds.counts[kind]
    share = "the only one" if count == 1 else f"one of only {count:,}"
    if of_type >= of_labels:
        return f"{share}{route} among {counted(of_type, f'{type_} relationship'.lstrip())}"
    return f"{share} of its type among {counted(of_labels, 'relationship')}{route}"


def _period(times: Array) -> str:
    first, span = times.min(), times.max() - times.min()
    if times.dtype.kind != "M":
        return f"between the times {first:,.12g} and {times.max():,.12g}"
    start = np.datetime_as_string(first, "m").replace("T", " ")
    seconds = span / np.timedelta64(1, "s")
    unit, length = next((each for each in _UNITS if seconds >= 2 * each[1]), _UNITS[-1])
    return f"within {counted(max(np.ceil(seconds / length), 1), unit)} from {start}"
