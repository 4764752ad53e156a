"""An explanation as paragraphs of text."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import pandas as pd

from graphad_neo4j.explanation_roles import role_sentence, to_the_cent
from graphad_neo4j.result import ranking_column
from graphad_neo4j.wording import abridged, amount, counted, listed, moment

if TYPE_CHECKING:
    from graphad_neo4j.explanation import Explanation
    from graphad_neo4j.grammar.lift import Lift

_EDGES_SHOWN, _MEMBERS_SHOWN, _SIGNALS_SHOWN, _CHILDREN_SHOWN = 12, 5, 3, 8


def sections(it: Explanation) -> dict[str, list[str]]:
    """The lines of each paragraph that has any. Indented lines are rows of a table."""
    paragraphs = {"node": _node(it), "evidence": iter([it.conclusion])}
    if it.rules:
        paragraphs = {
            "node": _node(it),
            "subgraph": _subgraph(it),
            "hierarchy": _hierarchy(it),
            "evidence": _evidence(it),
            "instances": _instances(it),
        }
    return {name: lines for name, each in paragraphs.items() if (lines := list(each))}


def _node(it: Explanation) -> Iterator[str]:
    values = it.values
    names_label = str(it.id).startswith((f"{it.label}:", f"{it.label}#"))
    subject = str(it.id) if names_label else f"{it.label} {it.id}".strip()
    if (ranking := ranking_column(values)) is None:
        yield f"{subject}."
    elif "flagged" in values:
        verdict = "flagged" if values["flagged"] else "not flagged"
        yield f"{subject} is {verdict}, with a score of {values['score']:.2f}."
    else:
        yield f"{subject} has {ranking} {amount(values[ranking])}."
    if "reason" in values:
        yield values["reason"]
    elif signals := it.signals[:_SIGNALS_SHOWN]:
        yield "Its strongest signals:" if len(signals) > 1 else "Its strongest signal:"
        for each in signals:
            yield f"  {each.method}, in the top {100 * each.top_share:g}% of nodes: {each.about}"
    elif ranking:
        yield "No detector puts it in the top 20% of nodes."
    if "probability" in values:
        features = values.get("probability_features")
        chance = "above 0.99" if values["probability"] > 0.99 else f"{values['probability']:.2g}"
        yield (
            f"Going by the known cases, its probability is {chance}"
            f"{f', raised by {features}' if features else ''}."
        )


def _subgraph(it: Explanation) -> Iterator[str]:
    yield it.sentence
    if len(it.members) > 1:
        yield role_sentence(it.id, it.roles, it.edges, it.directed)
    yield from _edge_lines(it.edges, it.id, it.directed)
    if it.strays:
        yield f"Beside the rule's shape, these nodes have {counted(it.strays, 'stray link')}."


def _edge_lines(every: pd.DataFrame, node: Hashable, directed: bool) -> Iterator[str]:
    """The heaviest, but the node's own have half of the places to themselves."""
    if len(every) == 0:
        return
    ranked = every.loc[
        every["weight"].astype(float).sort_values(ascending=False, kind="stable").index
    ]
    own = ranked.index[ranked["source"].isin([node]) | ranked["target"].isin([node])]
    shown = own[: _EDGES_SHOWN // 2].append(ranked.index).unique()[:_EDGES_SHOWN]
    cells = [
        (
            f"{edge['source']} -{edge['type']}-{'>' * directed} {edge['target']}",
            "" if pd.isna(edge["weight"]) else to_the_cent(edge["weight"]),
            "" if pd.isna(edge["time"]) else moment(edge["time"]),
        )
        for edge in every.loc[shown.sort_values()].to_dict("records")
    ]
    link_width, weight_width = (max(len(row[column]) for row in cells) for column in (0, 1))
    for link, weight, time in cells:
        yield f"  {link:<{link_width}}  {weight:>{weight_width}}  {time}".rstrip()
    if rest := len(every) - len(cells):
        yield f"  and {rest:,} more"


def _hierarchy(it: Explanation) -> Iterator[str]:
    rule, *outer = it.rules
    yield f"Its rule is {rule.id} ({rule.name}): {rule.sentence}"
    within = listed([f"{each.id} ({each.name})" for each in outer])
    yield f"This is subgraph {it.subgraph_id}{f', which lies within {within}' * bool(outer)}."
    if len(it.children):
        yield f"It holds {counted(len(it.children), 'smaller subgraph')}:"
        yield from _rows(it, it.children.head(_CHILDREN_SHOWN))
        if len(it.children) > _CHILDREN_SHOWN:
            yield f"  and {len(it.children) - _CHILDREN_SHOWN:,} more"


def _evidence(it: Explanation) -> Iterator[str]:
    rule = it.rules[0]
    if rule.support and rule.name != "single node":
        matches = counted(rule.support, "match", "matches")
        bound = "at least " if rule.support_capped else ""
        yield f"The shape has {bound}{matches} in the whole graph."
    if rule.difference:
        yield f"{rule.difference} That nearest common rule is {rule.nearest_rule_id}."
    if it.lift:
        yield _lift(it.lift)
    yield it.conclusion


def _lift(lift: Lift) -> str:
    found = (
        f"Elsewhere, {lift.confirmed:,} of "
        f"{counted(lift.reviewed, 'reviewed match', 'reviewed matches')} "
        f"{'has' if lift.confirmed == 1 else 'have'} an anomaly at the centre"
    )
    if lift.base_rate in (0, 1):
        known = "normal" if lift.base_rate else "an anomaly"
        return f"{found}. No comparable node is known to be {known}, so there is no lift."
    low, ratio, high = (amount(float(f"{each:.2g}")) for each in (lift.low, lift.lift, lift.high))
    return (
        f"{found}, against {amount(float(f'{100 * lift.base_rate:.2g}'))}% of comparable nodes: "
        f"a lift of {ratio} (95% interval {low} to {high}), "
        f"{'significant' if lift.significant else 'not significant'} among all the rules tested."
    )


def _instances(it: Explanation) -> Iterator[str]:
    if not (others := sum(it.counts.values())):
        yield "The rule covers no other subgraph."
        return
    covers = f"The same rule covers {counted(others, 'other subgraph')}"
    whole = ", which is" if others == 1 else ", which are"
    if mixed := others not in it.counts.values():
        yield f"{covers}."
    for status, words, table in (
        ("confirmed", "confirmed", it.confirmed),
        ("clean", "known to be clean", it.clean),
        ("unreviewed", "not yet reviewed", it.leads),
    ):
        if count := it.counts[status]:
            subject = f"{count:,} {'is' if count == 1 else 'are'}" if mixed else covers + whole
            yield f"{subject} {words}{_colon(table, count)}"
            yield from _rows(it, table)


def _colon(shown: pd.DataFrame, count: int) -> str:
    return "." if shown.empty else ":" if len(shown) == count else ", such as:"


def _rows(it: Explanation, subgraphs: pd.DataFrame) -> Iterator[str]:
    for each in subgraphs.to_dict("records"):
        score = f"score {each['score']:.2f}  " if "score" in it.values else ""
        name = f"{each['name']}: " if "name" in each else ""
        yield f"  {score}{name}{abridged(each['members'], _MEMBERS_SHOWN)}"
