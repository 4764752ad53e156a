"""A graph from an edge table and an optional node table."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph.assembly import RawEdges, RawNodes, assemble
from graphad_neo4j.graph.model import Graph
from graphad_neo4j.graph.selection import TableSelection
from graphad_neo4j.wording import counted

Tables: TypeAlias = tuple[pd.DataFrame, pd.DataFrame | None, TableSelection]
"""An edge table, a node table if there is one, and what to take from them."""


def from_tables(
    edges: pd.DataFrame, nodes: pd.DataFrame | None, selection: TableSelection
) -> Graph:
    ends = [id_column(edges, name, "edge") for name in (selection.source, selection.target)]
    if nodes is None:
        if wanted := selection.label or selection.truth or next(iter(selection.features), None):
            raise InputError(f"'{wanted}' is a node column, but no node table was given.")
        listed = ends[0].iloc[:0]
    else:
        listed = id_column(nodes, selection.id, "node")
        if listed.duplicated().any():
            raise InputError(
                f"Id {listed[listed.duplicated()].tolist()[0]!r} is in the node table more than "
                "once. Each node needs an id of its own."
            )
    parts = [part for part in (listed, *ends) if len(part)] or [listed]
    if len({part.dtype for part in parts}) > 1:  # a common numeric type would round large ids
        parts = [part.astype(object) for part in parts]
    codes, ids = pd.factorize(pd.concat(parts, ignore_index=True))
    ids = pd.Index(ids, tupleize_cols=False).infer_objects()
    _refuse_one_id_in_two_spellings(ids)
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
        column = _column(nodes, name, "node").reset_index(drop=True)
        if len(column) < len(ids) and column.dtype.kind in "biu":
            column = column.convert_dtypes()  # or the gaps would turn label 1 into 1.0
        return column.reindex(range(len(ids)))

    return assemble(
        RawNodes(
            ids=ids,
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
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"The {kind} table must be a pandas DataFrame, not {type(table).__name__}."
        )
    if list(table.columns).count(name) > 1:
        raise InputError(f"The {kind} table has several columns '{name}'. Rename all but one.")
    if name in table.columns:
        return table[name]
    if name in table.index.names:
        return table.index.get_level_values(name).to_series()
    raise InputError(f"No column '{name}' in the {kind} table. {suggestion(name, table.columns)}")


def id_column(table: pd.DataFrame, name: str, kind: str) -> pd.Series[Any]:
    ids = _column(table, name, kind)
    if isinstance(ids.dtype, pd.CategoricalDtype) and not ids.hasnans:
        ids = ids.astype(ids.dtype.categories.dtype)
    ids = ids.infer_objects()
    if (empty := (ids.isna() | (ids == "")).to_numpy(bool)).any():
        raise InputError(
            f"Column '{name}' of the {kind} table is empty in {counted(empty.sum(), 'row')}, "
            f"such as row {empty.argmax() + 1}."
        )
    if ids.dtype.kind == "f" and (ids == ids.round()).all():
        # Integers become floats in pandas as soon as one is missing.
        exact = 2.0 ** (np.finfo(ids.to_numpy().dtype).nmant + 1)
        if len(rounded := ids[ids.abs() >= exact]):
            raise InputError(
                f"Column '{name}' of the {kind} table holds ids as floats, and those as large as "
                f"{rounded.iloc[0]:.0f} have lost digits. Read them as integers or text."
            )
        return ids.astype(np.int64)
    if ids.dtype.kind in "iu" and (ids <= np.iinfo(np.int64).max).all():
        return ids.astype(np.int64)
    if ids.dtype == object and not ids.map(pd.api.types.is_hashable).all():
        raise InputError(f"Column '{name}' of the {kind} table holds lists, which cannot be ids.")
    return ids.astype("str") if pd.api.types.is_string_dtype(ids) and len(ids) else ids


def _refuse_one_id_in_two_spellings(ids: pd.Index[Any]) -> None:
    """7 in one column and "7" or "7.0" in another would silently cut a node in two."""
    if ids.dtype.kind != "O":
        return
    spelled = ids.astype(str)
    if ids.dtype != object and not spelled.str.endswith(".0").any():
        return
    spelled = spelled.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    if spelled.has_duplicates:
        one, other, *_ = ids[spelled == spelled[spelled.duplicated()][0]].tolist()
        raise InputError(
            f"The ids {one!r} and {other!r} seem to be one node. Give all id columns one type."
        )
