"""Structure weights belong to particular nodes, so a model keeps their ids."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphad_neo4j.arrays import Array, Ints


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


def _as_text(ids: pd.Index[Any]) -> Any:
    if ids.dtype.kind in "iu":
        return pa.array(ids.to_numpy()).cast(pa.large_string())
    texts = [str(held) for held in ids.tolist()]
    if len(set(texts)) < len(texts):  # 7 and "7" in one graph
        texts = [repr(held) for held in ids.tolist()]
    return pa.array(texts, pa.large_string())
