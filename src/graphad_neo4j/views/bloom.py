"""A Bloom perspective. Bloom publishes no schema; the keys are those of its exports."""

from __future__ import annotations

import time
import uuid
import zlib
from typing import Any, TypeAlias

from graphad_neo4j.views.workbench import (
    ALERT,
    CASE,
    CLEARED,
    COLORS,
    PLAIN,
    SCORE_COLORS,
    Group,
    Query,
    Workbench,
)

Json: TypeAlias = dict[str, Any]

FORMAT = "2.21.0"
_SIZES = (2, 1.5, 1.25)
_NAMESPACE = uuid.UUID("5d0b7c1e-6f0a-4c57-9a55-2f1f6c0d8a41")


def perspective(bench: Workbench) -> Json:
    now = time.time_ns() // 1_000_000
    categories = [
        category(bench, group, number, now) for number, group in enumerate(bench.labels, 1)
    ]
    return {
        "name": f"Anomalies ({bench.prefix})",
        "id": str(uuid.uuid4()),
        "version": FORMAT,
        "type": "STANDARD_PERSPECTIVE",
        "createdAt": now,
        "lastEditedAt": now,
        "categories": categories,
        "labels": {group.name: _property_list(group) for group in bench.labels},
        "relationshipTypes": [_relationship_type(bench, group) for group in bench.types],
        "palette": {"colors": COLORS, "currentIndex": len(categories) % len(COLORS)},
        "templates": [_search_phrase(bench, each, now) for each in bench.phrases],
        "sceneActions": scene_actions(bench, categories, now),
        "hiddenRelationshipTypes": [],
        "hideUncategorisedData": False,
        "maxLimitToastMsgEnabled": True,
        "parentPerspectiveId": None,
        "metadata": {
            "pathSegments": [
                {"source": source, "relationshipType": kind, "target": target}
                for source, kind, target in bench.links
            ],
            "indexes": [
                {
                    "label": group.name,
                    "type": "native",
                    "propertyKeys": [{"key": group.key, "metadataProp": False}],
                }
                for group in bench.labels
                if group.key
            ],
        },
    }


def category(bench: Workbench, group: Group, number: int, now: int) -> Json:
    told = {group.caption, group.key, "reason", "sentence", f"{bench.prefix}Reason"}
    told.add(group.scale.score if group.scale else "score")
    return {
        "id": number,
        "name": group.name,
        "labels": [group.name],
        "properties": [
            {"name": key, "exclude": False, "dataType": kind}
            for key, kind in group.all_properties.items()
        ],
        "createdAt": now,
        "lastEditedAt": now,
        "color": bench.color(group.name),
        "size": 1,
        "icon": "no-icon",
        "textSize": 1,
        "textAlign": "top",
        "captions": [
            _caption(group.name, "label", shown=group.caption is None),
            *(
                _caption(key, "property", shown=key == group.caption) | {"isGdsData": False}
                for key in group.all_properties
                if key in told
            ),
        ],
        "captionKeys": [group.caption] if group.caption else [],
        "styleRules": _style_rules(bench, group),
    }


def scene_actions(bench: Workbench, categories: list[Json], now: int) -> list[Json]:
    return [
        {
            "id": str(uuid.uuid5(_NAMESPACE, f"{bench.prefix} {action.words}")),
            "name": bench.marked(action.words),
            "createdAt": now,
            "categories": [
                each["id"] for each in categories if set(each["labels"]) & set(action.labels)
            ],
            "relationshipTypes": None,
            **_statement(action),
        }
        for action in bench.actions
    ]


def _search_phrase(bench: Workbench, phrase: Query, now: int) -> Json:
    return {
        "id": _stamp("tmpl", bench.prefix, phrase.words),
        "createdAt": now,
        "text": bench.marked(phrase.words),
        "name": phrase.purpose,
        "params": [
            {
                "name": f"${parameter.name}",
                "dataType": "Integer" if isinstance(parameter.default, int) else "String",
                "collapsed": True,
                "suggestionLabel": None,
                "suggestionProp": None,
                "suggestionBoolean": False,
                "cypher": suggestions,
            }
            for parameter, suggestions in phrase.parameters.items()
        ],
        **_statement(phrase),
    }


def _statement(query: Query) -> Json:
    return {
        "cypher": query.cypher,
        "isUpdateQuery": query.writes,
        "isWriteTransactionChecked": query.writes,
        "hasCypherErrors": False,
    }


def _relationship_type(bench: Workbench, group: Group) -> Json:
    return {
        "id": group.name,
        "name": group.name,
        "properties": _property_list(group),
        "color": PLAIN,
        "size": 1,
        "textSize": 1,
        "textAlign": "top",
        "captions": [_caption(group.name, "relationship", shown=True)],
        "captionKeys": [],
        "styleRules": _style_rules(bench, group),
    }


def _property_list(group: Group) -> list[Json]:
    return [
        {"propertyKey": key, "type": group.name, "dataType": kind}
        for key, kind in group.all_properties.items()
    ]


def _caption(key: str, kind: str, *, shown: bool) -> Json:
    return {"key": key, "type": kind, "isCaption": shown, "inTooltip": True, "styles": []}


def _style_rules(bench: Workbench, group: Group) -> list[Json]:
    """The first rule that matches wins, so the highest step comes first."""
    rules: list[tuple[str, str, str, str, float | None]] = []
    if group.name == CASE:
        rules = [
            ("verdict_string", "equals", verdict, color, None)
            for verdict, color in (("confirmed", ALERT), ("dismissed", CLEARED))
        ]
    elif scale := group.scale:
        if scale.flag:
            rules.append((f"{scale.flag}_boolean", "equals", "true", ALERT, None))
        rules += [
            (f"{scale.score}_number", "greater-than-or-equal-to", f"{step:g}", color, size)
            for step, color, size in zip(scale.steps, SCORE_COLORS, _SIZES, strict=False)
        ]
    return [
        {
            "id": _stamp("rule", group.name, based_on, str(place)),
            "type": "single",
            "basedOn": based_on,
            "condition": condition,
            "conditionValue": value,
            "applyColor": True,
            "applySize": size is not None,
            "applyCaption": False,
            "color": color,
            "size": size or 1,
            "rangeValue": None,
            "minColor": SCORE_COLORS[-1],
            "midColor": SCORE_COLORS[1],
            "maxColor": ALERT,
            "minSize": 1,
            "maxSize": 2,
            "minPoint": "unprocessed",
            "maxPoint": "unprocessed",
            **{f"{end}{what}Value": "" for end in ("min", "max") for what in ("Color", "Size")},
            "valuesMapper": [],
            "existingValues": [],
            "captions": [],
            "textSize": 1,
            "textAlign": "center",
            "isTimeZoneConvertEnabled": False,
            "selectedTimeZone": "Z",
        }
        for place, (based_on, condition, value, color, size) in enumerate(rules)
    ]


def _stamp(kind: str, *words: str) -> str:
    """Bloom's ids are times. Ours lie in 2001 and follow from the words, so a merge knows them."""
    return f"{kind}:{10**12 + zlib.crc32(' '.join(words).encode())}"
