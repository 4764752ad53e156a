"""Adding graphad's part to a perspective that an analyst exported from Bloom."""

from __future__ import annotations

import json
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from graphad_neo4j.errors import InputError
from graphad_neo4j.views.bloom import Json, category, perspective, scene_actions
from graphad_neo4j.views.workbench import Workbench

_LARGEST_FILE = 100_000_000


class _Category(BaseModel, strict=True):
    id: int
    labels: list[str]
    properties: list[Json] = []
    style_rules: list[Json] = Field(default=[], alias="styleRules")


class _Type(BaseModel, strict=True):
    name: str
    properties: list[Json] = []
    style_rules: list[Json] = Field(default=[], alias="styleRules")


class _Export(BaseModel, strict=True):
    """Only what a merge touches. The rest passes through as it is."""

    categories: list[_Category]
    labels: dict[str, list[Json]] = {}
    types: list[_Type] = Field(default=[], alias="relationshipTypes")
    templates: list[Json] = []
    actions: list[Json] = Field(default=[], alias="sceneActions")


def read_perspective(file: Path) -> Json:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{file} is over 100 MB, so it is no Bloom perspective.")
        export: Json = json.loads(file.read_bytes())
        _Export.model_validate(export)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}"
        raise _no_perspective(file, cause if fault["loc"] else "it is no JSON object") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _no_perspective(file, f"it is not JSON: {error}") from None
    return export


def is_replaceable(file: Path, export: Json | None) -> bool:
    """Whether a file holds only what graphad wrote by itself, or made of this export."""
    if not file.is_file() or not file.stat().st_size:
        return True
    try:
        old = read_perspective(file)
    except InputError:
        return False
    if old == export or "sha" in old:  # which only Bloom writes
        return old == export
    is_merged = export is not None and old.get("id") == export.get("id")
    return is_merged or ("createdAt" in old and old["createdAt"] == old.get("lastEditedAt"))


def _no_perspective(file: Path, cause: str) -> InputError:
    return InputError(f"{file} is not a perspective as Bloom exports one ({cause}).")


def merged(export: Json, bench: Workbench) -> Json:
    """All that was there stays. Of graphad's own phrases and actions, the Cypher is renewed."""
    ours, theirs = perspective(bench), deepcopy(export)
    now, categories = ours["createdAt"], theirs["categories"]
    for group in bench.labels:
        holders = [each for each in categories if group.name in each["labels"]]
        number = max((each["id"] for each in categories), default=0) + 1
        new = category(bench, group, number, now)
        for holder in holders:
            _add(holder, "properties", new["properties"], lambda it: it.get("name"))
            _add(holder, "styleRules", new["styleRules"], _by_id)
        categories += [new] * (not holders)
        _add(theirs.setdefault("labels", {}), group.name, ours["labels"][group.name], _by_key)
    _add(theirs, "relationshipTypes", ours["relationshipTypes"], lambda it: it["name"])
    types = {each["name"]: each for each in theirs["relationshipTypes"]}
    for new in ours["relationshipTypes"]:
        _add(types[new["name"]], "properties", new["properties"], _by_key)
        _add(types[new["name"]], "styleRules", new["styleRules"], _by_id)
    _renew(theirs, "templates", "text", ours["templates"])
    _renew(theirs, "sceneActions", "name", scene_actions(bench, categories, now))
    if theirs != export:
        theirs.pop("sha", None)  # a checksum of the content as it was
        theirs["lastEditedAt"] = now
    return theirs


def _add(holder: Json, listing: str, new: list[Json], identity: Callable[[Json], Any]) -> None:
    """After the analyst's own, which therefore win where two style rules match."""
    present = [*map(identity, holder.setdefault(listing, []))]
    holder[listing] += [each for each in new if identity(each) not in present]


def _renew(holder: Json, listing: str, words: str, new: list[Json]) -> None:
    entries = holder.setdefault(listing, [])
    for each in new:
        if own := [it for it in entries if it.get("id") == each["id"]]:
            own[0] |= {key: each[key] for key in ("cypher", "params", "categories") if key in each}
        else:
            taken = any(str(it.get(words)).casefold() == each[words].casefold() for it in entries)
            entries.append(each | {words: f"graphad: {each[words]}"} if taken else each)


def _by_id(entry: Json) -> Any:
    return entry.get("id")


def _by_key(entry: Json) -> Any:
    return entry.get("propertyKey")
