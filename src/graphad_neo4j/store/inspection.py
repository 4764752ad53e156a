"""What is in a database, and a projection of it that is likely to be useful."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.store.catalog import SAMPLE_SIZE, Catalog
from graphad_neo4j.store.cypher import name
from graphad_neo4j.store.transfers import TransferLayout, recognise
from graphad_neo4j.store.values import plain

ValueKind: TypeAlias = Literal[
    "number", "numeric text", "boolean", "category", "text", "date", "vector", "list", "mixed"
]

_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:\d\d.*)?")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_MOST_CATEGORIES, _LONGEST_CATEGORY = 30, 80


@dataclass(frozen=True)
class Property:
    """As seen in a sample."""

    name: str
    kind: ValueKind
    filled: float
    """The share of the sample that has it."""
    distinct: int
    seen: int
    """How many different values there were, among how many."""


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
    labels, types = [], []
    transfers: list[TransferLayout] = []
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
        counts = Counter(map(str, values))
        kinds = set(map(_kind, values))
        if kinds <= {"text", "numeric text", "date"} and len(kinds) > 1:
            kinds = {"text"}
        kind: ValueKind = kinds.pop() if len(kinds) == 1 else "mixed"
        if kind == "text" and _are_categories(counts):
            kind = "category"
        summaries.append(Property(key, kind, len(values) / len(sample), len(counts), len(values)))
    return summaries


def _are_categories(counts: Counter[str]) -> bool:
    """Few short values, most of which recur. A placeholder among free text does not qualify."""
    recurring = sum(count > 1 for count in counts.values())
    return (
        len(counts) <= min(_MOST_CATEGORIES, 2 * recurring)
        and max(map(len, counts)) <= _LONGEST_CATEGORY
    )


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
    if _DATE.fullmatch(value):
        return "date"
    return "numeric text" if _NUMBER.fullmatch(value) else "text"
