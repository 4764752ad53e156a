"""What the whole graph says about each rule.

A parse holds disjoint subgraphs that were picked knowing the scores, so counting those would
flatter a rule. Here each rule's shape is frozen and looked for everywhere.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.arrays import Bools, Floats, Ints
from graphad_neo4j.grammar.differences import COMMON_FROM, addition, nearest
from graphad_neo4j.grammar.flat import distinct
from graphad_neo4j.grammar.lift import Lift, p_limit
from graphad_neo4j.grammar.matching import Found, Matcher, within_steps
from graphad_neo4j.grammar.monitors import Monitors
from graphad_neo4j.grammar.names import title_of
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.patterns import is_tied, patterns_of
from graphad_neo4j.grammar.reviews import Reviews, statuses
from graphad_neo4j.graph import Graph
from graphad_neo4j.subgraphs import OWN_COLUMNS, STATUSES

Rows: TypeAlias = dict[int, dict[str, Any]]
"""The new columns, by a rule's place in the parse."""

MOST_MATCHES = 1000

_STEPS_PER_RELATIONSHIP = 20
_STEPS_WITH_A_QUESTION, _STEPS_WITHOUT = 40_000_000, 5_000_000
"""The fewest in any graph: more where there are findings or labels to explain."""
_FOCUS_WEIGHT = 20
_TIMES_COMMONER = 2
_COLUMNS = {
    "support": "Int64",
    "support_capped": "boolean",
    "reviewed": "Int64",
    "confirmed": "Int64",
    **dict.fromkeys(("base_rate", "lift", "lift_low", "lift_high", "p_value", "p_limit"), "float"),
    "significant": "boolean",
    "nearest_rule_id": "str",
    "difference": "str",
    "monitor": "str",
}


def with_evidence(
    graph: Graph,
    parse: Parse,
    rules: pd.DataFrame,
    subgraphs: pd.DataFrame,
    *,
    focused: Ints,
    trained: Bools | None,
    effort: float,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The two tables with more columns. `focused` are the applications that cover findings, and
    `trained` the nodes whose labels helped to make the parse."""
    patterns = {rule: each for rule, each in enumerate(map(patterns_of, parse.shapes)) if each}
    monitors = Monitors(graph)
    rows: Rows = {rule: {"monitor": monitors.query(each)} for rule, each in patterns.items()}
    status = pd.Categorical.from_codes(statuses(graph, parse), pd.Index(STATUSES))
    subgraphs = subgraphs.assign(status=status.astype("str"))
    if effort and patterns:
        telling = set(parse.rule[focused].tolist())
        weights = {rule: _FOCUS_WEIGHT if rule in telling else 1 for rule in patterns}
        least = _STEPS_WITH_A_QUESTION if telling or graph.truth is not None else _STEPS_WITHOUT
        steps = min(effort * max(least, _STEPS_PER_RELATIONSHIP * graph.relationship_count), 1e18)
        with progress.step("Matching rules", 2) as advance:
            matcher = Matcher(graph)
            found = within_steps(
                lambda rule, most: matcher.matches(patterns[rule], MOST_MATCHES, most),
                weights,
                steps,
            )
            _add_support(rows, parse, found)
            _add_differences(rows, parse)
            advance(1)
            if reviews := Reviews.of(graph, parse, matcher.degrees, focused, trained):
                among = reviews.nodes, reviews.units, MOST_MATCHES
                found = within_steps(
                    lambda rule, most: matcher.separate_matches(patterns[rule], *among, most),
                    weights,
                    steps,
                )
                _add_lift(rows, reviews, found)
                own = _own_evidence(parse, reviews, found).T
                subgraphs = subgraphs.assign(**dict(zip(OWN_COLUMNS, own, strict=True)))
            advance(1)
    index = [parse.shapes[rule].rule_id for rule in rows]
    table = pd.DataFrame(list(rows.values()), index, list(_COLUMNS))
    return rules.join(table.reindex(rules.index).astype(_COLUMNS)), subgraphs


def _add_support(rows: Rows, parse: Parse, found: dict[int, Found]) -> None:
    exact = np.bincount(parse.rule[parse.strays == 0], minlength=len(parse.shapes))
    for rule, each in found.items():
        rows[rule]["support"] = max(len(each.nodes), int(exact[rule]))
        rows[rule]["support_capped"] = not each.complete or is_tied(parse.shapes[rule])


def _add_differences(rows: Rows, parse: Parse) -> None:
    shapes, support = parse.shapes, {rule: row["support"] for rule, row in rows.items()}
    smallest = {rule: patterns_of(shapes[rule])[0] for rule in rows}
    common = sorted(
        (rule for rule in rows if support[rule] >= COMMON_FROM),
        key=lambda rule: (-len(smallest[rule].arcs), -support[rule], shapes[rule].rule_id),
    )
    for rule, row in rows.items():
        commoner = {c: smallest[c] for c in common if support[c] >= _TIMES_COMMONER * support[rule]}
        if found := nearest(smallest[rule], commoner):
            other, places = found
            added = addition(smallest[rule], smallest[other], places, shapes[rule].directed)
            folded = any(vertex.copies != "one" for vertex in shapes[rule].vertices)
            row["nearest_rule_id"] = shapes[other].rule_id
            row["difference"] = (
                f"{'At its smallest it' if folded else 'It'} is like "
                f"{'at least ' * rows[other]['support_capped']}{support[other]:,} others "
                f"({title_of(shapes[other])}), plus {added}."
            )


def _add_lift(rows: Rows, reviews: Reviews, found: dict[int, Found]) -> None:
    lifts = {
        rule: Lift.of(*reviews.evidence(each).sum(axis=0))
        for rule, each in found.items()
        if len(each.nodes)
    }
    limit = p_limit(list(lifts.values()))
    for row in rows.values():
        row |= {"reviewed": 0, "confirmed": 0, "significant": False, "p_limit": limit}
    for rule, lift in lifts.items():
        rows[rule] |= vars(lift) | {"lift_low": lift.low, "lift_high": lift.high}
        rows[rule]["significant"] = lift.p_value <= limit


def _own_evidence(parse: Parse, reviews: Reviews, found: dict[int, Found]) -> Floats:
    """Per application, what it adds to its own rule's figures: the matches that share a unit."""
    own = np.zeros((len(parse.rule), len(OWN_COLUMNS)))
    holder = parse.parent[: parse.node_count].astype(np.int64) - parse.node_count
    node_rule = np.where(holder >= 0, parse.rule[np.maximum(holder, 0)], -1)
    match_of = np.full(reviews.units.max() + 1, -1)
    for rule, each in found.items():
        nodes = each.nodes
        members, touched = np.flatnonzero(node_rule == rule), reviews.units[:, nodes[nodes >= 0]]
        match_of[touched] = np.nonzero(nodes >= 0)[0]
        match = match_of[reviews.units[:, members]]
        match_of[touched] = -1
        pairs = distinct((holder[members] * MOST_MATCHES + match)[match >= 0])
        application, match = np.divmod(pairs, MOST_MATCHES)
        np.add.at(own, application, reviews.evidence(each)[match])
    return own
