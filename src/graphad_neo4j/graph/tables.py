"""A graph from an edge table and an optional node table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.model import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.wording import counted


def from_tables(
    edges: pd.DataFrame, nodes: pd.DataFrame | None, selection: TableSelection
) -> Graph:
    ends = [_ids(edges, name, "edge") for name in (selection.source, selection.target)]
    if nodes is None:
        if wanted := selection.label or selection.truth or next(iter(selection.features), None):
            raise InputError(f"'{wanted}' is a node column, but no node table was given.")
        listed = ends[0].iloc[:0]
    else:
        listed = _ids(nodes, selection.id, "node")
        if listed.duplicated().any():
            raise InputError(
                f"Id {listed[listed.duplicated()].tolist()[0]!r} is in the node table more than "
                "once. Each node needs an id of its own."
            )
    parts = [part for part in (listed, *ends) if len(part)] or [listed]
    codes, ids = pd.factorize(pd.concat(parts, ignore_index=True))
    source, target = codes[len(listed) :].reshape(2, -1)

    notes = []
    if len(listed) and (unlisted := len(ids) - len(listed)):
        example = ids[len(listed) :].tolist()[0]
        if (codes[len(listed) :] >= len(listed)).all():
            raise InputError(
                f"No id in the edge table (such as {example!r}) is in the node table "
                f"(whose ids are like {listed.tolist()[0]!r})."
            )
        notes.append(
            f"The node table lacks {counted(unlisted, 'id')} of the edge table, such as "
            f"{example!r}. Those nodes are kept, without properties."
        )

    def node_column(name: str) -> pd.Series[Any]:
        assert nodes is not None
        return _column(nodes, name, "node").reset_index(drop=True).reindex(range(len(ids)))

    return assemble(
        RawNodes(
            ids=pd.Index(ids, tupleize_cols=False),
            labels=pd.Categorical(node_column(selection.label)) if selection.label else None,
            features={name: node_column(name) for name in selection.features},
            truth=node_column(selection.truth) if selection.truth else None,
        ),
        RawEdges(
            source=source,
            target=target,
            ids=edges.index.to_numpy() if edges.index.is_unique else np.arange(len(edges)),
            types=pd.Categorical(_column(edges, selection.type, "edge"))
            if selection.type
            else None,
            weight=_column(edges, selection.weight, "edge") if selection.weight else None,
            time=_column(edges, selection.time, "edge") if selection.time else None,
        ),
        selection,
        notes,
    )


def _column(table: pd.DataFrame, name: str, kind: str) -> pd.Series[Any]:
    if name in table.columns:
        return table[name]
    if name == table.index.name:
        return table.index.to_series()
    raise InputError(f"No column '{name}' in the {kind} table. {suggestion(name, table.columns)}")


def _ids(table: pd.DataFrame, name: str, kind: str) -> pd.Series[Any]:
    ids = _column(table, name, kind)
    if (empty := ids.isna().to_numpy()).any():
        raise InputError(
            f"Column '{name}' of the {kind} table is empty in {counted(empty.sum(), 'row')}, "
            f"such as row {empty.argmax() + 1}."
        )
    if isinstance(ids.dtype, pd.CategoricalDtype):
        return ids.astype(ids.dtype.categories.dtype)
    return ids
