"""Structure weights belong to particular nodes, so a model must recognise its own graph."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Array, Ints

# One in eight pairs that were never linked has a mark too, so the marks do not list the links.
_MARKS_PER_LINK = 8
_FEWEST_MARKS = 64
_MOST_LINKS_CHECKED = 100_000


def pack_ids(ids: pd.Index[Any]) -> dict[str, Array]:
    """The ids as UTF-8 text, end to end, and where each starts."""
    _, starts, text = _as_text(ids).buffers()
    offsets = np.frombuffer(starts, np.int64)[: len(ids) + 1]
    return {"ids.starts": offsets, "ids.text": np.frombuffer(text, np.uint8)[: offsets[-1]]}


def rows_in_model(ids: pd.Index[Any], arrays: dict[str, Array]) -> Ints:
    """Each id's position among the packed ones, or −1."""
    starts, text = arrays["ids.starts"], arrays["ids.text"]
    known = pa.LargeStringArray.from_buffers(len(starts) - 1, *map(pa.py_buffer, (starts, text)))
    return np.asarray(pc.index_in(_as_text(ids), known).fill_null(-1))


def mark_links(links: csr_array) -> dict[str, Array]:
    """One bit for each linked pair, at a place given by its hash."""
    marks = np.zeros(8 * (max(_MARKS_PER_LINK * links.nnz // 2, _FEWEST_MARKS) // 8), bool)
    sources = _sources(links)
    once = sources < links.indices
    marks[_places(sources[once], links.indices[once], len(marks))] = True
    return {"links.marks": np.packbits(marks)}


def familiar_share(links: csr_array, rows: Ints, arrays: dict[str, Array]) -> float:
    """About what share of the links between known nodes the model was fitted on."""
    if links.nnz == 0:
        return 1.0
    every = links.nnz // _MOST_LINKS_CHECKED + 1
    ends = np.sort([rows[_sources(links)[::every]], rows[links.indices[::every]]], axis=0)
    low, high = ends[:, ends[0] >= 0]
    if len(low) == 0:
        return 0.0
    marks = np.unpackbits(arrays["links.marks"])
    marked, by_chance = marks[_places(low, high, len(marks))].mean(), marks.mean()
    return float((marked - by_chance) / (1 - by_chance))


def _sources(links: csr_array) -> Ints:
    return np.repeat(np.arange(links.shape[0], dtype=np.int32), np.diff(links.indptr))


def _places(low: Ints, high: Ints, count: int) -> Ints:
    hashes = pd.util.hash_array(low.astype(np.int64) << 32 | high)
    return np.asarray(hashes % np.uint64(count), np.int64)


def _as_text(ids: pd.Index[Any]) -> Any:
    if ids.dtype.kind in "iu":
        return pa.array(ids.to_numpy()).cast(pa.large_string())
    texts = [str(held) for held in ids.tolist()]
    if len(set(texts)) < len(texts):  # 7 and "7" in one graph
        texts = [repr(held) for held in ids.tolist()]
    return pa.array(texts, pa.large_string())
