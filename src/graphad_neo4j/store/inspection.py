"""What is in a database, and a projection of it that is likely to be useful."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.store.catalog import SAMPLE_SIZE, Catalog
from graphad_neo4j.store.cypher import has_any, name
from graphad_neo4j.store.transfers import TransferLayout, recognise
from graphad_neo4j.store.values import plain

ValueKind: TypeAlias = Literal[
    "number", "numeric text", "boolean", "category", "text", "date", "vector", "list", "mixed"
]

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Property:
    """As seen in a sample."""

    name: str
    kind: ValueKind
    filled: float
    """The share of the sample that has it."""
    distinct: float
    """Distinct values, as a share of those who have it."""


@dataclass(frozen=True)
class LabelSummary:
    label: str
    count: int
    key: str | None
    properties: list[Property]


@dataclass(frozen=True)
class TypeSummary:
    type: str
    count: int
    sources: list[str]
    targets: list[str]
    properties: list[Property]


@dataclass(frozen=True)
class Inspection:
    database: str | None
    labels: list[LabelSummary]
    types: list[TypeSummary]
    transfers: list[TransferLayout]


def inspect(catalog: Catalog) -> Inspection:
    labels, types, transfers = [], [], []
    total = len(catalog.labels) + len(catalog.types)
    with progress.step("Sampling the database", total) as advance:
        for label in catalog.labels:
            pattern = f"(it:{name(label)})"
            properties = _properties(catalog.sample(pattern))
            labels.append(
                LabelSummary(label, catalog.count(pattern), catalog.keys.get(label), properties)
            )
            transfers += filter(None, [recognise(catalog, label)])
            advance(1)
        for each in catalog.types:
            pattern = f"()-[it:{name(each)}]->()"
            sources, targets = _end_labels(catalog, each)
            properties = _properties(catalog.sample(pattern))
            types.append(TypeSummary(each, catalog.count(pattern), sources, targets, properties))
            advance(1)
    labels.sort(key=lambda summary: -summary.count)
    types.sort(key=lambda summary: -summary.count)
    return Inspection(catalog.connection.database, labels, types, transfers)


def _end_labels(catalog: Catalog, relationship_type: str) -> tuple[list[str], list[str]]:
    """From the server's statistics, so that a label that a sample would miss is not missed."""
    link = f"-[:{name(relationship_type)}]->"
    total = catalog.count(f"(){link}()")
    ends: tuple[list[str], list[str]] = ([], [])
    sampled = catalog.connection.read(
        f"MATCH (a){link}(b) WITH a, b LIMIT {SAMPLE_SIZE} "
        "RETURN DISTINCT labels(a) + labels(b) AS labels"
    )
    seen = {label for row in sampled for label in row["labels"]}
    for found, pattern in zip(ends, ("(:{}){}()", "(){1}(:{0})"), strict=True):
        covered = 0
        for label in sorted(catalog.labels, key=lambda label: label not in seen):
            if covered >= total and label not in seen:
                break
            if count := catalog.count(pattern.format(name(label), link)):
                found.append(label)
                covered += count
    return ends


def _properties(sample: list[dict[str, Any]]) -> list[Property]:
    columns = defaultdict(list)
    for properties in sample:
        for key, value in properties.items():
            columns[key].append(plain(value))
    summaries = []
    for key, values in sorted(columns.items()):
        distinct = len(set(map(str, values)))
        kinds = set(map(_kind, values))
        if kinds <= {"text", "numeric text", "date"} and len(kinds) > 1:
            kinds = {"text"}
        kind: ValueKind = kinds.pop() if len(kinds) == 1 else "mixed"
        if kind == "text" and distinct <= min(_MOST_CATEGORIES, len(values) / 2):
            kind = "category"
        summaries.append(Property(key, kind, len(values) / len(sample), distinct / len(values)))
    return summaries


def _kind(value: Any) -> ValueKind:
    match value:
        case bool():
            return "boolean"
        case int() | float():
            return "number"
        case pd.Timestamp():
            return "date"
        case np.ndarray() | [int(), *_]:
            return "vector"
        case list():
            return "list"
    if _ISO_DATE.fullmatch(value):
        return "date"
    return "numeric text" if _NUMBER.fullmatch(value) else "text"


def weight_trouble(catalog: Catalog, pattern: str, weight: str) -> dict[str, bool]:
    """Whether any `it` in the pattern has a weight that is text, missing or negative."""
    value = f"it.{name(weight)}"
    [row] = catalog.connection.read(
        f"MATCH {pattern} WITH it, toFloatOrNull({value}) AS number RETURN "
        f"count(CASE WHEN {has_any('it', [weight])} AND {value} IS :: STRING THEN 1 END) > 0 AS text, "
        "count(CASE WHEN number IS NULL OR isNaN(number - number) THEN 1 END) > 0 AS missing, "
        "coalesce(min(number) < 0, false) AS negative"
    )
    return row
