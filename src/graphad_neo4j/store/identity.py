"""How nodes are named and found again. Internal ids are reused, so they never suffice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from graphad_neo4j.arrays import Array
from graphad_neo4j.errors import InputError
from graphad_neo4j.store.cypher import CASE, any_of, literal, name

_STEADINESS = {str: 1.0, int: 0.5, float: 0.1}
_LEAST_FOR_A_KEY = 20  # fewer nodes can all differ by chance, in age for instance


class Kind(BaseModel, frozen=True):
    """The nodes that count as one label, and their key."""

    label: str
    key: str | None = None
    spelled: bool = False
    """The key is neither text nor an integer, so it is used in its text form."""
    telling: list[str] = []
    """The properties that make up the fingerprint of a node without a key."""

    def content_of(self, node: str) -> str:
        values = (f"coalesce(toStringOrNull({node}.{name(each)}), '')" for each in self.telling)
        return " + '|' + ".join(values) or "''"

    def key_of(self, node: str) -> str:
        if self.key is None:
            return "null"
        value = f"{node}.{name(self.key)}"
        return f"toStringOrNull({value})" if self.spelled else value

    def pattern(self, node: str) -> str:
        return f"({node}{any_of([self.label])})"


class Naming(BaseModel, frozen=True):
    """How keys become the ids in results."""

    kinds: list[Kind]
    """A node is of the first kind whose label it has."""
    form: Literal["internal", "integer", "text", "qualified"]
    """`internal` if no node has a key, and `qualified` (Label:key) if keys collide."""

    def label_of(self, node: str) -> str:
        return self._by_kind(node, [literal(kind.label) for kind in self.kinds])

    def id_of(self, node: str) -> str:
        """The Cypher twin of `name_nodes`."""
        if self.form == "internal":
            return f"id({node})"
        return self._by_kind(node, [self._id(kind, node) for kind in self.kinds])

    def find(self, value: str) -> str:
        """A subquery that binds `node` to the node whose id is `value`, by index if possible."""
        text = f"toString({value})"
        seeks = [f"MATCH (node) WHERE id(node) = toIntegerOrNull(split({text}, '#')[-1])"]
        for kind in self.kinds:
            if kind.key is not None:
                key = text
                if self.form == "qualified":
                    key = f"substring({text}, size({literal(kind.label)}) + 1)"
                seeks.append(
                    f"MATCH {kind.pattern('node')} "
                    f"WHERE {kind.key_of('node')} IN [{key}, toIntegerOrNull({key})]"
                )
        candidates = " UNION ".join(f"{seek} RETURN node" for seek in seeks)
        return f"CALL (*) {{ {candidates} }}\nWITH * WHERE toString({self.id_of('node')}) = {text}"

    def _id(self, kind: Kind, node: str) -> str:
        if self.form == "integer":
            return kind.key_of(node)
        qualifier = f"{literal(kind.label + ':')} + " if self.form == "qualified" else ""
        return (
            f"coalesce({qualifier}toStringOrNull({kind.key_of(node)}), "
            f"{literal(kind.label + '#')} + id({node}))"
        )

    def _by_kind(self, node: str, values: Sequence[str]) -> str:
        tests = [f"{node}:{name(kind.label)}" if kind.label else "true" for kind in self.kinds]
        branches = (f"WHEN {test} THEN {value}" for test, value in zip(tests, values, strict=True))
        return f"CASE {' '.join(branches)} END"


def name_nodes(
    kinds: list[Kind], labels: pd.Categorical[str], origin: pd.DataFrame
) -> tuple[Naming, pd.Index[Any]]:
    """The plainest form of ids in which all of these nodes differ, and those ids."""
    integers, texts = origin["integer_key"], origin["text_key"]
    if integers.isna().all() and texts.isna().all():
        return Naming(kinds=kinds, form="internal"), pd.Index(origin["neo4j_id"])
    if integers.notna().all() and (ids := pd.Index(integers.to_numpy(np.int64))).is_unique:
        return Naming(kinds=kinds, form="integer"), ids

    label = pd.Series(labels).astype(str)
    keys = texts.fillna(integers.dropna().astype(str))
    keyless = label[keys.isna()] + "#" + origin["neo4j_id"][keys.isna()].astype(str)
    if (names := pd.Index(keys.fillna(keyless))).is_unique:
        return Naming(kinds=kinds, form="text"), names
    names = pd.Index((label + ":" + keys).fillna(keyless))
    if not names.is_unique:
        twin = int(names.duplicated().argmax())
        key = next(kind.key for kind in kinds if kind.label == label[twin])
        raise InputError(
            f"Several {label[twin]} nodes have {key} = {keys[twin]!r}, so {key} cannot be their "
            "key. Name a unique property with --key (key=), or none."
        )
    return Naming(kinds=kinds, form="qualified"), names


def split_keys(keys: pd.Series[Any]) -> dict[str, pd.Series[Any]]:
    """Keys in two typed columns, since a float column would damage large integers."""
    held = pd.api.types.infer_dtype(keys, skipna=True)
    if pd.api.types.infer_dtype(keys, skipna=False) == "integer":  # the usual case, made quick
        nothing = pd.Series(index=keys.index, dtype=str)
        return {"integer_key": keys.astype(np.int64).astype("Int64"), "text_key": nothing}
    is_integer, is_text = (
        (keys.notna() & (held == word) for word in ("integer", "string"))
        if held in ("integer", "string")
        else (keys.map(type) == kind for kind in (int, str))
    )
    return {
        "integer_key": keys[is_integer].astype(np.int64).astype("Int64").reindex(keys.index),
        "text_key": keys[is_text].astype(str).reindex(keys.index),
    }


def telling_properties(sample: list[dict[str, Any]]) -> list[str]:
    """The few properties that best tell nodes apart. Amounts and times tend to change."""
    distinct = defaultdict(set)
    for properties in sample:
        for key, value in properties.items():
            if type(value) in (str, int, float):
                distinct[key].add(value)

    def rank(key: str) -> tuple[float, str]:
        return -len(distinct[key]) * max(_STEADINESS[type(each)] for each in distinct[key]), key

    return sorted(distinct, key=rank)[:2]


def anchor_of(node: str) -> str:
    """One neighbour, which tells a node from a later one with the same id and properties."""
    return (
        f"coalesce(COLLECT {{ MATCH ({node})--(other) WHERE NOT other:{CASE} "
        "RETURN id(other) LIMIT 1 }[0], -1)"
    )


def without_needless_anchors(marks: pd.DataFrame) -> pd.DataFrame:
    """Content in which all nodes differ is as good as a key, and outlasts a neighbour's end."""
    is_key = len(marks) >= _LEAST_FOR_A_KEY and marks["fingerprint"].is_unique
    return marks.assign(anchor=-1) if is_key else marks


def fingerprints(contents: Iterable[str]) -> Array:
    """Hashed, so that result folders do not carry properties that were not asked for."""
    return pd.util.hash_array(np.array(list(contents), "O"), categorize=False)
