"""The templates as Bloom's search phrases and scene actions, and as queries for Browser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphad_neo4j.result import Result
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, RULE, literal, property_name
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.runs import Ledger
from graphad_neo4j.store.tracing import spelled
from graphad_neo4j.store.user_query import vet
from graphad_neo4j.store.write_plan import Writing
from graphad_neo4j.template_errors import methods_among
from graphad_neo4j.template_files import Parameter, Shortcut, Template, template, templates
from graphad_neo4j.views.workbench import Query

_SUGGESTED = 100
_DRAWN = {"node": "RETURN node", "paths": "UNWIND paths AS path RETURN path"}


def filler_of(source: Connection | Result, prefix: str) -> Filler:
    """For the results stored under a prefix, or for a result that is yet to be stored there."""
    if isinstance(source, Result):
        origin, columns = source.graph.origin, list(source.nodes.columns)
        provenance = Provenance.model_validate(origin.record) if origin else None
        return Filler(Writing(prefix=prefix).prefix, provenance, tuple(columns))
    filler = Filler.of(Ledger.required(source, prefix))
    if filler.provenance and filler.provenance.query:  # others may have changed it in the database
        vet(source, pasted(filler, template("explain"), {"id": ""}), {})
    return filler


def pasted(filler: Filler, chosen: Template, values: Mapping[str, Any]) -> str:
    """A whole statement, with these values in place of their parameters."""
    return filler.preamble + filler.body(chosen, {key: spelled(it) for key, it in values.items()})


def saved_queries(filler: Filler) -> Iterator[Query]:
    for chosen in _offered(filler):
        for phrase in chosen.phrases:
            asked, values = _split(chosen, phrase)
            cypher = pasted(filler, chosen, values)
            yield Query(phrase.words, chosen.purpose, cypher, chosen.writes, dict.fromkeys(asked))


def search_phrases(filler: Filler) -> Iterator[Query]:
    """Bloom draws only nodes and paths, so templates that give neither are left out."""
    for chosen in _offered(filler):
        for phrase in chosen.phrases if chosen.drawn else ():
            asked, values = _split(chosen, phrase)
            body = filler.body(chosen, {key: spelled(it) for key, it in values.items()})
            cypher = f"{filler.preamble}CALL () {{\n{body}\n}}\n{_DRAWN[chosen.drawn or '']}"
            suggested = {each: _suggestions(filler, each) for each in asked}
            yield Query(phrase.words, chosen.purpose, cypher, chosen.writes, suggested)


def scene_actions(filler: Filler, scored: list[str]) -> Iterator[Query]:
    """Each runs its template once for every id that the selection, `$nodes`, stands for."""
    own = f"selected.prefix = {literal(filler.prefix)}"
    cases = f"MATCH (it:{CASE} {{prefix: {literal(filler.prefix)}}})"
    subjects = {
        "node": (scored, f"[{filler.id_of('selected')}]"),
        "rule": (
            [*scored, RULE],
            f"[CASE WHEN selected:{RULE} AND {own} THEN selected.ruleId "
            f"ELSE selected.{property_name(filler.prefix, 'rule_id')} END]",
        ),
        # One of the user's nodes stands for the open cases that it leads, and never for a verdict
        # that someone gave already.
        "case": (
            [*scored, CASE],
            f"CASE WHEN selected:{CASE} AND {own} THEN [selected.caseId] ELSE COLLECT {{ {cases} "
            f"WHERE it.lead = {filler.id_of('selected')} "
            "AND coalesce(it.verdict, 'reopened') = 'reopened' RETURN it.caseId } END",
        ),
    }
    for chosen in _offered(filler):
        for action in chosen.actions:
            subject, *_ = chosen.parameters.values()
            labels, ids = subjects[subject.subject]
            values = {key: spelled(it) for key, it in _split(chosen, action)[1].items()}
            values |= {subject.name: "chosen", "by": "reviewer"}
            # A scene action cannot ask for anything, so the reviewer is whoever is logged in.
            reviewer = "CALL dbms.showCurrentUser() YIELD username AS reviewer\n" * chosen.writes
            cypher = (
                f"{filler.preamble}MATCH (selected) WHERE elementId(selected) IN $nodes\n"
                f"UNWIND {ids} AS chosen\nWITH DISTINCT chosen WHERE chosen IS NOT NULL\n{reviewer}"
                f"CALL (*) {{\n{filler.body(chosen, values)}\n}}\n{_DRAWN[chosen.drawn or '']}"
            )
            yield Query(action.words, chosen.purpose, cypher, chosen.writes, labels=labels)


def _offered(filler: Filler) -> Iterator[Template]:
    return (it for it in templates().values() if "rule_id" in filler.columns or not it.needs_rules)


def _split(chosen: Template, shortcut: Shortcut) -> tuple[list[Parameter], dict[str, Any]]:
    """The parameters that the words ask for, and the values of the others."""
    asked = re.findall(r"\$(\w+)", shortcut.words)
    values = {name: it.default for name, it in chosen.parameters.items() if name not in asked}
    return [chosen.parameters[name] for name in asked], values | shortcut.fixed


def _suggestions(filler: Filler, parameter: Parameter) -> str | None:
    prefix = f"{{prefix: {literal(filler.prefix)}}}"
    known = {
        "label": filler.labels,
        "method": methods_among(filler.columns),
    }
    if choices := parameter.choices or known.get(parameter.subject):
        return f"UNWIND {spelled(list(choices))} AS value RETURN value"
    match parameter.subject:
        case "node" | "subgraph":
            column = "id" if parameter.subject == "node" else "subgraph_id"
            top = filler.body(template("top"), {"limit": str(_SUGGESTED), "label": "''"})
            found = f"CALL () {{\n{top}\n}}\nWITH toString({column}) AS value"
        case "case":
            found = f"MATCH (it:{CASE} {prefix}) WITH it.caseId AS value ORDER BY it.score DESC"
        case "pattern":
            found = f"MATCH (it:{CASE} {prefix}) WITH it.pattern AS value"
        case "rule":
            found = f"MATCH (it:{RULE} {prefix}) WITH it.ruleId AS value ORDER BY it.instances DESC"
        case _:
            return None
    return f"{found} WHERE value IS NOT NULL RETURN DISTINCT value LIMIT {_SUGGESTED}"
