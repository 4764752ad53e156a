"""A flow as the user sees it: its members, its figures and one sentence."""

from __future__ import annotations

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.flows.ledger import Ledger, as_numbers
from graphad_neo4j.detectors.flows.trail import Trail
from graphad_neo4j.detectors.windows import unix_tick
from graphad_neo4j.graph import Graph
from graphad_neo4j.result import Suspect
from graphad_neo4j.wording import amount, counted, listed

DETAILS = ("amount", "kept", "start", "end", "types")
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_SMALL_NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def suspect_of(graph: Graph, ledger: Ledger, trails: list[Trail], rarity: float) -> Suspect:
    """`trails` overlap, and the rarest comes first."""
    assert graph.weight is not None and graph.time is not None  # noqa: PT018
    # A split, its routes and its gathering are one flow, which the routes describe best.
    main = next((each for each in trails if each.pattern == "scatter_gather"), trails[0])
    payments = np.array(_distinct(np.concatenate([each.payments for each in (main, *trails)])))
    payments = payments[np.argsort(ledger.time[payments], kind="stable")]
    lead = ledger.target[main.first[0]] if main.pattern in ("gather", "split", "fan_in") else None
    lead = ledger.source[main.first[0]] if lead is None else lead
    ends = np.column_stack([ledger.source[payments], ledger.target[payments]])
    members = np.array(_distinct(np.append(lead, ends)))

    rows = ledger.rows[payments]
    last = main.last
    if main.pattern == "round_trip":
        lap = main.payments[: int(np.flatnonzero(main.payments == last[0])[0]) + 1]
        last = lap[ledger.target[lap] == lead][-1:]
    sent, arrived = (graph.weight[ledger.rows[some]].sum() for some in (main.first, last))
    times = as_numbers(graph.time[ledger.rows[np.concatenate([main.first, last])]])
    types = [str(graph.types.categories[each]) for each in np.unique(graph.types.codes[rows])]

    duration = _duration(times, dates=graph.time.dtype.kind == "M")
    if main.is_fan:
        reason = _fan_story(graph, main.pattern, members, graph.weight[rows], duration)
    else:
        kept = f"{arrived / sent:.0%}"
        reason = f"{_story(graph, ledger, main, last, amount(sent), kept)} {duration}"
    if main.pattern == "peel_chain":
        sides = len(main.payments) - 1 - int(np.flatnonzero(main.payments == last[0])[0])
        reason += f", with {_counted(sides, 'payment')} peeled off on the way"
    if len(graph.types.categories) > 1:
        reason += f", by {listed(types)}"
    if further := len(payments) - len(main.payments):
        reason += f"; the flow has {_counted(further, 'more payment')}"
    details = (sent, arrived / sent, graph.time[rows[0]], graph.time[rows[-1]], types)
    named = dict(zip(DETAILS, details, strict=True))
    return Suspect(members, rows, rarity, main.pattern, reason + ".", named)


def _story(graph: Graph, ledger: Ledger, trail: Trail, last: Ints, sent: str, kept: str) -> str:
    payers, payees = ledger.source[trail.first], ledger.target[last]
    origin, end = graph.ids[payers[0]], graph.ids[payees[0]]
    if trail.pattern == "gather":
        collector, many = graph.ids[ledger.source[last[0]]], _accounts(payers)
        return f"{collector} gathered {sent} from {many}; {kept} went on to {end}"
    if trail.pattern == "split":
        spreader, many = graph.ids[ledger.source[last[0]]], _accounts(payees)
        return f"{spreader} received {sent} from {origin}; {kept} was split among {many}"
    if trail.pattern == "scatter_gather":
        between = ledger.source[trail.payments]
        sent += f" left {origin} in {_counted(len(trail.first), 'part')}"
        goal = "came back" if payers[0] == payees[0] else f"came together at {end}"
    else:
        between = ledger.source[
            trail.payments[1 : np.flatnonzero(trail.payments == last[0])[0] + 1]
        ]
        sent += f" left {origin}"
        goal = "came back" if trail.pattern == "round_trip" else f"reached {end}"
        if (laps := int((between == payers[0]).sum()) + 1) > 1:
            sent += f" and went round {_counted(laps, 'time')}"
    return f"{sent}; {kept} {goal} through {_accounts(between[between != payers[0]])}"


def _fan_story(graph: Graph, pattern: str, members: Ints, parts: Floats, duration: str) -> str:
    least, most = amount(parts.min()), amount(parts.max())
    each = least if least == most else f"{least} to {most}"
    sums = f"{amount(parts.sum())} {duration}: {_counted(len(parts), 'payment')} of {each}"
    centre, many = graph.ids[members[0]], _accounts(members[1:])
    if pattern == "fan_in":
        return f"{centre} received {sums} from {many} that do not usually pay it"
    return f"{centre} sent {sums} to {many} that it does not usually pay"


def _duration(times: Floats, *, dates: bool) -> str:
    length = float(np.ptp(times))
    if length == 0:
        return "with one and the same time stamp"
    if not dates and (microseconds := unix_tick(times.min())):
        length *= microseconds / 1e6
    elif not dates:
        return f"in {amount(length)} {'unit' if length == 1 else 'units'} of time"
    for unit, seconds in _UNITS:
        if length >= 2 * seconds or length == seconds:
            return f"in {counted(round(length / seconds), unit)}"
    return f"in {counted(np.ceil(length), 'second')}"


def _accounts(nodes: Ints) -> str:
    return _counted(len(_distinct(nodes)), "account")


def _counted(count: int, thing: str) -> str:
    words = counted(count, thing)
    return _SMALL_NUMBERS[count] + words[1:] if count < len(_SMALL_NUMBERS) else words


def _distinct(values: Ints) -> list[int]:
    return list(dict.fromkeys(values.tolist()))
