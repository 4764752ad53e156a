"""Gathering what Bloom's and Browser's exports need, from a database or from a result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from neo4j.spatial import Point
from neo4j.time import Date, DateTime

from graphad_neo4j.result import Result
from graphad_neo4j.store import shortcuts
from graphad_neo4j.store.catalog import SAMPLE_SIZE, Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import CASE, COVERS, INSTANCE_OF, RULE, RUN, name, property_name
from graphad_neo4j.store.filling import Filler
from graphad_neo4j.subgraphs import scores_of
from graphad_neo4j.views.workbench import DataType, Group, Scale, Workbench

Sample = list[Mapping[str, Any]]

_CAPTIONS = ("name", "title", "fullname", "full_name", "label", "id")
_OWN: dict[str, dict[str, DataType]] = {
    CASE: {
        **dict.fromkeys(("name", "caseId", "method", "pattern", "reason", "verdict"), "string"),
        "score": "number",
    },
    RULE: {"name": "string", "ruleId": "string", "sentence": "string", "instances": "bigint"},
    RUN: {"name": "string", "method": "string", "status": "string", "startedAt": "DateTime"},
}


def workbench_of_database(connection: Connection, prefix: str) -> Workbench:
    filler, catalog = shortcuts.filler_of(connection, prefix), Catalog(connection)

    def sample(pattern: str) -> Sample:
        rows = connection.read(f"MATCH {pattern} RETURN properties(it) AS it LIMIT {SAMPLE_SIZE}")
        return [row["it"] for row in rows]

    labels = {each: sample(f"(it:{name(each)})") for each in catalog.labels}
    types = {each: sample(f"()-[it:{name(each)}]->()") for each in catalog.types}
    links = [
        (row["source"], each, row["target"])
        for each in types
        for row in connection.read(
            f"MATCH (a)-[:{name(each)}]->(b) WITH a, b LIMIT {SAMPLE_SIZE} UNWIND labels(a) AS "
            "source UNWIND labels(b) AS target RETURN DISTINCT source, target"
        )
    ]
    scored = filler.labels if filler.labels and all(filler.labels) else list(labels)
    score = property_name(prefix, filler.ranking)
    scores = [row[score] for each in scored for row in labels.get(each, ()) if score in row]
    return _workbench(filler, labels, types, links, scored, catalog.keys, np.array(scores))


def workbench_of_result(result: Result, prefix: str) -> Workbench:
    """A result knows only the part of the schema that was read, or that an import would make."""
    filler, graph = shortcuts.filler_of(result, prefix), result.graph
    labels = np.array([each or "Node" for each in graph.labels.categories], "O")[graph.labels.codes]
    types = np.array([each or "LINK" for each in graph.types.categories], "O")[graph.types.codes]
    links = pd.DataFrame({0: labels[graph.source], 1: types, 2: labels[graph.target]})
    projection = filler.provenance and filler.provenance.projection
    if projection and (projection.transfer or projection.shared or projection.cypher):
        links = links.head(0)  # these edges are no relationships
    triples: list[Any] = list(links.drop_duplicates().itertuples(index=False, name=None))
    scored, scores = sorted(set(labels)), scores_of(result).dropna().to_numpy()
    between = [*filter(None, [projection.transfer]), *projection.shared] if projection else []
    return _workbench(
        filler,
        {each: [] for each in [*scored, *between]},
        {each: [] for each in filler.types_walked or sorted(set(links[1]))},
        triples,
        scored,
        {} if projection else dict.fromkeys(scored, "id"),
        scores,
    )


def _workbench(
    filler: Filler,
    labels: dict[str, Sample],
    types: dict[str, Sample],
    links: list[tuple[str, str, str]],
    scored: list[str],
    keys: dict[str, str],
    scores: np.ndarray[Any, Any],
) -> Workbench:
    prefix = filler.prefix
    kinds = filler.provenance.naming.kinds if filler.provenance else []
    keys = keys | {kind.label: kind.key for kind in kinds if kind.key}
    flags = "flagged" in filler.columns
    scale = Scale(
        property_name(prefix, filler.ranking),
        _steps(scores),
        property_name(prefix, "flagged") if flags else None,
    )
    edge_scales = {
        kind: Scale(property_name(prefix, column), (0.0,), None)
        for kind, column in (("type", "score"), ("label", "transfer_score"))
    }

    def label_group(label: str) -> Group:
        properties = _types_in(labels.get(label, []))
        if key := keys.get(label):
            properties.setdefault(key, "string")
        caption = _caption(properties, key, prefix)
        own = scale if label in scored else edge_scales["label"] if label == transfer else None
        if own is scale and flags:
            properties[property_name(prefix, "reason")] = "string"
        return Group(label, properties, caption, own, key)

    transfer = filler.provenance and filler.provenance.projection.transfer
    return Workbench(
        prefix,
        labels=[
            *map(label_group, dict.fromkeys([*scored, *labels])),
            *(Group(label, properties, "name") for label, properties in _OWN.items()),
        ],
        types=[
            *(Group(each, _types_in(types[each]), scale=edge_scales["type"]) for each in types),
            *(Group(each, {}) for each in (COVERS, INSTANCE_OF)),
        ],
        links=sorted(links),
        phrases=list(shortcuts.search_phrases(filler)),
        actions=list(shortcuts.scene_actions(filler, scored)),
        saved=list(shortcuts.saved_queries(filler)),
    )


def _steps(scores: np.ndarray[Any, Any]) -> tuple[float, ...]:
    """Fixed where scores run from 0 to 1. Some methods alone have no such bound."""
    if scores.max(initial=0) <= 1:
        return 0.75, 0.5, 0.25
    return tuple(float(f"{each:.3g}") for each in np.quantile(scores, [0.999, 0.99, 0.9]))


def _caption(properties: Mapping[str, DataType], key: str | None, prefix: str) -> str | None:
    texts = [it for it in properties if properties[it] == "string" and not it.startswith(prefix)]
    named = [it for word in _CAPTIONS for it in properties if it.lower() == word]
    names = [it for it in named if it.lower() != "id"]
    return next(filter(None, [*names, key, *named, *texts]), None)


def _types_in(sample: Iterable[Mapping[str, Any]]) -> dict[str, DataType]:
    values = {key: value for row in sample for key, value in row.items()}
    return {key: _data_type(values[key]) for key in sorted(values)}


def _data_type(value: object) -> DataType:
    kinds: list[tuple[Any, DataType]] = [
        *((bool, "boolean"), (int, "bigint"), (float, "number"), (Point, "Point")),
        *((list, "array"), (Date | DateTime, "DateTime")),
    ]
    return next((word for kind, word in kinds if isinstance(value, kind)), "string")
