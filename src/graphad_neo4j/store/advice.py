"""From an inspection to a first projection. Names are hints here, and never decide a result."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from graphad_neo4j import progress
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.values import times
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.cypher import any_of, name
from graphad_neo4j.store.inspection import Inspection, LabelSummary, Property
from graphad_neo4j.store.transfers import TransferLayout
from graphad_neo4j.store.values import moment_of

_WEIGHTS = ("amount", "amt", "weight", "value", "total", "quantity", "price", "duration", "count")
_IDENTIFIER = re.compile(
    r"(?i:(^|_)(id|key|code|no|number|iban|[gu]?uid|pk)$|(user|account|customer|client|node)id$)"
    r"|[a-z](Id|ID|No|Key|Code)$"
)
_TIME_WORDS = {"time", "timestamp", "ts", "date", "datetime", "at", "epoch", "created"}
# Known outcomes would leak into the scores, and contact details describe nobody's behaviour.
_NO_FEATURE = re.compile(r"fraud|label|truth|class|anomal|mask|phone|fax|zip|postal|name$", re.I)
_FEATURE_KINDS = ("number", "vector", "boolean", "category")
_MOST_FEATURES = 8
_MOST_NAMED = 5
"""With more labels or types than this, a command is easier to read if it names none."""
_MOSTLY = 0.5
_MOST_CHECKED = 1_000_000
"""Rows per check, so that a first look stays light on a database of any size."""
_MOST_SPELLED_TIMES = 20_000


def suggest(catalog: Catalog, found: Inspection) -> dict[str, Any] | None:
    """Options for `read`, or None if no relationships join labelled nodes."""
    by_label = {summary.label: summary for summary in found.labels}
    options: dict[str, Any]
    if layout := _main_transfers(found, by_label):
        labels, carried = layout.party_labels, by_label[layout.label].properties
        options = {
            "transfer": layout.label,
            "from_type": layout.from_type,
            "to_type": layout.to_type,
        }
        carriers, edge_type = f"(it:{name(layout.label)})", "''"
    elif types := [summary for summary in found.types if summary.sources and summary.targets]:
        labels = sorted({label for each in types for label in (*each.sources, *each.targets)})
        carried = [each for summary in types for each in summary.properties]
        options = {"types": _if_few([summary.type for summary in types])}
        carriers, edge_type = f"()-[it{any_of(catalog.types)}]->()", "type(it)"
    else:
        return None

    # Those with a key first, since a node counts as the first of its labels.
    nodes = sorted((by_label[label] for label in labels), key=lambda it: (not it.key, -it.count))
    rows = f"MATCH {carriers} WITH it LIMIT {_MOST_CHECKED}"
    with progress.step("Checking weights, times and keys"):
        options = {
            "labels": _if_few([summary.label for summary in nodes]),
            **options,
            **_weight_options(catalog, rows, edge_type, _weight(carried)),
            "time": _time(catalog, rows, carried) or _unix_time(catalog, rows, carried),
            "key": [key for summary in nodes if (key := _key(catalog, summary))],
            "features": _features(nodes),
        }
    return {option: value for option, value in options.items() if value not in (None, [])}


def _if_few(names: list[str]) -> list[str]:
    return names if len(names) <= _MOST_NAMED else []


def _main_transfers(found: Inspection, by_label: dict[str, LabelSummary]) -> TransferLayout | None:
    """A few transfers in a large graph of other things are not what the graph is about."""
    relationships = sum(summary.count for summary in found.types)
    main = [
        layout
        for layout in found.transfers
        if by_label[layout.label].count >= 0.1 * relationships
        and _weight(by_label[layout.label].properties)
    ]
    return max(main, key=lambda layout: by_label[layout.label].count, default=None)


def _weight(properties: Iterable[Property]) -> str | None:
    numbers = [
        each.name
        for each in properties
        if each.kind in ("number", "numeric text")
        and each.filled >= _MOSTLY
        and not _IDENTIFIER.search(each.name)
    ]
    hinted = (number for hint in _WEIGHTS for number in numbers if hint in _words(number))
    return next(hinted, None)


def _words(property_name: str) -> list[str]:
    """So that `discount` and `account` are not taken for counts."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", property_name)]


def _weight_options(
    catalog: Catalog, rows: str, edge_type: str, weight: str | None
) -> dict[str, Any]:
    """The weight, and the remedy for each kind of value that would stop a run."""
    if weight is None:
        return {}
    types = catalog.connection.read(
        f"{rows} WITH {edge_type} AS type, it.{name(weight)} AS value "
        "WITH *, toFloatOrNull(value) AS number "
        "RETURN type, count(value) > 0 AS weighted, min(number) < 0 AS negative, "
        "count(CASE WHEN value IS :: STRING NOT NULL THEN 1 END) > 0 AS text, "
        "count(CASE WHEN number - number = 0 THEN 1 END) < count(*) AS missing"
    )
    remedies = {
        "text": ("parse_weight", True),
        "missing": ("missing_weight", 0),
        "negative": ("absolute_weight", True),
    }
    return {"weight": weight} | dict(
        remedy
        for trouble, remedy in remedies.items()
        if any(each["weighted"] and each[trouble] for each in types)
    )


def _time(catalog: Catalog, rows: str, properties: list[Property]) -> str | None:
    """The first date property whose values can all be read, and in one way only."""
    for time in dict.fromkeys(each.name for each in properties if each.kind == "date"):
        [row] = catalog.connection.read(
            f"{rows} WITH it.{name(time)} AS value "
            f"WHERE value IS NOT NULL AND {moment_of('value')} IS NULL "
            f"WITH DISTINCT value LIMIT {_MOST_SPELLED_TIMES} "
            "RETURN collect(toStringOrNull(value)) AS texts"
        )
        try:
            times(pd.Series(row["texts"], dtype=str), time)
        except InputError:
            continue
        return time
    return None


def _unix_time(catalog: Catalog, rows: str, properties: list[Property]) -> str | None:
    """The first number that is named like a time, and is always seconds or milliseconds."""
    for each in properties:
        if each.kind in ("number", "numeric text") and _TIME_WORDS & set(_words(each.name)):
            [row] = catalog.connection.read(
                f"{rows} WITH it.{name(each.name)} AS value WHERE value IS NOT NULL "
                "RETURN collect(DISTINCT [value IS :: STRING, CASE "
                "WHEN toStringOrNull(value) =~ '1[0-9]{9}' THEN 's' "
                "WHEN toStringOrNull(value) =~ '1[0-9]{12}' THEN 'ms' END]) AS forms"
            )
            if len(row["forms"]) == 1 and row["forms"][0][1]:
                return each.name
    return None


def _key(catalog: Catalog, summary: LabelSummary) -> str | None:
    """For a label without a constraint, a property that is unique all the same."""
    if summary.key:
        return None
    candidates = [
        each.name
        for each in summary.properties
        if each.filled == 1
        and each.distinct == each.seen
        and (_IDENTIFIER.search(each.name) or each.name == "name")
    ]
    for key in sorted(candidates, key=lambda each: (each == "name", len(each))):
        [row] = catalog.connection.read(
            f"MATCH (it:{name(summary.label)}) WITH it LIMIT {_MOST_CHECKED} "
            f"RETURN count(DISTINCT it.{name(key)}) = count(*) AS unique"
        )
        if row["unique"]:
            return f"{summary.label}.{key}"
    return None


def _features(nodes: list[LabelSummary]) -> list[str]:
    properties = [(summary, each) for summary in nodes for each in summary.properties]
    unusable = {each.name for _, each in properties if each.kind not in _FEATURE_KINDS}
    chosen = [
        each
        for summary, each in properties
        if each.name not in unusable
        and each.name != summary.key
        and each.filled >= _MOSTLY
        and each.distinct > 1
        and not _IDENTIFIER.search(each.name)
        and not _NO_FEATURE.search(each.name)
    ]
    chosen.sort(key=lambda each: _FEATURE_KINDS.index(each.kind))
    return list(dict.fromkeys(each.name for each in chosen))[:_MOST_FEATURES]
