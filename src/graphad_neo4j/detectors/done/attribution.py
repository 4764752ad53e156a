"""From the five terms to the three errors, with each fault charged to its cause.

The terms overlap: stray links and odd properties both open the gap between a node's two codes.
Summed as they are, the combined error would be high for every kind of outlier.
"""

import numpy as np

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.kernels import in_threads

# A term whose mean is below this is all but met, and what is left of it is not magnified.
# A few features are rebuilt almost exactly, so their error counts against their variance, 1.
_LEAST_MEANS = np.array([[0.1], [0.04], [1], [0.1], [0.04]])
# A place where properties would fit must hold `_NEAREST` of `_PLACES` sampled structure codes.
_PLACES, _NEAREST = 128, 5
_BLOCK_ROWS = 2048
_PROXIMITY_SHARE, _HOMOPHILY_SHARE = 0.5, 0.3
_LEAST_ERROR = 1e-6


def attributed_errors(terms: Floats, embedding: Floats, nodes: Ints) -> Floats:
    """The structural, attribute and combined error of these nodes."""
    terms = terms[:, nodes].astype(np.float64)
    # Each term counts relative to its mean, so that the size of the codes tips no balance.
    units = np.maximum(terms.mean(axis=1, keepdims=True), _LEAST_MEANS)
    link_proximity, link_homophily, proximity, homophily, gap = terms / units
    structural = (link_proximity + link_homophily) / 2
    # What would be left of the gap wherever the node stood is the fault of its properties.
    anywhere = np.minimum(_gap_at_best_place(embedding, nodes) / units[4], gap)
    own_fault = np.divide(anywhere, gap, out=np.ones(len(nodes)), where=gap > 0)
    attribute = anywhere + _PROXIMITY_SHARE * proximity + _HOMOPHILY_SHARE * homophily * own_fault
    attribute /= 1 + _PROXIMITY_SHARE + _HOMOPHILY_SHARE
    combined = gap / np.maximum(anywhere, 1) / np.maximum(structural, 1)
    errors: Floats = np.stack([structural, attribute, combined]) + _LEAST_ERROR
    return errors


def _gap_at_best_place(embedding: Floats, nodes: Ints) -> Floats:
    """The squared distance from each attribute code to the structure codes nearest to it."""
    structure, attribute = np.hsplit(embedding, 2)
    places = structure[nodes[:: -(-len(nodes) // _PLACES)]]
    place_squares, rank = np.square(places).sum(axis=1), (len(places) - 1) * _NEAREST // _PLACES

    def block(first: int) -> Floats:
        codes = attribute[nodes[first : first + _BLOCK_ROWS]]
        nearest = np.partition(place_squares - 2 * codes @ places.T, rank)[:, rank]
        return np.asarray((nearest + np.square(codes).sum(axis=1)).clip(0))

    return np.concatenate(in_threads(block, range(0, len(nodes), _BLOCK_ROWS)))
