"""From each node's three errors to the columns of the result."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.done.calibration import Judged
from graphad_neo4j.detectors.done.inputs import inverse, kind_means
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import Encoded
from graphad_neo4j.kernels import in_threads, kernel
from graphad_neo4j.result import Result

KINDS = ("structural", "attribute", "combined")
_FEATURES_NAMED = 3
_VALUES_PER_BLOCK = 2**19


def scored(
    graph: Graph,
    encoded: Encoded,
    links: csr_array,
    judged: Judged,
    embedding: Floats,
    top_k: int,
) -> Result:
    columns: dict[str, Any] = {
        "done_score": judged.score,
        "done_structure": judged.shares[0],
        "done_attribute": judged.shares[1],
        "done_combined": judged.shares[2],
        "done_kind": pd.Categorical.from_codes(judged.kind, pd.Index(KINDS)),
        "done_features": _contributing_features(graph, encoded, links),
        "done_surprise": judged.surprise,
        "done_embedding": _vectors(embedding),
    }
    nodes = pd.DataFrame(columns, index=graph.ids, copy=False)
    top = nodes.drop(columns="done_embedding").nlargest(top_k, "done_score").reset_index()
    return Result(graph, nodes, {"done_top": top})


def _vectors(embedding: Floats) -> Array:
    """Each node's row, as a view. (pandas cannot read its Arrow list columns back from Parquet.)"""
    # A cosine index refuses a zero vector.
    embedding[np.einsum("ij,ij->i", embedding, embedding) < 1e-12] = 1e-6
    return np.fromiter(embedding, object, len(embedding))


def _contributing_features(graph: Graph, encoded: Encoded, links: csr_array) -> Array:
    """Where a node's features are furthest from those of its neighbours of the same label."""
    features, kinds, (count, width) = encoded.matrix, graph.labels.codes, encoded.matrix.shape
    subject_of, subjects = pd.factorize(pd.Index(encoded.subjects, dtype=str))
    by_subject = csr_array(
        (np.ones(width, np.float32), subject_of, np.arange(width + 1)), (width, len(subjects))
    )
    means = kind_means(features, kinds)
    size = max(_VALUES_PER_BLOCK * count // max(features.size, count), 1)

    def largest(first: int) -> Ints:
        own, near = features[first : first + size], links[first : first + size]
        own_kinds = kinds[first : first + size]
        near.data = near.data * (kinds[near.indices] == np.repeat(own_kinds, np.diff(near.indptr)))
        totals = near.sum(axis=1)
        near.data *= np.repeat(inverse(totals), np.diff(near.indptr)).astype(np.float32)
        gaps: Any = own - near @ features
        # A node without such neighbours is compared with its label as a whole.
        if isinstance(gaps, csr_array):
            rows = np.repeat(np.arange(gaps.shape[0]), np.diff(gaps.indptr))
            gaps.data -= means[own_kinds[rows], gaps.indices] * (totals[rows] == 0)
        else:
            gaps = gaps - means[own_kinds] * (totals[:, None] == 0)
        squares = csr_array(csr_array(gaps * gaps) @ by_subject)
        starts, columns = squares.indptr.astype(np.int64), squares.indices.astype(np.int32)
        return _largest_columns(starts, columns, squares.data, _FEATURES_NAMED)

    best = np.concatenate(in_threads(largest, range(0, count, size)))
    # Nodes with the same answer share one list.
    answers = pd.DataFrame(best).groupby(list(range(_FEATURES_NAMED)), sort=False).ngroup()
    names, distinct = subjects.tolist(), best[~answers.duplicated()].tolist()
    lists = ([names[subject] for subject in row if subject >= 0] for row in distinct)
    return np.fromiter(lists, object, len(distinct))[answers.to_numpy()]


@kernel
def _largest_columns(starts: Ints, columns: Ints, values: Floats, count: int) -> Ints:
    """Each row's columns with the largest positive values, in order, then −1."""
    best = np.full((len(starts) - 1, count), -1, np.int32)
    for row in range(len(starts) - 1):
        for place in range(count):
            largest, found = 0.0, -1
            for entry in range(starts[row], starts[row + 1]):
                if values[entry] > largest:
                    largest, found = values[entry], entry
            if found >= 0:
                best[row, place] = columns[found]
                values[found] = 0
    return best
