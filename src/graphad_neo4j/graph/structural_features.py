"""Features for a graph that has none. Degree is not among them: being large is not being odd."""

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.graph.model import Feature, Graph
from graphad_neo4j.kernels import kernel

# Added to a degree before dividing by it, so that one chance triangle among leaves counts little.
_PRIOR_NEIGHBOURS = 5
SHARES = _IN_COMMON, _OUTGOING = "share of neighbours in common", "share of outgoing links"


def structural_features(graph: Graph) -> dict[str, Feature]:
    count, links = graph.node_count, graph.undirected
    degrees = links.degrees
    owners = np.repeat(np.arange(count, dtype=np.int32), degrees)

    def mean(per_link: Floats) -> Floats:
        return np.bincount(owners, per_link, count) / np.where(degrees, degrees, np.nan)

    # Each link is kept at its smaller end, which keeps the triangle search short around hubs.
    rank = np.argsort(np.argsort(degrees, kind="stable")).astype(np.int32)
    upward = rank[owners] < rank[links.indices]
    starts = np.append(0, np.cumsum(np.bincount(owners[upward], minlength=count)))
    overlap = _overlap(starts, links.indices[upward], 1 / (degrees + _PRIOR_NEIGHBOURS))
    features = {
        _IN_COMMON: overlap / (degrees + _PRIOR_NEIGHBOURS),
        "typical neighbour degree": np.exp(mean(np.log(degrees[links.indices]))),
    }
    if graph.directed:
        sent, received = (np.bincount(end, minlength=count) for end in (graph.source, graph.target))
        features[_OUTGOING] = sent / np.where(sent + received, sent + received, np.nan)
    if graph.weighted and links.weights.any():
        least = links.weights[links.weights > 0].min()
        features["typical weight"] = np.exp(mean(np.log(np.maximum(links.weights, least))))
    # Means of equal numbers differ in their last bits, which scaling would blow up.
    return {name: pd.Series(_rounded(values)) for name, values in features.items()}


def _rounded(values: Floats) -> Floats:
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(mantissa.round(9), exponent))


@kernel
def _overlap(starts: Ints, larger: Ints, share: Floats) -> Floats:
    """Per node, the sum over its links of common neighbours × the `share` of the larger end."""
    total = np.zeros(len(share))
    marked_by = np.full(len(share), -1)
    for low in range(len(share)):
        for link in range(starts[low], starts[low + 1]):
            marked_by[larger[link]] = low
        for link in range(starts[low], starts[low + 1]):
            middle = larger[link]
            for onward in range(starts[middle], starts[middle + 1]):
                high = larger[onward]
                if marked_by[high] == low:
                    total[low] += share[middle] + share[high]
                    total[middle] += share[middle] + share[high]
                    total[high] += 2 * share[high]
    return total
