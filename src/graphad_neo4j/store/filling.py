"""Filling in the Cypher templates for a stored run, so that indexes serve them.

A template is valid as it stands, for any label and the default prefix. Filling in replaces
property names that start with `graphad`, the text `'graphad'`, `/*labels*/`, `/*types*/`,
`elementId(x)`, and each region from `// <tag>` to `// </tag>`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from graphad_neo4j.store.cypher import CASE, RULE, any_of, has_any, literal, property_name
from graphad_neo4j.store.provenance import Provenance
from graphad_neo4j.store.runs import DEFAULT_PREFIX, Ledger, ranking_among
from graphad_neo4j.store.tracing import spelled, with_values
from graphad_neo4j.template_errors import methods_among
from graphad_neo4j.template_files import Template

_SLOT = re.compile(
    r"(?P<region>(?P<margin> *)// <(?P<tag>\w+)>\n(?P<body>.*?)\s*// </(?P=tag)>)"
    r"|(?P<labels>/\*labels\*/)|(?P<types>/\*types\*/)|elementId\((?P<node>\w+)\)"
    rf"|(?P<prefix>'{DEFAULT_PREFIX}')|\$(?P<parameter>\w+)"
    rf"|(?<!via\.)(?P<ranking>{DEFAULT_PREFIX}Score\b)|\b{DEFAULT_PREFIX}(?P<property>[A-Z]\w*)",
    re.S,
)


@dataclass(frozen=True)
class Filler:
    prefix: str
    provenance: Provenance | None = None
    """None leaves a template as it stands, apart from the prefix."""
    columns: tuple[str, ...] = ()
    """Those that are stored, the newest first."""
    flagged_types: tuple[str, ...] = ()

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        provenance = ledger.provenance() if ledger.runs else None
        flagged_types = tuple(ledger.all("edgeTypes"))
        return cls(ledger.prefix, provenance, tuple(ledger.columns()), flagged_types)

    @property
    def preamble(self) -> str:
        """What must stand at the very front of a statement."""
        return self.provenance.preamble if self.provenance else ""

    @property
    def ranking(self) -> str:
        return ranking_among(list(self.columns)) or "score"

    @property
    def labels(self) -> list[str]:
        return self.provenance.labels if self.provenance else []

    @property
    def types_walked(self) -> list[str]:
        """The relationship types on the paths behind the edges; none if any may be."""
        if self.provenance is None:
            return []
        projection, query = self.provenance.projection, self.provenance.query
        if projection.from_type and projection.to_type:
            return sorted({projection.from_type, projection.to_type})
        return query.types_named if query else self.provenance.types

    def id_of(self, node: str) -> str:
        return self.provenance.naming.id_of(node) if self.provenance else f"elementId({node})"

    def nodes_named(self) -> str:
        """The `node` for each `id` in `ids`, which is its id in results or its element id."""
        assert self.provenance is not None
        return (
            f"{self.provenance.nodes_named()}\nUNION\n"
            "UNWIND ids AS id MATCH (node) WHERE elementId(node) = toString(id) RETURN id, node"
        )

    def lookup(self, subject: str) -> str:
        """A statement that gives a row if `$value` names such a thing; empty for other subjects."""
        own, subgraph = f"prefix: {literal(self.prefix)}", property_name(self.prefix, "subgraph_id")
        match subject:
            case "node" | "member":
                found = f"WITH [$value] AS ids CALL (ids) {{ {self.nodes_named()} }}"
            case "case" | "rule":
                found = (
                    f"MATCH (:{CASE if subject == 'case' else RULE} {{{own}, {subject}Id: $value}})"
                )
            case "subgraph":
                found = (
                    f"MATCH (it{any_of(self.labels)}) "
                    f"WHERE it.{subgraph} STARTS WITH $value AND $value ENDS WITH '/'"
                )
            case "label":
                found = "CALL db.labels() YIELD label WHERE label = $value"
            case "method":
                found = f"WITH 1 AS one WHERE $value IN {spelled(methods_among(self.columns))}"
            case _:
                return ""
        return f"{found} RETURN 1 LIMIT 1"

    def body(self, template: Template, values: Mapping[str, str] | None = None) -> str:
        """`values` are expressions to put for parameters. The others stay parameters."""
        return self._filled(template.body, self.labels, values or {})

    def _filled(self, text: str, labels: list[str], values: Mapping[str, str]) -> str:
        def slot(found: re.Match[str]) -> str:
            match found.lastgroup:
                case "region" if found["tag"] == "each" or self.provenance is None:
                    # An index gives its order only to a MATCH with a single label.
                    apart = labels if found["tag"] == "each" and labels else [""]
                    copies = (self._filled(found["body"], [each], values) for each in apart)
                    return f"\n{found['margin']}UNION\n".join(copies)
                case "region":
                    return self._region(found["tag"], found["body"])
                case "labels":
                    return any_of(labels)
                case "types":
                    return any_of(self.types_walked)
                case "node":
                    return self.id_of(found["node"])
                case "prefix":
                    return literal(self.prefix)
                case "ranking":
                    return property_name(self.prefix, self.ranking)
                case "property":
                    return self.prefix + found["property"]
            return values.get(found["parameter"], found[0])

        return _SLOT.sub(slot, text)

    def _region(self, tag: str, body: str) -> str:
        assert self.provenance is not None
        provenance = _self_contained(self.provenance)
        match tag:
            case "nodes":
                return self.nodes_named()
            case "within":
                return provenance.edges_within(property_name(self.prefix, "subgraph_id"))
            case "like":
                return provenance.edges_like()
            case "flagged":
                flagged = has_any("via", [property_name(self.prefix, "edge_reason")])
                return provenance.edges_where(flagged, list(self.flagged_types))
        # `edges`: those of the projection that meet the region's own WHERE line.
        conditions = re.findall(r"WHERE (.+)", body)
        if labels := any_of(provenance.labels):
            conditions += [f"source{labels}", f"target{labels}"]
        return provenance.edges_where(" AND ".join(conditions), [])


def _self_contained(provenance: Provenance) -> Provenance:
    """With a query's parameters in its text, as Bloom, Browser and the plugin cannot pass any."""
    if provenance.query is None:
        return provenance
    text = with_values(provenance.query.text, provenance.parameters)
    query = provenance.query.model_copy(update={"text": text})
    tracer = provenance.tracer and with_values(provenance.tracer, provenance.parameters)
    return provenance.model_copy(update={"query": query, "tracer": tracer})
