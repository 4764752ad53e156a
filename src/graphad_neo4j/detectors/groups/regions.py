"""Connected regions of raised risk: more risky nodes side by side than chance would join."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphad_neo4j.arrays import Floats, Ints
from graphad_neo4j.detectors.groups.blocks import FEWEST_MEMBERS, divergence
from graphad_neo4j.errors import InputError, suggestion
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.adjacency import Adjacency, as_matrix

_RISKY_SHARES = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


class Region(NamedTuple):
    members: Ints
    """The riskiest first."""
    least_risk: float
    reach: int
    """The number of its members and their neighbours."""
    expected: float
    """Risky nodes among so many."""
    evidence: float
    """−ln of a bound on the number of such regions if risk were dealt out at random."""


def risk_of(graph: Graph, feature: str) -> Floats:
    if feature not in graph.features:
        raise InputError(
            f"The risk '{feature}' is not one of the graph's features. "
            f"{suggestion(feature, graph.features)}"
        )
    values = graph.features[feature]
    if not isinstance(values, pd.Series) or not pd.api.types.is_numeric_dtype(values):
        raise InputError(f"The risk '{feature}' must be one number or boolean for each node.")
    return values.to_numpy(float, na_value=np.nan)


def risky_regions(adjacency: Adjacency, risk: Floats) -> Iterator[Region]:
    """For several limits, the connected parts of the nodes above the limit."""
    known = risk[~np.isnan(risk)]
    if len(known) == 0:
        return
    quantiles = np.quantile(known, 1 - np.array(_RISKY_SHARES), method="lower")
    # Where many share the highest value, as with a flag, they are the risky ones.
    below_top = known[known < known.max()].max(initial=-np.inf)
    limits = np.unique(np.minimum(quantiles, below_top))
    links = as_matrix(adjacency)
    for limit in limits:
        risky = np.flatnonzero(risk > limit)
        around = links[risky]
        # Where busy nodes are the risky ones, a neighbour is likelier to be risky than a node is.
        chance = max(len(risky) / len(risk), around.nnz / max(links.nnz, 1))
        count, part = connected_components(around[:, risky], directed=False)
        grouping = csr_array((np.ones(len(risky), bool), (part, np.arange(len(risky)))))
        sizes, reaches = np.bincount(part), np.diff((grouping @ around).indptr)
        for each in np.arange(count)[sizes >= FEWEST_MEMBERS]:
            members = risky[grouping.indices[grouping.indptr[each] : grouping.indptr[each + 1]]]
            # A search from one risky member looks at all these nodes, and finds the other members.
            looked_at = reaches[each] - 1
            evidence = divergence(sizes[each] - 1, chance * looked_at, looked_at)
            yield Region(
                members[np.argsort(-risk[members], kind="stable")],
                float(risk[members].min()),
                int(reaches[each]),
                chance * reaches[each],
                evidence - log(len(risky) * len(limits)),
            )
