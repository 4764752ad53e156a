"""Reading nodes: their kinds, keys and properties."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Ints
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph.assembly import RawNodes
from graphad_neo4j.store import scan
from graphad_neo4j.store.catalog import Catalog
from graphad_neo4j.store.connection import Connection
from graphad_neo4j.store.cypher import any_of, is_tool_label, name, where
from graphad_neo4j.store.identity import (
    Kind,
    Naming,
    anchor_of,
    fingerprints,
    name_nodes,
    split_keys,
    telling_properties,
    without_needless_anchors,
)
from graphad_neo4j.store.projection import Projection
from graphad_neo4j.store.values import feature_field, width

_VALUES_PER_ROW = 8
"""A node with more counts as several rows of a batch."""


class NodeReader:
    """Checks the projection's node properties when it is made, before anything long is read."""

    def __init__(self, catalog: Catalog, projection: Projection) -> None:
        self.catalog, self.projection = catalog, projection
        self.keys = _chosen_keys(catalog, projection)
        wanted = [*projection.features, *filter(None, [projection.truth])]
        self.examples = {each: self._example(each) for each in wanted}
        self.width = sum(map(width, self.examples.values()))
        for key in self.keys.get(None, []):
            self._example(key)

    def kind(self, label: str) -> Kind:
        candidates = [*self.keys.get(label, []), *self.keys.get(None, [])]
        for key in filter(None, [*candidates, self.catalog.keys.get(label)]):
            example = self.catalog.example(f"(it{any_of([label])})", key)
            if example is not None:
                return Kind(label=label, key=key, spelled=type(example) not in (int, str))
        return Kind(label=label)

    def ranked_labels(self) -> list[str]:
        """The order in which a node's labels are tried for its kind."""
        if self.projection.labels:
            return list(dict.fromkeys(self.projection.labels))
        catalog = self.catalog
        return sorted(
            catalog.labels,
            key=lambda label: (
                label not in self.keys,
                label not in catalog.keys,
                -catalog.count(f"(:{name(label)})"),
            ),
        )

    def read(self, only: Ints | None) -> tuple[RawNodes, pd.DataFrame, Naming]:
        """All nodes with the projection's labels, or `only` those with these internal ids."""
        connection, labels = self.catalog.connection, self.ranked_labels()
        tools = [label for label in self.catalog.all_labels if is_tool_label(label)]
        if only is None:
            ids = {label: scan.ids_of(connection, f"(it:{name(label)})") for label in labels}
        else:
            ids = _ids_by_label(connection, only, labels, unlabelled=not self.projection.labels)
        kinds: list[Kind] = []
        parts = []
        for label, its_ids in ids.items():
            kind = self.kind(label)
            part = self._read_kind(kind, its_ids, excluded=tools + [k.label for k in kinds])
            kind, part = self._with_marks(kind, part)
            if len(part):
                kinds.append(kind)
                parts.append(part)
        if not parts:
            raise InputError("The projection matches no nodes, so there is nothing to analyse.")

        table = pd.concat(parts, ignore_index=True)
        codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        if not table["neo4j_id"].is_unique:  # another client changed labels meanwhile
            first = ~table["neo4j_id"].duplicated().to_numpy()
            table, codes = table[first].reset_index(drop=True), codes[first]
        kind_of = pd.Categorical.from_codes(codes, pd.Index([kind.label for kind in kinds]))
        values = {each: table.pop(f".{each}").infer_objects() for each in self.examples}
        naming, user_ids = name_nodes(kinds, kind_of, table)
        features: dict[str, Any] = {each: values[each] for each in self.projection.features}
        truth = values[self.projection.truth] if self.projection.truth else None
        return RawNodes(user_ids, kind_of, features, truth), table, naming

    def _example(self, property_name: str) -> Any:
        labels = self.projection.labels
        patterns = [f"(it:{name(label)})" for label in labels or self.catalog.labels]
        holders = f"{' or '.join(labels)} nodes" if labels else "any node"
        return self.catalog.required_example(patterns or ["(it)"], property_name, holders)

    def _read_kind(self, kind: Kind, ids: scan.Ids, excluded: list[str]) -> pd.DataFrame:
        others = f"NOT it{any_of(excluded)}" if excluded else ""
        fields = {
            "neo4j_id": scan.integer_field("id(it)"),
            "key": scan.value_field(kind.key_of("it")),
            **{
                f".{each}": feature_field(f"it.{name(each)}", example)
                for each, example in self.examples.items()
            },
        }
        columns = scan.scan(
            self.catalog.connection,
            f"Reading {kind.label or 'unlabelled'} nodes",
            ids,
            lambda listed: f"MATCH {kind.pattern('it')} {where(f'id(it) IN {listed}', others)}",
            fields,
            rows_per_id=1 + self.width // _VALUES_PER_ROW,
            sought="neo4j_id",
        )
        keys = split_keys(columns.pop("key"))
        nodes = pd.DataFrame({**columns, **keys})
        if kind.key and kind.key == self.catalog.keys.get(kind.label):
            # Under a constraint, a key is seen twice only if its node was made anew meanwhile.
            for key in keys.values():
                if not (present := key.dropna()).is_unique:
                    nodes = nodes.drop(present.index[present.duplicated(keep="last")])
        return nodes.reset_index(drop=True)

    def _with_marks(self, kind: Kind, nodes: pd.DataFrame) -> tuple[Kind, pd.DataFrame]:
        keyless = nodes["neo4j_id"][nodes["integer_key"].isna() & nodes["text_key"].isna()]
        if len(keyless) == 0:
            return kind, nodes.assign(anchor=0, fingerprint=np.uint64(0))
        telling = telling_properties(self.catalog.sample(kind.pattern("it")))
        kind = kind.model_copy(update={"telling": telling})
        marks = read_marks(self.catalog.connection, kind, keyless.to_numpy())
        marks = without_needless_anchors(marks)
        marks = marks[["anchor", "fingerprint"]].reindex(nodes["neo4j_id"], fill_value=0)
        return kind, pd.concat([nodes, marks.reset_index(drop=True)], axis=1)


def read_marks(connection: Connection, kind: Kind, ids: Ints) -> pd.DataFrame:
    """By internal id, what stands in for a key: content, its fingerprint, and an anchor."""
    columns = scan.scan(
        connection,
        "Fingerprinting nodes without a key",
        ids,
        lambda listed: (
            f"MATCH (it) WHERE id(it) IN {listed} "
            f"WITH it, {kind.content_of('it')} AS content, {anchor_of('it')} AS anchor"
        ),
        {
            "neo4j_id": scan.integer_field("id(it)"),
            "content": scan.value_field("content"),
            "anchor": scan.integer_field("anchor"),
        },
        rows_per_id=4,
    )
    marks = pd.DataFrame(columns).set_index("neo4j_id")
    return marks.assign(fingerprint=fingerprints(marks["content"]))


def _chosen_keys(catalog: Catalog, projection: Projection) -> dict[str | None, list[str]]:
    """The keys that the user named, by label. Those under None serve any label that has them."""
    if isinstance(projection.key, dict):
        pairs: list[tuple[str | None, str]] = list(projection.key.items())
    else:
        pairs = [_label_and_key(catalog, key) for key in projection.key]
    keys: dict[str | None, list[str]] = {}
    for label, key in pairs:
        if label is not None:
            catalog.check_labels([label])
            catalog.required_example([f"(it:{name(label)})"], key, f"{label} nodes")
        keys.setdefault(label, []).append(key)
    return keys


def _label_and_key(catalog: Catalog, text: str) -> tuple[str | None, str]:
    """`iban`, or `Account.iban`. Names may hold dots of their own."""
    cuts = [(text[:i], text[i + 1 :]) for i in range(1, len(text) - 1) if text[i] in ".:="]
    if text in catalog.properties or not cuts:
        return None, text
    return max(cuts, key=lambda cut: (cut[0] in catalog.labels, cut[1] in catalog.properties))


def _ids_by_label(
    connection: Connection, ids: Ints, labels: list[str], *, unlabelled: bool
) -> dict[str, scan.Ids]:
    branches = [f"WHEN it:{name(label)} THEN {index}" for index, label in enumerate(labels)]
    code = f"CASE {' '.join(branches)} ELSE {len(labels)} END" if labels else "0"
    found = scan.scan(
        connection,
        "Reading labels",
        ids,
        lambda listed: f"MATCH (it) WHERE id(it) IN {listed}",
        {"id": scan.integer_field("id(it)"), "code": scan.integer_field(code)},
    )
    names = [*labels, ""] if unlabelled else labels
    groups = {label: found["id"][found["code"] == code] for code, label in enumerate(names)}
    return {label: group.to_numpy() for label, group in groups.items() if len(group)}
