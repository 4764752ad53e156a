"""From an inspection to a first projection. Names are hints here, and never decide a result."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.cypher import any_of, name
from graphad_neo4j.store.inspection import (
    Inspection,
    LabelSummary,
    Property,
    weight_trouble,
)

_WEIGHTS = ("amount", "weight", "value", "total", "sum", "quantity", "price", "duration", "count")
_IDENTIFIER = re.compile(
    r"(^|_)(id|key|code|no|number|iban|uuid)$|[a-z](Id|ID|No|Key|Code)$|^I[Dd]$"
)
# Known outcomes would leak into the scores, and contact details describe nobody's behaviour.
_NO_FEATURE = re.compile(r"fraud|label|truth|class|anomal|mask|phone|fax|zip|postal|name$", re.I)
_MOST_FEATURES = 8
_MOSTLY = 0.5


def suggest(catalog: Catalog, found: Inspection) -> dict[str, Any] | None:
    """Options for `read`, or None if no relationships join labelled nodes."""
    by_label = {summary.label: summary for summary in found.labels}
    total = sum(summary.count for summary in found.types)
    # A few transfers in a large graph of other things are not what the graph is about.
    main = [
        layout
        for layout in found.transfers
        if 2 * by_label[layout.label].count >= 0.2 * total
        and _weight(by_label[layout.label].properties)
    ]
    options: dict[str, Any]
    if main:
        layout = max(main, key=lambda each: by_label[each.label].count)
        labels, carried = layout.party_labels, by_label[layout.label].properties
        options = {
            "labels": labels,
            "transfer": layout.label,
            "from_type": layout.from_type,
            "to_type": layout.to_type,
        }
        carriers = [f"(it:{name(layout.label)})"]
    else:
        types = [summary for summary in found.types if summary.sources and summary.targets]
        if not types:
            return None
        labels = sorted({label for each in types for label in (*each.sources, *each.targets)})
        carried = [each for summary in types for each in summary.properties]
        options = {"labels": labels, "types": [summary.type for summary in types]}
        weighted = [
            summary.type
            for summary in types
            if _weight(carried) in [each.name for each in summary.properties]
        ]
        carriers = [f"()-[it{any_of(weighted)}]->()"]

    # Those with a key first, since a node counts as the first of its labels.
    nodes = sorted((by_label[label] for label in labels), key=lambda it: (not it.key, -it.count))
    options["labels"] = [summary.label for summary in nodes]
    if weight := _weight(carried):
        trouble = weight_trouble(catalog, carriers[0], weight)
        options |= {
            "weight": weight,
            "parse_weight": trouble["text"],
            "missing_weight": 0 if trouble["missing"] else None,
            "absolute_weight": trouble["negative"],
        }
    options["time"] = next((each.name for each in carried if each.kind == "date"), None)
    options["key"] = [key for summary in nodes if (key := _key(catalog, summary))]
    options["features"] = _features(nodes)
    return {
        option: value
        for option, value in options.items()
        if value is not None and value is not False and value != []
    }


def _weight(properties: Iterable[Property]) -> str | None:
    numbers = [
        each.name
        for each in properties
        if each.kind in ("number", "numeric text") and each.filled >= _MOSTLY
    ]
    hinted = (number for hint in _WEIGHTS for number in numbers if hint in number.lower())
    return next(hinted, None)


def _key(catalog: Catalog, summary: LabelSummary) -> str | None:
    """For a label without a constraint, a property that is unique all the same."""
    if summary.key:
        return None
    candidates = [
        each.name
        for each in summary.properties
        if each.filled == each.distinct == 1
        and (_IDENTIFIER.search(each.name) or each.name == "name")
    ]
    for key in sorted(candidates, key=lambda each: (each == "name", len(each))):
        [row] = catalog.connection.read(
            f"MATCH (it:{name(summary.label)}) RETURN count(DISTINCT it.{name(key)}) AS distinct"
        )
        if row["distinct"] == summary.count:
            return f"{summary.label}.{key}"
    return None


def _features(nodes: list[LabelSummary]) -> list[str]:
    properties = [(summary, each) for summary in nodes for each in summary.properties]
    usable = ("number", "vector", "boolean", "category")
    unusable = {each.name for _, each in properties if each.kind not in usable}
    chosen = [
        each
        for summary, each in properties
        if each.name not in unusable
        and each.name != summary.key
        and each.filled >= _MOSTLY
        and not _IDENTIFIER.search(each.name)
        and not _NO_FEATURE.search(each.name)
    ]
    chosen.sort(key=lambda each: usable.index(each.kind))
    return list(dict.fromkeys(each.name for each in chosen))[:_MOST_FEATURES]
